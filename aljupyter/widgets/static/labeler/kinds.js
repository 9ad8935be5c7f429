/** All that differs with the kind of answer: the pad, and the field for a made-up example's answer. */

import { h, optionsOf } from "../dom.js";
import { ClassPad } from "./classes.js";
import { ScalePad } from "./scale.js";

/** @import { Question } from "./types.js" */
/** @typedef {(answer: string | string[]) => void} Give */

/** @param {Question} question @param {boolean} multiple */
function classField({ classes }, multiple) {
  const element = h("select", { multiple, "aria-label": "The example's class" }, optionsOf(classes));
  return { element, read: () => (multiple ? Array.from(element.selectedOptions, (one) => one.value) : element.value) };
}

/** @param {Question} question */
function ratingField({ low, high }) {
  const limits = { min: low, max: high, step: "any", required: true };
  const element = h("input", { type: "number", ...limits, "aria-label": "The example's rating" });
  return { element, read: () => element.value };
}

/**
 * @type {Record<Question["kind"], {
 *   pad: (question: Question, give: Give) => ClassPad | ScalePad,
 *   field: (question: Question) => {element: HTMLElement, read: () => string | string[]},
 * }>}
 */
export const KINDS = {
  classes: {
    pad: (question, give) => new ClassPad(question, give, false),
    field: (question) => classField(question, false),
  },
  multi_label: {
    pad: (question, give) => new ClassPad(question, give, true),
    field: (question) => classField(question, true),
  },
  scale: { pad: (question, give) => new ScalePad(question, give), field: ratingField },
};
