// The selection, and the edits that are made through it, with undo and redo.

import { changed } from "./changes.js";
import { tell } from "./dialogs.js";
import { clamp, counted, quoted } from "./format.js";
import { gaps, keyOf, placing, reversed } from "./marks.js";

/** @import { Edit, Mark, Rows } from "./marks.js" */
/** @import { Look, Source } from "./source.js" */
/** @import { NewState } from "./states.js" */
/**
 * A selection may have been moved from its `mark`'s rows. The `anchor` is the end that the keys leave alone.
 * Typed ends make a new selection, which knows the `former` mark.
 * @typedef {Rows & {mark?: Mark, former?: Mark, look?: Look, anchor?: number}} Selection
 */
/** @typedef {{edit: Edit, title: string}} Step */
/**
 * What it takes to mark some rows. Edits of whole classes need all of a `Source`.
 * @typedef {Pick<Source, "start" | "end" | "track" | "marks" | "verb" | "stretch" | "labellable" | "mayLose" | "apply">} Markable
 */

export class Editor {
  /** @type {Selection | null} */
  selection = null;
  /** How often the selection has been set, or dropped. */
  selections = 0;
  /** @type {Step[]} */
  done = [];
  /** @type {Step[]} */
  undone = [];
  /** Edits wait for each other, so that each is drawn up from the marks as they are. */
  #queue = Promise.resolve();
  #waiting = 0;

  /** @param {Source} source */
  constructor(source) {
    this.source = source;
  }

  get isBusy() {
    return this.#waiting > 0;
  }

  /** Whether a mark has been moved or resized, and not yet saved so. */
  get isMoved() {
    const { selection } = this;
    return !!selection?.mark && keyOf({ ...selection.mark, ...selection }) !== keyOf(selection.mark);
  }

  /** @param {Selection | null} selection Its ends may be in either order, and out of bounds. */
  select(selection) {
    const { start, end } = this.source;
    [this.selection, this.selections] = [null, this.selections + 1];
    if (selection && end > start) {
      const lowest = Math.min(start, (selection.mark ?? selection.look)?.first ?? start);
      const ends = [selection.first, selection.last].map((row) => clamp(Math.floor(row), lowest, end - 1));
      this.selection = { ...selection, first: Math.min(...ends), last: Math.max(...ends) };
    }
    changed();
  }

