// A double click or a held key must not act on what its first press has brought up: the next line of a list, or a
// question. This guards every control of the page, so none needs code of its own.

import { isRendered } from "./dom.js";

/** Held, these would confirm, delete or close one thing after another. */
const DECISIVE = ["Enter", " ", "Escape", "Delete", "Backspace"];

/** @type {(event: Event) => Element} */
function controlOf(event) {
  const target = /** @type {Element} */ (event.target);
  return target.closest?.("button, a, label, summary") ?? target;
}

/**
 * A repeat counts only on the control of the first press, and not on a list's button, whose line may be about to go.
 * @type {(type: string, isRepeat: (event: any) => boolean) => void}
 */
function guard(type, isRepeat) {
  /** @type {Element | null} */
  let first = null;
  const listener = (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    const control = controlOf(event);
    if (!isRepeat(event)) first = control;
    else if (control !== first || (control.matches("button") && isRendered(control))) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  window.addEventListener(type, listener, { capture: true });
}

export function watchRepeats() {
  guard("click", ({ detail }) => detail > 1);
  guard("keydown", ({ repeat, key }) => repeat && DECISIVE.includes(key));
}
