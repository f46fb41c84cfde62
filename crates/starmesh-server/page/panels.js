// The cards under the chart. Each function may be called at any time, and changes only what is out of date.

import { showAccuracy } from "./accuracy.js";
import { guarded } from "./dialogs.js";
import { $, button, clipped, dot, element, quiet, render, setText } from "./dom.js";
import { count, counted, duration, naturally, percent, quoted } from "./format.js";
import { keyOf } from "./marks.js";
import { Recording } from "./recording.js";
import { slipsOf } from "./slips.js";
import { PATIENCE } from "./source.js";
import { showStates } from "./states.js";
import { lookOf } from "./stream.js";

/** @import { Mark, Rows } from "./marks.js" */
/** @import { Slip, Total } from "./recording.js" */
/** @import { Session } from "./session.js" */
/** @import { Look } from "./source.js" */
/** @import { Event, Stream } from "./stream.js" */

const LISTED_MARKS = 200;

/** @type {(text: string) => HTMLElement} */
const small = (text) => element("small", {}, text);

/** @type {(text: string, isDoubt?: boolean) => HTMLElement} */
const why = (text, isDoubt) => element("small", { className: isDoubt ? "why doubt" : "why" }, text);

/**
 * A line of a list, with a button that turns it down for good, if it is a recording's.
 * @type {(session: Session, line: HTMLElement, rows: Rows, title: string) => HTMLElement}
 */
function dismissible({ source, marker }, line, rows, title) {
  if (!(source instanceof Recording)) return line;
  const onclick = guarded(() => {
    if (marker.selection?.look?.first === rows.first) marker.select(null);
    return marker.inTurn(() => source.dismiss(rows));
  });
  const ariaLabel = `${title}: ${source.stretch(rows)}`;
  return element("div", { className: "pair" }, line, button({ onclick, title, ariaLabel, className: "plain" }, "×"));
}

/** @type {(session: Session) => void} */
export function showPanels(session) {
  const { source } = session;
  const isRecording = source instanceof Recording;
  $("load-labels").hidden = !isRecording;
  $("dismiss-looks").hidden = isRecording || !source.looks?.length;
  setText($("events-title"), isRecording ? "Answers by class" : "Latest events");
  if (isRecording) $("new-states").hidden = true;
  showLooks(session);
  showMarks(session);
  showAccuracy(session);
  if (isRecording) showTotals(session, source);
  else showEvents(session, source);
  if (!isRecording) showStatesOfStream(session, source);
}

/** @type {(session: Session, stream: Stream) => void} */
function showStatesOfStream(session, stream) {
  const { marker, palette } = session;
  $("new-states").hidden = !stream.states.length;
  showStates($("states"), {
    id: session.id,
    states: stream.states,
    classes: stream.classes,
    colour: (name) => palette.colour(name),
    draw: ({ id }) => stream.get(`sketch/${id}`, PATIENCE),
    describe: (stretch) => stream.whereIs(stretch),
    isShown: ({ first }) => first === marker.selection?.look?.first,
    show: (state, stretch) => session.peek(lookOf(state, stretch)),
    name: (state, name) => marker.nameState(state, name).then(() => $("chart").focus()),
    dismiss: (state) => stream.dismissState(state),
  });
}

/** @type {(session: Session) => void} */
function showLooks(session) {
  const { source, palette, editor, looks } = session;
  const current = editor.selection?.look?.first;
  /** @type {(look: Look) => HTMLElement} */
  const line = (look) => {
    const { first, last, label, confidence, reasons } = look;
    const own = button(
      { onclick: () => session.visit({ first, last, look }), ariaCurrent: `${first === current}` },
      dot(palette.colour(label)),
      clipped(label !== null ? `${label}?` : reasons ? "Unknown" : "Which class?"),
      ...(reasons || label === null ? [] : [small(`${percent(confidence)} sure`)]),
      why(source.ends(look)),
      ...(reasons ? [why(reasons.join(", "))] : []),
    );
    return dismissible(session, own, look, "Dismiss");
  };
  let nothing = looks ? "After a first mark, the stretches whose marks would teach most appear here." : "Looking…";
  if (!(source instanceof Recording)) {
    nothing = source.description.config.ask
      ? "No questions about single rows for now."
      : "A stream with the option ask lists its questions here.";
  } else if (looks && source.totals.length) nothing = "Nothing is left to propose.";
  render($("looks"), [session.id, looks, current, nothing, source.timeline?.step], () =>
    looks?.length ? looks.map(line) : [quiet(nothing)],
  );
}

