// The two fields in which a selection's ends are shown and typed, as times or as rows.

import { changed } from "./changes.js";
import { guarded } from "./dialogs.js";
import { $, setText } from "./dom.js";
import { count, quoted } from "./format.js";

/** @import { Selection } from "./editor.js" */
/** @import { Rows } from "./marks.js" */
/** @import { Session } from "./session.js" */

/** @type {(keyof Rows)[]} */
const ENDS = ["first", "last"];

/** What the fields were last filled from. An end that is not typed over keeps its very row, which a time may round. */
const filled = { key: /** @type {unknown[]} */ ([]), texts: ["", ""], rows: /** @type {Selection | null} */ (null) };

/** @type {(session: Session) => import("./times.js").Timeline | null} */
const timelineOf = ({ source, editor: { selection } }) =>
  $("unit").value === "time" && (selection?.first ?? Infinity) >= source.start ? source.typedTimes : null;

/**
 * The row that a field names. It throws what is wrong with it. An end without a date is on the day of the start.
 * @type {(session: Session, end: number, near: number) => number}
 */
function read(session, end, near) {
  const [{ source }, timeline, text] = [session, timelineOf(session), $(ENDS[end]).value.trim()];
  if (filled.rows && text === filled.texts[end]) return filled.rows[ENDS[end]];
  if (!text) throw new Error(`Now type where it ${end ? "ends" : "starts"}.`);
  if (!timeline) {
    const row = /^(\d+|\d{1,3}(,\d{3})+)$/.test(text) ? Number(text.replaceAll(",", "")) : NaN;
    if (row >= source.start && row < source.end) return row;
    const bounds = `the rows run from ${count(source.start)} to ${count(source.end - 1)}.`;
    throw new Error(`There is no row ${Number.isNaN(row) ? quoted(text) : count(row)}: ${bounds}`);
  }
  const day =
    (end ? timeline.clock.parse($("first").value.trim(), timeline.seconds(near)) : null) ?? timeline.seconds(near);
  const seconds = timeline.clock.parse(text, day);
  const [start, stop] = timeline.ends({ first: source.start, last: source.end - 1 });
  if (seconds === null) throw new Error(`${quoted(text)} is not a time. Write it like ${stop}.`);
  const row = timeline.row(seconds - end * timeline.step, near, end > 0);
  if (row === null) throw new Error(`There is nothing at ${text}: the ${source.kind} runs from ${start} to ${stop}.`);
  return row;
}

/**
 * What is typed is a new selection, and moves a mark only on request. Ends that name no stretch leave none selected.
 * @type {(current: () => Session) => void}
 */
export function watchBounds(current) {
  $("first").oninput = $("last").oninput = () => {
    const session = current();
    try {
      const first = read(session, 0, session.viewport.first + session.viewport.span / 2);
      const last = read(session, 1, first);
      if (first > last)
        throw new Error(
          timelineOf(session) ? "It ends before it starts, or no row lies between." : "It ends before it starts.",
        );
      session.editor.select({ first, last, former: filled.rows?.mark });
      session.misfit = "";
    } catch (/** @type {any} */ error) {
      session.editor.select(null);
      session.misfit = $("first").value || $("last").value ? error.message : "";
    }
    filled.key = keyOf(session);
  };
  $("first").onchange = $("last").onchange = () => {
    const { editor, viewport } = current();
    const { selection } = editor;
    if (selection && (selection.last < viewport.first || selection.first >= viewport.first + viewport.span)) {
      viewport.reveal(selection);
    }
  };
  $("unit").onchange = changed;
  $("move").onclick = guarded(() => {
    const { editor } = current();
    const { first, last, former } = /** @type {Selection} */ (editor.selection);
    editor.select({ first, last, mark: former });
    $("chart").focus({ preventScroll: true });
    return editor.settle();
  });
}

/** @type {(session: Session) => unknown[]} */
const keyOf = (session) => [session.id, session.editor.selections, timelineOf(session)];

/** @type {(session: Session) => void} */
export function showBounds(session) {
  const [{ selection }, timeline, key] = [session.editor, timelineOf(session), keyOf(session)];
  if (key.some((part, place) => part !== filled.key[place])) {
    const texts = !selection ? ["", ""] : (timeline?.ends(selection) ?? [`${selection.first}`, `${selection.last}`]);
    Object.assign(filled, { key, texts, rows: selection });
    [$("first").value, $("last").value, session.misfit] = [...texts, ""];
  }
  $("move").hidden = !selection?.former;
  $("unit").hidden = !session.source.typedTimes;
  setText($("unit-name"), session.source.typedTimes ? "" : "Rows");
  $("chosen").classList.toggle("dated", timeline?.clock.kind === "date");
  for (const [end, id] of ENDS.entries()) {
    $(id).ariaLabel = (timeline ? ["Start time", "End time"] : ["First row", "Last row"])[end];
    $(id).ariaInvalid = `${!!session.misfit && !!$(id).value}`;
  }
}
