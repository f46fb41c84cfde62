// A colour for each class. Wherever one stands for a class, the class's name is near.

// Okabe and Ito's colours come first, then some of Tol's: both sets stay apart under colour blindness.
const COLOURS = [
  ...["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d8c800"],
  ...["#6f5bd0", "#882255", "#44aa99", "#8c6d31", "#99bb44", "#ee8866", "#aa4499"],
];

/** A class keeps its colour while others come and go. */
export class Palette {
  /** @type {Map<string, number>} */
  #slots = new Map();

  /** @param {string[]} classes */
  fit(classes) {
    const kept = new Map([...this.#slots].filter(([name]) => classes.includes(name)));
    const taken = new Set(kept.values());
    let slot = 0;
    for (const name of classes.filter((name) => !kept.has(name))) {
      while (taken.has(slot)) slot += 1;
      kept.set(name, slot++);
    }
    this.#slots = kept;
  }

  /**
   * Undefined for what is not a class.
   * @param {string | null} name
   */
  colour(name) {
    const slot = name === null ? undefined : this.#slots.get(name);
    if (slot === undefined) return undefined;
    // Steps of the golden angle never come back to a hue.
    return COLOURS[slot] ?? `hsl(${(slot * 137.508) % 360} 60% ${35 + 15 * (slot % 3)}%)`;
  }
}
