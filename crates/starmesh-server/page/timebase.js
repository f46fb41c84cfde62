// When each of a recording's rows is played, or each of a video's frames: in seconds that only ever rise from 0.

export class Timebase {
  #knots;

  /** @param {number[][]} knots Two or more pairs of a place and its seconds. Time runs evenly between and beyond them. */
  constructor(knots) {
    this.#knots = knots;
  }

  /** @param {number} rate */
  static at(rate) {
    return Timebase.ofRuns([[1, 1 / rate]]);
  }

  /**
   * Rows that share a time are spread up to the next, and a clock that steps back is taken to have gone on.
   * @param {import("./times.js").Timeline} timeline
   */
  static of({ knots, step }) {
    const rising = [[knots[0][0], 0]];
    for (const [place, [row, seconds]] of knots.slice(1).entries()) {
      const [earlier, before] = knots[place];
      const passed = seconds < before ? (row - earlier) * step : seconds - before;
      if (passed > 0) rising.push([row, rising[rising.length - 1][1] + passed]);
    }
    return rising.length > 1 ? new Timebase(rising) : Timebase.at(1 / step);
  }

  /** @param {number[][]} runs Each has a count of frames, and the seconds that one of them lasts. */
  static ofRuns(runs) {
    const knots = [[0, 0]];
    for (const [count, length] of runs) {
      const [place, seconds] = knots[knots.length - 1];
      knots.push([place + count, seconds + count * length]);
    }
    return new Timebase(knots);
  }

  /** @param {number} place It need not be whole. */
  seconds(place) {
    return this.#interpolate(place, 0);
  }

  /** @param {number} seconds */
  place(seconds) {
    return this.#interpolate(seconds, 1);
  }

  /**
   * The row or frame that is under way.
   * @param {number} seconds
   */
  at(seconds) {
    return Math.floor(this.place(seconds) + 1e-4);
  }

  /** @param {number} value @param {0 | 1} side Which of a knot's two numbers it is like. */
  #interpolate(value, side) {
    let [low, high] = [0, this.#knots.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.#knots[middle][side] <= value) low = middle;
      else high = middle;
    }
    const [from, to, other] = [this.#knots[low], this.#knots[high], 1 - side];
    return from[other] + ((value - from[side]) * (to[other] - from[other])) / (to[side] - from[side]);
  }
}
