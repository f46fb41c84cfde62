// The spectrogram of a recording of sound, from tiles that the server makes for each zoom.

import { Blocks } from "./blocks.js";
import { $ } from "./dom.js";
import { clamp } from "./format.js";
import { GUTTER } from "./plot.js";

/** @import { Band, Plot } from "./plot.js" */
/** @import { Session } from "./session.js" */

const [COLUMNS, BINS] = [256, 257];
const KEPT_TILES = 200;
/** The pixels of a waveform under it, and between two ticks of its scale. */
const [TRACE_HEIGHT, TICK_SPACING] = [48, 34];

/** @type {(session: Session) => number} How many lanes' height the chart needs for it. */
export const lanesOfSpectrogram = ({ media }) => (media.soundRate ? 2 : 0);

/**
 * Draws it at the top of `body`, and returns the band that is left for the traces.
 * @type {(plot: Plot, session: Session, body: Band) => Band}
 */
export function drawSpectrogram(plot, session, body) {
  const { media, lanes } = session;
  if (!media.soundRate) return body;
  const height = Math.round(body.height - Math.min(lanes.length * TRACE_HEIGHT, 0.4 * body.height));
  const band = { top: body.top, height };
  drawScale(plot, band, media.soundRate / 2 / media.choices.zoom);
  const isSharp = media.spectrogram.draw(plot, session, band);
  $("chart").dataset.spectrogram = isSharp ? "sharp" : "coming";
  return { top: body.top + height, height: body.height - height };
}

/** @type {(hertz: number, unit?: number) => string} */
export const frequency = (hertz, unit = hertz) =>
  unit < 1000 ? `${Number(hertz.toPrecision(3))} Hz` : `${Number((hertz / 1000).toPrecision(3))} kHz`;

/** @type {(plot: Plot, band: Band, highest: number) => void} */
function drawScale(plot, { top, height }, highest) {
  const least = (highest * TICK_SPACING) / Math.max(height, TICK_SPACING);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  for (let hertz = step; hertz <= highest; hertz += step) {
    const y = top + height * (1 - hertz / highest);
    plot.write(frequency(hertz, highest), GUTTER - 7, Math.max(y, top + 5), "right");
    plot.pen.fillRect(GUTTER - 4, Math.floor(y), 4, 1);
  }
  plot.pen.fillStyle = plot.ink.line;
  plot.pen.fillRect(GUTTER, top + height, plot.width, 1);
}

export class Spectrogram {
  /** @type {Blocks<OffscreenCanvas> | null} */
  #tiles = null;
  /** @type {unknown[]} What they are of, and their ink. */
  #basis = [];

  /**
   * Says whether it had every tile in view. Those of other zooms stand in for any that it lacks.
   * @param {Plot} plot @param {Session} session @param {Band} band
   */
  draw(plot, { source, media, lanes }, band) {
    const basis = [media.outline, plot.ink.text];
    if (!this.#tiles || basis.some((part, place) => part !== this.#basis[place])) {
      [this.#tiles, this.#basis] = [new Blocks(source, KEPT_TILES, (bytes) => inked(bytes, plot.ink.text)), basis];
    }
    const tiles = this.#tiles;
    /** @type {(step: number, number: number) => string} */
    const route = (step, number) =>
      `spectrogram?step=${step}&number=${number}&zoom=${media.choices.zoom}&channels=${lanes}`;
    // A column is never narrower than a pixel, or a short call could fall between two.
    const pixels = Math.max(1, plot.width - GUTTER) * devicePixelRatio;
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(plot.span / pixels)));
    /** @type {(step: number, first: number, end: number) => number[]} */
    const numbers = (step, first, end) => {
      const [from, to] = [Math.max(0, first), Math.min(source.end, end)].map((row) => row / (step * COLUMNS));
      return Array.from({ length: Math.ceil(to) - Math.floor(from) }, (_, place) => Math.floor(from) + place);
    };
    /** @type {(step: number, first: number, end: number) => boolean} */
    const paint = (step, first, end) => {
      const parts = numbers(step, first, end).map((number) => ({ number, tile: tiles.get(route(step, number)) }));
      for (const { number, tile } of parts)
        if (tile) place(plot, band, tile, number * step * COLUMNS, step, first, end);
      return parts.some(({ tile }) => tile);
    };

    const [first, end, rows] = [plot.first, plot.first + plot.span, step * COLUMNS];
    const inView = numbers(step, first, end);
    const lacking = inView.filter((number) => !tiles.get(route(step, number)));
    const standIns = [2, 1 / 2, 4, 1 / 4, 8, 16, 32, 64].map((factor) => factor * step).filter((step) => step >= 1);
    paint(step, first, end);
    for (const number of lacking) {
      standIns.some((other) => paint(other, Math.max(first, number * rows), Math.min(end, (number + 1) * rows)));
    }
    const around = numbers(step, first - plot.span / 2, end + plot.span / 2);
    tiles.want([...lacking, ...around].map((number) => route(step, number)));
    return !lacking.length;
  }
}

/**
 * Draws what a tile, which starts at row `start`, has of the rows from `first` to just before `end`.
 * @type {(plot: Plot, band: Band, tile: OffscreenCanvas, start: number, step: number, first: number, end: number) => void}
 */
function place(plot, { top, height }, tile, start, step, first, end) {
  const [from, to] = [Math.max(first, start), Math.min(end, start + step * COLUMNS)];
  // Tiles meet on whole pixels, so that no seam shows.
  const [left, right] = [from, to].map((row) => Math.round(plot.x(row) * devicePixelRatio) / devicePixelRatio);
  // The band's ends are at the middles of the first and the last bin.
  plot.pen.drawImage(tile, (from - start) / step, 0.5, (to - from) / step, BINS - 1, left, top, right - left, height);
}

/**
 * A tile's levels as ink, so that the card and the tints of the classes show through.
 * @type {(bytes: ArrayBuffer, ink: string) => OffscreenCanvas}
 */
function inked(bytes, ink) {
  const [[paper, full], levels] = [new Uint8Array(bytes, 0, 2), new Uint8Array(bytes, 2)];
  const share = (/** @type {number} */ level) => clamp((level - paper) / Math.max(1, full - paper), 0, 1);
  const opacities = Uint8Array.from({ length: 256 }, (_, level) => 255 * share(level) ** 1.2);
  const image = new ImageData(COLUMNS, BINS);
  const { data } = image;
  for (let column = 0; column < COLUMNS; column += 1) {
    for (let bin = 0; bin < BINS; bin += 1) {
      data[4 * ((BINS - 1 - bin) * COLUMNS + column) + 3] = opacities[levels[column * BINS + bin]];
    }
  }
  const tile = new OffscreenCanvas(COLUMNS, BINS);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
  pen.putImageData(image, 0, 0);
  Object.assign(pen, { globalCompositeOperation: "source-in", fillStyle: ink });
  pen.fillRect(0, 0, COLUMNS, BINS);
  return tile;
}
