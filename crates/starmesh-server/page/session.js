// One source, and all that the page knows of the user's work on it.

import { changed } from "./changes.js";
import { tell } from "./dialogs.js";
import { $ } from "./dom.js";
import { Editor } from "./editor.js";
import { Gallery } from "./gallery.js";
import { overlap } from "./marks.js";
import { Media } from "./media.js";
import { Palette } from "./palette.js";
import { runsOf, Summary } from "./summary.js";
import { Viewport } from "./viewport.js";

/** @import { Selection } from "./editor.js" */
/** @import { Recording } from "./recording.js" */
/** @import { Stream } from "./stream.js" */

const FIRST_LANES = 8;
/** An embedding's numbers mean little, but a couple show where the scene changes. */
const LANES_OF_VIDEO = 2;

export class Session {
  /** What is drawn for one session is never taken for another's. */
  id = Math.random();
  palette = new Palette();
  /** @type {number | null} How far across the chart the pointer is, from 0 to 1. */
  across = null;
  isDragging = false;
  /** Whether the user has asked for the next look, and it is not known yet. */
  wantsLook = false;
  /** @type {Set<string>} Things that are said or done once, and notices that were dismissed. */
  settled = new Set();
  /** Something that happened to the source, which the user should know. */
  news = "";
  #numbering = "";

  /** @param {Recording | Stream} source */
  constructor(source) {
    this.source = source;
    this.viewport = new Viewport(source);
    this.editor = new Editor(source);
    this.gallery = new Gallery(/** @type {Recording} */ (source));
    this.detail = new Summary(source, 50);
    this.overview = new Summary(source, 1000);
    this.media = new Media(this);
    const { chosen, first, span } = JSON.parse(sessionStorage.getItem(source.path) ?? "{}");
    /** @type {string[] | undefined} The names of the channels to draw, once the user has chosen. */
    this.chosen = chosen;
    this.earlierView = span && source.kind === "recording" ? { first, span } : null;
  }

  /** Keeps the view for a reload. */
  remember() {
    const { first, span, isWhole } = this.viewport;
    const view = isWhole ? {} : { first, span };
    if (this.source.state !== "ready") return;
    sessionStorage.setItem(this.source.path, JSON.stringify({ chosen: this.chosen, ...view }));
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

  /** The finest view that has all the rows in the viewport, or else any. */
  get view() {
    const { first, span } = this.viewport;
    const covering = [this.detail, this.overview].find((summary) => summary.covers(first, first + span));
    return (covering ?? this.detail).view;
  }

  /** The class that most of the selection has been given. */
  get answer() {
    const { selection } = this.editor;
    if (!selection || selection.mark || !this.view) return undefined;
    const rows = new Map();
    for (const { first, last, label } of runsOf(this.view, selection.first, selection.last + 1)) {
      rows.set(label, (rows.get(label) ?? 0) + Math.min(last, selection.last) + 1 - Math.max(first, selection.first));
    }
    const label = selection.look ? selection.look.label : [...rows].sort((a, b) => b[1] - a[1])[0]?.[0];
    return this.source.classes.includes(label) ? label : undefined;
  }

  /** Brings what is derived from the source in step with it. */
  fit() {
    const { source, viewport, editor, earlierView } = this;
    if (this.#numbering && this.#numbering !== source.numbering) {
      // The server has moved the marks with their data. What the page holds would fall on other rows.
      editor.forget();
      this.gallery.chosen.clear();
    }
    this.#numbering = source.numbering;
    this.palette.fit(source.classes);
    if (earlierView) viewport.set(earlierView.first, earlierView.span);
    this.earlierView = null;
    viewport.fit(source.kind === "stream" && (this.isDragging || editor.selection !== null));
    if (this.wantsLook && source.looks && !editor.isBusy) this.nextLook();
  }

  /** @param {Selection} selection */
  reveal(selection) {
    if (selection.last >= this.source.start) this.viewport.reveal(selection);
    this.editor.select(selection);
    this.across = null;
    $("chart").focus();
  }

  /** Goes to the best look, or if one is selected, to the one after it. */
  nextLook() {
    const { looks, kind, marks } = this.source;
    const { selection } = this.editor;
    this.wantsLook = looks === null || this.editor.isBusy;
    if (this.wantsLook || !looks) return changed();
    const current = looks.findIndex((look) => selection?.look && overlap(look, selection));
    const look = looks[(current + 1) % looks.length];
    if (look) this.reveal({ first: look.first, last: look.last, look });
    else if (kind === "stream") tell("The stream has no questions.");
    else tell(marks.length ? "Every row is marked." : "Make a first mark, and the page will propose the next.");
  }
}
