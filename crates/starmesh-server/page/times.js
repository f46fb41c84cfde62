// Turns a recording's rows into times, and back.

/** @import { Clock } from "./clock.js" */
/** @import { Rows } from "./marks.js" */
/** @typedef {[row: number, seconds: number]} Knot */

/** Sound has finer rows than anyone marks by. */
const FINEST = 0.001;

export class Timeline {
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
   * The row that has a time, or null if none is within a step of it. Where time starts again, it is the one nearest to `near`.
   * @param {number} seconds @param {number} near
   */
  row(seconds, near) {
    const slack = Math.max(this.step, this.grain) / 2;
    const rows = this.knots.slice(1).flatMap(([to, end], place) => {
      const [from, start] = this.knots[place];
      if (seconds < Math.min(start, end) - slack || seconds > Math.max(start, end) + slack) return [];
      const row = Math.max(
        from,
        Math.min(to, from + Math.round(((seconds - start) / (end - start) || 0) * (to - from))),
      );
      return [row];
    });
    return rows.sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0] ?? null;
  }

  /**
   * When some rows start, and when the last of them ends.
   * @param {Rows} rows @param {boolean} withDate
   */
  ends({ first, last }, withDate = true) {
    const times = [this.seconds(first), this.seconds(last) + this.step];
    return times.map((seconds) => this.clock.format(seconds, this.grain, withDate));
  }
}
