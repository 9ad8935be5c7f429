/** A stretch of documents outside the loop: search hits, a review, or one past answer. */

/** @import { Link } from "../link.js" */
/** @import { Card } from "./types.js" */

/**
 * @typedef {object} Plan
 * @property {string} title
 * @property {string[]} keys
 * @property {string} reason Saved with each answer. An answer for "review" is a ruling.
 * @property {{query?: string, regex?: boolean}} [search] What to mark in the texts.
 * @property {Map<string, string>} [hints] By key.
 */

const FETCHED_AHEAD = 8;

export class Run {
  /** @type {Map<string, Card | undefined>} Undefined while on its way. */
  cards = new Map();

  /** @param {Link} link @param {Plan} plan @param {number} at */
  constructor(link, plan, at) {
    this.link = link;
    this.plan = plan;
    this.at = at;
  }

  get card() {
    return this.cards.get(this.plan.keys[this.at]);
  }

  get upcoming() {
    return this.plan.keys.slice(this.at + 1, this.at + FETCHED_AHEAD).flatMap((key) => this.cards.get(key) ?? []);
  }

  /** Fetches the cards around `at` that are missing. */
  async fetch() {
    const { keys, reason, search } = this.plan;
    const missing = keys.slice(this.at, this.at + FETCHED_AHEAD).filter((key) => !this.cards.has(key));
    if (!missing.length) return;
    for (const key of missing) this.cards.set(key, undefined);
    for (const card of await this.link.ask("cards", { keys: missing, reason, ...search })) {
      this.cards.set(card.key, card);
    }
  }
}
