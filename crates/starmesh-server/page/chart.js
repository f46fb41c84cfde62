// The chart: marks above answers, above the signal.

import { ticks } from "./axis.js";
import { $, setText } from "./dom.js";
import { brief, count } from "./format.js";
import { keyOf } from "./marks.js";
import { drawCursor } from "./player.js";
import { GUTTER, Plot } from "./plot.js";
import { drawSpectrogram, lanesOfSpectrogram } from "./spectrogram.js";
import { bucketsOf, runsOf } from "./summary.js";

/** @import { Band } from "./plot.js" */
/** @import { Session } from "./session.js" */
/** @import { View } from "./summary.js" */

export const MARKS = { top: 1, height: 24 };
export const ANSWERS = { top: 30, height: 28 };
export const UNKNOWN = { top: 61, height: 17 };
export const AXIS_HEIGHT = 20;

/** @type {(session: Session) => void} */
export function drawChart(session) {
  const { source, viewport, view, lanes } = session;
  $("chart").style.setProperty("--lanes", lanes.length + lanesOfSpectrogram(session));
  const plot = new Plot($("chart"), viewport.first, viewport.span);
  const rows = { Marks: MARKS, Answers: ANSWERS, ...(source.kind === "recording" && { Unknown: UNKNOWN }) };
  const top = 5 + Math.max(...Object.values(rows).map((band) => band.top + band.height));
  const body = { top, height: plot.height - top - AXIS_HEIGHT };
  const traces = drawSpectrogram(plot, session, body);
  const height = traces.height / lanes.length;
  const bands = lanes.map((channel, place) => {
    const lane = view?.lanes.find((lane) => lane.channel === channel);
    return { channel, lane, top: traces.top + place * height + 3, height: height - 6 };
  });
  if (source.end > source.start) session.detail.want(viewport.first, viewport.span, plot.width - GUTTER, lanes);

  for (const [title, band] of Object.entries(rows)) plot.write(title, GUTTER - 4, band.top + band.height / 2, "right");
  for (const { lane, top, height } of bands) {
    const [least, greatest] = view && lane ? plot.range(view, lane) : [];
    if (!Number.isFinite(least)) continue;
    plot.write(brief(greatest), GUTTER - 4, top + 6, "right");
    plot.write(brief(least), GUTTER - 4, top + height - 6, "right");
  }
  plot.clip();
  for (const band of Object.values(rows)) plot.fill({ first: 0, last: Infinity }, band, plot.ink.wash);
  if (view) drawAnswers(plot, session, view, body);
  drawAxis(plot, session, traces);
  for (const band of bands) {
    plot.fill({ first: 0, last: Infinity }, { top: Math.round(band.top + band.height + 3), height: 1 }, plot.ink.line);
    if (view && band.lane) plot.trace(view, band.lane, band, plot.ink.signal);
  }
  drawTooOld(plot, session, body);
  for (const { channel, top } of bands) plot.tag(source.channels[channel], GUTTER + 2, top + 7, Infinity);
  drawMarks(plot, session);
  drawSelection(plot, session, body);
  drawCursor(plot, session, body);
  setText($("readout"), view ? readout(session, view) : "");
}

/**
 * A bar's height is its confidence, so doubt shows as a pale stretch.
 * @type {(plot: Plot, session: Session, view: View, body: Band) => void}
 */
function drawAnswers(plot, { source, palette }, view, body) {
  const runs = runsOf(view, plot.first, plot.first + plot.span);
  const strength = source.isStale ? 0.4 : 1;
  const hatching = plot.hatching();
  for (const run of runs) {
    const colour = palette.colour(run.label);
    plot.fill(run, ANSWERS, colour ?? hatching, 0.25 * strength);
    if (!colour) continue;
    plot.fill(run, body, colour, 0.13 * strength);
    const [from, to] = bucketsOf(view, run.first, run.last + 1);
    for (let bucket = from, next = from; bucket < to; bucket = next) {
      const heightAt = (/** @type {number} */ place) =>
        Math.round((ANSWERS.height * (view.answers[place]?.[1] ?? 0)) / 100);
      const height = heightAt(bucket);
      while (next < to && heightAt(next) === height) next += 1;
      const rows = { first: view.first + bucket * view.step, last: view.first + next * view.step - 1 };
      plot.fill(rows, { top: ANSWERS.top + ANSWERS.height - height, height }, colour, 0.8 * strength);
    }
  }
  for (const run of runs) name(plot, run, run.label, ANSWERS);
  for (const rows of source.unknown.filter((rows) => plot.shows(rows))) {
    plot.fill(rows, UNKNOWN, hatching, 0.7 * strength);
    name(plot, rows, rows.reasons?.join(", ") ?? "", UNKNOWN, rows.reasons?.[0]);
  }
}

