// The chart: marks above answers, above the signal.

import { ticks } from "./axis.js";
import { $, setText } from "./dom.js";
import { brief, count } from "./format.js";
import { drawFound } from "./found.js";
import { contains, gaps, keyOf } from "./marks.js";
import { drawCursor } from "./player.js";
import { GUTTER, Plot } from "./plot.js";
import { drawSpectrogram, lanesOfSpectrogram } from "./spectrogram.js";
import { slipsOf } from "./slips.js";
import { bucketsOf, inTrack, runsOf } from "./summary.js";
import { lanesOf, titleOf, unknownLane } from "./tracks.js";

/** @import { Band } from "./plot.js" */
/** @import { Session } from "./session.js" */
/** @import { View } from "./summary.js" */
/** @import { Lanes } from "./tracks.js" */

export const AXIS_HEIGHT = 20;

/** @type {(session: Session) => void} */
export function drawChart(session) {
  const { source, viewport, view, lanes } = session;
  $("chart").style.setProperty("--lanes", lanes.length + lanesOfSpectrogram(session));
  $("chart").style.setProperty("--tracks", source.tracks.length);
  const plot = new Plot($("chart"), viewport.first, viewport.span);
  const [tracks, unknown] = [lanesOf(source), unknownLane(source)];
  const rows = [...tracks.flatMap(({ marks, answers }) => [marks, answers]), ...(unknown ? [unknown] : [])];
  const top = 5 + Math.max(...rows.map((band) => band.top + band.height));
  const body = { top, height: plot.height - top - AXIS_HEIGHT };
  const traces = drawSpectrogram(plot, session, body);
  const height = traces.height / lanes.length;
  const bands = lanes.map((channel, place) => {
    const lane = view?.lanes.find((lane) => lane.channel === channel);
    return { channel, lane, top: traces.top + place * height + 3, height: height - 6 };
  });
  if (source.end > source.start) session.detail.want(viewport.first, viewport.span, plot.width - GUTTER, lanes);

  writeTitles(plot, session, tracks, unknown);
  for (const { lane, top, height } of bands) {
    const [least, greatest] = view && lane ? plot.range(view, lane) : [];
    if (!Number.isFinite(least)) continue;
    plot.write(brief(greatest), GUTTER - 4, top + 6, "right");
    plot.write(brief(least), GUTTER - 4, top + height - 6, "right");
  }
  plot.clip();
  for (const band of rows) plot.fill({ first: 0, last: Infinity }, band, plot.ink.wash);
  for (const own of tracks) if (view) drawAnswers(plot, session, own, body);
  const { answers } = tracks.find(({ track }) => track === source.track) ?? tracks[0];
  drawFound(plot, session, answers, body, (rows, text, shorter) => name(plot, rows, text, answers, shorter));
  if (unknown) drawUnknown(plot, session, unknown);
  drawAxis(plot, session, traces);
  for (const band of bands) {
    plot.fill({ first: 0, last: Infinity }, { top: Math.round(band.top + band.height + 3), height: 1 }, plot.ink.line);
    if (view && band.lane) plot.trace(view, band.lane, band, plot.ink.signal);
  }
  drawTooOld(plot, session, tracks[0].marks, body);
  for (const { channel, top } of bands) plot.tag(source.channels[channel], GUTTER + 2, top + 7, Infinity);
  for (const own of tracks) drawMarks(plot, session, own);
  drawCheck(plot, session, body);
  drawSelection(plot, session, body);
  drawCursor(plot, session, body);
  setText($("readout"), view ? readout(session, view) : "");
}

/** @type {(plot: Plot, session: Session, tracks: Lanes[], unknown: Band | null) => void} */
function writeTitles(plot, { source, task }, tracks, unknown) {
  /** @type {(text: string, band: Band, ink?: string) => void} */
  const write = (text, { top, height }, ink) => plot.write(text, GUTTER - 4, top + height / 2, "right", ink);
  for (const { track, marks, answers } of tracks) {
    const [isInHand, title] = [track === source.track, titleOf(track)];
    if (isInHand && task?.editor) write("Truth", marks, plot.ink.accent);
    else if (tracks.length === 1) write("Marks", marks);
    else write(title.length > 9 ? `${title.slice(0, 8)}…` : title, marks, isInHand ? plot.ink.accent : plot.ink.text);
    write("Answers", answers);
    if (isInHand && tracks.length > 1) {
      plot.pen.fillStyle = plot.ink.accent;
      plot.pen.fillRect(0, marks.top, 2, answers.top + answers.height - marks.top);
    }
  }
  if (unknown) write("Unknown", unknown);
}

/**
 * How strongly answers are drawn. Old ones are pale.
 * @type {(session: Session) => number}
 */
const strengthOf = ({ source: { isStale, fresh, inSight } }) =>
  !isStale || (fresh && contains(fresh, inSight)) ? 1 : 0.4;

