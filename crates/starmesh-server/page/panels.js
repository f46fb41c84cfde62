// The cards under the chart. Each function may be called at any time, and changes only what is out of date.

import { $, button, clipped, dot, element, quiet, render, setText } from "./dom.js";
import { count, counted, naturally, percent, stretch } from "./format.js";
import { keyOf } from "./marks.js";
import { Recording } from "./recording.js";

/** @import { Mark, Rows } from "./marks.js" */
/** @import { Session } from "./session.js" */
/** @import { Look, Test } from "./source.js" */
/** @import { Event, Stream } from "./stream.js" */

const LISTED_MARKS = 200;

/** @type {(text: string) => HTMLElement} */
const small = (text) => element("small", {}, text);

/** @type {(text: string, isDoubt?: boolean) => HTMLElement} */
const why = (text, isDoubt) => element("small", { className: isDoubt ? "why doubt" : "why" }, text);

/** @type {(rows: Rows) => string} */
const ends = ({ first, last }) => (first === last ? `row ${count(first)}` : `${count(first)}–${count(last)}`);

/** @type {(session: Session) => void} */
export function showPanels(session) {
  const { source } = session;
  const isRecording = source instanceof Recording;
  $("load-labels").hidden = !isRecording;
  setText($("accuracy-title"), isRecording ? "Accuracy on held-out marks" : "Agreement with later marks");
  setText($("events-title"), isRecording ? "Answers by class" : "Latest events");
  showLooks(session);
  showMarks(session);
  showAccuracy(session);
  if (isRecording) showTotals(session, source);
  else showEvents(session, source);
}

/** @type {(session: Session) => void} */
function showLooks(session) {
  const { source, palette, editor } = session;
  const current = editor.selection?.look?.first;
  /** @type {(look: Look) => HTMLElement} */
  const line = (look) => {
    const { first, last, label, confidence, reasons } = look;
    return button(
      { onclick: () => session.reveal({ first, last, look }), ariaCurrent: `${first === current}` },
      dot(palette.colour(label)),
      clipped(label === null ? "Unknown" : `${label}?`),
      small(ends(look)),
      why(reasons?.join(", ") ?? `${percent(confidence)} sure`),
    );
  };
  let nothing = source.looks
    ? "After a first mark, the stretches whose marks would teach most appear here."
    : "Looking…";
  if (!(source instanceof Recording)) {
    nothing = source.description.config.ask
      ? "No questions for now."
      : "A stream with the option ask lists its questions here.";
  }
  render($("looks"), [session.id, source.looks, current, nothing], () =>
    source.looks?.length ? source.looks.map(line) : [quiet(nothing)],
  );
}

/** @type {(session: Session) => void} */
function showMarks(session) {
  const { source, palette, editor, viewport } = session;
  const { marks } = source;
  const current = editor.selection?.mark && keyOf(editor.selection.mark);
  const isContradicted = (/** @type {Test} */ test) => source instanceof Recording && test.share < 0.5;
  const suspects = [...(source.tests ?? []).filter(isContradicted), ...marks.filter((mark) => mark.doubted)];
  const doubted = suspects.map(({ first }) => first);
  const inView = marks.findIndex((mark) => mark.last >= viewport.first);
  const from = Math.max(0, Math.min(inView < 0 ? Infinity : inView - (inView % 50), marks.length - LISTED_MARKS));
  const listed = marks.filter((mark, place) => mark.doubted || (place >= from && place < from + LISTED_MARKS));
  /** @type {(mark: Mark) => HTMLElement} */
  const line = (mark) =>
    button(
      {
        onclick: () => session.reveal({ first: mark.first, last: mark.last, mark }),
        ariaCurrent: `${keyOf(mark) === current}`,
      },
      dot(palette.colour(mark.label)),
      clipped(mark.label),
      small(ends(mark)),
      ...(doubted.includes(mark.first) ? [why("the other marks do not predict it", true)] : []),
    );
  const rest = marks.length - listed.length;
  const note = marks.length ? `${count(rest)} more, further from the view.` : "None yet. Each is saved as it is made.";
  render($("marks"), [session.id, listed, current, doubted, rest], () => [
    ...listed.map(line),
    ...(rest || !marks.length ? [quiet(note)] : []),
  ]);
}

