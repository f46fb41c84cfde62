// Plays a stretch of a recording's sound. The server gives it piece by piece, at the rate of the browser's output.

import { bytesOf } from "./blocks.js";
import { pause } from "./changes.js";
import { guarded, tell } from "./dialogs.js";
import { clamp } from "./format.js";

/** @import { Source } from "./source.js" */
/** @typedef {{first: number, end: number, rate: number, speed: number, channels: number[]}} Passage */

/** In seconds: a piece, how much is fetched ahead, the wait before the first, and the fade at each end. */
const [PIECE, AHEAD, LEAD, FADE] = [0.25, 2, 0.03, 0.002];
const MOST_ROWS = 2 ** 20;
/** Resampling may overshoot the recording's peak. */
const VOLUME = 0.8;
/** Firefox can freeze the tab for good if it is asked for the latency of an output that has just started. */
const TELLS_LATENCY = !navigator.userAgent.includes("Firefox/");

/** @type {AudioContext | undefined} */
let output;
/** @type {Promise<unknown> | undefined} Over once the output runs, or has had its time to start. */
let awake;

export class Speaker {
  #stopping = new AbortController();
  /** The output's time at the first sample, and the seconds from there that it has been given. */
  #origin = 0;
  #given = 0;
  #isWhole = false;
  #isSilent = false;

  /** @param {Source} source @param {Passage} passage */
  constructor(source, passage) {
    guarded(() => this.#feed(source, passage).finally(() => (this.#isSilent ||= !this.#isWhole)))();
  }

  /** The seconds that have been heard, or Infinity once all have. Null if there is no sound to go by. */
  get elapsed() {
    if (this.#isSilent || !output) return null;
    const latency = (TELLS_LATENCY && output.outputLatency) || 0;
    const seconds = output.currentTime - latency - this.#origin;
    return this.#isWhole && seconds >= this.#given ? Infinity : clamp(seconds, 0, this.#given);
  }

  stop() {
    this.#stopping.abort();
  }

  /** @param {Source} source @param {Passage} passage */
  async #feed(source, { first, end, rate, speed, channels }) {
    const { signal } = this.#stopping;
    output ??= new AudioContext();
    const [context, { sampleRate }, resumed] = [output, output, output.resume()];
    await (awake ??= Promise.race([resumed, pause(2000)]));
    await Promise.race([resumed, pause(100)]);
    if (signal.aborted) return;
    if (context.state !== "running") return tell("The browser has no sound output, so only the cursor moves.");
    const volume = new GainNode(context, { gain: VOLUME });
    volume.connect(context.destination);
    signal.onabort = () => volume.disconnect();

    const step = (rate * speed) / sampleRate;
    const total = Math.ceil((end - first) / step);
    for (let done = 0; done < total; ) {
      const count = Math.floor(Math.min(total - done, PIECE * sampleRate, MOST_ROWS / step));
      const query = new URLSearchParams({ first: `${first + done * step}`, step: `${step}`, count: `${count}` });
      const samples = new Float32Array(await bytesOf(source, `sound?${query}&channels=${channels}`, signal));
      const buffer = context.createBuffer(samples.length / count, count, sampleRate);
      const fade = (/** @type {number} */ at) => Math.min(1, Math.min(at + 1, total - at) / (FADE * sampleRate));
      for (let ear = 0; ear < buffer.numberOfChannels; ear += 1) {
        const own = samples.subarray(ear * count, (ear + 1) * count);
        buffer.copyToChannel(
          own.map((sample, at) => sample * fade(done + at)),
          ear,
        );
      }
      // A piece that comes late puts off all that follow. Each starts on a whole sample, so that they join.
      if (this.#origin + this.#given <= context.currentTime) {
        this.#origin = (Math.ceil((context.currentTime + LEAD) * sampleRate) - done) / sampleRate;
      }
      const piece = new AudioBufferSourceNode(context, { buffer });
      piece.connect(volume);
      piece.start(this.#origin + this.#given);
      done += count;
      this.#given = done / sampleRate;
      while (this.#origin + this.#given > context.currentTime + AHEAD && !signal.aborted) await pause(100);
    }
    this.#isWhole = true;
  }
}
