// Turns a recording's rows into times, and back.

import { clamp } from "./format.js";

/** @import { Clock } from "./clock.js" */
/** @import { Rows } from "./marks.js" */
/** @typedef {[row: number, seconds: number]} Knot */

/** Sound has finer rows than anyone marks by. */
const FINEST = 0.001;

const DAY = 86_400;

export class Timeline {
  #hasDays;

  /**
   * @param {Knot[]} knots Two or more, between which time runs evenly.
   * @param {Clock} clock
   * @param {number | null} rate
   */
  constructor(knots, clock, rate) {
    const [first, last] = [knots[0], knots[knots.length - 1]];
    this.clock = clock;
    /** The seconds that a row usually lasts. */
    this.step = rate ? 1 / rate : Math.abs(last[1] - first[1]) / (last[0] - first[0]) || 1;
    this.grain = Math.min(1, Math.max(FINEST, this.step));
    this.knots = knots;
    this.#hasDays = clock.format(first[1], DAY) !== clock.format(last[1], DAY);
  }

  /** @param {number} row */
  seconds(row) {
    const { knots } = this;
    let [low, high] = [0, knots.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (knots[middle][0] <= row) low = middle;
      else high = middle;
    }
    const [[from, start], [to, end]] = [knots[low], knots[high]];
    return start + ((end - start) * (row - from)) / (to - from);
  }

  /**
   * The row that has a time, or null if none is near it. Where time starts again, it is the one nearest to `near`.
   * @param {number} seconds @param {number} near
   * @param {boolean} isEnd In a gap, an end goes to the row before it, and a start to the row after.
   */
  row(seconds, near, isEnd) {
    const slack = Math.max(this.step, this.grain) / 2;
    const rows = this.knots.slice(1).flatMap(([to, end], place) => {
      const [from, start] = this.knots[place];
      if (seconds < Math.min(start, end) - slack || seconds > Math.max(start, end) + slack) return [];
      const isInGap = to === from + 1 && seconds > start + slack && seconds < end - slack;
      if (isInGap) return [isEnd ? from : to];
      return [clamp(from + Math.round(((seconds - start) / (end - start) || 0) * (to - from)), from, to)];
    });
    return rows.sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0] ?? null;
  }

  /**
   * When some rows start, and when the last of them ends.
   * @param {Rows} rows @param {boolean} isShort Whether dates are left out, as far as the rest tells them.
   */
  ends({ first, last }, isShort = false) {
    const times = [this.seconds(first), this.seconds(last) + this.step];
    return times.map((seconds, end) => this.clock.format(seconds, this.grain, !isShort || (!end && this.#hasDays)));
  }
}
