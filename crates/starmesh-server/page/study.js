// A study's list: each file with its ethogram, and how unlike the marked ones it is.

import { call, isSilence } from "./api.js";
import { changed, repeat } from "./changes.js";
import { $, button, clipped, dot, element, render, setText } from "./dom.js";
import { count, counted, duration, naturally, quoted, sentence } from "./format.js";
import { addressOf } from "./library.js";
import { Palette } from "./palette.js";
import { titleOf } from "./tracks.js";

/** @typedef {{name: string, key: string, marks: number}} File */
/** @typedef {{name: string, classes: string[], bins: number[][]}} Ethogram Each class's percentage of each bin. */
/** @typedef {{distance: number, is_unlike: boolean, reason: string | null}} Likeness */
/** @typedef {{generation: number, rows?: number, rate?: number, tracks?: Ethogram[], likeness?: Likeness, fault?: string}} Glance */

const LANE_HEIGHT = 22;

/** @type {Map<string, Glance>} By recording. They are kept while its files are visited, and renewed in turn. */
const glances = new Map();

export class Study {
  kind = "study";
  /** @type {any} As the server gives it. */
  description = null;
  fault = "";
  isByLikeness = false;
  #closing = new AbortController();
  #isLabelling = false;

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.path = `page/studies/${encodeURIComponent(name)}`;
    this.palette = new Palette(`studies/${name}`);
    repeat(() => this.#refresh(), 1000, this.#closing.signal);
  }

  close() {
    this.#closing.abort();
  }

  /** @returns {File[]} */
  get files() {
    return this.description?.files ?? [];
  }

  /** Those whose answers are missing or old. */
  get behind() {
    return this.files.filter(({ name }) => glances.get(name)?.generation !== this.description.generation);
  }

