// A folder's images as a grid, by their answers and with the doubtful first. Labels are given and corrected in it.

import { changed } from "./changes.js";
import { guarded, tell } from "./dialogs.js";
import { $, button, clipped, dot, element, quiet, render, setText } from "./dom.js";
import { count, counted, naturally, percent } from "./format.js";
import { resolveName } from "./naming.js";
import { Viewer } from "./viewer.js";

/** @import { Recording } from "./recording.js" */
/** @import { Session } from "./session.js" */
/** @typedef {{name: string | null, rows: number[], labelled: number[]}} Group */

/** How many images of a class show at first, and how many before there are two classes to tell apart. */
const [FEW, MANY] = [18, 72];
const MOST_SHOWN = 1000;
/** Steps of this share of a circle never bunch. */
const GOLDEN = 0.618034;

export class Gallery {
  /** @type {Set<number>} The rows that are selected. */
  chosen = new Set();
  /** @type {Map<string | null, number>} How many images the user has asked to see of each group. */
  shown = new Map();
  /** @type {Map<number, string>} */
  labels = new Map();
  /** @type {Group[]} */
  groups = [];
  /** The row that a click with Shift selects from. */
  anchor = -1;
  /** @type {Viewer | null} */
  viewer = null;
  /** @type {unknown[]} */
  #madeFrom = [];

  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
  }

  /** Sorts the rows into groups again, if the marks or the answers have changed. */
  fit() {
    const { marks, answers, classes, end } = this.recording;
    if (this.#madeFrom[0] === marks && this.#madeFrom[1] === answers) return;
    this.#madeFrom = [marks, answers];
    this.labels.clear();
    for (const { first, last, label } of marks)
      for (let row = first; row <= last; row += 1) this.labels.set(row, label);
    const names = [...classes.toSorted(naturally), null];
    const groups = new Map(names.map((name) => [name, /** @type {Group} */ ({ name, rows: [], labelled: [] })]));
    for (let row = 0; row < end; row += 1) {
      const label = this.labels.get(row);
      const answer = classes.length > 1 ? answers?.names[answers.classes[row]] : null;
      const group = /** @type {Group} */ (groups.get(label ?? answer) ?? groups.get(null));
      (label === undefined ? group.rows : group.labelled).push(row);
    }
    for (const { name, rows } of groups.values()) {
      // Rows without an answer come from all over the folder, so that each class is soon seen.
      const rank = (/** @type {number} */ row) => (name === null ? (row * GOLDEN) % 1 : answers.confidences[row]);
      rows.sort((a, b) => rank(a) - rank(b));
    }
    this.groups = [...groups.values()].filter(({ rows, labelled }) => rows.length + labelled.length);
  }

  /** @param {Group} group */
  limit({ name }) {
    return this.shown.get(name) ?? (name === null ? MANY : FEW);
  }

  /** @param {Group} group */
  visible(group) {
    return [...group.rows.slice(0, this.limit(group)), ...group.labelled.slice(0, this.limit(group))];
  }

  /** @param {number} row @param {boolean} isRun Whether all from the last click to this one are meant. */
  choose(row, isRun) {
    const order = this.groups.flatMap((group) => this.visible(group));
    const [from, to] = [order.indexOf(this.anchor), order.indexOf(row)].sort((a, b) => a - b);
    if (isRun && from >= 0) for (const each of order.slice(from, to + 1)) this.chosen.add(each);
    else if (!this.chosen.delete(row)) this.chosen.add(row);
    this.anchor = row;
    changed();
  }
}

/** @type {(session: Session, name: string | null) => Promise<void>} */
async function label({ editor, gallery }, name) {
  const [rows, typed] = [[...gallery.chosen], $("gallery-name").value];
  if (!rows.length) return tell("Click some images first, and then choose their class.");
  gallery.chosen.clear();
  $("gallery-name").value = "";
  $("gallery-name").blur();
  await editor.labelImages(rows, name).catch((error) => {
    gallery.chosen = new Set(rows);
    $("gallery-name").value ||= typed;
    throw error;
  });
}

/** @type {(session: Session, row: number) => Promise<void>} */
function enlarge(session, row) {
  session.gallery.viewer ??= new Viewer(session);
  return session.gallery.viewer.open(row);
}

