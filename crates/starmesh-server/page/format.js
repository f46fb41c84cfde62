// Numbers and names, as text.

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

const whole = new Intl.NumberFormat("en");

/** @type {(number: number) => string} */
export const count = (number) => whole.format(number);

/** @type {(number: number, noun: string, plural?: string) => string} */
export const counted = (number, noun, plural = `${noun}s`) => `${count(number)} ${number === 1 ? noun : plural}`;

/** @type {(share: number) => string} */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @type {(name: string) => string} */
export const quoted = (name) => `“${name}”`;

/** @type {(text: string) => string} */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?…]$/.test(text) ? "" : ".");

/**
 * A length of time, in its two largest units.
 * @type {(seconds: number) => string}
 */
export function duration(seconds) {
  if (seconds < 59.95) return seconds < 0.9995 ? `${Math.round(1000 * seconds)} ms` : `${Number(seconds.toFixed(1))} s`;
  const [size, larger, smaller] = seconds < 3599.5 ? [1, "min", "s"] : [60, "h", "min"];
  const parts = Math.round(seconds / size);
  return `${count(Math.floor(parts / 60))} ${larger}${parts % 60 ? ` ${parts % 60} ${smaller}` : ""}`;
}

/**
 * A value in few enough letters for the chart's margin.
 * @type {(value: number) => string}
 */
export function brief(value) {
  const size = Math.abs(value);
  return size >= 1e6 || (size < 1e-3 && size > 0) ? value.toExponential(1) : `${Number(value.toPrecision(4))}`;
}

/**
 * As one word of a POSIX shell.
 * @type {(text: string) => string}
 */
export const shellWord = (text) => (/^[\w.,:=/%-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** Puts `2` before `10`. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;
