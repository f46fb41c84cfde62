// Playback, and the cursor that it moves. Times are in seconds since the recording's first row.

import { changed } from "./changes.js";
import { clamp } from "./format.js";
import { overlap } from "./marks.js";
import { GUTTER } from "./plot.js";
import { screen } from "./screen.js";
import { Speaker } from "./speaker.js";

/** @import { Rows } from "./marks.js" */
/** @import { Band, Plot } from "./plot.js" */
/** @import { Session } from "./session.js" */
/** @import { Timebase } from "./timebase.js" */
/**
 * @typedef {object} Run
 * @property {Rows} rows What a loop repeats.
 * @property {"selection" | "given" | "onward"} kind Where those are from.
 * @property {number} from
 * @property {number} to
 * @property {Speaker | null} speaker
 * @property {number} seen When the cursor was last moved, in the page's milliseconds.
 */

/** When the cursor leaves the view, it starts again this far into the next. */
const MARGIN = 0.05;

/** @type {(one: Rows | null, other: Rows | null) => boolean} */
const isSame = (one, other) => one?.first === other?.first && one?.last === other?.last;

/**
 * Plays `rows`, or else the selection, or else from the cursor on. Without sound or video it does nothing.
 * @type {(session: Session, rows?: Rows) => void}
 */
export const play = (session, rows) => session.media.player.play(rows);

/** @type {(plot: Plot, session: Session, body: Band) => void} */
export function drawCursor(plot, { media: { player, timebase } }, { top, height }) {
  if (player.cursor === null || !timebase) return;
  const x = Math.round(plot.x(timebase.place(player.cursor)));
  if (x < GUTTER) return;
  plot.pen.fillStyle = plot.ink.warning;
  plot.pen.fill(new Path2D(`M${x - 5} ${top}h10l-4 6V${top + height}h-2V${top + 6}z`));
}

