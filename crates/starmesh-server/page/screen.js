// The video's picture, kept at the player's time, with the tracked points over it.

import { changed } from "./changes.js";
import { element } from "./dom.js";

/** @import { Media } from "./media.js" */

/** In seconds: how far the video may stray from the sound before it is hurried, and before it jumps. */
const [DRIFT, LEAP] = [0.03, 0.4];
const SLOWEST = 1 / 16;
/** A video that is started any nearer its end may start over. */
const LAST_SECONDS = 0.05;

class Screen {
  /** @type {HTMLVideoElement} */
  video = element("video", { playsInline: true, preload: "auto", disablePictureInPicture: true });
  /** @type {HTMLCanvasElement} */
  overlay = element("canvas");
  /** @type {number | null} The frame that is shown. */
  frame = null;
  #address = "";
  /** The time that was last sought, which the video reports only roughly. */
  #sought = NaN;

  constructor() {
    for (const event of ["loadeddata", "seeked", "error", "ended"]) this.video.addEventListener(event, changed);
  }

  /** Whether the browser has given up on it. It may play the sound of a file whose pictures it cannot. */
  get hasFailed() {
    const { error, readyState, videoWidth } = this.video;
    return error !== null || (readyState > 0 && !videoWidth);
  }

  /** Its own time, while it plays. */
  get runningTime() {
    const { paused, ended, currentTime } = this.video;
    return paused || ended || this.hasFailed ? null : currentTime;
  }

  /** @param {string} address Empty for no video. */
  load(address) {
    if (address === this.#address) return;
    [this.#address, this.#sought, this.frame] = [address, NaN, null];
    if (address) this.video.src = address;
    else this.video.removeAttribute("src");
    this.video.load();
  }

  /**
   * Where playback starts. From there on, `follow` keeps up.
   * @param {number} seconds
   */
  jump(seconds) {
    if (this.#has(seconds, LAST_SECONDS)) this.#seek(seconds);
    else this.video.pause();
  }

  /**
   * Says whether the video has a picture for the player's time.
   * @param {Media} media
   */
  follow({ player, video: { frames, offset }, choices }) {
    const [{ video }, seconds] = [this, player.moment + offset];
    const isRunning = player.isPlaying && this.#has(seconds, video.paused ? LAST_SECONDS : 0);
    video.muted = choices.isMuted;
    if (isRunning) {
      const lag = seconds - video.currentTime;
      if (!video.seeking && Math.abs(lag) > (video.paused ? DRIFT : LEAP)) this.#seek(seconds);
      const hurry = Math.abs(lag) > DRIFT ? 1 + Math.sign(lag) / 5 : 1;
      video.playbackRate = Math.max(SLOWEST, choices.speed * hurry);
      // A refusal leaves the picture to be sought, frame by frame.
      if (video.paused) video.play().catch(() => {});
      this.#sought = NaN;
    } else {
      video.pause();
      // A frame's middle is safe from rounding. A new seek would cancel the last, and nothing would ever show.
      const middle = Math.min(frames.seconds(frames.at(seconds) + 0.5), video.duration);
      if (this.#has(seconds) && !video.seeking && middle !== this.#sought) {
        if (!Number.isNaN(this.#sought)) this.frame = frames.at(this.#sought);
        this.#seek(middle);
      }
    }
    if (!video.seeking && video.readyState >= video.HAVE_CURRENT_DATA) this.frame = frames.at(video.currentTime);
    return video.readyState === 0 || this.#has(seconds);
  }

  /** @param {Media} media */
  drawPoints({ points, timebase, video: { frames, offset }, choices }) {
    const { overlay, video, frame } = this;
    const [width, height] = [overlay.clientWidth, overlay.clientHeight];
    Object.assign(overlay, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    if (frame === null || !timebase || !choices.hasPoints) return;
    const pen = /** @type {CanvasRenderingContext2D} */ (overlay.getContext("2d"));
    const scale = Math.min(width / video.videoWidth, height / video.videoHeight);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate((width - scale * video.videoWidth) / 2, (height - scale * video.videoHeight) / 2);
    points?.draw(pen, timebase.at(frames.seconds(frame + 0.5) - offset), video, scale);
  }

  /** @param {number} seconds */
  #has(seconds, margin = 0) {
    return !this.hasFailed && seconds >= 0 && seconds < this.video.duration - margin;
  }

  /** @param {number} seconds */
  #seek(seconds) {
    this.video.currentTime = this.#sought = seconds;
  }
}

export const screen = new Screen();
