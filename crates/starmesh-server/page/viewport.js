// Which rows are in view.

import { changed } from "./changes.js";
import { clamp } from "./format.js";

/** @import { Rows } from "./marks.js" */
/** @import { Source } from "./source.js" */

const FEWEST_ROWS = 8;
const LIVE_ROWS = 2000;

export class Viewport {
  /** The row at the left edge, which need not be whole. */
  first = 0;
  span = 1;
  /** The span that was asked for. There may not be so many rows yet. */
  #wanted;

  /** @param {Source} source */
  constructor(source) {
    this.source = source;
    this.isFollowing = source.kind === "stream";
    this.#wanted = this.isFollowing ? LIVE_ROWS : Infinity;
  }

  get isWhole() {
    return this.span >= this.source.end - this.source.start;
  }

  /**
   * Brings the view within the source's rows.
   * @param {boolean} isHeld Whether the user is at work on what is in view, so that it must not follow.
   */
  fit(isHeld) {
    const { start, end } = this.source;
    if (isHeld && this.span > 1) this.first = Math.max(start, this.first);
    else {
      this.span = clamp(this.#wanted, Math.min(FEWEST_ROWS, Math.max(1, end - start)), end - start);
      this.first = clamp(this.isFollowing ? Infinity : this.first, start, end - this.span);
    }
  }

  /** @param {number} first @param {number} span */
  set(first, span = this.span) {
    if (span !== this.span) this.#wanted = Math.max(FEWEST_ROWS, span);
    this.first = first;
    this.isFollowing = false;
    this.fit(false);
    this.isFollowing = this.source.kind === "stream" && this.first + this.span >= this.source.end;
    changed();
  }

  /** @param {number} rows */
  pan(rows) {
    this.set(this.first + rows);
  }

  /**
   * @param {number} factor Above 1 to see more.
   * @param {number} pivot The row that stays where it is.
   */
  zoom(factor, pivot = this.first + this.span * (this.isFollowing ? 1 : 0.5)) {
    const span = clamp(this.span * factor, FEWEST_ROWS, this.source.end - this.source.start);
    this.set(pivot - ((pivot - this.first) * span) / this.span, span);
  }

  /**
   * Shows `rows` with enough around them to judge them by.
   * @param {Rows} rows
   */
  reveal({ first, last }) {
    const length = last + 1 - first;
    const span = clamp(this.span, 2 * length, Math.max(200, 12 * length));
    const isInView = span === this.span && first >= this.first && last < this.first + this.span;
    if (!isInView) this.set(first + (length - span) / 2, span);
  }
}
