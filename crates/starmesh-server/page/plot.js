// A canvas on which rows run from left to right, and the things that both charts draw on one.

import { bucketsOf } from "./summary.js";

/** @import { Rows } from "./marks.js" */
/** @import { Lane, View } from "./summary.js" */
/** @typedef {{top: number, height: number}} Band */

/** The margin on the left, for names and values. */
export const GUTTER = 60;
const INKS = ["card", "line", "wash", "text", "quiet", "signal", "accent", "warning"];

export class Plot {
  /**
   * Clears the canvas.
   * @param {HTMLCanvasElement} canvas @param {number} first @param {number} span
   */
  constructor(canvas, first, span) {
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.first = first;
    this.span = span;
    const [width, height] = [this.width, this.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const style = getComputedStyle(canvas);
    this.ink = Object.fromEntries(INKS.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.pen.reset();
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.pen, { font: `11px ${style.fontFamily}`, textBaseline: "middle", lineJoin: "round" });
  }

  /** @param {number} row Its left edge is meant. */
  x(row) {
    return GUTTER + ((row - this.first) / this.span) * (this.width - GUTTER);
  }

  /** From here on, nothing is drawn in the margin. */
  clip() {
    this.pen.beginPath();
    this.pen.rect(GUTTER, 0, this.width, this.height);
    this.pen.clip();
  }

  /**
   * The left edge and the width of some rows, at least a pixel and not far off the canvas.
   * @param {Rows} rows
   */
  extent({ first, last }) {
    const left = Math.round(Math.max(GUTTER - 9, this.x(first)));
    return [left, Math.max(1, Math.round(Math.min(this.width + 9, this.x(last + 1))) - left)];
  }

  /** @param {Rows} rows */
  shows({ first, last }) {
    return last + 1 > this.first && first < this.first + this.span;
  }

  /** @param {Rows} rows @param {Band} band @param {string | CanvasPattern} colour */
  fill(rows, { top, height }, colour, opacity = 1) {
    if (!this.shows(rows)) return;
    const [left, width] = this.extent(rows);
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: opacity });
    this.pen.fillRect(left, top, width, height);
    this.pen.globalAlpha = 1;
  }

  /** @param {string} text @param {number} x @param {number} y @param {CanvasTextAlign} textAlign */
  write(text, x, y, textAlign = "left", colour = this.ink.quiet) {
    Object.assign(this.pen, { textAlign, fillStyle: colour });
    this.pen.fillText(text, x, y);
  }

  /**
   * Writes on a patch of the background, if there is `room`.
   * @param {string} text @param {number} x @param {number} y @param {number} room
   */
  tag(text, x, y, room) {
    const width = this.pen.measureText(text).width + 8;
    if (width > room) return;
    Object.assign(this.pen, { fillStyle: this.ink.card, globalAlpha: 0.88 });
    this.pen.beginPath();
    this.pen.roundRect(x, y - 7.5, width, 15, 3);
    this.pen.fill();
    this.pen.globalAlpha = 1;
    this.write(text, x + 4, y + 0.5, "left", this.ink.text);
  }

  /** A warning sign, which hangs from this point. @param {number} x @param {number} top */
  flag(x, top) {
    const centre = Math.max(GUTTER + 8, Math.min(x, this.width - 8));
    Object.assign(this.pen, { fillStyle: this.ink.warning, strokeStyle: this.ink.card, lineWidth: 1.5 });
    this.pen.beginPath();
    this.pen.arc(centre, top + 8, 7, 0, 2 * Math.PI);
    this.pen.fill();
    this.pen.stroke();
    this.write("?", centre, top + 8.5, "center", this.ink.card);
  }

  /** Diagonal stripes, which stand for "no class". */
  hatching() {
    const tile = new OffscreenCanvas(6, 6);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
    Object.assign(pen, { strokeStyle: this.ink.text, lineWidth: 1.3 });
    pen.stroke(new Path2D("M-1 7L7 -1M-1 1L1 -1M5 7L7 5"));
    return /** @type {CanvasPattern} */ (this.pen.createPattern(tile, "repeat"));
  }

  /**
   * The least and the greatest value in view. They are infinite if there is none.
   * @param {View} view @param {Lane} lane
   */
  range(view, { low, high }) {
    let [least, greatest] = [Infinity, -Infinity];
    const [from, to] = bucketsOf(view, this.first, this.first + this.span);
    for (let bucket = from; bucket < to; bucket += 1) {
      least = Math.min(least, low[bucket] ?? Infinity);
      greatest = Math.max(greatest, high[bucket] ?? -Infinity);
    }
    return [least, greatest];
  }

  /** @param {View} view @param {Lane} lane @param {Band} band @param {string} colour */
  trace(view, lane, { top, height }, colour) {
    const [least, greatest] = this.range(view, lane);
    const y = (/** @type {number} */ value) =>
      top + height * (greatest > least ? (greatest - value) / (greatest - least) : 0.5);
    const [from, to] = bucketsOf(view, this.first - 1, this.first + this.span + 1);
    const pitch = this.x(view.step) - this.x(0);
    const { pen } = this;
    Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 1.2 });
    pen.beginPath();
    /** @type {number[] | null} The top and bottom of the bucket before. */
    let before = null;
    for (let bucket = from; bucket < to; bucket += 1) {
      const [low, high, x] = [lane.low[bucket], lane.high[bucket], this.x(view.first + bucket * view.step)];
      const ends = low === null || high === null ? null : [y(high), y(low)];
      if (ends && view.step === 1 && pitch > 2) {
        pen[before ? "lineTo" : "moveTo"](x + pitch / 2, ends[0]);
        if (pitch > 8) pen.fillRect(x + pitch / 2 - 2, ends[0] - 2, 4, 4);
      } else if (ends) {
        // Each bar reaches the one before, so that a steep edge is not a gap.
        const [upper, lower] = [Math.min(ends[0], before?.[1] ?? Infinity), Math.max(ends[1], before?.[0] ?? 0)];
        pen.fillRect(Math.floor(x), upper - 0.5, Math.max(1, Math.floor(x + pitch) - Math.floor(x)), lower - upper + 1);
      }
      before = ends;
    }
    pen.stroke();
  }
}
