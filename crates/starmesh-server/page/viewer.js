// One of a gallery's images, as large as the window or at its full size. It can be labelled there.

import { request } from "./api.js";
import { changed } from "./changes.js";
import { guarded, show } from "./dialogs.js";
import { $, button, clipped, dot, render, setText } from "./dom.js";
import { clamp, count, naturally, percent, quoted } from "./format.js";
import { resolveName } from "./naming.js";

/** @import { Session } from "./session.js" */

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

export class Viewer {
  /** @type {number[]} The grid's order when the viewer was opened, which no label then changes. Empty once it closes. */
  #rows = [];
  #place = 0;
  /** @type {string | null | undefined} The image's address. Null if there is none to be had, and undefined until known. */
  #original;
  #fetching = new AbortController();

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
  }

  get row() {
    return this.#rows[this.#place];
  }

  /** @param {number} row */
  async open(row) {
    if ($("viewer-dialog").open) return;
    this.#rows = this.session.gallery.groups.flatMap(({ rows, labelled }) => [...rows, ...labelled]);
    this.#watch();
    $("viewer-name").value = "";
    this.#go(this.#rows.indexOf(row));
    this.draw();
    await show($("viewer-dialog"));
    this.#fetching.abort();
    this.#rows = [];
  }

  draw() {
    if (!this.#rows.length) return;
    const [{ gallery, palette, id }, { row }, image] = [this.session, this, $("viewer-image")];
    const { thumbnails, classes } = gallery.recording;
    const thumbnail = thumbnails.get(row);
    const [source, title] = [this.#original ?? thumbnail?.image, thumbnail?.name ?? `Row ${count(row)}`];
    if (source && image.getAttribute("src") !== source) image.src = source;
    Object.assign(image, { alt: title, hidden: !source });
    setText($("viewer-title"), title);
    setText($("viewer-facts"), this.#facts().join(" · "));
    $("viewer-size").disabled = !this.#original;
    $("viewer-unlabel").disabled = !gallery.labels.has(row);
    /** @type {(name: string) => HTMLElement} */
    const chip = (name) =>
      button({ onclick: guarded(() => this.#label(name)) }, dot(palette.colour(name)), clipped(name));
    render($("viewer-classes"), [id, classes], () => classes.toSorted(naturally).map(chip));
  }

  #facts() {
    const [{ labels, recording }, { row }] = [this.session.gallery, this];
    const { answers, classes } = recording;
    const [label, answer] = [labels.get(row), classes.length > 1 && answers?.names[answers.classes[row]]];
    const facts = [`${count(this.#place + 1)} of ${count(this.#rows.length)}`];
    if (label !== undefined) facts.push(`labelled ${quoted(label)}`);
    else if (answer) facts.push(`perhaps ${quoted(answer)}, ${percent(answers.confidences[row])} sure`);
    if (this.#original === null) facts.push("only a thumbnail, since the original is not at hand");
    return facts;
  }

  #watch() {
    const field = $("viewer-name");
    $("viewer-previous").onclick = () => this.#step(-1);
    $("viewer-next").onclick = () => this.#step(1);
    $("viewer-size").onclick = $("viewer-image").onclick = () => {
      this.#magnify(!!this.#original && $("viewer-size").ariaPressed !== "true");
      // There ↑ and ↓ scroll, and the keys outlast the button, which is disabled between images.
      $("viewer-stage").focus();
    };
    $("viewer-unlabel").onclick = guarded(() => this.#label(null));
    $("viewer-form").onsubmit = guarded(async (event) => {
      event.preventDefault();
      const typed = field.value.trim();
      const name = typed && (await resolveName(typed, this.session.source.classes));
      if (name) await this.#label(name);
    });
    $("viewer-dialog").onkeydown = (/** @type {KeyboardEvent} */ event) => {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      if (ctrlKey || metaKey || altKey || (target === field && field.value)) return;
      if (key in STEPS) {
        event.preventDefault();
        this.#step(STEPS[key]);
      } else if (/^(\S|Dead|Process)$/u.test(key)) field.focus();
    };
  }

  /** @param {string | null} name */
  async #label(name) {
    const [field, text] = [$("viewer-name"), $("viewer-name").value];
    field.value = "";
    field.focus();
    await this.session.editor.labelImages([this.row], name).catch((error) => {
      field.value ||= text;
      throw error;
    });
  }

  /** @param {number} by */
  #step(by) {
    const place = clamp(this.#place + by, 0, this.#rows.length - 1);
    if (place !== this.#place) this.#go(place);
  }

  /** @param {number} place */
  #go(place) {
    this.#fetching.abort();
    [this.#place, this.#original, this.#fetching] = [place, undefined, new AbortController()];
    const { signal } = this.#fetching;
    fetchImage(`${this.session.source.pagePath}/pictures/${this.row}`, signal)
      .catch(() => null)
      .then((original) => {
        if (!signal.aborted) this.#original = original;
        changed();
      });
    $("viewer-note").replaceChildren();
    this.#magnify(false);
    changed();
  }

  /** @param {boolean} isFull Whether a pixel of the image is one of the page. */
  #magnify(isFull) {
    const stage = $("viewer-stage");
    $("viewer-size").ariaPressed = `${isFull}`;
    stage.classList.toggle("full", isFull);
    stage.scrollTo((stage.scrollWidth - stage.clientWidth) / 2, (stage.scrollHeight - stage.clientHeight) / 2);
  }
}

/**
 * As a `data:` address, since an <img> cannot send the token.
 * @type {(path: string, signal: AbortSignal) => Promise<string>}
 */
async function fetchImage(path, signal) {
  const [reader, blob] = [new FileReader(), await (await request("GET", path, { signal })).blob()];
  await new Promise((onload, onerror) => Object.assign(reader, { onload, onerror }).readAsDataURL(blob));
  return `${reader.result}`;
}
