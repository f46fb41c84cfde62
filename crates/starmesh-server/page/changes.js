// Whatever changes what is shown says so here, and the page is brought up to date once, at the next frame.

let isDue = false;
let update = () => {};

/** @type {(listener: () => void) => void} */
export function onChange(listener) {
  update = listener;
}

export function changed() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    update();
  });
}

/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Runs `task` again and again while the page is in view, until `signal` ends it.
 * @type {(task: () => Promise<void>, milliseconds: number, signal?: AbortSignal) => Promise<void>}
 */
export async function repeat(task, milliseconds, signal) {
  for (let isFirst = true; !signal?.aborted; isFirst = false) {
    if (isFirst || !document.hidden) await task();
    changed();
    await pause(milliseconds);
  }
}
