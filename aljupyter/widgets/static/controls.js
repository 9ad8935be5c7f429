/** Controls that several widgets share. */

import { fill, h } from "./dom.js";

/** @typedef {{name: string, group: string, help: string}} Strategy */

/** A control under its caption. @param {string} caption @param {...(Node | string)} controls */
export function captioned(caption, ...controls) {
  return h("label", { class: "alj-field" }, h("span", { class: "alj-caption" }, caption), ...controls);
}

/** @param {HTMLSelectElement} menu @param {Strategy[]} strategies @param {...HTMLOptionElement} first */
export function listStrategies(menu, strategies, ...first) {
  const groups = [...new Set(strategies.map(({ group }) => group))].map((label) => {
    const members = strategies.filter(({ group }) => group === label);
    return h(
      "optgroup",
      { label },
      members.map(({ name, help }) => h("option", { value: name, title: help }, name)),
    );
  });
  fill(menu, first, groups);
}
