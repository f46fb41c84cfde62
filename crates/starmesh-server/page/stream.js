// A live stream. Its marks are the labels in its ledger, and its earlier answers stand.

import { call, Refusal } from "./api.js";
import { changed } from "./changes.js";
import { Clock } from "./clock.js";
import { ask, tell } from "./dialogs.js";
import { count, counted } from "./format.js";
import { byRow, contains, keyOf, overlap } from "./marks.js";
import { inWords } from "./reasons.js";
import { PATIENCE, Source } from "./source.js";
import { Timeline } from "./times.js";

/** @import { Alarm } from "./attention.js" */
/** @import { Selection } from "./editor.js" */
/** @import { Edit, Mark, Rows } from "./marks.js" */
/** @import { Reason } from "./reasons.js" */
/** @import { Look } from "./source.js" */
/** @import { NewState } from "./states.js" */
/** @typedef {Rows & {label: string, seconds: (number | null)[]}} Event */

/** @typedef {{share: number, rows: number}} Test How much of a mark had been answered rightly. */

/** The seconds without a row after which a stream is called quiet. */
const QUIET = 5;
/** The last even run of times is asked for again while it has fewer rows than this, so that knots stay few. */
const OPEN_RUN = 4096;

/** @type {(own: Rows & {reasons: Reason[]}) => Look} */
const unknownLook = ({ first, last, reasons }) => ({
  first,
  last,
  label: null,
  confidence: 0,
  reasons: reasons.map(inWords),
});

/** @type {(state: NewState, stretch: Rows) => Look} */
export const lookOf = (state, stretch) => ({ ...unknownLook({ ...stretch, reasons: state.reasons }), state });

export class Stream extends Source {
  /** @type {any} As `GET /v1/streams/NAME` gives it, and more. */
  description = null;
  /** @type {Event[]} Newest first. */
  events = [];
  /** @type {Test[]} */
  tests = [];
  /** @type {NewState[]} */
  states = [];
  /** @type {string[]} The classes that are gone, and whose answers are still in the history. */
  former = [];
  /** When this page last saw the stream grow, if it has. */
  #grewAt = 0;
  #edits = 0;
  /** Those that are under way. */
  #changes = 0;
  #reviewed = "";
  /** @type {Timeline | null} */
  #times = null;
  /** The rows that there were when their times were last asked for. */
  #timedRows = 0;

