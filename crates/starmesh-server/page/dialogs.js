// Telling and asking the user.

import { $, element } from "./dom.js";
import { sentence } from "./format.js";

let toastTimer = 0;

/**
 * A dialog covers the page's own line for messages, so it may have one of its own.
 * @type {(message: string, seconds?: number) => void}
 */
export function tell(message, seconds = 4) {
  const line = document.querySelector("dialog[open] [role=status]");
  $("toast").textContent = line ? "" : message;
  if (line) line.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").replaceChildren(), 1000 * seconds);
}

/**
 * Makes an action show its failure.
 * @type {(action: (...given: any[]) => unknown) => (...given: any[]) => Promise<void>}
 */
export const guarded =
  (action) =>
  async (...given) => {
    try {
      await action(...given);
    } catch (/** @type {any} */ error) {
      if (error.name !== "AbortError") tell(sentence(error.message), 10);
    }
  };

/**
 * Shows a dialog, and resolves to the value of the button that closed it.
 * @type {(dialog: HTMLDialogElement) => Promise<string>}
 */
export function show(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/**
 * Resolves to the choice that was made, or to "" for none. Enter makes the first, unless that `isRash`.
 * @type {(title: string, text: string, choices: string[], isRash?: boolean) => Promise<string>}
 */
export async function ask(title, text, choices, isRash = false) {
  // One answer must not settle two questions.
  if ($("question-dialog").open) return "";
  $("question-title").textContent = title;
  $("question-text").textContent = text;
  $("question-choices").replaceChildren(
    ...choices.map((value, place) => element("button", { value, className: place ? "" : "primary" }, value)),
    element("button", { value: "", autofocus: isRash }, "Cancel"),
  );
  return show($("question-dialog"));
}
