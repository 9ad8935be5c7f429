/** Choosing a place to label, with the pointer or the arrow keys. */

import { isForJupyter } from "../keyboard.js";
import { percent } from "../numbers.js";

/** @import { Field, Place, Side, World } from "./field.js" */

/** In units of the plane: how near a click must be to a point, and how far a key moves through empty space. */
const [REACH, STRIDE] = [0.15, 0.12];
/** @type {Record<string, Place>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @param {Place[]} places @param {(place: Place) => number} cost @param {number} most */
function cheapest(places, cost, most) {
  const costs = places.map(cost);
  const least = Math.min(...costs);
  return least < most ? places[costs.indexOf(least)] : null;
}

/** In words, with the model's opinion there. @param {Place} place @param {World} world @param {Side} side */
export function described([x, y], world, side) {
  const cells = (world.columns - 1) / world.size[0];
  const odds = side.odds[Math.round(y * cells) * world.columns + Math.round(x * cells)];
  return `x ${x.toFixed(2)}, y ${y.toFixed(2)}, about ${percent(1 / (1 + Math.exp(-odds)))} likely positive`;
}

/**
 * @param {Field} field
 * @param {() => {world: World, side: Side}} now
 * @param {(place?: Place) => void} label With no place, it labels the ringed one.
 * @param {(text: string) => void} say
 */
export function takeAim(field, now, label, say) {
  const { element } = field;
  /** @type {Place | null} */
  let aimed = null;
  const aim = (/** @type {Place | null} */ place) => field.aim((aimed = place));

  const unlabeled = () => {
    const { world, side } = now();
    if (world.sampling === "stream") return side.question ? [side.question] : [];
    const labeled = new Set(side.places.map(String));
    return world.points.filter((place) => !labeled.has(String(place)));
  };
  const pointedAt = (/** @type {MouseEvent} */ event) => {
    const [x, y] = field.placeOf(event);
    if (now().world.sampling === "synthesis") return /** @type {Place} */ ([x, y]);
    return cheapest(unlabeled(), (place) => Math.hypot(place[0] - x, place[1] - y), REACH);
  };
  const toward = (/** @type {Place} */ [right, up]) => {
    const { world, side } = now();
    const [x, y] = aimed ?? side.question ?? [world.size[0] / 2, world.size[1] / 2];
    if (world.sampling === "synthesis") {
      const moved = [x + right * STRIDE, y + up * STRIDE];
      return /** @type {Place} */ (moved.map((value, at) => Math.max(0, Math.min(value, world.size[at]))));
    }
    const cost = (/** @type {Place} */ [toX, toY]) => {
      const [ahead, aside] = [(toX - x) * right + (toY - y) * up, (toX - x) * up + (toY - y) * right];
      return ahead > 0 ? ahead + 3 * Math.abs(aside) : Infinity;
    };
    return cheapest(unlabeled(), cost, Infinity) ?? aimed;
  };

  element.addEventListener("pointermove", (event) => {
    aim(pointedAt(event));
    element.style.cursor = aimed ? "pointer" : "";
  });
  for (const name of ["pointerleave", "blur"]) element.addEventListener(name, () => aim(null));
  element.addEventListener("click", (event) => {
    const place = pointedAt(event);
    if (place) label(place);
    aim(null);
  });
  element.addEventListener("keydown", (event) => {
    if (isForJupyter(event) || event.altKey || !(event.key in ARROWS || event.key === "Enter")) return;
    event.preventDefault();
    if (event.key === "Enter") {
      label(aimed ?? undefined);
      return aim(null);
    }
    aim(toward(ARROWS[event.key]));
    if (aimed) say(described(aimed, now().world, now().side));
  });
}
