/** The Review panel: disagreements, unsure answers and the model's doubts, each settled by a ruling. */

import { button, h, reveal } from "../dom.js";
import { number } from "../numbers.js";
import { toDesk } from "./desk.js";
import { planListing } from "./listing.js";

/** @import { Frame } from "../frame.js" */
/** @import { Session } from "./session.js" */

/** @type {Record<string, [title: string, help: string]>} */
const REVIEWS = {
  disagreement: ["Disagreements", "Coders gave these different answers."],
  unsure: ["Unsure", "These answers were marked as unsure."],
  doubt: ["Doubts", "The other labels suggest another answer for these. The audit is left out."],
};

/** @param {Frame} frame @param {Session} session */
export function reviewPanel(frame, session) {
  /** @type {Record<string, [key: string, hint: string][]>} */
  let found = {};
  let chosen = "";
  const current = () => chosen || (Object.keys(REVIEWS).find((reason) => found[reason].length) ?? "disagreement");
  const plan = () => {
    const hints = new Map(found[current()]);
    return { title: REVIEWS[current()][0], keys: [...hints.keys()], reason: "review", hints };
  };
  const listing = planListing(frame, session, plan);
  const help = h("p", { class: "alj-muted" });
  const start = () => {
    session.open(plan());
    toDesk(frame);
  };
  const goThrough = button("Go through them", start, { class: "alj-primary alj-push", hidden: true });
  const choices = Object.entries(REVIEWS).map(([reason, [title]]) => {
    const choose = () => {
      chosen = reason;
      frame.attempt(refresh);
    };
    return { reason, title, element: button(title, choose) };
  });

  async function refresh() {
    found = await frame.link.ask("review");
    for (const { reason, title, element } of choices) {
      element.textContent = `${title} (${number(found[reason].length)})`;
      element.ariaPressed = String(reason === current());
    }
    help.textContent = `${REVIEWS[current()][1]} An answer here is a ruling: it overrides the others, and erases none.`;
    reveal(goThrough, found[current()].length);
    await listing.refresh();
  }
  const controls = h(
    "div",
    { class: "alj-row" },
    choices.map(({ element }) => element),
    goThrough,
  );
  return { element: h("div", { class: "alj-stack" }, controls, help, listing.element), refresh };
}
