/** SVG elements, and legends made of them. */

import { h } from "./dom.js";

/** An SVG element. @param {string} tag @param {Record<string, string | number>} attributes @param {...Element} children */
export function drawn(tag, attributes, ...children) {
  const element = /** @type {SVGElement} */ (document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** An entry of a legend. The mark is drawn around 0, 0. @param {Element} mark @param {string} text */
export function keyEntry(mark, text, kind = "") {
  const picture = drawn("svg", { viewBox: "-12 -12 24 24", "aria-hidden": "true" }, mark);
  return h("span", { class: `alj-key ${kind}` }, picture, text);
}

/** The key to a chart's lines. @param {Record<string, string>} colors @param {Record<string, number[]>} dashes */
export function lineKey(colors, dashes = {}) {
  return Object.entries(colors).map(([name, stroke]) => {
    const style = { stroke, "stroke-width": 3, "stroke-dasharray": String(dashes[name] ?? "none") };
    return keyEntry(drawn("path", { d: "M-11,0H11", ...style }), name);
  });
}
