// One source, and all that the page knows of the user's work on it.

import { changed } from "./changes.js";
import { Checking } from "./checking.js";
import { ask, guarded, tell } from "./dialogs.js";
import { $ } from "./dom.js";
import { Editor } from "./editor.js";
import { counted, quoted, sentence } from "./format.js";
import { Gallery } from "./gallery.js";
import { addressOf } from "./library.js";
import { contains, overlap } from "./marks.js";
import { Media } from "./media.js";
import { Palette } from "./palette.js";
import { play } from "./player.js";
import { Review } from "./review.js";
import { inTrack, runsOf, Summary } from "./summary.js";
import { Viewport } from "./viewport.js";

/** @import { Selection } from "./editor.js" */
/** @import { Command } from "./keys.js" */
/** @import { Mark, Rows } from "./marks.js" */
/** @import { Recording } from "./recording.js" */
/** @import { Look } from "./source.js" */
/** @import { Stream } from "./stream.js" */

/**
 * What to take up once a recording is open: a class's review, the checks, with so many passed over, or a mark.
 * Checks know the recording and the number of the `last` one, and may begin with one to `redo`.
 * @typedef {{review?: string, check?: number, last?: [string, number], redo?: number, mark?: Rows}} Intent
 */
/**
 * A run of work that has keys and buttons of its own.
 * @typedef {object} Task
 * @property {Intent} intent What takes it up again after a reload.
 * @property {string} title
 * @property {string} hint Empty where the usual one will do.
 * @property {boolean} isWaiting
 * @property {[title: string, key: string, action: () => unknown][]} buttons
 * @property {Editor} [editor] If it has one, the user edits with that, and not the marks.
 * @property {string} [progress]
 * @property {() => void} fit
 * @property {() => unknown} stop
 * @property {(event: KeyboardEvent) => Command | undefined} command
 * @property {(label: string) => Promise<void>} mark
 */

/** A task's view is so many median marks wide. */
const CONTEXT = 14;
const FIRST_LANES = 8;
/** An embedding's numbers mean little, but a couple show where the scene changes. */
const LANES_OF_VIDEO = 2;

/** @type {(path: string) => any} */
const recall = (path) => JSON.parse(sessionStorage.getItem(path) ?? "{}");

export class Session {
  /** What is drawn for one session is never taken for another's. */
  id = Math.random();
  /** @type {number | null} How far across the chart the pointer is, from 0 to 1. */
  across = null;
  isDragging = false;
  /** Whether the user has asked for the next look, and it is not known yet. */
  wantsLook = false;
  /** @type {Set<string>} Things that are said or done once, and notices that were dismissed. */
  settled = new Set();
  /** Something that happened to the source, which the user should know. */
  news = "";
  /** @type {Task | null} */
  task = null;
  /** How many there have been. */
  tasks = 0;
  /** What is wrong with the ends that were typed. */
  misfit = "";
  #numbering = "";
  #hasBegun = false;
  /** The span that a task last showed, and the one that the user chose in its place. */
  #zoom = { given: 0, chosen: 0 };
  /** @type {Intent | undefined} */
  #intent;

