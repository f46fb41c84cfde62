// Keeps a view of the rows at hand, as the least and greatest value of each bucket of them.

import { changed, pause } from "./changes.js";

/** @import { Source } from "./source.js" */
/** @typedef {{channel: number, low: (number | null)[], high: (number | null)[]}} Lane */
/**
 * @typedef {object} View
 * @property {number} first
 * @property {number} step The rows in a bucket.
 * @property {Lane[]} lanes
 * @property {(number | null)[]} seconds
 * @property {string[]} classes
 * @property {([number, number] | null)[]} answers A place among the classes, and a confidence in percent.
 * @property {Record<string, Pick<View, "classes" | "answers">>} tracks The same for each of a recording's tracks.
 */

const MOST_PIXELS = 2400;

/**
 * The buckets of `view` that have any of the rows from `first` to just before `end`.
 * @type {(view: View, first: number, end: number) => [number, number]}
 */
export const bucketsOf = (view, first, end) => [
  Math.max(0, Math.floor((first - view.first) / view.step)),
  Math.min(view.answers.length, Math.ceil((end - view.first) / view.step)),
];

/** @type {(view: View, track: string) => View} */
export const inTrack = (view, track) => (Object.hasOwn(view.tracks, track) ? { ...view, ...view.tracks[track] } : view);

/**
 * Each run of buckets that has one answer.
 * @type {(view: View, first: number, end: number) => import("./marks.js").Mark[]}
 */
export function runsOf(view, first, end) {
  /** @type {import("./marks.js").Mark[]} */
  const runs = [];
  const [from, to] = bucketsOf(view, first, end);
  for (let bucket = from; bucket < to; bucket += 1) {
    const [answer, row, run] = [view.answers[bucket], view.first + bucket * view.step, runs.at(-1)];
    if (!answer) continue;
    const label = view.classes[answer[0]];
    if (run?.label === label && run.last + 1 === row) run.last += view.step;
    else runs.push({ first: row, last: row + view.step - 1, label });
  }
  return runs;
}

export class Summary {
  /** @type {View | null} */
  view = null;
  /** The source's version that the view is of. */
  version = "";
  #channels = "";
  #isBusy = false;

  /**
   * @param {Source} source
   * @param {number} rest The milliseconds between two requests for a stream.
   */
  constructor(source, rest) {
    this.source = source;
    this.rest = source.kind === "stream" ? rest : 0;
  }

  /** @param {number} first @param {number} end */
  covers(first, end) {
    const { view, source } = this;
    if (!view) return false;
    return (
      view.first <= Math.max(first, source.start) &&
      Math.min(end, source.end) <= view.first + view.step * view.answers.length
    );
  }

  /**
   * Fetches another view, unless this one has these rows at a bucket or so a pixel, and some to spare.
   * @param {number} first @param {number} span @param {number} pixels @param {number[]} channels
   */
  async want(first, span, pixels, channels) {
    const { source } = this;
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(span / Math.min(Math.max(1, pixels), MOST_PIXELS))));
    const isFit = this.view?.step === step && this.version === source.version && this.#channels === `${channels}`;
    if (this.#isBusy || (isFit && this.covers(first - span / 3, first + (4 * span) / 3))) return;
    const start = Math.floor(Math.max(source.start, first - span) / step);
    const beyond = source.kind === "stream" ? span / 2 : 0;
    const count = Math.max(0, Math.ceil(Math.min(source.end + beyond, first + 2 * span) / step) - start);
    const { version } = source;
    this.#isBusy = true;
    try {
      this.view = await source.get(`view?start=${start}&step=${step}&count=${count}&channels=${channels}`);
      [this.version, this.#channels] = [version, `${channels}`];
      changed();
      if (this.rest) await pause(this.rest);
    } catch {
      // The source's own polling says what is wrong.
      await pause(1000);
    }
    this.#isBusy = false;
    changed();
  }
}
