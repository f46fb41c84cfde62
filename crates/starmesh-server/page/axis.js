// The ticks under the chart: times where the rows have them, and otherwise row numbers.

import { count } from "./format.js";
import { GUTTER } from "./plot.js";
import { bucketsOf } from "./summary.js";

/** @import { Clock } from "./clock.js" */
/** @import { Plot } from "./plot.js" */
/** @import { View } from "./summary.js" */
/** @typedef {{x: number, text: string}} Tick */

const DAY = 86_400;
const SPACING = 90;
const ROUND_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];

/**
 * The first of 1, 2, 5, 10, 20 and so on that reaches `least`.
 * @type {(least: number) => number}
 */
function roundUp(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @type {(plot: Plot, view: View | null, clock: Clock | null) => Tick[]} */
export function ticks(plot, view, clock) {
  const byTime = view && clock ? timeTicks(plot, view, clock) : [];
  if (byTime.length) return byTime;
  const step = roundUp(Math.max(1, (plot.span * SPACING) / (plot.width - GUTTER)));
  const first = Math.ceil(plot.first / step) * step;
  const rows = Array.from({ length: Math.ceil((plot.first + plot.span - first) / step) }, (_, n) => first + n * step);
  return rows.map((row) => ({ x: plot.x(row + 0.5), text: count(row) }));
}

/**
 * Rows are evenly spaced, and their times need not be. So a tick goes wherever the times pass a round one.
 * @type {(plot: Plot, view: View, clock: Clock) => Tick[]}
 */
function timeTicks(plot, view, clock) {
  const [from, to] = bucketsOf(view, plot.first, plot.first + plot.span);
  const pairs = [];
  for (let bucket = from + 1; bucket < to; bucket += 1) {
    const [before, after] = [view.seconds[bucket - 1], view.seconds[bucket]];
    if (before !== null && after !== null && after > before) pairs.push({ bucket, before, after });
  }
  if (!pairs.length) return [];
  const usual = pairs.map(({ before, after }) => after - before).sort((a, b) => a - b)[pairs.length >> 1];
  const least = Math.max(usual, (usual * pairs.length * SPACING) / (plot.width - GUTTER));
  const step = least < 1 ? roundUp(least) : (ROUND_SECONDS.find((step) => step >= least) ?? DAY * roundUp(least / DAY));

  /** @type {Tick[]} */
  const found = [];
  let day = null;
  for (const { bucket, before, after } of pairs) {
    const round = Math.floor((after + clock.offset) / step + 1e-6) * step - clock.offset;
    const x = plot.x(view.first + view.step * (bucket - (after - round) / (after - before)) + 0.5);
    if (round <= before + 1e-6 * step || x - (found.at(-1)?.x ?? -Infinity) < 0.7 * SPACING) continue;
    const today = Math.floor((round + clock.offset) / DAY);
    const isNewDay = clock.kind === "date" && day !== null && today !== day;
    found.push({ x, text: clock.format(round, isNewDay ? DAY : step, false) });
    day = today;
  }
  return found;
}