  /** @param {Recording | Stream} source */
  constructor(source) {
    this.source = source;
    this.palette = new Palette(source.path);
    this.viewport = new Viewport(source);
    this.marker = new Editor(source);
    this.gallery = new Gallery(/** @type {Recording} */ (source));
    this.detail = new Summary(source, 50);
    this.overview = new Summary(source, 1000);
    this.media = new Media(this);
    const { chosen, first, span, track, intent } = recall(source.path);
    [source.track, this.#intent] = [track ?? "", intent];
    /** @type {string[] | undefined} The names of the channels to draw, once the user has chosen. */
    this.chosen = chosen;
    this.earlierView = span && source.kind === "recording" ? { first, span } : null;
  }

  /** Keeps the view, and for a reload the task too. */
  remember(isLeaving = false) {
    const { first, span, isWhole } = this.viewport;
    const view = isWhole ? {} : { first, span };
    if (this.source.state !== "ready") return;
    const [{ chosen, task }, { path, track }] = [this, this.source];
    sessionStorage.setItem(
      path,
      JSON.stringify({ chosen, track, intent: isLeaving ? undefined : task?.intent, ...view }),
    );
  }

  /** Opens another file of the study, in the same track. @param {string} name @param {Intent} [intent] */
  goTo(name, intent) {
    const [path, { chosen }] = [`v1/recordings/${encodeURIComponent(name)}`, this];
    sessionStorage.setItem(path, JSON.stringify({ ...recall(path), chosen, track: this.source.track, intent }));
    location.hash = addressOf("recording", name);
  }

  get editor() {
    return this.task?.editor ?? this.marker;
  }

  /** Whether keys should wait, since what they are meant for has not come yet. */
  get isWaiting() {
    return this.source.state === "opening" || !this.#hasBegun || this.wantsLook || !!this.task?.isWaiting;
  }

  /** Starts a task, or ends the one in hand. @param {Intent | null} intent @param {Error} [failure] */
  begin(intent, failure) {
    this.marker.select(null);
    this.wantsLook = false;
    this.#zoom = { given: 0, chosen: 0 };
    [this.task, this.tasks] = [null, this.tasks + 1];
    if (intent?.review !== undefined) this.task = new Review(this, intent.review);
    if (intent?.check !== undefined) this.task = new Checking(this, intent);
    const mark = this.source.marks.find((mark) => intent?.mark && overlap(mark, intent.mark));
    if (mark) this.reveal({ first: mark.first, last: mark.last, mark });
    if (failure && failure.name !== "AbortError") tell(sentence(failure.message), 10);
    $("chart").focus({ preventScroll: true });
  }

  /** @param {string} track */
  turnTo(track) {
    if (track === this.source.track) return;
    this.begin(null);
    /** @type {Recording} */ (this.source).turnTo(track);
  }

  /** Gives the selection a class, after a question if that would swallow marks of others. @param {string} label */
  async mark(label) {
    const { selection } = this.marker;
    const state = selection && !this.task && this.source.stateAt(selection);
    if (state) return this.marker.nameState(state, label);
    const isLost = (/** @type {Mark} */ mark) =>
      !!selection && mark.label !== label && contains(selection, mark) && !contains(mark, selection);
    const lost = this.task?.editor ? 0 : this.source.marks.filter(isLost).length;
    const keep = this.source.kind === "recording" ? " To keep them and make the rest background, use Reviewed." : "";
    const text = `The selection has ${counted(lost, "mark")} of other classes, which would become ${quoted(label)}.${keep}`;
    if (lost && !(await ask("Replace these marks?", text, ["Replace them"], true))) return;
    await (this.task ? this.task.mark(label) : this.marker.label(label));
  }

  /** The row under the pointer. */
  get pointer() {
    return this.across === null ? null : Math.floor(this.viewport.first + this.across * this.viewport.span);
  }

  /** The numbers of the channels that are drawn. */
  get lanes() {
    const { channels } = this.source;
    const chosen = (this.chosen ?? []).map((name) => channels.indexOf(name)).filter((place) => place >= 0);
    const atFirst = this.source.hasThumbnails ? LANES_OF_VIDEO : FIRST_LANES;
    return chosen.length ? chosen.sort((a, b) => a - b) : [...channels.keys()].slice(0, atFirst);
  }

  /** With the answers of the track in hand. */
  get view() {
    return this.wholeView && inTrack(this.wholeView, this.source.track);
  }

  /** The finest view that has all the rows in the viewport, or else any. */
  get wholeView() {
    const { first, span } = this.viewport;
    const covering = [this.detail, this.overview].find((summary) => summary.covers(first, first + span));
    return (covering ?? this.detail).view;
  }

  /** The class that most of the selection has been given. */
  get answer() {
    const { selection } = this.editor;
    if (!selection || selection.mark || !this.view || this.task?.editor) return undefined;
    const rows = new Map();
    for (const { first, last, label } of runsOf(this.view, selection.first, selection.last + 1)) {
      rows.set(label, (rows.get(label) ?? 0) + Math.min(last, selection.last) + 1 - Math.max(first, selection.first));
    }
    const label = selection.look ? selection.look.label : [...rows].sort((a, b) => b[1] - a[1])[0]?.[0];
    return this.source.classes.includes(label) ? label : undefined;
  }

  /** Brings what is derived from the source in step with it. */
  fit() {
    const { source, viewport, marker: editor, earlierView } = this;
    if (!this.#hasBegun && source.study) this.palette = new Palette(`studies/${source.study.name}`);
    if (this.#numbering && this.#numbering !== source.numbering) {
      // The server has moved the marks with their data. What the page holds would fall on other rows.
      editor.forget();
      this.task = null;
      this.gallery.chosen.clear();
    }
    this.#numbering = source.numbering;
    this.palette.fit(source.allClasses, source.background);
    if (source.kind === "stream") this.palette.former = /** @type {Stream} */ (source).former;
    if (earlierView) viewport.set(earlierView.first, earlierView.span);
    this.earlierView = null;
    viewport.fit(source.kind === "stream" && (this.isDragging || editor.selection !== null));
    source.inSight = { first: Math.floor(viewport.first), last: Math.ceil(viewport.first + viewport.span) - 1 };
    if (!this.#hasBegun && this.#intent) this.begin(this.#intent);
    this.#hasBegun = true;
    this.task?.fit();
    if (this.wantsLook && source.looks && !editor.isBusy) this.nextLook();
  }

  /**
   * Shows a task's next rows from close by, and plays them if that was asked for.
   * @param {Selection | null} selection @param {Rows} rows
   */
  present(selection, rows = /** @type {Rows} */ (selection)) {
    const [{ viewport, source }, zoom, length] = [this, this.#zoom, rows.last + 1 - rows.first];
    if (zoom.given && viewport.span !== zoom.given) zoom.chosen = viewport.span;
    // A steady zoom, with a few bouts on either side, keeps one stretch comparable with the next.
    const events = source.marks.filter(({ label }) => label !== source.background);
    const lengths = events.map(({ first, last }) => last + 1 - first).sort((a, b) => a - b);
    const span = Math.max(
      1.5 * length,
      zoom.chosen || Math.max(60, CONTEXT * (lengths[lengths.length >> 1] ?? length / 3)),
    );
    viewport.set(rows.first + (length - span) / 2, span);
    zoom.given = viewport.span;
    this.editor.select(selection);
    this.across = null;
    this.#showChart();
    if ($("autoplay").checked) guarded(play)(this, rows);
  }

  #showChart() {
    $("chart").focus({ preventScroll: true });
    if ($("chart").getBoundingClientRect().top < 0) $("work").scrollIntoView();
  }

  /** What to look at next. With a single class, that is a state which differs. */
  get looks() {
    const { looks, unknown, classes, marks } = this.source;
    const strangest = unknown.find((look) => !marks.some((mark) => overlap(mark, look)));
    if (!looks || !strangest || this.source.isStale || this.source.kind === "stream") return looks;
    return classes.length > 1 ? [...looks, strangest] : [strangest, ...looks];
  }

  /** Leaves any task for something that was picked from a list. @param {Selection} selection */
  visit(selection) {
    this.begin(null);
    this.reveal(selection);
  }

  /** Selects a look, and leaves the focus where it is, for the next. @param {Look} look */
  peek(look) {
    const { first, last } = look;
    if (last >= this.source.start) this.viewport.reveal(look);
    this.marker.select({ first, last, look });
    if ($("chart").getBoundingClientRect().top < 0) $("chart").scrollIntoView();
  }

  /** Goes to another stretch of the new state that is selected. @param {number} step */
  stepInState(step) {
    const { selection } = this.marker;
    const state = selection?.look && this.source.stateAt(selection);
    if (!state) return;
    const place = state.stretches.findIndex(({ first }) => first === selection.look?.first);
    const { first, last } = state.stretches.at((place + step) % state.stretches.length) ?? selection;
    this.peek({ .../** @type {Look} */ (selection.look), first, last });
  }

  /** @param {Selection} selection */
  reveal(selection) {
    if (selection.last >= this.source.start) this.viewport.reveal(selection);
    this.editor.select(selection);
    this.across = null;
    this.#showChart();
  }

  /** Goes to the best look, or if one is selected, to the one after it. */
  nextLook() {
    const [{ looks }, { kind, marks }, { selection }] = [this, this.source, this.editor];
    this.wantsLook = looks === null || this.editor.isBusy;
    if (this.wantsLook || !looks) return changed();
    const all = kind === "stream" ? [.../** @type {Stream} */ (this.source).looksAtStates, ...looks] : looks;
    const current = all.findIndex((look) => selection?.look && overlap(look, selection));
    const look = all[(current + 1) % all.length];
    if (look) this.reveal({ first: look.first, last: look.last, look });
    else if (kind === "stream") tell("The stream has no questions.");
    else tell(marks.length ? "Every row is marked." : "Make a first mark, and the page will propose the next.");
  }
}
