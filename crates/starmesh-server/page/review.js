// Review: the found bouts of one class, the least sure first, each settled with one key.

import { changed } from "./changes.js";
import { tell } from "./dialogs.js";
import { count, counted, percent, quoted, sentence } from "./format.js";
import { gaps, overlap } from "./marks.js";
import { classOfDigit, numbered } from "./names.js";
import { chooseBackground } from "./naming.js";

/** @import { Command } from "./keys.js" */
/** @import { Recording } from "./recording.js" */
/** @import { Session, Task } from "./session.js" */
/** @import { Look } from "./source.js" */

/** An edge moves by this share of its bout. */
const NUDGE = 1 / 20;
/** The server lists no more at once. */
const LISTED = 500;

/** @implements {Task} */
export class Review {
  /** @type {Look | null} */
  bout = null;
  /** @type {Look[] | null} Null until they have first come. */
  #bouts = null;
  /** @type {{bout: Look, isSettled: boolean}[]} Those that were settled or passed over. */
  #past = [];
  /** The answers that the bouts are from, or are being fetched from. */
  #version = "";

  /** @param {Session} session @param {string} label */
  constructor(session, label) {
    this.session = session;
    this.source = /** @type {Recording} */ (session.source);
    this.label = label;
    this.intent = { review: label };
  }

  get isWaiting() {
    return this.#bouts === null;
  }

  get title() {
    const left = this.#left.length;
    const more = (this.#bouts?.length ?? 0) < LISTED ? "" : " or more";
    return `Reviewing ${quoted(this.label)}${this.bout ? `: ${count(this.#settled)} done, ${count(left)}${more} to go` : "…"}`;
  }

  get hint() {
    const { bout, session } = this;
    if (bout && !session.marker.selection) return "Enter shows the bout again.";
    if (!bout || !this.#isOnBout) return "";
    const edges = `[ and ] move its start, { and } its end. Type ${numbered(this.source.classes).length ? "a digit or " : ""}a name for another class.`;
    return `${sentence(this.source.stretch(session.marker.selection ?? bout))} ${percent(bout.confidence)} sure. ${edges}`;
  }

  /** @returns {[title: string, key: string, action: () => unknown][]} */
  get buttons() {
    return [
      ["Accept", "Enter", () => this.#settle(this.label)],
      ["Reject", "Delete", () => this.#reject()],
      ["Skip", "Space", () => this.advance()],
      ["Back", "", () => this.#back()],
    ];
  }

  stop() {
    this.session.begin(null);
  }

  /** The bouts are listed again as each answer teaches, but the one in hand stays. */
  fit() {
    const { source, label } = this;
    if (!source.classes.includes(label)) return this.session.begin(null);
    if (source.isStale || this.#version === source.version) return;
    const version = source.version;
    this.#version = version;
    source.attempt(async () => {
      const bouts = await source.ask("bouts", { class: label }).catch((error) => {
        if (this.isWaiting && this.session.task === this) this.session.begin(null);
        throw error;
      });
      if (this.#version !== version || this.session.task !== this) return;
      this.#bouts = bouts;
      if (!this.bout) this.#show(this.#left[0]);
    });
  }

  /** @param {KeyboardEvent} event @returns {Command | undefined} */
  command({ key, shiftKey, repeat, ctrlKey, metaKey, altKey }) {
    const once = (/** @type {() => unknown} */ action) => () => repeat || action();
    if ((ctrlKey || metaKey) && !altKey) return key === "z" && !shiftKey ? once(() => this.#undo()) : undefined;
    if (key === " ") return once(() => this.advance());
    if (!this.#isOnBout)
      return key === "Enter" && !this.session.marker.selection ? () => this.#show(this.bout) : undefined;
    const other = classOfDigit(key, this.source.classes);
    if (other) return once(() => this.#settle(other));
    /** @type {Record<string, Command>} */
    const commands = {
      Enter: once(() => this.#settle(this.label)),
      Delete: once(() => this.#reject()),
      Backspace: once(() => this.#reject()),
      Escape: () => this.stop(),
      "[": () => this.#nudge("first", -1),
      "]": () => this.#nudge("first", 1),
      "{": () => this.#nudge("last", -1),
      "}": () => this.#nudge("last", 1),
      ArrowLeft: () => this.#nudge(shiftKey ? "last" : "first", -1),
      ArrowRight: () => this.#nudge(shiftKey ? "last" : "first", 1),
    };
    return commands[key];
  }

  /** Marks the selection, and if that was the bout, goes on to the next without waiting. @param {string} label */
  mark(label) {
    const [{ marker }, wasOnBout] = [this.session, this.#isOnBout];
    const saved = marker.label(label);
    if (wasOnBout) this.advance(true);
    return saved;
  }

  advance(isSettled = false) {
    if (!this.bout) return;
    this.#past.push({ bout: this.bout, isSettled });
    this.#show(this.#left[0]);
  }

  get #settled() {
    return this.#past.filter(({ isSettled }) => isSettled).length;
  }

  get #isOnBout() {
    const { selection } = this.session.marker;
    return !!this.bout && !!selection && overlap(selection, this.bout);
  }

  get #left() {
    const isNew = (/** @type {Look} */ bout) => !this.#past.some((done) => overlap(done.bout, bout));
    return (this.#bouts ?? []).filter((bout) => isNew(bout) && gaps(bout, this.source.marks).length);
  }

  /** @param {Look | null | undefined} bout */
  #show(bout) {
    this.bout = bout ?? null;
    if (bout) return this.session.present({ first: bout.first, last: bout.last, look: bout });
    const settled = counted(this.#settled, "bout");
    this.session.begin(null);
    // After the message of the last mark.
    const words = this.#past.length
      ? `That was the last: ${settled} settled.`
      : `No bout of ${quoted(this.label)} is left unmarked.`;
    this.session.marker.whenIdle(() => tell(words));
  }

  /** @param {string} label */
  #settle(label) {
    return this.#isOnBout ? this.mark(label) : this.#show(this.bout);
  }

  async #reject() {
    const { source, session, label } = this;
    if (label === source.background) return tell("Give it the class that it has: type its name, or click it.");
    const reason = "A rejected bout becomes a mark of the background.";
    const background = source.background ?? (await chooseBackground(session, reason));
    if (background) await this.#settle(background);
  }

  #back() {
    const done = this.#past.pop();
    if (done) this.#show(done.bout);
  }

  /** Takes back the last mark, and shows its bout again. */
  async #undo() {
    await this.session.marker.undo();
    const last = this.#past.findLastIndex(({ isSettled }) => isSettled);
    const isUndone = last >= 0 && gaps(this.#past[last].bout, this.source.marks).length > 0;
    if (isUndone) this.#past.length = last + 1;
    if (isUndone) this.#back();
    else this.#show(this.bout);
  }

  /** @param {"first" | "last"} end @param {number} direction */
  #nudge(end, direction) {
    const [{ marker }, { bout }] = [this.session, this];
    if (!bout || !marker.selection) return;
    const moved = { ...marker.selection, mark: undefined };
    moved[end] += direction * Math.max(1, Math.round(NUDGE * (bout.last + 1 - bout.first)));
    if (moved.first <= moved.last && overlap(moved, bout)) marker.select(moved);
    changed();
  }
}
