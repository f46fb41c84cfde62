// Telling whether a name that was typed means a class that exists.

import { naturally } from "./format.js";

/** @type {(text: string) => boolean} */
const isNumber = (text) => /^[+-]?(\d+\.?\d*|\.\d+)$/.test(text);

/** @type {(name: string) => string} */
const folded = (name) =>
  name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\s_-]/gu, "");

/**
 * As everywhere, `1` and `1.0` are one class.
 * @type {(name: string, classes: string[]) => string | undefined}
 */
export function sameClass(name, classes) {
  const isEqual = (/** @type {string} */ other) => isNumber(name) && isNumber(other) && Number(name) === Number(other);
  return classes.find((other) => other === name) ?? classes.find((other) => isEqual(other) && name.length < 16);
}

/**
 * The classes that the digits give in a task. There are none if a digit could start a name.
 * @type {(classes: string[]) => string[]}
 */
export const numbered = (classes) =>
  classes.some((name) => /^\d/.test(name)) ? [] : classes.toSorted(naturally).slice(0, 9);

/** @type {(key: string, classes: string[]) => string | undefined} */
export const classOfDigit = (key, classes) => (/^[1-9]$/.test(key) ? numbered(classes)[Number(key) - 1] : undefined);

/** @type {(start: string, classes: string[]) => string[]} */
export const completions = (start, classes) =>
  classes.filter((name) => name.toLowerCase().startsWith(start.toLowerCase()));

/**
 * A class that `name` may be a slip for. Names that differ in their digits, as `fault 1` and `fault 2`, are not.
 * @type {(name: string, classes: string[]) => string | undefined}
 */
export function twinOf(name, classes) {
  const digits = (/** @type {string} */ text) => text.replace(/\D/g, "");
  const others = isNumber(name) ? [] : classes.filter((other) => digits(other) === digits(name));
  const typed = folded(name);
  return (
    others.find((other) => folded(other) === typed) ??
    others.find((other) => typed.length > 3 && isOneSlipApart(typed, folded(other))) ??
    (name.length > 1 ? completions(name, others)[0] : undefined)
  );
}

/**
 * By one letter more, fewer or other, or by two swapped.
 * @type {(a: string, b: string) => boolean}
 */
function isOneSlipApart(a, b) {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same += 1;
  const [x, y] = [a.slice(same), b.slice(same)];
  return x.slice(1) === y || x === y.slice(1) || x.slice(1) === y.slice(1) || x[1] + x[0] + x.slice(2) === y;
}
