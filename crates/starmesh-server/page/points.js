// The body points among a recording's channels, drawn over its video.

import { Blocks } from "./blocks.js";

/** @import { Source } from "./source.js" */

/** As trackers name an x: `nose_x`, `nose.x`, `noseX`, `x_nose`, `poseX0`, `nose x (px)`. */
const X = /(?<![a-zA-Z])[xX](?![a-z])|(?<=[a-z\d])X(?![a-zA-Z])/g;
/** Vectors that are no places. */
const SENSORS = /(?<![a-z])(acc|gyr|mag)/i;
const [BLOCK_VALUES, KEPT_BLOCKS] = [2 ** 16, 16];
const RADIUS = 3.5;

/** @type {(channels: string[]) => number[][]} The channels of each point's x and y. */
function pairsIn(channels) {
  return channels.flatMap((name, x) => {
    const withY = (/** @type {RegExpExecArray} */ { 0: letter, index }) =>
      channels.indexOf(name.slice(0, index) + (letter === "x" ? "y" : "Y") + name.slice(index + 1));
    const y = [...name.matchAll(X)].map(withY).findLast((y) => y >= 0);
    return y === undefined || SENSORS.test(name) ? [] : [[x, y]];
  });
}

export class Points {
  #blocks;
  #rows;

  /** @param {Source} source */
  constructor(source) {
    this.source = source;
    this.pairs = pairsIn(source.channels);
    this.#blocks = new Blocks(source, KEPT_BLOCKS, (bytes) => new Float32Array(bytes));
    this.#rows = Math.ceil(BLOCK_VALUES / source.channels.length);
  }

  /**
   * Draws those of a row that are not missing, on a pen whose origin is the picture's corner.
   * @param {CanvasRenderingContext2D} pen @param {number} row
   * @param {HTMLVideoElement} video @param {number} scale The pen's pixels to one of the video's.
   */
  draw(pen, row, { videoWidth, videoHeight }, scale) {
    const [count, { end }] = [this.#rows, this.source];
    if (!this.pairs.length || row < 0 || row >= end) return;
    const first = row - (row % count);
    const routes = [first, first + count].filter((row) => row < end).map((row) => `values?first=${row}&count=${count}`);
    this.#blocks.want(routes);
    const block = this.#blocks.get(routes[0]);
    const points = block ? this.pairs.map((pair) => pair.map((channel) => block[channel * count + row - first])) : [];
    // Some trackers give shares of the picture, which stray a little beyond it.
    const areShares = !points.flat().some((value) => Math.abs(value) > 2);
    const [across, down] = areShares ? [videoWidth * scale, videoHeight * scale] : [scale, scale];
    for (const [place, [x, y]] of points.entries()) {
      if (Number.isNaN(x + y)) continue;
      Object.assign(pen, { fillStyle: `hsl(${(300 * place) / points.length} 100% 55%)`, strokeStyle: "#000" });
      pen.beginPath();
      pen.arc(x * across, y * down, RADIUS, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
  }
}
