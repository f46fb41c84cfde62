// A recording's thumbnails, fetched in batches as they are wanted.

import { changed } from "./changes.js";

/** @import { Source } from "./source.js" */
/** @typedef {{image: string, name: string | null}} Thumbnail */

/** The server sends no more in one reply. */
const BATCH = 200;
const KEPT = 5000;

export class Thumbnails {
  /** @type {Map<number, Thumbnail | null>} Null for a row that has none. */
  #known = new Map();
  /** @type {Set<number>} */
  #wanted = new Set();
  #isBusy = false;

  /** @param {Source} source */
  constructor(source) {
    this.source = source;
  }

  /**
   * The row's thumbnail if it is here. If not, the page is drawn again when it comes.
   * @param {number} row
   */
  get(row) {
    // While a reply is awaited, the view may move on. What it then lacks is asked for afresh.
    if (!this.#known.has(row) && !this.#isBusy) {
      if (!this.#wanted.size) queueMicrotask(() => this.#fetch());
      this.#wanted.add(row);
    }
    return this.#known.get(row);
  }

  async #fetch() {
    const rows = [...this.#wanted].slice(0, BATCH);
    this.#wanted.clear();
    this.#isBusy = true;
    let delay = 2000;
    await this.source.attempt(async () => {
      const found = await this.source.get(`thumbnails?rows=${rows}`);
      for (const row of rows) this.#known.set(row, found[row] ?? null);
      for (const row of this.#known.keys()) if (this.#known.size > KEPT) this.#known.delete(row);
      delay = 0;
    });
    setTimeout(() => {
      this.#isBusy = false;
      changed();
    }, delay);
  }
}