export class Player {
  /** @type {number | null} */
  cursor = null;
  #session;
  /** @type {Run | null} */
  #run = null;
  /** Whether the pointer has moved since the cursor did. */
  #isPointing = false;
  /** @type {number | null} These are the session's, as they were last seen. */
  #across = null;
  /** @type {Rows | null} */
  #selection = null;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    session.source.signal.addEventListener("abort", () => this.stop());
  }

  get isPlaying() {
    return this.#run !== null;
  }

  /** The time that the video should show: the pointer's, the cursor's if that is in view, or else the view's first. */
  get moment() {
    const [{ pointer, viewport }, { cursor }] = [this.#session, this];
    if (this.#isPointing && pointer !== null && !this.#run) return this.#momentOf(pointer);
    return cursor !== null && (this.#run || this.#isInView(cursor))
      ? cursor
      : this.#momentOf(Math.ceil(viewport.first));
  }

  /** Whatever uses this is called only while there is one. */
  get #timebase() {
    return /** @type {Timebase} */ (this.#session.media.timebase);
  }

  /** @param {Rows} [given] */
  play(given) {
    const { source, editor, viewport, media } = this.#session;
    if (!media.timebase) return;
    this.#selection = editor.selection;
    const chosen = given ?? editor.selection;
    const kind = isSame(chosen, editor.selection) ? "selection" : "given";
    if (chosen) return this.#start({ first: chosen.first, last: chosen.last }, kind);
    const view = { first: Math.floor(viewport.first), last: Math.ceil(viewport.first + viewport.span) - 1 };
    const rows = media.choices.isLooping ? view : { first: view.first, last: source.end - 1 };
    const row = this.cursor === null ? -1 : this.#timebase.at(this.cursor);
    this.#start(rows, "onward", row > view.first && row < view.last ? row : view.first);
  }

  stop() {
    this.#run?.speaker?.stop();
    this.#run = null;
    this.#isPointing = false;
    changed();
  }

  /** Goes on from where it is, at the speed that has been chosen since. */
  resume() {
    if (this.#run && this.cursor !== null) this.#start(this.#run.rows, this.#run.kind, this.#timebase.at(this.cursor));
  }

  /**
   * Puts the cursor on a row, and if it was playing, plays on from there.
   * @param {number} row
   */
  seek(row) {
    if (!this.#session.media.timebase) return;
    this.cursor = this.#momentOf(row);
    if (this.#run) this.play();
    changed();
  }

  /**
   * Moves the cursor to a neighbour of the video's frame that is shown.
   * @param {number} direction @param {boolean} isSelecting Whether the selection's end goes along.
   */
  step(direction, isSelecting) {
    const { source, editor, media } = this.#session;
    if (!media.timebase || !media.video.record) return;
    const [{ frames, offset }, timebase, from] = [media.video, this.#timebase, this.moment];
    this.stop();
    const to = frames.seconds(frames.at(from + offset) + direction + 0.5) - offset;
    const isOnRows = to >= 0 && to < timebase.seconds(source.end);
    this.cursor = isOnRows ? to : from;
    if (isSelecting) {
      const [was, { first, last, mark }] = [timebase.at(from), editor.selection ?? { first: NaN, last: NaN }];
      const anchor = !editor.selection ? was : Math.abs(was - first) < Math.abs(was - last) ? last : first;
      editor.select({ first: anchor, last: timebase.at(this.cursor), mark, anchor });
      this.#selection = editor.selection;
    }
    this.#reveal(this.cursor, 0.5);
  }

  /** Follows the pointer, the selection and the clock. It is called before each drawing. */
  update() {
    const { across, editor, isDragging, media } = this.#session;
    if (!media.timebase) return this.#run && this.stop();
    if (across !== this.#across) [this.#across, this.#isPointing] = [across, true];
    const [was, is] = [this.#selection, editor.selection];
    if (!isSame(was, is) && !(isDragging && this.#run)) {
      this.#selection = is;
      if (this.#run?.kind === "selection") {
        if (media.choices.isLooping && is) this.play();
        else if (media.choices.isLooping || (is && !overlap(is, this.#run.rows))) this.stop();
      }
      if (is && !this.#run) {
        // Of a selection that grows, the end that moves is the one to look at.
        this.cursor = this.#momentOf(was?.first === is.first ? is.last : is.first);
        this.#isPointing = false;
      }
    }
    if (this.#run) this.#advance(this.#run);
  }

  /** @param {Rows} rows @param {Run["kind"]} kind */
  #start(rows, kind, first = rows.first) {
    const { source, media, lanes } = this.#session;
    const [end, rate, { speed }] = [rows.last + 1, media.soundRate, media.choices];
    this.stop();
    const speaker = rate ? new Speaker(source, { first, end, rate, speed, channels: lanes }) : null;
    const [from, to] = [this.#momentOf(first), this.#timebase.seconds(end)];
    this.#run = { rows, kind, from, to, speaker, seen: performance.now() };
    this.cursor = from;
    screen.jump(from + media.video.offset);
    this.#reveal(from, MARGIN);
  }

  /**
   * The sound keeps the time if there is any, or else the video while it runs.
   * @param {Run} run
   */
  #advance(run) {
    const { media, isDragging } = this.#session;
    const [{ speed, isLooping }, before, now] = [media.choices, this.cursor ?? run.from, performance.now()];
    const [heard, watched] = [run.speaker?.elapsed ?? null, screen.runningTime];
    const byVideo = watched === null ? before + (speed * (now - run.seen)) / 1000 : watched - media.video.offset;
    const time = heard === null ? byVideo : run.from + speed * heard;
    run.seen = now;
    changed();
    if (time < run.to) {
      this.cursor = Math.max(run.from, time);
      // A user who has moved the view away is left there.
      if (this.#isInView(before) && !isDragging) this.#reveal(this.cursor, MARGIN);
    } else if (isLooping) this.#start(run.rows, run.kind);
    else {
      this.cursor = this.#momentOf(run.rows.last);
      this.stop();
    }
  }

  /**
   * If a time is out of view, puts it this `share` of the way across.
   * @param {number} seconds @param {number} share
   */
  #reveal(seconds, share) {
    const { viewport } = this.#session;
    if (!this.#isInView(seconds)) viewport.set(this.#timebase.place(seconds) - share * viewport.span);
  }

  /** @param {number} seconds */
  #isInView(seconds) {
    const [{ first, span }, row] = [this.#session.viewport, this.#timebase.place(seconds)];
    return first <= row && row <= first + span;
  }

  /**
   * A little after the row's start, so that rounded times do not put it in the frame before its own.
   * @param {number} row
   */
  #momentOf(row) {
    const { frames } = this.#session.media.video;
    const [start, end] = [row, row + 1].map((place) => this.#timebase.seconds(place));
    return start + clamp(end - start, 0, frames.seconds(1)) / 2;
  }
}
