// Keys that are pressed before what they are meant for has come. They wait, and are then taken in order.

import { changed } from "./changes.js";
import { tell } from "./dialogs.js";
import { $ } from "./dom.js";

/** @import { Session } from "./session.js" */

const MOST_KEYS = 200;
const HELD = /^(.|Arrow\w+|Page\w+|Home|End|Enter|Delete|Backspace)$/u;

/** @type {KeyboardEvent[]} */
let waiting = [];

/**
 * Keeps a key for later, if it must wait. Esc drops all that do.
 * @type {(session: Session, event: KeyboardEvent) => boolean}
 */
export function holdKey(session, event) {
  const { key, target, isTrusted, repeat, ctrlKey, metaKey } = event;
  if (key === "Escape") waiting = [];
  const isForChart = target === document.body || target === $("chart");
  const isBrowsers = (ctrlKey || metaKey) && !/^[yz]$/i.test(key);
  if (!isTrusted || !isForChart || isBrowsers || !HELD.test(key) || !(session.isWaiting || waiting.length))
    return false;
  event.preventDefault();
  if (!repeat && waiting.length < MOST_KEYS) waiting.push(event);
  return true;
}

export function dropKeys() {
  waiting = [];
}

/**
 * Takes one key a frame, so that each finds the page as the last one left it.
 * @type {(session: Session) => void}
 */
export function releaseKey(session) {
  if (session.isWaiting || !waiting.length) return;
  if (session.source.state !== "ready" || document.querySelector("dialog[open]")) return dropKeys();
  const { key, shiftKey, ctrlKey, metaKey, altKey } = /** @type {KeyboardEvent} */ (waiting.shift());
  const field = $("class-name");
  changed();
  if (key === "Enter" && field.value && !session.task) $("labeller").requestSubmit();
  else if (key === "Backspace" && field.value) field.value = field.value.slice(0, -1);
  else if (key.length === 1 && field.value && !ctrlKey && !metaKey) field.value += key;
  else if (/Enter|Delete|Backspace/.test(key) || (session.task && /\d/.test(key)))
    tell(`${key} came before the stretch was shown, so nothing was settled.`);
  else {
    const again = new KeyboardEvent("keydown", {
      key,
      shiftKey,
      ctrlKey,
      metaKey,
      altKey,
      bubbles: true,
      cancelable: true,
    });
    if ($("chart").dispatchEvent(again) && document.activeElement === field) field.value += key;
  }
}
