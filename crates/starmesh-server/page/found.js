// The states that a recording shows and its marks do not cover: their list, and their stretches on the chart.

import { $, setText } from "./dom.js";
import { count, counted, quoted } from "./format.js";
import { overlap } from "./marks.js";
import { inWords } from "./reasons.js";
import { Recording } from "./recording.js";
import { showStates } from "./states.js";

/** @import { Rows } from "./marks.js" */
/** @import { Band, Plot } from "./plot.js" */
/** @import { Sketch } from "./reasons.js" */
/** @import { Session } from "./session.js" */
/** @import { Look } from "./source.js" */
/** @import { Host, NewState } from "./states.js" */
/** @typedef {NewState & {typical: Rows[], reasons: Sketch[]}} FoundState Naming it marks its `typical` stretches. */

/** @type {WeakMap<Session, Map<unknown, number>>} A state keeps its number as others are named. */
const numbers = new WeakMap();

/**
 * Without those that have been named since they were found.
 * @type {(session: Session) => FoundState[]}
 */
function statesOf(session) {
  const [{ source }, known] = [session, numbers.get(session)];
  if (!(source instanceof Recording) || !known) return [];
  const isNamed = (/** @type {Rows} */ rows) => source.marks.some((mark) => overlap(mark, rows));
  return source.states
    .filter(({ typical }) => !typical.some(isNamed))
    .map((state) => {
      if (!known.has(state.id)) known.set(state.id, known.size + 1);
      return { ...state, title: `State ${known.get(state.id)}` };
    });
}

/** @type {(session: Session, stretch: Rows) => boolean} */
const isSelected = ({ marker: { selection } }, { first, last }) =>
  selection?.first === first && selection.last === last;

/**
 * It has no class, so that Enter does not accept the answer there.
 * @type {(state: NewState, stretch: Rows) => Look}
 */
function lookAt({ nearest, reasons }, stretch) {
  const words = nearest !== null && reasons.length ? reasons.map(inWords) : undefined;
  return { ...stretch, label: null, confidence: 0, reasons: words };
}

/**
 * The stretch that has a row, while the states are in the lane of the answers.
 * @type {(session: Session, row: number) => Look | undefined}
 */
export function foundAt(session, row) {
  const all = statesOf(session).flatMap((state) => state.stretches.map((stretch) => lookAt(state, stretch)));
  return all.find(({ first, last }) => first <= row && row < last + 1 && !session.source.totals.length);
}

/** @type {(session: Session) => void} */
export function showFound(session) {
  const { source, marker, palette } = session;
  if (!numbers.has(session)) {
    numbers.set(session, new Map());
    $("found").open = !source.classes.length;
  }
  const states = statesOf(session);
  const isSearching = source instanceof Recording && !source.classes.length && source.isBehind("states");
  $("found").hidden = !!session.task || !(states.length || isSearching);
  setText($("found-count"), states.length ? count(states.length) : "looking…");
  if (!(source instanceof Recording) || !$("found").open) return;

  /** @type {(state: any) => FoundState} */
  const own = (state) => state;
  /** @type {Host} */
  const host = {
    id: `${session.id} ${source.track}`,
    states,
    classes: source.classes,
    colour: (name) => palette.colour(name),
    draw: async (state) => ({ nearest: state.nearest ?? "the rest", sketches: own(state).reasons }),
    describe: (stretch) => source.ends(stretch),
    isShown: (stretch) => isSelected(session, stretch),
    show: (state, stretch) => session.peek(lookAt(state, stretch)),
    name: (state, label) => {
      const marks = own(state).typical.map((rows) => ({ ...rows, label }));
      marker.select(null);
      return marker.load(
        marks,
        `Marked ${counted(marks.length, "typical stretch", "typical stretches")} as ${quoted(label)}`,
      );
    },
    dismiss: (state) => marker.inTurn(() => source.dismiss(own(state).typical[0])),
  };
  showStates($("found-states"), host);
}

/**
 * Until there are answers, the states take their lane. The state whose stretch is selected shows over the signal.
 * @param {Plot} plot @param {Session} session @param {Band} lane @param {Band} body
 * @param {(rows: Rows, text: string, shorter: string) => void} write
 */
export function drawFound(plot, session, lane, body, write) {
  for (const [place, { stretches, title = "" }] of statesOf(session).entries()) {
    const isInHand = stretches.some((stretch) => isSelected(session, stretch));
    for (const stretch of stretches.filter((rows) => plot.shows(rows))) {
      if (isInHand) plot.fill(stretch, body, plot.hatching(), 0.2);
      if (session.source.totals.length) continue;
      plot.fill(stretch, lane, isInHand ? plot.ink.accent : plot.ink.text, isInHand ? 0.6 : 0.1 + 0.14 * (place % 4));
      write(stretch, title, title.split(" ")[1]);
    }
  }
}
