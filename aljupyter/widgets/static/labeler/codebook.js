/** The Codebook panel: the classes, their descriptions and strongest words, and made-up examples. */

import { fill, form, h, table } from "../dom.js";
import { number } from "../numbers.js";
import { KINDS } from "./kinds.js";

/** @import { Frame } from "../frame.js" */
/** @import { Session } from "./session.js" */

/** @param {string} label @param {Record<string, any>} [more] */
function textField(label, more) {
  return h("input", { type: "text", dir: "auto", "aria-label": label, ...more });
}

/** One class. Its cells are updated in place, so that typing in one is never interrupted. @param {Frame} frame */
function classRow(frame) {
  let [name, description] = ["", ""];
  const [nameField, descriptionField] = [textField(""), textField("", { placeholder: "What belongs here?" })];
  const [labeled, words] = [h("span"), h("span", { class: "alj-muted" })];
  const rename = async () => {
    const [old, typed] = [name, nameField.value.trim()];
    try {
      name = typed; // A description that follows at once must find the class.
      await frame.link.ask("rename_class", { old, new: typed });
    } catch (error) {
      nameField.value = name = old;
      throw error;
    }
  };
  const describe = () => frame.send("describe_class", { name, description: descriptionField.value });
  nameField.addEventListener("change", () => frame.attempt(rename));
  descriptionField.addEventListener("change", describe);
  /** @param {string} newName @param {string} newDescription @param {number} count */
  const show = (newName, newDescription, count) => {
    if (newName !== name) nameField.value = name = newName;
    if (newDescription !== description) descriptionField.value = description = newDescription;
    [nameField.ariaLabel, descriptionField.ariaLabel] = [`Name of ${name}`, `Description of ${name}`];
    labeled.textContent = number(count);
  };
  return {
    show,
    words,
    element: h(
      "tr",
      {},
      [nameField, descriptionField, labeled, words].map((cell) => h("td", {}, cell)),
    ),
  };
}

/** @param {Frame} frame */
function newClassForm(frame) {
  const name = textField("New class", { placeholder: "New class", required: true });
  const description = textField("New class's description", {
    placeholder: "Its description, if any",
    class: "alj-wide",
  });
  const add = async () => {
    await frame.link.ask("add_class", { name: name.value, description: description.value });
    element.reset();
  };
  const element = form(() => frame.attempt(add), name, description, h("button", {}, "Add class"));
  return element;
}

/** @param {Frame} frame @param {Session} session */
function exampleForm(frame, session) {
  const placeholder = "A made-up example: it teaches the model, and counts in no estimate";
  const text = textField("Made-up example", { placeholder, required: true, pattern: ".*\\S.*", class: "alj-wide" });
  const holder = h("span");
  /** @type {ReturnType<typeof KINDS.classes.field>} */
  let field;
  const offer = () => {
    const { question } = session.setup;
    field = KINDS[question.kind].field(question);
    fill(holder, field.element);
  };
  frame.watchPart("setup", (setup) => setup.question.classes, offer);
  const add = () => {
    session.record({ kind: "example", text: text.value, answer: field.read() }, "Example added. History lists it.");
    text.value = "";
  };
  return form(add, text, holder, h("button", {}, "Add example"));
}

/** @param {Frame} frame @param {Session} session */
export function codebookPanel(frame, session) {
  const hasClasses = session.setup.question.classes.length > 0;
  const classTable = table(["Class", "Description, for you and for the model", "Labeled", "Strongest words"], []);
  const otherWords = h("p", { class: "alj-muted" });
  /** @type {ReturnType<typeof classRow>[]} */
  const rows = [];

  async function refresh() {
    const [{ classes, descriptions }, { counts }] = [session.setup.question, frame.link.get("status")];
    for (const { element } of rows.splice(classes.length)) element.remove();
    classes.forEach((name, at) => {
      if (!rows[at]) classTable.tBodies[0].append((rows[at] = classRow(frame)).element);
      rows[at].show(name, descriptions[at] ?? "", counts[at] ?? 0);
    });
    /** @type {Map<string, string[]>} */
    const strongest = new Map(await frame.link.ask("strongest_words"));
    classes.forEach((name, at) => rows[at] && fill(rows[at].words, strongest.get(name)?.join(", ")));
    const [words] = strongest.values();
    if (!hasClasses)
      fill(otherWords, words ? `Words that raise the rating most: ${words.join(", ")}` : "No strongest words yet.");
  }
  const element = h(
    "div",
    { class: "alj-stack alj-codebook" },
    hasClasses ? [h("div", { class: "alj-scroll" }, classTable), newClassForm(frame)] : otherWords,
    session.setup.takesExamples && exampleForm(frame, session),
  );
  return { element, refresh };
}
