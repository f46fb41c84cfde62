// A colour for each class. Wherever one stands for a class, the class's name is near.

// Okabe and Ito's colours come first, then some of Tol's: both sets stay apart under colour blindness.
const COLOURS = [
  ...["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d8c800"],
  ...["#6f5bd0", "#882255", "#44aa99", "#8c6d31", "#99bb44", "#ee8866", "#aa4499"],
];

const BACKGROUND = "#a9b1bd";
const FORMER = "#8a8478";

/** A class keeps its colour while others come and go. */
export class Palette {
  /** @type {Map<string, number>} */
  #slots;
  /** @type {string | null} */
  #background = null;
  #key;
  /** @type {string[]} Classes that are gone, but whose answers still show. */
  former = [];

  /** @param {string} owner A recording, a study or a stream, whose colours then outlast a reload. */
  constructor(owner) {
    this.#key = `colours of ${owner}`;
    this.#slots = new Map(JSON.parse(localStorage.getItem(this.#key) ?? "[]"));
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
    localStorage.setItem(this.#key, JSON.stringify([...kept]));
  }

  /**
   * Undefined for what is not a class.
   * @param {string | null} name
   */
  colour(name) {
    if (name !== null && name === this.#background) return BACKGROUND;
    const slot = name === null ? undefined : this.#slots.get(name);
    if (slot === undefined) return name !== null && this.former.includes(name) ? FORMER : undefined;
    // Steps of the golden angle never come back to a hue.
    return COLOURS[slot] ?? `hsl(${(slot * 137.508) % 360} 60% ${35 + 15 * (slot % 3)}%)`;
  }
}