/**
 * A bar's height is its confidence, so doubt shows as a pale stretch.
 * @type {(plot: Plot, session: Session, lanes: Lanes, body: Band) => void}
 */
function drawAnswers(plot, session, { track, answers: band }, body) {
  const [{ source, palette }, view, strength] = [session, inTrack(session.wholeView, track), strengthOf(session)];
  const runs = runsOf(view, plot.first, plot.first + plot.span);
  const hatching = plot.hatching();
  for (const run of runs) {
    const colour = palette.colour(run.label);
    plot.fill(run, band, colour ?? hatching, 0.25 * strength);
    if (!colour) continue;
    if (track === source.track && run.label !== source.background) plot.fill(run, body, colour, 0.13 * strength);
    const [from, to] = bucketsOf(view, run.first, run.last + 1);
    for (let bucket = from, next = from; bucket < to; bucket = next) {
      const heightAt = (/** @type {number} */ place) =>
        Math.round((band.height * (view.answers[place]?.[1] ?? 0)) / 100);
      const height = heightAt(bucket);
      while (next < to && heightAt(next) === height) next += 1;
      const rows = { first: view.first + bucket * view.step, last: view.first + next * view.step - 1 };
      plot.fill(rows, { top: band.top + band.height - height, height }, colour, 0.8 * strength);
    }
  }
  for (const run of runs) if (run.label !== source.background) name(plot, run, run.label, band);
}

/** @type {(plot: Plot, session: Session, band: Band) => void} */
function drawUnknown(plot, { source }, band) {
  const hatching = plot.hatching();
  for (const rows of source.unknown.filter((rows) => plot.shows(rows))) {
    plot.fill(rows, band, hatching, source.isStale ? 0.3 : 0.7);
    name(plot, rows, rows.reasons?.join(", ") ?? "", band, rows.reasons?.[0]);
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

/** @type {(plot: Plot, session: Session, marks: Band, body: Band) => void} */
function drawTooOld(plot, { source, editor: { selection } }, marks, body) {
  const old = { first: source.start, last: source.oldestLabellable - 1 };
  // A question can be answered at any age, and the rows around it must be seen.
  if (old.last < old.first || !plot.shows(old) || (selection?.look && source.labellable(selection))) return;
  const asked = source.unknown.filter(({ state }) => state);
  const hatching = plot.hatching();
  for (const rows of gaps(old, asked).filter((rows) => plot.shows(rows))) {
    plot.fill(rows, body, plot.ink.card, 0.55);
    plot.fill(rows, marks, hatching, 0.15);
  }
  const taken = [...asked, ...source.marks].filter((rows) => plot.shows(rows));
  for (const rows of gaps(old, taken)) name(plot, rows, "too old to label", marks);
}

/** @type {(plot: Plot, session: Session, lanes: Lanes) => void} */
function drawMarks(plot, { source, palette, editor, task }, { track, marks: band }) {
  const [{ pen }, { selection }, isInHand] = [plot, editor, track === source.track];
  const own = source.allMarks.filter((mark) => (mark.track ?? "") === track);
  for (const check of own.filter((mark) => mark.check !== undefined)) {
    plot.fill(check, { top: band.top + band.height, height: 3 }, palette.colour(check.label) ?? plot.ink.text);
  }
  for (const stored of isInHand ? editor.source.marks : own.filter((mark) => mark.check === undefined)) {
    const isSelected = selection?.mark && keyOf(selection.mark) === keyOf(stored);
    const mark = isSelected ? { ...stored, ...selection } : stored;
    if (!plot.shows(mark)) continue;
    const [left, width] = plot.extent(mark);
    Object.assign(pen, {
      fillStyle: palette.colour(mark.label) ?? plot.ink.quiet,
      strokeStyle: plot.ink.text,
      lineWidth: 1,
    });
    pen.beginPath();
    pen.roundRect(left + 0.5, band.top + 0.5, Math.max(3, width - 1), band.height - 1, 5);
    pen.fill();
    if (width > 5) pen.stroke();
    name(plot, mark, mark.label, band);
  }
  for (const slip of isInHand && !task?.editor ? slipsOf(source) : []) {
    const [left, width] = plot.extent(slip);
    if (plot.shows(slip)) plot.flag(left + width, band.top);
  }
}

/**
 * All but the stretch that is being checked is faded.
 * @type {(plot: Plot, session: Session, body: Band) => void}
 */
function drawCheck(plot, { task }, body) {
  if (!task?.editor) return;
  const [{ start, end }, all] = [task.editor.source, { top: 0, height: body.top + body.height }];
  plot.fill({ first: 0, last: start - 1 }, all, plot.ink.card, 0.6);
  plot.fill({ first: end, last: Infinity }, all, plot.ink.card, 0.6);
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
