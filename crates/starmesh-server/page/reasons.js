// The reason for an unknown stretch, drawn: each column that differs, beside the same column in the nearest class.

import { changed, pause } from "./changes.js";
import { clipped, element, quiet } from "./dom.js";
import { brief } from "./format.js";

/** @typedef {{column: string, shift: string, deviations: number}} Reason */
/** @typedef {{mean: number, deviation: number, values: number[]}} Sample Some of a column's values, in order. */
/** @typedef {Reason & {stretch: Sample | null, known: Sample | null}} Sketch A side is null if its rows are gone. */
/** @typedef {{nearest: string | null, sketches: Sketch[]}} Drawing */

/** The drawing's own units. Each side has half of the width, less the gap. */
const [WIDTH, HEIGHT, GAP] = [200, 100, 3];
/** The class's band is this many deviations to either side of its mean. */
const BAND = 2;

/** @type {(reason: Reason) => string} */
export const inWords = ({ column, shift }) => `${column} ${shift}`;

/**
 * What makes a drawing out of date: other reasons, or twice the rows.
 * @type {(own: {nearest: string | null, reasons: Reason[]}, rows: number) => unknown[]}
 */
export const versionOf = ({ nearest, reasons }, rows) => [nearest, reasons.map(inWords), Math.floor(Math.log2(rows))];

/** @type {WeakMap<Element, {version: string, isBusy: boolean}>} */
const drawn = new WeakMap();

/**
 * Draws in `container` what `load` gives, once it is in sight, and again when `version` changes.
 * @param {HTMLElement} container @param {unknown} version @param {() => Promise<Drawing>} load
 * @param {(name: string) => string | undefined} [colourOf]
 */
export async function showReasons(container, version, load, colourOf) {
  const own = { version: JSON.stringify(version), isBusy: true };
  const before = drawn.get(container);
  if (before?.isBusy || before?.version === own.version) return;
  const { top, bottom } = container.getBoundingClientRect();
  if (bottom < -innerHeight || top > 2 * innerHeight) return;
  drawn.set(container, own);
  try {
    const { nearest, sketches } = await load();
    container.style.setProperty("--known", (nearest !== null && colourOf?.(nearest)) || "");
    container.replaceChildren(...sketches.map((sketch) => figure(sketch, nearest ?? "nearest class")));
  } catch {
    // The page's own polling says what is wrong.
    own.version = "";
    await pause(1000);
  }
  own.isBusy = false;
  changed();
}

/** @type {(sketch: Sketch, nearest: string) => HTMLElement} */
function figure(sketch, nearest) {
  const { column, shift, deviations, stretch, known } = sketch;
  const band = known ? [-BAND, BAND].map((side) => known.mean + side * known.deviation) : [];
  const values = [...band, ...(known?.values ?? []), ...(stretch?.values ?? [])];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const title = element("figcaption", { title: `By ${deviations} deviations` }, clipped(column, "strong"), shift);
  if (!values.length) return element("figure", {}, title, quiet(`By ${deviations} deviations. Its rows are gone.`));

  const y = (/** @type {number} */ value) => HEIGHT * (high > low ? (high - value) / (high - low) : 0.5);
  const text = (/** @type {number} */ value) => measured(value, high - low);
  /** @type {(sample: Sample | null, side: number) => SVGElement[]} */
  const trace = (sample, side) => {
    if (!sample) return [];
    const own = sample.values.length > 1 ? sample.values : [sample.mean, sample.mean];
    const x = (/** @type {number} */ place) =>
      side * (WIDTH / 2 + GAP) + ((WIDTH / 2 - GAP) * place) / (own.length - 1);
    const points = own.map((value, place) => `${x(place)},${y(value)}`).join(" ");
    return [shape("polyline", { points, class: side ? "stretch" : "known" })];
  };
  const summary = (/** @type {Sample | null} */ sample) =>
    sample ? `${text(sample.mean)} ± ${Number(sample.deviation.toPrecision(2))}` : "not kept";
  const picture = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": true });
  if (known) picture.append(shape("rect", { width: WIDTH, y: y(band[1]), height: y(band[0]) - y(band[1]) }));
  picture.append(...trace(known, 0), ...trace(stretch, 1));
  /** @type {(className: string, ...lines: string[]) => HTMLElement} */
  const caption = (className, ...lines) => element("div", { className }, ...lines.map((line) => clipped(line)));
  return element(
    "figure",
    {},
    title,
    caption("scale", text(high), text(low)),
    picture,
    caption("known", nearest, summary(known)),
    caption("stretch", "this stretch", summary(stretch)),
  );
}

/**
 * With the digits that tell apart the values of a range this wide.
 * @type {(value: number, range: number) => string}
 */
function measured(value, range) {
  const decimals = 1 - Math.floor(Math.log10(range));
  return decimals <= 6 && Math.abs(value) < 1e9
    ? value.toFixed(Math.max(0, decimals)).replace(/^-(?=[0.]+$)/, "")
    : brief(value);
}

/** @type {(tag: string, attributes: object) => SVGElement} */
function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}
