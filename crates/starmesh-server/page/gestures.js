// The pointer on the charts. A mouse selects by dragging. A finger moves the view, and selects only after a hold.

import { changed } from "./changes.js";
import { AXIS_HEIGHT } from "./chart.js";
import { guarded } from "./dialogs.js";
import { $ } from "./dom.js";
import { clamp } from "./format.js";
import { foundAt } from "./found.js";
import { keyOf } from "./marks.js";
import { GUTTER } from "./plot.js";
import { runsOf } from "./summary.js";
import { lanesAt, unknownLane } from "./tracks.js";

/** @import { Selection } from "./editor.js" */
/** @import { Session } from "./session.js" */
/** @typedef {{cursor: string, move: (x: number) => void, tap: () => void, isPan?: boolean}} Grip */

const HOLD_MILLISECONDS = 350;
/** How far a pointer may stray in a tap, and how near it must come to an edge, in pixels. */
const SLACK = { mouse: 4, touch: 12 };

/** @type {(canvas: HTMLElement, event: MouseEvent) => [number, number]} */
function pointIn(canvas, { clientX, clientY }) {
  const { left, top, width } = canvas.getBoundingClientRect();
  return [(clientX - left - GUTTER) / (width - GUTTER), clientY - top];
}

/** @type {(event: PointerEvent) => number} */
const slackOf = (event) => (event.pointerType === "touch" ? SLACK.touch : SLACK.mouse);

/**
 * What a press would take hold of. Across the plot, x runs from 0 to 1.
 * @type {(session: Session, event: PointerEvent, isHeld?: boolean) => Grip}
 */
function gripAt(session, event, isHeld = false) {
  const { viewport, editor } = session;
  const { source } = editor;
  const [[x, y], { first, span }, { selection }] = [pointIn($("chart"), event), viewport, editor];
  const rowAt = (/** @type {number} */ x) => viewport.first + clamp(x, 0, 0.999_999) * viewport.span;
  const [row, reach] = [rowAt(x), (slackOf(event) * span) / ($("chart").clientWidth - GUTTER)];
  const isTouch = event.pointerType === "touch" && !isHeld;

  const lanes = lanesAt(session.source, y);
  const isOnMarks = lanes?.track === source.track && y < lanes.answers.top;
  const near = source.marks.filter((mark) => isOnMarks && mark.first - reach <= row && row <= mark.last + 1 + reach);
  const mark = near.find((mark) => mark.first <= row && row < mark.last + 1) ?? near[0];
  const isSelected = mark && selection?.mark && keyOf(mark) === keyOf(selection.mark);
  /** @type {Selection | null} */
  const held = mark && !isSelected ? { first: mark.first, last: mark.last, mark } : selection;
  const tap = () => editor.select(mark ? held : answerAt(session, row, y));

  if (held && !event.shiftKey && !(isTouch && held !== selection)) {
    const [toFirst, toLast] = [Math.abs(row - held.first), Math.abs(row - held.last - 1)];
    const isInside = held.first <= row && row < held.last + 1;
    if (Math.min(toFirst, toLast) < (isInside ? Math.min(reach, (held.last + 1 - held.first) / 4) : 1.5 * reach)) {
      const end = toFirst < toLast ? "first" : "last";
      return { cursor: "ew-resize", tap, move: (to) => editor.select({ ...held, look: undefined, [end]: rowAt(to) }) };
    }
    const move = (/** @type {number} */ to) => {
      const rows = clamp(Math.round(rowAt(to) - row), source.start - held.first, source.end - 1 - held.last);
      editor.select({ ...held, first: held.first + rows, last: held.last + rows });
    };
    if (mark) return { cursor: "move", tap, move };
  }
  if (isTouch || event.shiftKey || event.button === 1 || y > $("chart").clientHeight - AXIS_HEIGHT) {
    return { cursor: "grab", tap, isPan: true, move: (to) => viewport.set(first + (x - to) * span) };
  }
  return { cursor: "crosshair", tap, move: (to) => editor.select({ first: row, last: rowAt(to) }) };
}

/**
 * A tap on an answer selects all of it that is in view.
 * @type {(session: Session, row: number, y: number) => Selection | null}
 */
function answerAt(session, row, y) {
  const [{ source, view }, { first, span }] = [session, session.viewport];
  const [lanes, unknown] = [lanesAt(source, y), unknownLane(source)];
  const isOnUnknown = !!unknown && y >= unknown.top && y <= unknown.top + unknown.height;
  if (!view || !(isOnUnknown || (lanes && y >= lanes.answers.top))) return null;
  const has = (/** @type {import("./marks.js").Rows} */ rows) => rows.first <= row && row < rows.last + 1;
  const look = isOnUnknown ? source.unknown.find(has) : foundAt(session, row);
  const run = runsOf(view, first, first + span).find(has);
  return look ? { first: look.first, last: look.last, look } : run ? { first: run.first, last: run.last } : null;
}

