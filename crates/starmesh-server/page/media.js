// Sound and video: what a session has of them, and its keys.

import { changed } from "./changes.js";
import { $ } from "./dom.js";
import { Player } from "./player.js";
import { GUTTER } from "./plot.js";
import { Points } from "./points.js";
import { screen } from "./screen.js";
import { Spectrogram } from "./spectrogram.js";
import { Timebase } from "./timebase.js";
import { buildControls, showControls } from "./transport.js";
import { Video } from "./video.js";

/** @import { Session } from "./session.js" */
/** @typedef {{isLooping: boolean, speed: number, zoom: number, isMuted: boolean, hasPoints: boolean}} Choices */

/** Above this rate, what was recorded is likely ultrasound, which is heard only when slowed. */
const AUDIBLE_RATE = 96_000;
/** How far the pointer may stray in a click, in pixels. */
const SLACK = 4;

export class Media {
  spectrogram = new Spectrogram();
  /** @type {Points | null} */
  points = null;
  /** @type {any} The recording's outline, which changes when its rows are read anew. */
  outline = null;
  /** @type {Timebase | null} The rows' own. */
  #times = null;
  /** @type {Partial<Choices>} */
  #chosen = {};
  #source;

  /** @param {Session} session */
  constructor(session) {
    this.#source = session.source;
    this.video = new Video(session.source);
    this.player = new Player(session);
    session.source.signal.addEventListener("abort", () => screen.load(""));
  }

  /** @returns {number | null} */
  get soundRate() {
    return this.outline?.sound_rate ?? null;
  }

  /** The rows' times, or null while there is nothing to play. Without times, one row is one frame. */
  get timebase() {
    return this.soundRate || (this.outline && this.video.record) ? (this.#times ?? this.video.frames) : null;
  }

  /** @returns {Choices} */
  get choices() {
    const speed = (this.soundRate ?? 0) > AUDIBLE_RATE ? 1 / 10 : 1;
    return { isLooping: false, speed, zoom: 1, isMuted: !!this.soundRate, hasPoints: true, ...this.#chosen };
  }

  /** @param {Partial<Choices>} choices They outlast a reload. */
  choose(choices) {
    sessionStorage.setItem(this.#key, JSON.stringify(Object.assign(this.#chosen, choices)));
    changed();
  }

  /** The files of a study share their choices. */
  get #key() {
    const { study, path } = /** @type {any} */ (this.#source);
    return `media of ${study?.name ?? path}`;
  }

  /** Brings what is derived from the rows in step with them. */
  fit() {
    const source = this.#source;
    const { outline = null } = /** @type {any} */ (source);
    if (outline === this.outline) return;
    this.player.stop();
    this.player.cursor = null;
    [this.outline, this.points] = [outline, new Points(source)];
    this.#chosen = JSON.parse(sessionStorage.getItem(this.#key) ?? "{}");
    const { timeline } = source;
    this.#times = this.soundRate ? Timebase.at(this.soundRate) : timeline && Timebase.of(timeline);
  }
}

/** @type {(session: Session) => void} */
export function showMedia(session) {
  session.media.fit();
  screen.load(session.media.video.address);
  session.media.player.update();
  showControls(session);
}

/** @type {(current: () => Session) => void} */
export function watchMedia(current) {
  buildControls(current);
  const chart = $("chart");
  let pressedAt = NaN;
  chart.addEventListener("pointerdown", (/** @type {PointerEvent} */ event) => (pressedAt = event.clientX));
  chart.addEventListener("click", (/** @type {MouseEvent} */ { clientX }) => {
    const [{ editor, viewport, media }, { left, width }] = [current(), chart.getBoundingClientRect()];
    const share = (clientX - left - GUTTER) / (width - GUTTER);
    if (editor.selection || share < 0 || share >= 1 || Math.abs(clientX - pressedAt) > SLACK) return;
    media.player.seek(Math.floor(viewport.first + share * viewport.span));
  });
  // A ticket lapses when the server restarts, or the file changes.
  screen.video.addEventListener("error", () => current() && (current().media.video.isInDoubt = true));
  // A hidden page is not drawn, so nothing would stop the video where it should.
  document.addEventListener("visibilitychange", () => current()?.media.video.record && current().media.player.stop());
}

/** @type {(session: Session, event: KeyboardEvent) => (() => unknown) | undefined} */
export function mediaCommand({ media: { player, timebase, video } }, event) {
  const { key, shiftKey, ctrlKey, metaKey, altKey, repeat } = event;
  const isTyping = /** @type {Element} */ (event.target).matches("input, textarea");
  if (!timebase || isTyping || ctrlKey || metaKey || altKey) return undefined;
  if (key === " " && shiftKey) return () => repeat || (player.isPlaying ? player.stop() : player.play());
  const direction = { ",": -1, "<": -1, ".": 1, ">": 1 }[key];
  return direction && video.record ? () => player.step(direction, "<>".includes(key)) : undefined;
}
