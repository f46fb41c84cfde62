// What the page shows: a recording or a stream. This is what the two have in common.

import { call, isSilence } from "./api.js";
import { changed, repeat } from "./changes.js";
import { count, quoted, sentence } from "./format.js";

/** @import { Clock } from "./clock.js" */
/** @import { Selection } from "./editor.js" */
/** @import { Edit, Mark, Rows } from "./marks.js" */
/** @import { NewState } from "./states.js" */
/** @import { Timeline } from "./times.js" */
/** @typedef {Rows & {label: string | null, confidence: number, reasons?: string[], seconds?: number | null, state?: NewState}} Look */

/** The seconds that a quick request may take. */
export const PATIENCE = 10;

export class Source {
  /** @type {"opening" | "ready" | "unreadable" | "missing"} */
  state = "opening";
  /** Whether it has been replaced by another of the same name, and so should be opened afresh. */
  isReplaced = false;
  /** The rows that can be drawn are from `start` to just before `end`. */
  start = 0;
  end = 0;
  /** No new mark can be made before this row. */
  oldestLabellable = 0;
  /** @type {string[]} */
  channels = [];
  tracks = [""];
  /** The one that is being marked. */
  track = "";
  /** @type {string[]} Those of that track. */
  classes = [];
  /** @type {Mark[]} */
  marks = [];
  /** @type {string[]} Those of all tracks, and of the checks. */
  allClasses = [];
  /** @type {Mark[]} */
  allMarks = [];
  /** @type {string | null} The class of most unmarked rows. */
  background = null;
  verb = "Marked";
  /** @type {Timeline | null} */
  timeline = null;
  /** @type {Clock | null} */
  clock = null;
  /** Whether the times are the input's own, and so make an axis. */
  hasOwnTimes = true;
  /** Whether each row is a picture, and whether those are in no order, and so shown as a grid. */
  hasThumbnails = false;
  isGallery = false;
  /** Views are fetched again when this changes. */
  version = "";
  /** This changes when the rows' numbers come to mean other data. */
  numbering = "";
  /** Whether the answers are older than the marks. */
  isStale = false;
  /** @type {Rows | null} The rows whose answers are new, even so. */
  fresh = null;
  /** @type {Rows | null} The rows that the user is looking at. */
  inSight = null;
  /** @type {Look[] | null} Null while they are being found. */
  looks = null;
  /** @type {Look[]} */
  unknown = [];
  /** Whether it is a stream that calls rows unknown. */
  isWatching = false;
  /** @type {string[]} */
  warnings = [];
  /** Why the last poll failed, or why the source is missing. */
  fault = "";

  #closing = new AbortController();

  /** @param {"recording" | "stream"} kind @param {string} name */
  constructor(kind, name) {
    this.kind = kind;
    this.name = name;
    this.path = `v1/${kind}s/${encodeURIComponent(name)}`;
    this.pagePath = `page/${kind}s/${encodeURIComponent(name)}`;
    this.signal = this.#closing.signal;
  }

  close() {
    this.#closing.abort();
  }

  /**
   * Asks one of the page's own routes.
   * @param {string} route @param {number} [seconds]
   */
  get(route, seconds) {
    return call("GET", `${this.pagePath}/${route}`, { signal: this.signal, seconds });
  }

  /**
   * Repeats `task` until the source is closed.
   * @param {() => Promise<void>} task @param {number} milliseconds
   */
  poll(task, milliseconds) {
    repeat(() => this.attempt(task), milliseconds, this.signal);
  }

  /**
   * Runs a task that nobody waits for, and keeps its failure to be shown.
   * @param {() => Promise<void>} task
   */
  async attempt(task) {
    try {
      await task();
    } catch (/** @type {any} */ error) {
      if (error.status === 404 && this.state !== "missing") {
        const what = `${this.kind} named ${quoted(this.name)}`;
        this.fault = this.state === "opening" ? `There is no ${what}.` : `The ${what} has been deleted.`;
        this.state = "missing";
      } else if (!isSilence(error) && ![404, 409].includes(error.status)) this.fault = sentence(error.message);
    }
    changed();
  }

  /**
   * Notes that the server has answered for it.
   * @param {boolean} isSame Whether it is the one that was opened.
   */
  found(isSame) {
    this.isReplaced ||= !isSame || this.state === "missing";
    return !this.isReplaced;
  }

  /** That by which a selection's ends are shown and typed. */
  get typedTimes() {
    return this.timeline;
  }

  /** Some rows in words: as times, if they have them. @param {Rows} rows */
  stretch(rows) {
    const { first, last } = rows;
    if (this.timeline) return this.timeline.ends(rows).join(" to ");
    return first === last ? `row ${count(first)}` : `rows ${count(first)} to ${count(last)}`;
  }

  /** The same, for a list. @param {Rows} rows */
  ends(rows) {
    const { first, last } = rows;
    if (this.timeline) return this.timeline.ends(rows, true).join("–");
    return first === last ? `row ${count(first)}` : `${count(first)}–${count(last)}`;
  }

  /**
   * Whether the user agrees to lose marks, if Undo could not bring them back.
   * @abstract
   * @param {Mark[]} _marks @param {string} [_name] Their class, if all of it is to go.
   */
  async mayLose(_marks, _name) {
    return true;
  }

  /**
   * The new state that a class for this selection would name, if any.
   * @param {Selection} _selection
   * @returns {NewState | undefined}
   */
  stateAt(_selection) {
    return undefined;
  }

  /**
   * The part of `rows` that can be marked, if any.
   * @param {Rows} rows
   * @returns {Rows | null}
   */
  labellable(rows) {
    return rows;
  }

  /**
   * Resolves once the server has the edit on disk.
   * @abstract
   * @param {Edit} _edit
   */
  async apply(_edit) {}
}
