// Marks, and the edits that can be made to a list of them. Nothing here changes its arguments.

/** @typedef {{first: number, last: number}} Rows Both ends are included. */
/** @typedef {Rows & {label: string, id?: number, doubted?: boolean}} Mark */
/**
 * @typedef {object} Edit
 * @property {Mark[]} removed
 * @property {Mark[]} added The user's own come before what is left of others.
 * @property {{from: string, to: string, isMerge: boolean}} [renamed] Set if the edit renames a whole class.
 * @property {string} [dropped] The class that the edit removes.
 */

/** @type {(a: Rows, b: Rows) => boolean} */
export const overlap = (a, b) => a.first <= b.last && b.first <= a.last;

/** @type {(outer: Rows, inner: Rows) => boolean} */
export const contains = (outer, inner) => outer.first <= inner.first && inner.last <= outer.last;

/** @type {(mark: Mark) => string} */
export const keyOf = ({ first, last, label }) => `${first} ${last} ${label}`;

/** @type {(a: Rows, b: Rows) => number} */
export const byRow = (a, b) => a.first - b.first;

/**
 * Puts `added` in place of `moved`, and cuts their rows out of other marks.
 * @type {(marks: Mark[], added: Mark[], moved?: Mark) => Edit}
 */
export function placing(marks, added, moved) {
  const hit = marks.filter(
    (mark) => (!moved || keyOf(mark) !== keyOf(moved)) && added.some((own) => overlap(own, mark)),
  );
  const rests = hit.flatMap((mark) => {
    const cuts = added.filter((own) => overlap(own, mark)).sort(byRow);
    const firsts = [mark.first, ...cuts.map((cut) => cut.last + 1)];
    const lasts = [...cuts.map((cut) => cut.first - 1), mark.last];
    return firsts.map((first, place) => ({ first, last: lasts[place], label: mark.label }));
  });
  return {
    removed: moved ? [moved, ...hit] : hit,
    added: [...added, ...rests.filter((rest) => rest.first <= rest.last)],
  };
}

/** @type {(edit: Edit) => Edit} */
export function reversed({ removed, added, renamed }) {
  const back = renamed && !renamed.isMerge ? { from: renamed.to, to: renamed.from, isMerge: false } : undefined;
  return { removed: added, added: removed, renamed: back };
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
