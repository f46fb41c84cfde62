// A colour for each class. Wherever one stands for a class, the class's name is near.

// Okabe and Ito's colours come first, then some of Tol's: both sets stay apart under colour blindness.
const COLOURS = [
  ...["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d8c800"],
  ...["#6f5bd0", "#882255", "#44aa99", "#8c6d31", "#99bb44", "#ee8866", "#aa4499"],
];

const BACKGROUND = "#a9b1bd";

/** A class keeps its colour while others come and go. */
export class Palette {
  /** @type {Map<string, number>} */
  #slots = new Map();
  /** @type {string | null} */
  #background = null;
  /** Where the tab keeps it, if it is shared. */
  #key = "";

  /** The same for all files of a study. @param {string} name */
  static ofStudy(name) {
    const palette = new Palette();
    palette.#key = `colours of ${name}`;
    palette.#slots = new Map(JSON.parse(sessionStorage.getItem(palette.#key) ?? "[]"));
    return palette;
  }

  /** @param {string[]} all @param {string | null} background */
  fit(all, background) {
    const classes = all.filter((name) => name !== background);
    this.#background = background;
    if (classes.length === this.#slots.size && classes.every((name) => this.#slots.has(name))) return;
    const kept = new Map([...this.#slots].filter(([name]) => classes.includes(name)));
    const taken = new Set(kept.values());
    let slot = 0;
    for (const name of classes.filter((name) => !kept.has(name))) {
      while (taken.has(slot)) slot += 1;
      kept.set(name, slot++);
    }
    this.#slots = kept;
    if (this.#key) sessionStorage.setItem(this.#key, JSON.stringify([...kept]));
  }

  /**
   * Undefined for what is not a class.
   * @param {string | null} name
   */
  colour(name) {
    if (name !== null && name === this.#background) return BACKGROUND;
    const slot = name === null ? undefined : this.#slots.get(name);
    if (slot === undefined) return undefined;
    // Steps of the golden angle never come back to a hue.
    return COLOURS[slot] ?? `hsl(${(slot * 137.508) % 360} 60% ${35 + 15 * (slot % 3)}%)`;
  }
}
