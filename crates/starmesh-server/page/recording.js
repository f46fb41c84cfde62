// A stored recording. Its marks are saved at once, and what follows from them is then fetched in turn.

import { call } from "./api.js";
import { changed } from "./changes.js";
import { Clock } from "./clock.js";
import { ask } from "./dialogs.js";
import { count, counted, duration, naturally, quoted } from "./format.js";
import { edited } from "./marks.js";
import { PATIENCE, Source } from "./source.js";
import { Thumbnails } from "./thumbnails.js";
import { Timeline } from "./times.js";

/** @import { FoundState } from "./found.js" */
/** @import { Edit, Mark, Rows } from "./marks.js" */
/** @typedef {{name: string, rows: number, segments: number}} Total */
/** @typedef {Mark & {recording: string, key: string, likelier: string}} Slip */
/**
 * One thing that is fetched. It is due when its `key` has changed, and the steps before it are done.
 * @typedef {{route: string, key: string, take: (reply: any) => void, query?: object, isIdle?: boolean}} Step
 */

/** With so many values, the answers in view are asked for before all the others. */
const LONG = 3e6;
/** The steps that can wait do so until so many times the last renewal has passed without a mark, so as not to slow the next. */
const CALM = 3;
const LONGEST_CALM = 10_000;

export class Recording extends Source {
  /** @type {any} As `GET /v1/recordings/NAME` gives it. */
  document = null;
  /** @type {any} The file's rows and columns, or its `problem`. */
  outline = null;
  /** @type {any} For a file of a study, its place there and the other files' marks. */
  study = null;
  /** @type {any} For a file of a study, how like the marked ones it is. */
  likeness = null;
  /** @type {any} A gallery's `classes` and `confidences` by row, and the `names` that the former count. */
  answers = null;
  /** @type {{counted: number, figures: number[] | null, met: string[], background: number} | null} */
  accuracy = null;
  /** @type {Slip[]} */
  slips = [];
  /** @type {FoundState[]} */
  states = [];
  thumbnails = new Thumbnails(this);
  /** Whether nothing had been done to it when it was opened. */
  isNew = false;
  #rowsRead = 0;
  #dismissals = 0;
  #calmAt = 0;
  /** @type {Map<string, Total[]>} By track. */
  #totals = new Map();
  /** @type {Map<string, Map<string, number>>} How many marks a study's other files have, by track and class. */
  #elsewhere = new Map();
  /** All that the answers follow from, a number that rises when that changes, and when it last did. */
  #lesson = { text: "", number: 0, since: 0 };
  /** @type {Map<string, string>} The key that each step was last done for. */
  #reached = new Map();
  /** @type {Set<string>} The steps that the server is working on. */
  #busy = new Set();
  /** The lesson that the summary was last asked for. */
  #summarising = "";

