// Marks, and the edits that can be made to a list of them. Nothing here changes its arguments.

/** @typedef {{first: number, last: number}} Rows Both ends are included. */
/**
 * One that has the number of a `check` tests the answers, and teaches nothing.
 * @typedef {Rows & {label: string, track?: string, check?: number, id?: number, doubted?: boolean}} Mark
 */
/**
 * @typedef {object} Edit
 * @property {Mark[]} removed
 * @property {Mark[]} added The user's own come before what is left of others.
 * @property {{from: string, to: string, isMerge: boolean}} [renamed] Set if the edit renames a whole class.
 * @property {{id: number | string, label: string}} [named] Set if the marks that it adds are those of a new state.
 * @property {string} [dropped] The class that the edit removes.
 * @property {{from: string | null, to: string | null}} [background] Set if the edit changes the background.
 */

/** @type {(a: Rows, b: Rows) => boolean} */
export const overlap = (a, b) => a.first <= b.last && b.first <= a.last;

/** @type {(outer: Rows, inner: Rows) => boolean} */
export const contains = (outer, inner) => outer.first <= inner.first && inner.last <= outer.last;

/** @type {(mark: Mark) => string} */
export const keyOf = ({ first, last, label, track, check }) => JSON.stringify([first, last, label, track ?? "", check]);

/**
 * Marks of different tracks or checks may overlap.
 * @type {(a: Mark, b: Mark) => boolean}
 */
const clash = (a, b) => overlap(a, b) && (a.track ?? "") === (b.track ?? "") && a.check === b.check;

/** @type {(a: Rows, b: Rows) => number} */
export const byRow = (a, b) => a.first - b.first;

/**
 * The parts of a mark that lie outside all `cuts`.
 * @type {(mark: Rows & Partial<Mark>, cuts: Rows[]) => Mark[]}
 */
export function gaps(mark, cuts) {
  const { label = "", track, check } = mark;
  const inside = cuts.filter((cut) => overlap(cut, mark)).sort(byRow);
  const firsts = [mark.first, ...inside.map((cut) => cut.last + 1)];
  const lasts = [...inside.map((cut) => cut.first - 1), mark.last];
  const parts = firsts.map((first, place) => ({ first, last: lasts[place], label, track, check }));
  return parts.filter(({ first, last }) => first <= last);
}

/**
 * In order, and with neighbours of one class as one.
 * @type {(marks: Mark[]) => Mark[]}
 */
export function joined(marks) {
  /** @type {Mark[]} */
  const all = [];
  for (const mark of marks.toSorted(byRow)) {
    const before = all.at(-1);
    if (before?.label === mark.label && before.last + 1 === mark.first) before.last = mark.last;
    else all.push({ ...mark });
  }
  return all;
}

/**
 * Puts `added` in place of `moved`, and cuts their rows out of other marks.
 * @type {(marks: Mark[], added: Mark[], moved?: Mark) => Edit}
 */
export function placing(marks, added, moved) {
  const hit = marks.filter((mark) => (!moved || keyOf(mark) !== keyOf(moved)) && added.some((own) => clash(own, mark)));
  const rests = hit.flatMap((mark) =>
    gaps(
      mark,
      added.filter((own) => clash(own, mark)),
    ),
  );
  return { removed: moved ? [moved, ...hit] : hit, added: [...added, ...rests] };
}

/** @type {(edit: Edit) => Edit} */
export function reversed({ removed, added, renamed, background }) {
  const back = renamed && !renamed.isMerge ? { from: renamed.to, to: renamed.from, isMerge: false } : undefined;
  return {
    removed: added,
    added: removed,
    renamed: back,
    background: background && { from: background.to, to: background.from },
  };
}

/**
 * The marks after an edit, in order. They may have changed elsewhere since it was drawn up.
 * @type {(marks: Mark[], edit: Edit) => Mark[]}
 */
export function edited(marks, edit) {
  /** @type {(marks: Mark[], removed: Mark[]) => Mark[]} */
  const without = (marks, removed) => {
    const keys = new Set(removed.map(keyOf));
    return marks.filter((mark) => !keys.has(keyOf(mark)));
  };
  const others = without(marks, edit.removed);
  const { removed, added } = placing(others, edit.added);
  return [...without(others, removed), ...added].sort(byRow);
}
