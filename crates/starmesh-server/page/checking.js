// A check: a random stretch whose answers the user corrects until they are true. It tests the answers, and teaches nothing.

import { rangeOf } from "./accuracy.js";
import { changed } from "./changes.js";
import { ask, guarded, tell } from "./dialogs.js";
import { Editor } from "./editor.js";
import { counted, percent } from "./format.js";
import { edited, gaps, joined, overlap } from "./marks.js";
import { classOfDigit } from "./names.js";

/** @import { Markable } from "./editor.js" */
/** @import { Command } from "./keys.js" */
/** @import { Edit, Mark, Rows } from "./marks.js" */
/** @import { Recording } from "./recording.js" */
/** @import { Intent, Session, Task } from "./session.js" */

/**
 * The truth about one stretch, which starts as its answers and is edited as marks are.
 * @implements {Markable}
 */
class Draft {
  verb = "Corrected";

  /** @param {Recording} recording @param {Rows} rows @param {Mark[]} marks */
  constructor(recording, rows, marks) {
    Object.assign(this, { recording, rows, marks });
  }

  get start() {
    return this.rows.first;
  }

  get end() {
    return this.rows.last + 1;
  }

  get track() {
    return this.recording.track;
  }

  /** @param {Rows} rows */
  labellable(rows) {
    return rows;
  }

  /** @param {Rows} rows */
  stretch(rows) {
    return this.recording.stretch(rows);
  }

  async mayLose() {
    return true;
  }

  /** What an edit leaves without a class is background, if there is one. @param {Edit} edit */
  async apply(edit) {
    const [marks, { background, track }] = [edited(this.marks, edit), this.recording];
    const rest = background ? gaps({ ...this.rows, label: background, track }, marks) : [];
    this.marks = joined([...marks, ...rest]);
  }
}

/** @implements {Task} */
export class Checking {
  /** @type {Draft | null} */
  draft = null;
  /** @type {Editor | undefined} */
  editor;
  #number = 0;

  /** @param {Session} session @param {Intent} intent */
  constructor(session, { check: passed = 0, last, redo }) {
    this.session = session;
    this.source = /** @type {Recording} */ (session.source);
    this.intent = { check: passed, last };
    if (redo === undefined) this.#fetch(passed);
    else guarded(() => this.#redo(redo))();
  }

  get isWaiting() {
    return !this.draft;
  }

  get title() {
    return this.draft ? `Checking ${this.source.stretch(this.draft.rows)}` : "Checking…";
  }

  get progress() {
    const { counted: checks = 0, figures } = this.source.accuracy ?? {};
    return checks ? `${counted(checks, "check")}${figures ? `: ${rangeOf(figures)}` : ""}` : "";
  }

  get hint() {
    if (!this.draft) return "Drawing a stretch…";
    if (this.editor?.selection) return "";
    const { rows, marks } = this.draft;
    const bare = gaps({ ...rows, label: "" }, marks).reduce((sum, gap) => sum + gap.last + 1 - gap.first, 0);
    const uncounted = bare
      ? ` ${percent(bare / (rows.last + 1 - rows.first))} of it has no class, and will not count.`
      : "";
    return `Is “Truth” right? Correct it as you would marks, or give all of it one class. Enter saves it.${uncounted}`;
  }

  /** @returns {[title: string, key: string, action: () => unknown][]} */
  get buttons() {
    return [
      ["It is true now", "Enter", () => this.#save()],
      ["I cannot tell", "", () => this.draft && this.#fetch(this.intent.check + 1)],
      ["Back", "", () => this.#back()],
    ];
  }

  fit() {}

  async stop() {
    const text = "They are saved only when you say that the stretch is true.";
    if (!this.editor?.done.length || (await ask("Drop the corrections?", text, ["Drop them"])))
      this.session.begin(null);
  }

  /** @param {KeyboardEvent} event @returns {Command | undefined} */
  command({ key, repeat, ctrlKey, metaKey }) {
    const { editor, draft } = this;
    if (ctrlKey || metaKey) return key === "z" && !editor?.done.length ? () => repeat || this.#back() : undefined;
    const label = classOfDigit(key, this.source.classes);
    if (label) return () => this.mark(label);
    if (key === " ") return () => draft && this.session.present(null, draft.rows);
    if (key === "Enter" && !editor?.isMoved && (!editor?.selection || editor.selection.mark))
      return () => repeat || this.#save();
    if (draft && !editor?.selection && /^\S$/u.test(key)) editor?.select({ ...draft.rows });
    return undefined;
  }

  /** @param {string} label */
  async mark(label) {
    const { editor, draft } = this;
    if (draft && !editor?.selection) editor?.select({ ...draft.rows });
    await editor?.label(label);
  }

  async #save() {
    const { draft, editor, session } = this;
    if (!draft || !editor) return;
    this.draft = null;
    changed();
    await editor.whenIdle(() => {});
    const truth = draft.marks.filter((mark) => overlap(mark, draft.rows));
    if (!truth.length) tell("It has no class, so it does not count.");
    else {
      await session.marker.addCheck(truth, this.#number).catch((error) => {
        this.draft = draft;
        throw error;
      });
      this.intent.last = [this.source.name, this.#number];
    }
    this.#fetch(this.intent.check + (truth.length ? 0 : 1));
  }

  /** Takes back the last check, which may be in another file, and shows it again. */
  #back() {
    const [{ session, source, draft }, { check, last }] = [this, this.intent];
    if (!draft || !last) return tell("There is no check to go back to.");
    const intent = { check, redo: last[1] };
    return last[0] === source.name ? session.begin(intent) : session.goTo(last[0], intent);
  }

  /** @param {number} number */
  async #redo(number) {
    const { allMarks, track } = this.source;
    const marks = allMarks.filter((mark) => mark.check === number && (mark.track ?? "") === track);
    await this.session.marker.forgetChecks(marks).finally(() => this.#fetch(this.intent.check));
  }

  /** @param {number} passed */
  async #fetch(passed) {
    const { session, source } = this;
    [this.draft, this.editor, this.intent] = [null, undefined, { ...this.intent, check: passed }];
    changed();
    try {
      const { recording, number, first, last } = await source.ask("check", { passed });
      if (session.task !== this) return;
      if (recording !== source.name) return session.goTo(recording, this.intent);
      const draft = new Draft(source, { first, last }, await source.runs({ first, last }));
      if (session.task !== this) return;
      [this.draft, this.editor, this.#number] = [draft, new Editor(draft), number];
      session.present(null, draft.rows);
    } catch (/** @type {any} */ error) {
      if (session.task === this) session.begin(null, error);
    }
  }
}