/** @type {(current: () => Session) => void} */
export function watchChart(current) {
  const chart = $("chart");
  /** @type {Map<number, number>} Where each pointer that is down is. */
  const fingers = new Map();
  /** @type {{grip: Grip, from: PointerEvent, hasMoved: boolean, before: Selection | null} | null} */
  let drag = null;
  let holdTimer = 0;

  chart.onpointerdown = (/** @type {PointerEvent} */ event) => {
    const session = current();
    if (event.button > 1) return;
    clearTimeout(holdTimer);
    fingers.set(event.pointerId, pointIn(chart, event)[0]);
    chart.setPointerCapture(event.pointerId);
    session.isDragging = true;
    session.turnTo(lanesAt(session.source, pointIn(chart, event)[1])?.track ?? session.source.track);
    const grip = gripAt(session, event);
    drag = fingers.size > 1 ? null : { grip, from: event, hasMoved: false, before: session.editor.selection };
    if (event.pointerType !== "touch" || !drag || !grip.isPan) return;
    holdTimer = setTimeout(() => {
      if (!drag || drag.hasMoved) return;
      Object.assign(drag, { grip: gripAt(session, event, true), hasMoved: true });
      drag.grip.move(pointIn(chart, event)[0]);
    }, HOLD_MILLISECONDS);
  };

  chart.onpointermove = (/** @type {PointerEvent} */ event) => {
    const [session, [x], before] = [current(), pointIn(chart, event), fingers.get(event.pointerId)];
    const { viewport } = session;
    session.across = x >= 0 && x < 1 ? x : null;
    changed();
    if (before === undefined) {
      chart.style.cursor = gripAt(session, event).cursor;
      return;
    }
    fingers.set(event.pointerId, x);
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    if (other !== undefined) {
      const [was, is] = [before, x].map((place) => Math.max(0.05, Math.abs(place - other)));
      viewport.zoom(was / is, viewport.first + other * viewport.span);
    } else if (drag) {
      drag.hasMoved ||= Math.abs(event.clientX - drag.from.clientX) > slackOf(event);
      if (drag.hasMoved) drag.grip.move(x);
    }
  };

  /** @type {(event: PointerEvent) => Promise<void>} */
  const release = async (event) => {
    const [session, ended] = [current(), drag];
    clearTimeout(holdTimer);
    fingers.delete(event.pointerId);
    [drag, session.isDragging] = [null, fingers.size > 0];
    changed();
    if (!ended) return;
    // The browser cancels a touch when it takes it for scrolling the page.
    if (event.type === "pointercancel") return session.editor.select(ended.before);
    chart.focus({ preventScroll: true });
    if (!ended.hasMoved) ended.grip.tap();
    else if (!ended.grip.isPan) await session.editor.settle();
  };
  chart.onpointerup = chart.onpointercancel = guarded(release);
  chart.oncontextmenu = () => fingers.size === 0;
  chart.onpointerleave = () => {
    current().across = null;
    changed();
  };

  const turnWheel = (/** @type {WheelEvent} */ event) => {
    const { viewport } = current();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [across, down] = event.shiftKey ? [event.deltaX || event.deltaY, 0] : [event.deltaX, event.deltaY];
    if (Math.abs(across) > Math.abs(down)) viewport.pan((across * unit * viewport.span) / chart.clientWidth);
    else if (down > 0 && viewport.isWhole && !event.ctrlKey) return;
    else {
      const pivot = viewport.first + clamp(pointIn(chart, event)[0], 0, 1) * viewport.span;
      viewport.zoom(2 ** clamp((down * unit) / (event.ctrlKey ? 60 : 200), -1, 1), pivot);
    }
    event.preventDefault();
  };
  chart.addEventListener("wheel", turnWheel, { passive: false });
}

/**
 * A drag moves the view. While that has all the rows, a drag chooses some to zoom to.
 * @type {(current: () => Session) => void}
 */
export function watchOverview(current) {
  const overview = $("overview");
  overview.onpointerdown = (/** @type {PointerEvent} */ press) => {
    const { source, viewport } = current();
    const rowAt = (/** @type {PointerEvent} */ event) =>
      source.start + clamp(pointIn(overview, event)[0], 0, 1) * (source.end - source.start);
    const [from, { first, span, isWhole }] = [rowAt(press), viewport];
    const offset = from >= first && from <= first + span ? from - first : span / 2;
    overview.setPointerCapture(press.pointerId);
    overview.onpointermove = overview.onpointerup = (/** @type {PointerEvent} */ event) => {
      const [to, hasMoved] = [rowAt(event), Math.abs(event.clientX - press.clientX) > slackOf(event)];
      if (isWhole && hasMoved) viewport.set(Math.min(from, to), Math.abs(to - from));
      else if (!isWhole && (hasMoved || event.type === "pointerup")) viewport.set(to - offset);
    };
  };
  overview.onlostpointercapture = () => {
    overview.onpointermove = overview.onpointerup = null;
  };
}
