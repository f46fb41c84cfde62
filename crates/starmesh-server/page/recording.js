// A stored recording. Its marks are saved at once, and what follows from them is then fetched in turn.

import { call } from "./api.js";
import { changed } from "./changes.js";
import { Clock } from "./clock.js";
import { count, counted } from "./format.js";
import { edited } from "./marks.js";
import { PATIENCE, Source } from "./source.js";
import { Thumbnails } from "./thumbnails.js";

/** @import { Edit, Mark } from "./marks.js" */

export class Recording extends Source {
  /** @type {any} As `GET /v1/recordings/NAME` gives it. */
  document = null;
  /** @type {any} The file's rows and columns, or its `problem`. */
  outline = null;
  /** @type {{name: string, rows: number, segments: number}[]} */
  totals = [];
  /** @type {any} A gallery's `classes` and `confidences` by row, and the `names` that the former count. */
  answers = null;
  thumbnails = new Thumbnails(this);
  /** Whether nothing had been done to it when it was opened. */
  isNew = false;
  #rowsRead = 0;
  /** The options that `outline` was read with, and the revision that each later step has reached. */
  #reached = { outline: "", summary: -1, looks: -1, estimate: -1 };
  /** @type {Set<string>} The steps that the server is working on. */
  #busy = new Set();

  /** @param {string} name */
  constructor(name) {
    super("recording", name);
    this.poll(() => this.#refresh(), 700);
  }

  get facts() {
    const { rate } = this.outline;
    if (this.isGallery) return [counted(this.end, "image")];
    const pace = rate ? [`${Number(rate.toPrecision(4))} Hz`] : [];
    if (this.hasThumbnails) return [counted(this.end, "frame"), ...pace];
    return [counted(this.end, "row"), counted(this.channels.length, "channel"), ...pace];
  }

  get status() {
    if (this.fault && !this.document) return "";
    if (this.state === "opening") return `Reading the file…${this.#rowsRead ? ` ${count(this.#rowsRead)} rows` : ""}`;
    if (this.state !== "ready" || !this.marks.length) return "";
    if (this.isStale) return this.fault ? "The answers are out of date." : "Renewing the answers…";
    return "The answers are up to date.";
  }

  /** @param {Edit} edit */
  async apply(edit) {
    const marks = edited(this.marks, edit);
    const { renamed } = edit;
    const classes = this.classes.map((name) => (name === renamed?.from && !renamed.isMerge ? renamed.to : name));
    await this.change({ marks, classes, renamed: renamed && !renamed.isMerge ? [renamed.from, renamed.to] : null });
  }

  /** @param {object} fields New values for the document's. */
  async change(fields) {
    const body = { revision: this.document.revision, ...fields };
    try {
      this.#take(await call("PATCH", this.path, { body, seconds: 6 * PATIENCE }));
    } catch (/** @type {any} */ error) {
      if (error.status === 409) await this.#refresh();
      throw error;
    }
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
    const { revision, files, rows_read, is_damaged } = await this.get("status", PATIENCE);
    this.#rowsRead = rows_read;
    if (!this.found(!this.document || files[0].crc32 === this.document.files[0].crc32)) return;
    if (this.state !== "opening" && is_damaged !== !!this.outline.problem?.is_damage) {
      // The stored file has been found damaged, or has been mended.
      this.#reached = { outline: "", summary: -1, looks: -1, estimate: -1 };
      Object.assign(this, { state: "opening", fault: "" });
    }
    if (revision === this.document?.revision) this.#advance();
    else this.#take(await call("GET", this.path, { signal: this.signal, seconds: PATIENCE }));
  }

  /** @param {any} document */
  #take(document) {
    if (document.revision === this.document?.revision) return;
    this.isNew ||= document.revision === 0;
    Object.assign(this, { document, marks: document.marks, classes: document.classes });
    Object.assign(this, { isStale: true, looks: null, tests: null, fault: "" });
    if (this.#reached.outline !== this.#reading) this.state = "opening";
    this.#advance();
    changed();
  }

  get #reading() {
    return JSON.stringify([this.document.input, this.document.skip_bad_rows]);
  }

  /** Starts the first step that is out of date. A slow later step never holds up an earlier one. */
  #advance() {
    const [reached, { revision }, reading] = [this.#reached, this.document, this.#reading];
    if (reached.outline !== reading) {
      this.#step("outline", (outline) => {
        reached.outline = reading;
        if (reading === this.#reading) this.#takeOutline(outline);
      });
    } else if (this.state !== "ready" || this.fault) return;
    else if (reached.summary !== revision) {
      this.#step("summary", (summary) => {
        reached.summary = summary.revision;
        Object.assign(this, { totals: summary.classes, warnings: summary.warnings, version: `${summary.revision}` });
        this.answers = summary.gallery;
        this.isStale = summary.revision !== this.document.revision;
      });
    } else if (this.isGallery) return;
    else if (reached.looks !== revision) {
      this.#step("looks", ({ looks, unknown }) => {
        reached.looks = revision;
        if (revision === this.document.revision) Object.assign(this, { looks, unknown });
      });
    } else if (reached.estimate !== revision) {
      this.#step("estimate", ({ tests }) => {
        reached.estimate = revision;
        if (revision === this.document.revision) this.tests = tests;
      });
    }
  }

  /** @param {string} route @param {(reply: any) => void} take */
  #step(route, take) {
    if (this.#busy.has(route)) return;
    this.#busy.add(route);
    this.attempt(async () => {
      take(await this.get(route).finally(() => this.#busy.delete(route)));
      this.#advance();
    });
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
    this.version = this.#reading;
    if (outline.numbering !== this.numbering) this.thumbnails = new Thumbnails(this);
    this.numbering = outline.numbering;
  }
}