  /** @param {string} name */
  constructor(name) {
    super("stream", name);
    this.poll(() => this.#refresh(), 200);
    this.poll(() => this.#review(), 500);
  }

  get facts() {
    const { rows, config } = this.description;
    const window = config.window ? [`window ${config.window}`] : [];
    const kept = this.start > 0 ? [`history from row ${count(this.start)}`] : [];
    return [
      counted(rows, "row"),
      counted(this.channels.length, "channel"),
      `method ${config.method}`,
      ...window,
      ...kept,
    ];
  }

  get status() {
    if (this.state !== "ready") return "";
    return Date.now() - this.#grewAt < 1000 * QUIET ? "Live" : "Waiting for rows";
  }

  /** Lists go by rows, since marks outlast the history that has the times. */
  get typedTimes() {
    return this.#times;
  }

  /** @param {Rows} rows */
  labellable(rows) {
    const isAsked = rows.first === rows.last && this.looks?.some((look) => look.first === rows.first);
    if (isAsked || this.stateAt(rows) || this.marks.some((mark) => contains(mark, rows))) return rows;
    return rows.last < this.oldestLabellable ? null : { ...rows, first: Math.max(rows.first, this.oldestLabellable) };
  }

  /**
   * A stretch that was picked as a state's stands for it. So does a selection that is mostly in one, and is too old
   * for a label of its own.
   * @param {Selection} selection
   */
  stateAt(selection) {
    const { first, last, look, mark } = selection;
    if (look?.state) return this.states.find(({ id }) => id === look.state?.id);
    if (mark || first >= this.oldestLabellable) return undefined;
    const isMost = (/** @type {Rows} */ own) =>
      2 * (Math.min(last, own.last) + 1 - Math.max(first, own.first)) > last + 1 - first;
    return this.states.find(({ stretches }) => stretches.some(isMost));
  }

  /** The latest stretch of each new state. */
  get looksAtStates() {
    return this.states.map((state) => lookOf(state, state.stretches[state.stretches.length - 1]));
  }

  /** @param {Rows & {since?: number | null}} stretch */
  whereIs(stretch) {
    if (stretch.last < this.start) return "no longer in the history";
    return typeof stretch.since === "number" && this.clock ? this.clock.format(stretch.since) : this.stretch(stretch);
  }

  /** @param {NewState} state */
  async dismissState({ id }) {
    const text = "It will not be asked about again, and cannot then be named as a whole. It still raises alarms.";
    if (await ask("Dismiss this state?", text, ["Dismiss it"], true)) await this.#change("DELETE", `/new_states/${id}`);
  }

  /** The unknown stretch that an event is, with its reasons. @param {Event} event */
  lookAt(event) {
    return event.label === this.description.config.unknown
      ? this.unknown.find((own) => overlap(own, event))
      : undefined;
  }

  /** Switches the option `unknown`. @param {boolean} isWatching */
  async watch(isWatching) {
    const unknown = isWatching ? (this.classes.includes("unknown") ? "new state" : "unknown") : null;
    await this.#change("PUT", "", { config: { unknown }, input: this.description.input }, () => {
      this.isWatching = isWatching;
    });
    tell(isWatching ? "From now on, rows that fit no class raise an alarm." : "Every row now gets one of the classes.");
  }

  async dismissQuestions() {
    const [{ asked }, rows] = [this.description, this.end];
    const text = "They will not be asked again. New rows may bring new questions.";
    if (!(await ask(`Dismiss ${counted(asked.length, "question")}?`, text, ["Dismiss them"]))) return;
    await this.#change("POST", "/asked/dismiss", { rows });
  }