  /**
   * Marks the selection, which is dropped at once so that a second click does nothing.
   * @param {string} label
   */
  async label(label) {
    const { selection, source } = this;
    const rows = selection && source.labellable(selection);
    if (!selection || !rows) return;
    const mark = { first: rows.first, last: rows.last, label, track: source.track };
    this.select(null);
    try {
      await this.#commit(`${source.verb} ${source.stretch(mark)} as ${quoted(label)}`, () =>
        placing(source.marks, [mark], selection.mark),
      );
    } catch (error) {
      if (!this.selection) this.select(selection);
      throw error;
    }
  }

  /** Marks all the stretches of a new state, in one step. @param {NewState} state @param {string} label */
  async nameState({ id, stretches }, label) {
    const { source, selection } = this;
    const marks = stretches.map(({ first, last }) => ({ first, last, label, track: source.track }));
    this.select(null);
    await this.#commit(`Named ${counted(marks.length, "stretch", "stretches")} ${quoted(label)}`, () => ({
      ...placing(source.marks, marks),
      named: { id, label },
    })).catch((error) => {
      if (!this.selection) this.select(selection);
      throw error;
    });
  }

  /** Saves the selected mark where it has been moved to, and keeps it selected. */
  async settle() {
    const { selection } = this;
    if (!selection?.mark || !this.isMoved) return;
    await this.label(selection.mark.label);
    const mark = this.source.marks.find((mark) => mark.last === selection.last);
    if (mark && !this.selection) this.select({ first: mark.first, last: mark.last, mark });
  }

  async unmark() {
    const mark = this.selection?.mark;
    if (!mark || !(await this.source.mayLose([mark]))) return;
    this.select(null);
    await this.#commit(`Deleted the mark on ${this.source.stretch(mark)}`, () => ({ removed: [mark], added: [] }));
  }

  /** @param {Mark[]} marks If they name no track, they go in the one in hand. */
  load(marks, title = `Loaded ${counted(marks.length, "mark")}`) {
    const { source } = this;
    const own = marks.some((mark) => mark.track) ? marks : marks.map((mark) => ({ ...mark, track: source.track }));
    return this.#commit(title, () => placing(source.allMarks, own));
  }

  /**
   * Gives the background all of `rows` that has no mark, and is none of the `accepted` bouts.
   * @param {Rows} rows @param {Mark[]} accepted
   */
  markReviewed({ first, last }, accepted) {
    const { source } = this;
    const whole = { first, last, label: source.background ?? "", track: source.track };
    this.select(null);
    return this.#commit(`Declared ${source.stretch(whole)} reviewed`, () => {
      return { removed: [], added: [...accepted, ...gaps(whole, [...source.marks, ...accepted])] };
    });
  }

  /** @param {Mark[]} truth @param {number} check Its number. */
  addCheck(truth, check) {
    const added = truth.map((mark) => ({ ...mark, check }));
    const rows = { first: added[0].first, last: added[added.length - 1].last };
    return this.#commit(`Checked ${this.source.stretch(rows)}`, () => ({ removed: [], added }));
  }

  /** @param {Mark[]} removed */
  forgetChecks(removed) {
    const checks = new Set(removed.map(({ check }) => check));
    return this.#commit(`Forgot ${counted(checks.size, "check")}`, () => ({ removed, added: [] }));
  }

  /** @param {string | null} to */
  setBackground(to) {
    const title = to ? `Made ${quoted(to)} the background` : "Did away with the background";
    return this.#commit(title, () => ({ removed: [], added: [], background: { from: this.source.background, to } }));
  }

  /**
   * Gives each of a gallery's rows a mark of its own, or takes their marks away.
   * @param {number[]} rows @param {string | null} label
   */
  labelImages(rows, label) {
    const images = counted(rows.length, "image");
    return this.#commit(
      label === null ? `Removed the label of ${images}` : `Labelled ${images} ${quoted(label)}`,
      () => {
        const own = rows.map((row) => ({ first: row, last: row, label: label ?? "" }));
        const { removed, added } = placing(this.source.marks, own);
        return { removed, added: label === null ? added.slice(own.length) : added };
      },
    );
  }

  /** @param {string} from @param {string} to */
  async rename(from, to) {
    const isMerge = this.source.allClasses.includes(to);
    if (isMerge && this.source.kind === "recording" && !(await this.source.mayMerge(from))) return;
    const title = isMerge ? `Merged ${quoted(from)} into ${quoted(to)}` : `Renamed ${quoted(from)} to ${quoted(to)}`;
    this.select(null);
    return this.#commit(title, () => {
      const removed = this.#marksOf(from);
      const added = removed.map(({ first, last, track, check }) => ({ first, last, label: to, track, check }));
      return { removed, added, renamed: { from, to, isMerge }, background: this.#follow(from, to) };
    });
  }

  /** @param {string} name */
  async remove(name) {
    // What a check found stays true.
    const marks = () => this.#marksOf(name).filter((mark) => mark.check === undefined);
    if (!(await this.source.mayLose(marks(), name))) return;
    this.select(null);
    await this.#commit(`Removed ${quoted(name)}`, () => ({
      removed: marks(),
      added: [],
      dropped: name,
      background: this.#follow(name, null),
    }));
  }

  /** Drops all that refers to rows by their numbers. */
  forget() {
    this.done.length = this.undone.length = 0;
    this.select(null);
  }

  /** Runs `task` in turn with the edits, since it too makes a revision. @param {() => Promise<void>} task */
  inTurn(task) {
    return this.#enqueue(task);
  }

  /** Runs `task` once the edits so far are done. @param {() => void} task */
  whenIdle(task) {
    return this.#queue.then(task);
  }

  undo() {
    return this.#replay(this.done, this.undone, reversed, "Undone");
  }

  redo() {
    return this.#replay(this.undone, this.done, (edit) => edit, "Done again");
  }

  /** @param {string} name */
  #marksOf(name) {
    return this.source.allMarks.filter((mark) => mark.label === name);
  }

  /** What becomes of the background when a class gets another name, or none. @param {string} from @param {string | null} to */
  #follow(from, to) {
    return from === this.source.background ? { from, to } : undefined;
  }

  /** @param {string} title @param {() => Edit} drawUp */
  #commit(title, drawUp) {
    return this.#enqueue(async () => {
      const edit = drawUp();
      await this.source.apply(edit);
      this.done.push({ edit, title });
      this.undone.length = 0;
      tell(`${title}.`);
    });
  }

  /** @param {Step[]} from @param {Step[]} to @param {(edit: Edit) => Edit} turn @param {string} word */
  #replay(from, to, turn, word) {
    this.select(null);
    return this.#enqueue(async () => {
      const step = from.at(-1);
      if (!step) return;
      await this.source.apply(turn(step.edit)).catch((error) => {
        // A step whose rows are too old would block all those before it.
        if (error.status === 410) from.pop();
        throw error;
      });
      to.push(...from.splice(-1));
      tell(`${word}: ${step.title[0].toLowerCase()}${step.title.slice(1)}.`);
    });
  }

  /** @param {() => Promise<void>} task */
  #enqueue(task) {
    this.#waiting += 1;
    const outcome = this.#queue.then(task).finally(() => {
      this.#waiting -= 1;
      changed();
    });
    this.#queue = outcome.catch(() => {});
    return outcome;
  }
}
