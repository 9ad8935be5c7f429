/** One side's picture: the model's opinion, the points, the labels and the next question. */

import { h } from "../dom.js";
import { drawn } from "../drawing.js";
import { contour, shade } from "./surface.js";

/**
 * @typedef {[x: number, y: number]} Place
 * @typedef {{size: Place, columns: number, sampling: string, points: Place[], positive: boolean[],
 *   truth: number[], colors: any}} World
 * @typedef {{places: Place[], answers: boolean[], wrong: boolean[], question: Place | null, odds: number[],
 *   score: number}} Side
 */

/** Units of the picture for each unit of the plane. */
const ZOOM = 100;

/** A plus or a minus on a disk, so that color is never the only sign. @param {boolean} positive */
export function answerMark(positive, wrong = false) {
  const sign = drawn("path", { d: positive ? "M-3.4,0H3.4M0,-3.4V3.4" : "M-3.4,0H3.4" });
  const kind = `alj-answer ${positive ? "alj-positive" : "alj-negative"}`;
  const flag = wrong ? [drawn("rect", { class: "alj-wrong", x: -9, y: -9, width: 18, height: 18 })] : [];
  return drawn("g", { class: kind }, drawn("circle", { r: 6.2 }), sign, ...flag);
}

export class Field {
  #canvas = h("canvas");
  #dots = drawn("g", { class: "alj-dots" });
  #truth = drawn("path", { class: "alj-truth" });
  #boundary = drawn("path", { class: "alj-boundary" });
  #answers = drawn("g", {});
  #ring = drawn("circle", { class: "alj-ring", r: 11 });
  #cursor = drawn("path", { class: "alj-cursor", d: "M-15,0h8M15,0h-8M0,-15v8M0,15v-8", visibility: "hidden" });
  #picture = drawn(
    "svg",
    { "aria-hidden": "true" },
    ...[this.#truth, this.#dots, this.#boundary, this.#answers, this.#ring, this.#cursor],
  );
  element = h("div", { class: "alj-plane" }, this.#canvas, this.#picture);
  /** @type {World | undefined} */
  #world;

  /** @param {World} world @param {Side} side @param {number} arrived */
  show(world, side, arrived) {
    const width = world.size[0] * ZOOM;
    if (world !== this.#world) {
      this.#world = world;
      this.#picture.setAttribute("viewBox", `0 0 ${width} ${world.size[1] * ZOOM}`);
      this.#truth.setAttribute("d", contour(world.truth, world.columns, width));
      this.#answers.replaceChildren();
      const dots = world.points.map((place, at) => {
        const [cx, cy] = this.#inPicture(place);
        return drawn("circle", { cx, cy, r: 2.5, class: world.positive[at] ? "alj-positive" : "alj-negative" });
      });
      this.#dots.replaceChildren(...dots);
    }
    [...this.#dots.children].forEach((dot, at) => dot.classList.toggle("alj-to-come", at >= arrived));
    shade(this.#canvas, side.odds, world.columns, world.colors);
    this.#boundary.setAttribute("d", contour(side.odds, world.columns, width));
    while (this.#answers.children.length > side.places.length) this.#answers.lastChild?.remove();
    for (let at = this.#answers.children.length; at < side.places.length; at++) {
      const mark = drawn("g", {}, answerMark(side.answers[at], side.wrong[at]));
      this.#put(mark, side.places[at]);
      this.#answers.append(mark);
    }
    this.#put(this.#ring, side.question);
  }

  /** Shows what a click or Enter would label. @param {Place | null} place */
  aim(place) {
    this.#put(this.#cursor, place);
  }

  /** @param {MouseEvent} event @returns {Place} */
  placeOf(event) {
    const [box, [width, height]] = [this.#picture.getBoundingClientRect(), this.#world?.size ?? [0, 0]];
    return [((event.clientX - box.left) / box.width) * width, ((box.bottom - event.clientY) / box.height) * height];
  }

  /** @param {Place} place */
  #inPicture([x, y]) {
    return [x * ZOOM, ((this.#world?.size[1] ?? 0) - y) * ZOOM];
  }

  /** @param {SVGElement} element @param {Place | null} place */
  #put(element, place) {
    element.setAttribute("visibility", place ? "inherit" : "hidden");
    if (place)
      element.style.translate = this.#inPicture(place)
        .map((value) => `${value}px`)
        .join(" ");
  }
}