  /**
   * A change that is no edit of marks.
   * @param {string} method @param {string} route @param {object} [body] @param {() => void} [foresee]
   */
  async #change(method, route, body, foresee) {
    this.#changes += 1;
    foresee?.();
    try {
      await call(method, this.path + route, { body, seconds: PATIENCE });
    } finally {
      [this.#changes, this.#edits] = [this.#changes - 1, this.#edits + 1];
      await this.attempt(() => this.#refresh());
    }
  }

  /**
   * Old rows cannot be labelled again, and a class that it was started with has no marks to put back.
   * @param {Mark[]} marks
   */
  async mayLose(marks) {
    if (marks.length && marks.every((mark) => mark.first >= this.oldestLabellable)) return true;
    return !!(await ask("This cannot be undone", "The rows are too old to be labelled again.", ["Delete for good"]));
  }

  /** @param {Edit} edit */
  async apply(edit) {
    const { renamed, dropped, named } = edit;
    const classPath = (/** @type {string} */ name) => `${this.path}/classes?class=${encodeURIComponent(name)}`;
    try {
      if (renamed) await call("PUT", classPath(renamed.from), { body: { name: renamed.to }, seconds: PATIENCE });
      else if (dropped) await call("DELETE", classPath(dropped), { seconds: PATIENCE });
      else if (named) {
        const naming = { body: { label: named.label }, seconds: PATIENCE };
        // The last stretch may have grown, and Undo must find its label.
        edit.added = (await call("POST", `${this.path}/new_states/${named.id}`, naming)).labels;
      } else await this.#relabel(edit);
    } catch (/** @type {any} */ error) {
      if (error.status !== 410) throw error;
      throw new Refusal("The stream has moved on, and those rows are now too old to label.", error.status);
    } finally {
      this.#edits += 1;
      await this.attempt(() => this.#refresh());
    }
  }

  /**
   * New labels go first, since one for old rows is made from the label that it replaces.
   * @param {Edit} edit
   */
  async #relabel({ removed, added }) {
    const path = `${this.path}/labels`;
    let listed = this.marks;
    for (const { first, last, label } of added) {
      if (listed.some((mark) => keyOf(mark) === keyOf({ first, last, label }))) continue;
      await call("POST", path, { body: { first, last, label }, seconds: PATIENCE });
      listed = (await call("GET", path, { seconds: PATIENCE })).labels;
    }
    const isLeftOver = (/** @type {Mark} */ mark) =>
      removed.some((old) => old.label === mark.label && contains(old, mark)) &&
      !added.some((own) => contains(own, mark));
    for (const { id } of listed.filter(isLeftOver)) await call("DELETE", `${path}/${id}`, { seconds: PATIENCE });
  }

  async #refresh() {
    const edits = this.#edits;
    const now = await this.get("status", PATIENCE);
    if (now.last_time !== null) await this.#extendTimes(now);
    if (edits !== this.#edits || !this.found(!this.description || now.birth === this.description.birth)) return;
    if (this.description && now.rows > this.end) this.#grewAt = Date.now();
    Object.assign(this, { description: now, state: "ready", fault: "", start: now.oldest, end: now.rows });
    Object.assign(this, { classes: now.classes, marks: now.labels.sort(byRow) });
    Object.assign(this, { allClasses: this.classes, allMarks: this.marks });
    this.oldestLabellable = now.oldest_kept ?? now.rows;
    this.channels = Array.from({ length: now.width ?? 0 }, (_, place) => now.features[place] ?? `${place + 1}`);
    this.hasOwnTimes = now.last_time !== null;
    this.clock = this.hasOwnTimes ? Clock.like(now.last_time) : Clock.local();
    this.warnings = now.classes.length > 1 ? now.warnings : [];
    this.looks = now.asked.toReversed().map((/** @type {any} */ { row, prediction, confidence }) => {
      return {
        first: row,
        last: row,
        label: prediction === now.config.unknown ? null : prediction,
        confidence: confidence ?? 0,
      };
    });
    if (!this.#changes) this.isWatching = !!now.config.unknown;
    this.states = now.new_states;
    const grouped = this.states.flatMap((state) => state.stretches.map((stretch) => lookOf(state, stretch)));
    const isLoose = (/** @type {Alarm} */ alarm) =>
      ![this.marks, grouped].some((all) => all.some((own) => overlap(own, alarm)));
    this.unknown = [...grouped, ...now.alarms.filter(isLoose).map(unknownLook)];
    this.former = now.former_classes;
    // Unknown rows are shown with the class of their label.
    this.version = JSON.stringify([
      now.rows,
      now.classes,
      now.labelled_rows,
      this.former,
      this.marks.map(({ id }) => id),
    ]);
    changed();
  }

  /** The timeline stays the same object, so that what is being typed stays too. @param {any} status */
  async #extendTimes({ rows, oldest, last_time }) {
    if (rows <= (this.#times ? this.#timedRows : 2 * this.#timedRows)) return;
    const known = this.#times?.knots ?? [];
    const [before, [last] = [0]] = [known.at(-2)?.[0] ?? 0, known.at(-1)];
    const first = last - before < OPEN_RUN ? before : last;
    const more = await this.get(`timeline?first=${first}`, PATIENCE);
    this.#timedRows = rows;
    if (!more) return;
    this.#times ??= new Timeline(more.knots, Clock.like(last_time), 1 / more.step);
    const isKept = (/** @type {number[]} */ [row], /** @type {number} */ place) =>
      row < first && known[place + 1][0] > oldest;
    this.#times.knots = [...known.filter(isKept), ...more.knots];
  }

  async #review() {
    const { version } = this;
    if (this.state !== "ready" || version === this.#reviewed) return;
    Object.assign(this, await this.get("review", PATIENCE));
    this.#reviewed = version;
  }
}
