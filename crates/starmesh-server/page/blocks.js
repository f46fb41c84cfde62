// Pieces of a recording that are fetched as they are wanted, and kept while they are in use.

import { request } from "./api.js";
import { changed, pause } from "./changes.js";

/** @import { Source } from "./source.js" */

/** A browser has six connections, and marks must not wait for one. */
const MOST_REQUESTS = 2;

/**
 * The reply of one of the page's routes that give arrays.
 * @type {(source: Source, route: string, signal?: AbortSignal) => Promise<ArrayBuffer>}
 */
export const bytesOf = async (source, route, signal = source.signal) =>
  (await request("GET", `${source.pagePath}/${route}`, { signal })).arrayBuffer();

/** @template T */
export class Blocks {
  /** @type {Map<string, T>} By route, the least recently used first. */
  #kept = new Map();
  /** @type {Set<string>} */
  #coming = new Set();

  /** @param {Source} source @param {number} most How many to keep. @param {(bytes: ArrayBuffer) => T} make */
  constructor(source, most, make) {
    this.source = source;
    this.most = most;
    this.make = make;
  }

  /** @param {string} route */
  get(route) {
    const block = this.#kept.get(route);
    if (block && this.#kept.delete(route)) this.#kept.set(route, block);
    return block;
  }

  /**
   * Starts on the first that it lacks. There is no queue, so what is no longer wanted is never fetched.
   * @param {string[]} routes
   */
  want(routes) {
    for (const route of routes) {
      if (this.#coming.size < MOST_REQUESTS && !this.#kept.has(route) && !this.#coming.has(route)) this.#fetch(route);
    }
  }

  /** @param {string} route */
  async #fetch(route) {
    this.#coming.add(route);
    try {
      this.#kept.set(route, this.make(await bytesOf(this.source, route)));
      const [oldest] = this.#kept.keys();
      if (this.#kept.size > this.most) this.#kept.delete(oldest);
    } catch {
      // The source's own polling says what is wrong.
      await pause(1000);
    }
    this.#coming.delete(route);
    changed();
  }
}
