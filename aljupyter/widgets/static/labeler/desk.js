/** The buttons and keys that act on the document. */

import { fill, focusRoot, form, h, onceButton, reveal } from "../dom.js";
import { isForJupyter } from "../keyboard.js";
import { isForControl, keyOf } from "./keys.js";
import { KINDS } from "./kinds.js";
import { keyed } from "./wording.js";

/** @import { Frame } from "../frame.js" */
/** @import { Search } from "./search.js" */
/** @import { Session } from "./session.js" */
/** @import { Sheet } from "./sheet.js" */
/** @import { Card, Question } from "./types.js" */

/** Parts of the document's height. @type {Record<string, number>} */
const SCROLLS = { ArrowDown: 0.2, ArrowUp: -0.2, PageDown: 0.85, PageUp: -0.85, " ": 0.85 };

/** Brings the document into sight, and gives it the keys. @param {Frame} frame */
export function toDesk({ root }) {
  root.focus({ preventScroll: true });
  for (const part of [".alj-sheet", ".alj-answers"]) root.querySelector(part)?.scrollIntoView({ block: "nearest" });
}

export class Desk {
  /** The answer pad, skip and undo: above the document. */
  answers = h("div", { class: "alj-answers" });
  /** The last news, and the rarer acts: below it. */
  tools = h("div", { class: "alj-tools alj-row" });
  #news = h("span", { class: "alj-news alj-muted", role: "status" });
  #note = h("input", { type: "text", "aria-label": "Note", placeholder: "A note on this document", required: true });
  /** @type {ReturnType<typeof KINDS.classes.pad> | undefined} */
  #pad;
  /** @type {Card | undefined} */
  #card;
  #inSight = true;
  #session;
  #sheet;
  #search;
  /** By key. @type {Record<string, {label: string, run: () => unknown, button: HTMLButtonElement}>} */
  #acts;

  /** @param {Frame} frame @param {Session} session @param {Sheet} sheet @param {Search} search */
  constructor(frame, session, sheet, search) {
    this.#session = session;
    this.#sheet = sheet;
    this.#search = search;
    this.noteForm = form(() => this.#addNote(), this.#note, h("button", {}, "Add note"));
    this.noteForm.hidden = true;
    const act = (/** @type {string} */ label, /** @type {() => unknown} */ work, more = {}) => {
      const run = () => frame.attempt(work).then(() => this.#update());
      return { label, run, button: onceButton("", run, more) };
    };
    const quiet = { class: "alj-quiet" };
    this.#acts = {
      s: act("Skip", () => session.skip()),
      u: act("Undo", () => session.undo()),
      "?": act("Unsure", () => session.toggleUnsure(), { ...quiet, title: "Mark your next answer for review" }),
      n: act("Note", () => this.#toggleNote(), quiet),
      g: act("Guess", () => sheet.toggleGuess(), { ...quiet, title: "Show the model's guess. It can sway you." }),
      m: act("More like this", () => search.likeThis(), quiet),
    };
    const { signal, root } = frame;
    frame.watchPart(
      "setup",
      (setup) => setup.question,
      (question) => this.#build(question),
    );
    session.addEventListener("change", () => this.#update(), { signal });
    // Capturing, so that an Escape that is used here does not also leave the widget.
    root.addEventListener("keydown", (event) => this.#press(event), { capture: true });
    const sight = new IntersectionObserver((seen) => (this.#inSight = seen[seen.length - 1].isIntersecting));
    sight.observe(sheet.body);
    // The observer is a frame late, and a document that is clicked is in sight.
    sheet.body.addEventListener("click", () => {
      sight.takeRecords();
      this.#inSight = true;
    });
    signal.addEventListener("abort", () => sight.disconnect());
  }

  /** @param {Question} question */
  #build(question) {
    const pad = (this.#pad = KINDS[question.kind].pad(question, (answer) => this.#session.answer(answer)));
    for (const [key, act] of Object.entries(this.#acts)) {
      const name = `${pad.takesLetters && key !== "?" ? "Alt+" : ""}${key.toUpperCase()}`;
      fill(act.button, keyed(name, act.label));
      act.button.ariaKeyShortcuts = name;
    }
    const [skip, undo, ...rest] = ["s", "u", "?", "n", "g", "m"].map((key) => this.#acts[key].button);
    fill(this.answers, pad.element, h("div", { class: "alj-row alj-passing" }, skip, undo));
    const invitation = h("span", { class: "alj-invitation" }, "Click here to use the keys");
    fill(this.tools, h("div", {}, invitation, this.#news), rest);
    pad.show(this.#card);
    this.#update();
  }

  #update() {
    if (this.#session.card !== this.#card) this.#addNote(); // One that was typed but not sent.
    const { card, unsure, news } = this.#session;
    if (card !== this.#card) this.#pad?.show((this.#card = card));
    if (this.#news.textContent !== news) this.#news.textContent = this.#news.title = news;
    this.#acts["?"].button.ariaPressed = String(unsure);
    this.#acts.g.button.ariaPressed = String(this.#sheet.showsGuess);
  }

  #toggleNote() {
    reveal(this.noteForm, this.noteForm.hidden && this.#card);
    this.#note.focus();
  }

  #addNote() {
    const note = this.#note.value.trim();
    this.#note.value = "";
    reveal(this.noteForm, false);
    if (note && this.#card) this.#session.note(this.#card, note);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.ctrlKey || event.metaKey || event.isComposing || isForJupyter(event) || isForControl(event)) return;
    const target = /** @type {HTMLElement} */ (event.target);
    if (target.matches("select")) focusRoot(target);
    const answers = event.key === "Enter" || (event.key.length === 1 && event.key !== " ");
    // Nobody means to answer for a document that is out of sight, or for the next one with a key still held.
    if (answers && !this.#inSight) this.#sheet.body.scrollIntoView({ block: "center" });
    const isStray = answers && (event.repeat || !this.#inSight);
    if (isStray || this.#pad?.press(event) || this.#shortcut(event, target.matches("input"))) event.preventDefault();
  }

  /** Whether the key is one. @param {KeyboardEvent} event @param {boolean} inField */
  #shortcut(event, inField) {
    const [session, { body }, key] = [this.#session, this.#sheet, keyOf(event)];
    const step = inField ? undefined : { arrowleft: -1, arrowright: 1 }[key];
    if (this.#pad?.takesLetters && /^\p{L}$/u.test(key) && !event.altKey) return false;
    if (Object.hasOwn(this.#acts, key)) this.#acts[key].run();
    else if (event.key in SCROLLS && !inField) body.scrollBy(0, SCROLLS[event.key] * body.clientHeight);
    else if (key === "/" && !inField) this.#search.focus();
    else if (session.run && key === "escape") session.open(null);
    else if (session.run && step) session.move(step);
    else return false;
    return true;
  }
}