/** @type {(current: () => Session) => void} */
export function watchGallery(current) {
  $("gallery-form").onsubmit = guarded(async (event) => {
    event.preventDefault();
    const typed = $("gallery-name").value.trim();
    const name = typed && (await resolveName(typed, current().source.classes));
    if (name) await label(current(), name);
    else $("gallery-name").focus();
  });
  $("gallery-unlabel").onclick = guarded(() => label(current(), null));
  $("gallery-enlarge").onclick = () => enlarge(current(), [...current().gallery.chosen].at(-1) ?? 0);
  // The grid may have moved since the first click, which also selected an image that was only to be seen.
  $("groups").ondblclick = (/** @type {any} */ { target, shiftKey }) => {
    const { gallery } = current();
    if (shiftKey || !target.closest(".tile") || gallery.anchor < 0) return;
    gallery.choose(gallery.anchor, false);
    enlarge(current(), gallery.anchor);
  };
  $("groups").onkeydown = (/** @type {any} */ event) => {
    if (event.key !== "Enter" || !event.target.matches(".tile")) return;
    event.preventDefault();
    enlarge(current(), event.target.row);
  };
}

/**
 * What a key does in the grid, besides undoing. Letters go to the field for the class.
 * @type {(session: Session, event: KeyboardEvent) => void}
 */
export function galleryKey(session, { key, target, ctrlKey, metaKey }) {
  const { chosen } = session.gallery;
  if (key === "Escape") chosen.clear();
  else if (/** @type {Element} */ (target).matches("input") || !chosen.size) return;
  else if (key === "Delete" || key === "Backspace") guarded(label)(session, null);
  else if (/^(\S|Dead|Process)$/u.test(key) && !ctrlKey && !metaKey) $("gallery-name").focus({ preventScroll: true });
  changed();
}

/** @type {(session: Session) => void} */
export function showGallery(session) {
  const { gallery, palette, editor, id } = session;
  const { classes, thumbnails, answers } = gallery.recording;
  gallery.fit();
  gallery.viewer?.draw();
  const { chosen, groups, labels } = gallery;
  $("gallery-undo").disabled = !editor.done.length;
  $("gallery-redo").disabled = !editor.undone.length;
  $("gallery-apply").disabled = $("gallery-enlarge").disabled = !chosen.size;
  $("gallery-unlabel").hidden = ![...chosen].some((row) => labels.has(row));
  $("gallery-edit").hidden = !classes.length;
  setText($("gallery-hint"), hint(chosen.size, classes.length));
  /** @type {(name: string) => HTMLElement} */
  const chip = (name) =>
    button({ onclick: guarded(() => label(session, name)) }, dot(palette.colour(name)), clipped(name));
  render($("gallery-classes"), [id, classes], () => classes.toSorted(naturally).map(chip));

  const state = groups.map((group) => [group.name, group.rows.length, group.labelled.length, gallery.visible(group)]);
  render($("groups"), [id, state], () => groups.map((group) => section(session, group)));
  for (const tile of $("groups").querySelectorAll(".tile")) {
    const [{ row, hasAnswer }, [image, caption]] = [tile, tile.children];
    const thumbnail = image.src ? null : thumbnails.get(row);
    if (thumbnail) {
      tile.title = thumbnail.name ?? `Row ${count(row)}`;
      Object.assign(image, { src: thumbnail.image, alt: tile.title });
    }
    tile.ariaPressed = `${chosen.has(row)}`;
    setText(caption, labels.has(row) ? "labelled" : hasAnswer ? `${percent(answers.confidences[row])} sure` : "");
  }
}

/** @type {(session: Session, group: Group) => HTMLElement} */
function section({ gallery, palette }, group) {
  const { name, rows, labelled } = group;
  /** @type {(row: number) => HTMLElement} */
  const tile = (row) => {
    const onclick = (/** @type {MouseEvent} */ event) => gallery.choose(row, event.shiftKey);
    const className = gallery.labels.has(row) ? "tile labelled" : "tile";
    const image = element("img", { alt: `Row ${count(row)}`, draggable: false });
    return button({ className, onclick, row, hasAnswer: name !== null }, image, element("small"));
  };
  const limit = gallery.limit(group);
  const showMore = () => gallery.shown.set(name, Math.min(MOST_SHOWN, limit + MANY)) && changed();
  const hasMore = limit < Math.min(MOST_SHOWN, Math.max(rows.length, labelled.length));
  const facts =
    counted(rows.length + labelled.length, "image") + (name === null ? "" : `, ${count(labelled.length)} labelled`);
  const heading = element("h2", {}, dot(palette.colour(name)), clipped(name ?? "No answer yet"), quiet(facts, "small"));
  if (hasMore) heading.append(button({ className: "plain", onclick: showMore }, "Show more"));
  const tiles = element("div", { className: "tiles" }, ...gallery.visible(group).map(tile));
  return element("section", { className: "card" }, heading, tiles);
}

/** @type {(chosen: number, classes: number) => string} */
function hint(chosen, classes) {
  if (chosen) return `${counted(chosen, "image")} selected. Type a class, or click one.`;
  if (!classes) return "Start here: click two images of one class, and type its name. A double click enlarges one.";
  if (classes === 1) return "Now label two images of another class.";
  return "The doubtful images come first. Click those that are wrong, and give their class. Shift selects a run.";
}