/** @type {(session: Session) => void} */
function showAccuracy({ source }) {
  const { tests, classes } = source;
  const [share, text] = source instanceof Recording ? heldOut(tests, classes) : agreement(tests ?? []);
  render($("accuracy"), [share, text], () => [
    element("strong", {}, share === null ? "" : percent(share)),
    quiet(text),
  ]);
}

/**
 * Each class counts alike, however many marks it has.
 * @type {(tests: Test[] | null, classes: string[]) => [number | null, string]}
 */
function heldOut(tests, classes) {
  if (!tests) return [null, "Testing…"];
  if (!tests.length)
    return [null, "No estimate yet. It needs two classes, and a second mark of one: each is then hidden in turn."];
  const mean = (/** @type {number[]} */ shares) => shares.reduce((sum, share) => sum + share, 0) / shares.length;
  const byClass = Map.groupBy(tests, (test) => test.label);
  const share = mean([...byClass.values()].map((own) => mean(own.map((test) => test.share))));
  const untested = classes.filter((name) => !byClass.has(name)).sort(naturally);
  const rough = tests.length < 10 ? " So few make it rough." : "";
  const gap = untested.length ? ` Not tested, with one mark: ${untested.join(", ")}.` : "";
  return [share, `of the rows of ${counted(tests.length, "mark")} were right when each was hidden.${rough}${gap}`];
}

/** @type {(tests: Test[]) => [number | null, string]} */
function agreement(tests) {
  const rows = tests.reduce((sum, test) => sum + (test.rows ?? 0), 0);
  if (!rows) return [null, "Once there are two classes, a mark on rows that have answers tests them."];
  const right = tests.reduce((sum, test) => sum + test.share * (test.rows ?? 0), 0);
  return [right / rows, `of ${counted(rows, "row")} in ${counted(tests.length, "mark")} had been given that class.`];
}

/** @type {(session: Session, recording: Recording) => void} */
function showTotals({ id, palette }, { totals, end, isStale }) {
  const sorted = totals.toSorted((a, b) => naturally(a.name, b.name));
  /** @type {(total: Recording["totals"][0]) => HTMLElement} */
  const line = ({ name, rows, segments }) => {
    const facts = `${percent(rows / end)} in ${counted(segments, "segment")}`;
    return element("div", {}, dot(palette.colour(name)), clipped(name), small(facts));
  };
  $("events").tabIndex = sorted.length > 6 ? 0 : -1;
  render($("events"), [id, sorted, isStale], () =>
    sorted.length ? sorted.map(line) : [quiet("None until there is a mark.")],
  );
}

/** @type {(session: Session, stream: Stream) => void} */
function showEvents(session, stream) {
  const { events, clock, start } = stream;
  /** @type {(event: Event, place: number) => HTMLElement} */
  const line = (event, place) => {
    const [from, to] = event.seconds.map((seconds, end) => (seconds === null ? null : clock?.format(seconds, 1, !end)));
    const times = place ? `${from} to ${to}` : `since ${from}`;
    const onclick = () => {
      const { first, last } = stream.events.find(({ first }) => first === event.first) ?? event;
      session.reveal({ first: Math.max(first, start), last });
    };
    const rows = place ? stretch(event) : `from row ${count(event.first)}`;
    return button(
      { onclick },
      dot(session.palette.colour(event.label)),
      clipped(event.label),
      why(from ? `${times} · ${rows}` : rows),
    );
  };
  const state = events.map(({ first, last, label }, place) => [first, place && last, label]);
  render($("events"), [session.id, state], () =>
    events.length ? events.map(line) : [quiet("Each stretch of one predicted class appears here.")],
  );
}