  async #refresh() {
    try {
      this.description = await call("GET", this.path, { signal: this.#closing.signal });
      this.fault = "";
      if (!this.#isLabelling) this.#label();
    } catch (/** @type {any} */ error) {
      if (error.status === 404)
        Object.assign(this, { description: null, fault: `There is no study named ${quoted(this.name)}.` });
    }
  }

  /** One file at a time, and those in sight first. */
  async #label() {
    const { signal } = this.#closing;
    this.#isLabelling = true;
    for (let behind = this.behind; behind.length && !signal.aborted; behind = this.behind) {
      const inSight = [...$("study-files").rows].filter(isInSight).map((row) => row.file);
      const { name } = behind.find((file) => inSight.includes(file.name)) ?? behind[0];
      const { generation } = this.description;
      try {
        glances.set(name, {
          generation,
          ...(await call("GET", `page/recordings/${encodeURIComponent(name)}/glance`, { signal })),
        });
      } catch (/** @type {any} */ error) {
        if (isSilence(error)) break;
        glances.set(name, { generation, fault: sentence(error.message) });
      }
      changed();
    }
    this.#isLabelling = false;
  }
}

/** @type {(row: HTMLElement) => boolean} */
function isInSight(row) {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/** @type {(study: Study) => void} */
export function showStudy(study) {
  const { files, description, behind, palette } = study;
  const marked = files.filter((file) => file.marks).length;
  setText($("name"), study.name);
  setText($("facts"), description ? `${counted(files.length, "file")} · ${count(marked)} with marks` : study.fault);
  const work = marked ? "Labelling" : "Reading";
  const progress = `${work} file ${count(files.length - behind.length + 1)} of ${count(files.length)}…`;
  setText($("status"), behind.length ? progress : marked ? "The answers are up to date." : "");
  $("actions").hidden = $("study").hidden = !description;
  if (!description) return;
  $("downloads").hidden = !marked;
  const hint = marked
    ? "Marks on any file teach all. Look first at those least like the marks: another subject is at about 0.4, and another kind over 1."
    : "Start here: open any file, and mark a bout of each class.";
  setText($("study-hint"), hint);
  const { background } = description.document;
  const classes = [...new Set([...description.classes, ...(background ? [background] : [])])].sort(naturally);
  palette.fit(classes, background);
  render($("study-classes"), [study.name, classes, background], () =>
    classes.map((name) => element("li", {}, dot(palette.colour(name)), clipped(name))),
  );
  const distance = (/** @type {File} */ { name }) => glances.get(name)?.likeness?.distance ?? -1;
  // The order holds still while the answers come in.
  const isSorted = study.isByLikeness && !behind.length;
  const order = isSorted ? files.toSorted((a, b) => distance(b) - distance(a)) : files;
  const sort = () => {
    study.isByLikeness = !study.isByLikeness;
    changed();
  };
  render($("study-sort"), [study.name], () => [button({ className: "plain", onclick: sort }, "Unlike the marks")]);
  $("study-sort").ariaSort = isSorted ? "descending" : "none";
  render($("study-files"), [study.name, order], () => order.map(lineOf));
  for (const row of $("study-files").rows) fill(row, glances.get(row.file), study, classes);
}

/** @type {(file: File) => HTMLElement} */
function lineOf({ name, key, marks }) {
  const link = element("a", { href: addressOf("recording", name), title: key, className: "clip" }, key);
  const picture = element("canvas", { role: "img", ariaLabel: `The ethogram of ${key}`, onclick: () => link.click() });
  const cell = (/** @type {(Node | string)[]} */ ...children) => element("td", {}, ...children);
  const cells = [
    cell(),
    cell(marks ? count(marks) : ""),
    cell(picture, element("small", { className: "doubt" })),
    cell(),
  ];
  return element("tr", { file: name }, element("th", { scope: "row" }, link), ...cells);
}

/** @type {(row: any, glance: Glance | undefined, study: Study, classes: string[]) => void} */
function fill(row, glance, { description, palette }, classes) {
  row.classList.toggle("stale", glance?.generation !== description.generation);
  if (!glance || (row.glance === glance && row.classes === `${classes}`)) return;
  Object.assign(row, { glance, classes: `${classes}` });
  const [, length, , { children }, likeness] = row.cells;
  const { rows, rate, tracks = [], fault = "" } = glance;
  setText(length, rows === undefined ? "" : rate ? duration(rows / rate) : counted(rows, "row"));
  setText(children[1], fault);
  draw(children[0], tracks, palette);
  const { distance, is_unlike, reason } = glance.likeness ?? {};
  const verdict = element("small", { className: "doubt" }, is_unlike ? (reason ?? "another kind of recording?") : "");
  const meter = element("meter", {
    max: 1.5,
    high: 1,
    optimum: 0,
    value: distance ?? 0,
    ariaLabel: "Distance from the marks",
  });
  likeness.replaceChildren(...(distance === undefined ? [] : [meter, ` ${distance.toFixed(2)}`, verdict]));
}

/**
 * Each bin is a stack of its classes' shares, and each track a lane.
 * @type {(canvas: HTMLCanvasElement, tracks: Ethogram[], palette: Palette) => void}
 */
function draw(canvas, tracks, palette) {
  const height = tracks.length * LANE_HEIGHT;
  Object.assign(canvas, { width: tracks[0]?.bins.length ?? 1, height, hidden: !tracks.length });
  canvas.title = tracks.length > 1 ? tracks.map(({ name }) => titleOf(name)).join(", ") : "";
  canvas.style.height = `${height}px`;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  for (const [lane, { classes, bins }] of tracks.entries()) {
    for (const [x, shares] of bins.entries()) {
      const scale =
        (LANE_HEIGHT - 2) /
        Math.max(
          100,
          shares.reduce((sum, share) => sum + share, 0),
        );
      let top = lane * LANE_HEIGHT + 1;
      for (const [place, share] of shares.entries()) {
        pen.fillStyle = palette.colour(classes[place]) ?? "transparent";
        pen.fillRect(x, top, 1, share * scale);
        top += share * scale;
      }
    }
  }
}
