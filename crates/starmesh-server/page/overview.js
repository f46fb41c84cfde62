// The strip above the chart, which has all the rows and shows which are in view.

import { $ } from "./dom.js";
import { GUTTER, Plot } from "./plot.js";
import { slipsOf } from "./slips.js";
import { inTrack, runsOf } from "./summary.js";

/** @import { Session } from "./session.js" */

/** @type {(session: Session) => void} */
export function drawOverview({ source, viewport, overview, palette, lanes }) {
  const { start, end } = source;
  const plot = new Plot($("overview"), start, Math.max(1, end - start));
  const whole = { top: 0, height: plot.height };
  const view = overview.view && inTrack(overview.view, source.track);
  if (end > start) overview.want(start, end - start, plot.width - GUTTER, lanes);

  plot.write("All", GUTTER - 4, plot.height / 2, "right");
  plot.clip();
  plot.fill({ first: start, last: end }, whole, plot.ink.wash);
  for (const run of view ? runsOf(view, start, end) : []) {
    plot.fill(run, { top: 7, height: plot.height - 7 }, palette.colour(run.label) ?? plot.ink.line, 0.45);
  }
  if (view?.lanes.length) plot.trace(view, view.lanes[0], { top: 10, height: plot.height - 13 }, plot.ink.quiet);
  for (const mark of source.marks) plot.fill(mark, { top: 1, height: 5 }, palette.colour(mark.label) ?? plot.ink.text);
  if (!viewport.isWhole) drawWindow(plot, viewport, whole);
  for (const slip of slipsOf(source)) plot.flag(plot.extent(slip)[0], 0);
}

/** @type {(plot: Plot, viewport: Session["viewport"], whole: import("./plot.js").Band) => void} */
function drawWindow(plot, viewport, whole) {
  const [start, end] = [plot.first, plot.first + plot.span];
  const shown = { first: viewport.first, last: viewport.first + viewport.span - 1 };
  plot.fill({ first: start, last: shown.first - 1 }, whole, plot.ink.card, 0.45);
  plot.fill({ first: shown.last + 1, last: end }, whole, plot.ink.card, 0.45);
  const [left, width] = plot.extent(shown);
  Object.assign(plot.pen, { strokeStyle: plot.ink.accent, lineWidth: 2 });
  plot.pen.strokeRect(left + 1, 1, Math.max(1, width - 2), plot.height - 2);
}