/** @type {(session: Session) => void} */
function showMarks(session) {
  const { source, palette, marker, viewport } = session;
  const [{ marks }, slips] = [source, slipsOf(source)];
  const elsewhere =
    source instanceof Recording ? source.slips.filter(({ recording }) => recording !== source.name) : [];
  const current = marker.selection?.mark && keyOf(marker.selection.mark);
  const inView = marks.findIndex((mark) => mark.last >= viewport.first);
  const from = Math.max(0, Math.min(inView < 0 ? Infinity : inView - (inView % 50), marks.length - LISTED_MARKS));
  const listed = marks
    .slice(from, from + LISTED_MARKS)
    .filter((mark) => !slips.some(({ first }) => first === mark.first));
  /** @type {(mark: Mark, ...more: HTMLElement[]) => HTMLElement} */
  const line = (mark, ...more) =>
    button(
      { onclick: () => session.begin({ mark }), ariaCurrent: `${keyOf(mark) === current}` },
      dot(palette.colour(mark.label)),
      clipped(mark.label),
      small(source.ends(mark)),
      ...more,
    );
  const doubt = (/** @type {string | undefined} */ likelier) =>
    likelier ? `looks more like ${quoted(likelier)}` : "the other marks do not predict it";
  /** @type {(slip: Mark & {likelier?: string}) => HTMLElement} */
  const flagged = (slip) => dismissible(session, line(slip, why(doubt(slip.likelier), true)), slip, "It is right");
  /** @type {(slip: Slip) => HTMLElement} */
  const away = ({ recording, key, first, last, label, likelier }) =>
    button(
      { onclick: () => session.goTo(recording, { mark: { first, last } }) },
      dot(palette.colour(label)),
      clipped(label),
      why(`in ${key}: ${doubt(likelier)}`, true),
    );
  const [rest, doubts] = [marks.length - listed.length - slips.length, slips.length + elsewhere.length];
  const note = marks.length ? `${count(rest)} more, further from the view.` : "None yet. Each is saved as it is made.";
  if ($("doubts").textContent === "" && doubts) $("marks").scrollTop = 0;
  setText($("doubts"), doubts ? `${count(doubts)} in doubt` : "");
  render(
    $("marks"),
    [session.id, listed, current, slips, elsewhere, rest, source.background, source.timeline?.step],
    () => [
      ...slips.map(flagged),
      ...elsewhere.map(away),
      ...listed.map((mark) => line(mark)),
      ...(rest || !marks.length ? [quiet(note)] : []),
    ],
  );
}

/** @type {(session: Session, recording: Recording) => void} */
function showTotals(session, { totals, end, timeline, background, classes }) {
  const sorted = totals.filter(({ name }) => classes.includes(name)).sort((a, b) => naturally(a.name, b.name));
  /** @type {(total: Total) => HTMLElement} */
  const line = ({ name, rows, segments }) => {
    const length = timeline ? `${duration(rows * timeline.step)}, ` : "";
    const facts = why(`${length}${percent(rows / end)}, in ${counted(segments, "bout")}`);
    const onclick = () => session.begin({ review: name });
    const review = button({ onclick, className: "plain", ariaLabel: `Review ${name}` }, "Review");
    return element("div", {}, dot(session.palette.colour(name)), clipped(name), review, facts);
  };
  render($("events"), [session.id, sorted, background, timeline?.step], () =>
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
    const reasons = stream.lookAt(event)?.reasons ?? [];
    const onclick = () => {
      const { first, last } = stream.events.find(({ first }) => first === event.first) ?? event;
      session.visit({ first: Math.max(first, start), last, look: stream.lookAt(event) });
    };
    const rows = place ? stream.stretch(event) : `from row ${count(event.first)}`;
    return button(
      { onclick },
      dot(session.palette.colour(event.label)),
      clipped(event.label),
      why(from ? `${times} · ${rows}` : rows),
      ...(reasons.length ? [why(reasons.join(", "))] : []),
    );
  };
  const state = events.map(({ first, last, label }, place) => [first, place && last, label]);
  state.push(events.map((event) => stream.lookAt(event)?.reasons));
  render($("events"), [session.id, state], () =>
    events.length ? events.map(line) : [quiet("Each stretch of one predicted class appears here.")],
  );
}