  /** @param {string} name */
  constructor(name) {
    super("recording", name);
    this.poll(() => this.#refresh(), 700);
  }

  get facts() {
    const { rate } = this.outline;
    if (this.isGallery) return [counted(this.end, "image")];
    const hertz = rate && (rate >= 1000 ? count(Math.round(rate)) : Number(rate.toPrecision(4)));
    const pace = rate ? [duration(this.end / rate), `${hertz} Hz`] : [];
    if (this.hasThumbnails) return [counted(this.end, "frame"), ...pace];
    return [counted(this.end, "row"), counted(this.channels.length, "channel"), ...pace];
  }

  get status() {
    if (this.fault && !this.document) return "";
    if (this.state === "opening") return `Reading the file…${this.#rowsRead ? ` ${count(this.#rowsRead)} rows` : ""}`;
    if (this.state !== "ready" || !(this.document.marks.length || this.#elsewhere.size)) return "";
    if (this.isStale) return this.fault ? "The answers are out of date." : "Renewing the answers…";
    return "The answers are up to date.";
  }

  get totals() {
    return this.#totals.get(this.track) ?? [];
  }

  get canBeChecked() {
    return this.totals.length > 1;
  }

  /** Whether what a step last fetched is out of date. @param {string} route */
  isBehind(route) {
    return this.#steps().some((step) => step.route === route && this.#reached.get(route) !== step.key);
  }

  /** @param {string} track */
  turnTo(track) {
    if (track !== this.track)
      Object.assign(this, { track, looks: null, unknown: [], states: [], slips: [], accuracy: null });
    if (this.document) this.#derive();
  }

  /** @param {Edit} edit */
  async apply(edit) {
    const all = edited(this.allMarks, edit);
    const { renamed, dropped, background } = edit;
    const isPlain = renamed && !renamed.isMerge;
    await this.change({
      marks: all.filter((mark) => mark.check === undefined),
      checks: all.filter((mark) => mark.check !== undefined),
      classes: this.document.classes.map((/** @type {string} */ name) =>
        isPlain && name === renamed.from ? renamed.to : name,
      ),
      // Marks that are kept aside could not be told apart again after a merger, so those wait.
      renamed: renamed && (isPlain || this.study) ? [renamed.from, renamed.to] : null,
      removed: this.study && dropped,
      background: background && (background.to ?? ""),
    });
  }

  /** @param {Mark[]} _marks @param {string} [name] */
  async mayLose(_marks, name = "") {
    const others = this.#marksElsewhere(name);
    const text = `${quoted(name)} has ${counted(others, "mark")} in other files, which Undo will not bring back.`;
    return !others || mayChangeStudy(text);
  }

  /** @param {string} name The class that is to become another. */
  async mayMerge(name) {
    if (this.#marksElsewhere(name) || !this.study?.checked.includes(name)) return this.mayLose([], name);
    return mayChangeStudy(`${quoted(name)} is in the checks of other files, which Undo will not change back.`);
  }

  /** @param {string} name */
  #marksElsewhere(name) {
    return [...this.#elsewhere.values()].reduce((sum, classes) => sum + (classes.get(name) ?? 0), 0);
  }

  /** @param {object} fields New values for the document's. */
  async change(fields) {
    const body = { revision: this.document.revision, ...fields };
    try {
      const document = await call("PATCH", this.path, { body, seconds: 6 * PATIENCE });
      // The other files may have changed with it.
      const study = this.study && (await this.get("status", PATIENCE).catch(() => this)).study;
      this.#take(document, study);
    } catch (/** @type {any} */ error) {
      if (error.status === 409) await this.#refresh();
      throw error;
    }
  }

  /** Turns down a proposal, or the flag on a mark. @param {Rows & {label?: string | null}} rows */
  async dismiss({ first, last, label }) {
    const isOther = (/** @type {Rows} */ rows) => rows.first !== first || rows.last !== last;
    await this.change({ dismiss: { first, last, label: label ?? "", track: this.track } });
    this.#dismissals += 1;
    Object.assign(this, {
      looks: this.looks?.filter(isOther) ?? null,
      slips: this.slips.filter(isOther),
      unknown: this.unknown.filter(isOther),
      states: this.states.filter(({ typical }) => typical.every(isOther)),
    });
  }

  /**
   * Asks one of the page's routes about the track in hand.
   * @param {string} route @param {object} [query]
   */
  ask(route, query) {
    return this.get(`${route}?${new URLSearchParams({ track: this.track, ...query })}`);
  }

  /**
   * The answers for some rows, once they are up to date.
   * @param {Rows} rows
   * @returns {Promise<Mark[]>}
   */
  runs({ first, last }) {
    return this.ask("runs", { first, end: last + 1 });
  }

  /**
   * The marks in a file of labels, or without one those in the recording's own column.
   * @param {File} [file]
   * @returns {Promise<{marks: Mark[], notices: string[]}>}
   */
  readMarks(file) {
    const query = file ? `?${new URLSearchParams({ file: file.name })}` : "";
    return call("POST", `${this.pagePath}/labels${query}`, { body: file, signal: this.signal });
  }

  async #refresh() {
    const before = this.document;
    const { revision, files, rows_read, is_damaged, study } = await this.get("status", PATIENCE);
    this.#rowsRead = rows_read;
    if (!this.found(!this.document || files[0].crc32 === this.document.files[0].crc32)) return;
    if (this.state !== "opening" && is_damaged !== !!this.outline.problem?.is_damage) {
      // The stored file has been found damaged, or has been mended.
      this.#reached.clear();
      Object.assign(this, { state: "opening", fault: "" });
    }
    const document =
      revision === before?.revision ? before : await call("GET", this.path, { signal: this.signal, seconds: PATIENCE });
    // A change of this page's own may have overtaken the question.
    if (this.document === before) this.#take(document, study);
  }

  /** @param {any} document @param {any} study */
  #take(document, study) {
    if (document === this.document && JSON.stringify(study) === JSON.stringify(this.study)) return this.#advance();
    const isFirst = !this.document;
    this.isNew ||= document.revision === 0 && !study;
    Object.assign(this, { document, study, background: document.background, fault: "" });
    const tracks = Object.entries(study?.marks ?? {});
    this.#elsewhere = new Map(tracks.map(([track, classes]) => [track, new Map(Object.entries(classes))]));
    const text = JSON.stringify([this.#reading, document.marks, document.background, study?.generation]);
    if (text !== this.#lesson.text) {
      this.#lesson = { text, number: this.#lesson.number + 1, since: Date.now() };
      Object.assign(this, { isStale: true, fresh: null, looks: null });
    }
    if (this.#reached.get("outline") !== this.#reading) this.state = "opening";
    const marked = this.#markedTracks;
    if (isFirst && marked.length && !marked.includes(this.track)) this.track = marked[0];
    this.#derive();
  }

  get #markedTracks() {
    const own = this.document.marks.map((/** @type {Mark} */ mark) => mark.track ?? "");
    return [...new Set([...own, ...this.#elsewhere.keys()])].sort(naturally);
  }

  /** Works out what belongs to the track in hand. */
  #derive() {
    const { document, track, background } = this;
    const isInTrack = (/** @type {Mark} */ mark) => (mark.track ?? "") === track;
    this.allMarks = [...document.marks, ...document.checks];
    this.marks = document.marks.filter(isInTrack);
    this.tracks = [...new Set([...this.#markedTracks, track])].sort(naturally);
    const labels = (/** @type {Mark[]} */ marks) => marks.map(({ label }) => label);
    const others = [...this.#elsewhere.values()].flatMap((classes) => [...classes.keys()]);
    this.allClasses = [
      ...new Set(
        [
          ...document.classes,
          ...others,
          ...labels(document.checks),
          ...(this.study?.checked ?? []),
          background ?? [],
        ].flat(),
      ),
    ];
    const own = new Set([...labels(this.marks), ...(this.#elsewhere.get(track)?.keys() ?? []), background]);
    this.classes = this.allClasses.filter((name) => own.has(name));
    this.#advance();
    changed();
  }

  get #reading() {
    return JSON.stringify([this.document.input, this.document.skip_bad_rows]);
  }

  /** @returns {Step[]} */
  #steps() {
    const [{ document, track, inSight }, lesson] = [this, `${this.#lesson.number}`];
    const [ofTrack, latest] = [`${lesson} ${track}`, `${lesson} ${track} ${document.revision}`];
    const outline = {
      route: "outline",
      key: this.#reading,
      take: (/** @type {any} */ reply) => this.#takeOutline(reply),
    };
    if (this.state !== "ready") return [outline];
    const summary = { route: "summary", key: lesson, take: (/** @type {any} */ reply) => this.#takeSummary(reply) };
    if (this.isGallery) return [outline, summary];
    const isNarrow = inSight && this.#isLong && this.isStale && 3 * (inSight.last - inSight.first) < this.end;
    const show = () => Object.assign(this, { fresh: inSight, version: `${lesson} in part` });
    const preview = isNarrow
      ? [{ route: "preview", key: lesson, take: show, query: { first: inSight.first, end: inSight.last + 1 } }]
      : [];
    /** @type {(route: string, key: string, isIdle?: boolean) => Step} */
    const plain = (route, key, isIdle) => ({
      route,
      key,
      isIdle,
      take: (reply) => Object.assign(this, { [route]: reply }),
    });
    const later = [
      plain("looks", latest),
      plain("accuracy", latest),
      plain("slips", `${ofTrack} ${this.#dismissals}`, true),
      plain("states", `${ofTrack} ${this.#dismissals}`, this.classes.length > 0),
      plain("unknown", ofTrack, true),
    ];
    return [outline, ...(this.#busy.has("summary") && this.#summarising === lesson ? [] : preview), summary, ...later];
  }

  get #isLong() {
    return this.end * this.channels.length > LONG;
  }

  /** Starts the first step that is out of date. A slow later step never holds up an earlier one. */
  #advance() {
    const step = this.#steps().find(({ route, key }) => this.#reached.get(route) !== key);
    if (!step || this.#busy.has(step.route) || (this.fault && step.route !== "outline")) return;
    if (step.isIdle && Date.now() < this.#calmAt) return;
    const { route, key, query, take } = step;
    this.#busy.add(route);
    if (route === "summary") this.#summarising = key;
    this.attempt(async () => {
      const reply = await this.ask(route, query).finally(() => this.#busy.delete(route));
      const isWanted = this.#steps().some((now) => now.route === route && now.key === key);
      if (isWanted) {
        this.#reached.set(route, key);
        take(reply);
      }
      this.#advance();
    });
  }

  /** @param {any} summary */
  #takeSummary({ tracks, warnings, gallery, likeness }) {
    this.#totals = new Map(Object.entries(tracks));
    this.#calmAt = Date.now() + Math.min(LONGEST_CALM, CALM * (Date.now() - this.#lesson.since));
    Object.assign(this, { warnings, likeness, answers: gallery, isStale: false, version: `${this.#lesson.number}` });
  }

  /** @param {any} outline */
  #takeOutline(outline) {
    this.outline = outline;
    this.state = outline.problem ? "unreadable" : "ready";
    if (outline.problem) return;
    Object.assign(this, { end: outline.rows, hasThumbnails: outline.has_thumbnails, isGallery: outline.is_gallery });
    this.channels = Array.from({ length: outline.width }, (_, place) => outline.features[place] ?? `${place + 1}`);
    const byRate = outline.rate ? new Clock("elapsed") : null;
    this.clock = outline.first_time === null ? byRate : Clock.like(outline.first_time);
    const isTimed = this.clock && outline.timeline.length > 1 && outline.timeline[0][0] !== outline.timeline[1][0];
    this.timeline = isTimed ? new Timeline(outline.timeline, /** @type {Clock} */ (this.clock), outline.rate) : null;
    this.version = this.#reading;
    this.states = [];
    if (outline.numbering !== this.numbering) this.thumbnails = new Thumbnails(this);
    this.numbering = outline.numbering;
  }
}

/** @param {string} text What will happen to the other files. */
async function mayChangeStudy(text) {
  return !!(await ask("This changes the whole study", text, ["Change all files"]));
}