/**
 * Writes `text` at the start of the part of `rows` that is in view, or `shorter` if only that fits.
 * @type {(plot: Plot, rows: import("./marks.js").Rows, text: string, band: Band, shorter?: string) => void}
 */
function name(plot, rows, text, { top, height }, shorter = text) {
  const [left, width] = plot.extent(rows);
  const x = Math.max(left, GUTTER) + 4;
  const room = left + width - x - 3;
  if (text && room > 14)
    plot.tag(plot.pen.measureText(text).width + 8 > room ? shorter : text, x, top + height / 2, room);
}

/** @type {(plot: Plot, session: Session, body: Band) => void} */
function drawAxis(plot, { source, view }, body) {
  for (const { x, text } of ticks(plot, view, source.hasOwnTimes ? source.clock : null)) {
    const half = plot.pen.measureText(text).width / 2;
    plot.pen.fillStyle = plot.ink.line;
    plot.pen.fillRect(Math.round(x), body.top, 1, body.height + 4);
    plot.write(text, Math.max(GUTTER + half, Math.min(x, plot.width - half)), plot.height - 8, "center");
  }
}

/** @type {(plot: Plot, session: Session, body: Band) => void} */
function drawTooOld(plot, { source }, body) {
  const rows = { first: source.start, last: source.oldestLabellable - 1 };
  if (rows.last < rows.first || !plot.shows(rows)) return;
  plot.fill(rows, body, plot.ink.card, 0.55);
  plot.fill(rows, MARKS, plot.hatching(), 0.15);
  name(plot, rows, "too old to label", MARKS);
}

/** @type {(plot: Plot, session: Session) => void} */
function drawMarks(plot, { source, palette, editor: { selection } }) {
  const { pen } = plot;
  for (const stored of source.marks) {
    const isSelected = selection?.mark && keyOf(selection.mark) === keyOf(stored);
    const mark = isSelected ? { ...stored, ...selection } : stored;
    if (!plot.shows(mark)) continue;
    const [left, width] = plot.extent(mark);
    Object.assign(pen, { fillStyle: palette.colour(mark.label), strokeStyle: plot.ink.text, lineWidth: 1 });
    pen.beginPath();
    pen.roundRect(left + 0.5, MARKS.top + 0.5, Math.max(3, width - 1), MARKS.height - 1, 5);
    pen.fill();
    if (width > 5) pen.stroke();
    name(plot, mark, mark.label, MARKS);
  }
}

/** @type {(plot: Plot, session: Session, body: Band) => void} */
function drawSelection(plot, { editor: { selection }, pointer }, body) {
  const { pen } = plot;
  const bottom = body.top + body.height;
  if (pointer !== null) {
    pen.fillStyle = plot.ink.quiet;
    pen.fillRect(Math.round(plot.x(pointer + 0.5)), body.top, 1, body.height);
  }
  if (!selection || !plot.shows(selection)) return;
  plot.fill(selection, { top: 0, height: bottom }, plot.ink.accent, 0.15);
  const [left, width] = plot.extent(selection);
  pen.beginPath();
  for (const x of [left, left + width]) {
    pen.rect(x - 1, 0, 2, bottom);
    pen.roundRect(x - 4, body.top + body.height / 2 - 14, 8, 28, 4);
  }
  pen.fill();
}

/**
 * The values under the pointer, or else at the start of the selection.
 * @type {(session: Session, view: View) => string}
 */
function readout({ source, pointer, editor }, view) {
  const row = pointer ?? editor.selection?.first ?? -1;
  const bucket = Math.floor((row - view.first) / view.step);
  if (view.answers[bucket] === undefined) return "";
  const [first, seconds, answer] = [view.first + bucket * view.step, view.seconds[bucket], view.answers[bucket]];
  const grain = Math.abs((view.seconds[bucket + 1] ?? view.seconds[bucket - 1] ?? 0) - (seconds ?? 0));
  const values = view.lanes.map(({ channel, low, high }) => {
    const [least, greatest] = [low[bucket], high[bucket]];
    if (least === null || greatest === null) return `${source.channels[channel]} none`;
    return `${source.channels[channel]} ${least === greatest ? least : `${brief(least)} to ${brief(greatest)}`}`;
  });
  return [
    view.step === 1 ? `Row ${count(first)}` : `${count(view.step)} rows from ${count(first)}`,
    seconds !== null && source.clock?.format(seconds, Math.min(1, 1.01 * grain || 1)),
    answer && `${view.classes[answer[0]]} ${answer[1]}%`,
    ...values,
  ]
    .filter(Boolean)
    .join(" · ");
}
