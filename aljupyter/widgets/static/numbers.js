/** Numbers in words. */

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en-US");
}

/** As in "1,200 answers". @param {number} value @param {string} noun */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(share * 100)}%`;
}
