// The keyboard. No key that can start a name is a command, so a name can be typed as soon as rows are selected.

import { changed } from "./changes.js";
import { guarded, tell } from "./dialogs.js";
import { $ } from "./dom.js";
import { clamp } from "./format.js";
import { galleryKey } from "./gallery.js";
import { mediaCommand } from "./media.js";
import { holdKey } from "./typeahead.js";

/** @import { Session } from "./session.js" */
/** @typedef {(session: Session, event: KeyboardEvent) => unknown} Command */

/** The shares of the view by which an arrow key moves it, and moves a selection. */
const [VIEW_STEP, SELECTION_STEP] = [1 / 5, 1 / 40];

/** @type {(direction: number) => Command} */
const arrow =
  (direction) =>
  ({ viewport, editor }, { shiftKey }) => {
    const { selection, source } = editor;
    const rows = direction * Math.max(1, Math.round(viewport.span * SELECTION_STEP));
    if (!selection && !shiftKey) return viewport.pan(direction * viewport.span * VIEW_STEP);
    const from = Math.floor(viewport.first + (viewport.isFollowing ? viewport.span - 1 : viewport.span / 2));
    const { first, last, mark, anchor = first } = selection ?? { first: from, last: from };
    if (shiftKey) editor.select({ first: anchor, last: (anchor === first ? last : first) + rows, mark, anchor });
    else {
      const step = clamp(rows, source.start - first, source.end - 1 - last);
      editor.select({ first: first + step, last: last + step, mark });
    }
    const edge = editor.selection?.[direction < 0 ? "first" : "last"] ?? from;
    if (edge < viewport.first || edge >= viewport.first + viewport.span) viewport.set(edge - viewport.span / 2);
  };

/** @type {(factor: number) => Command} */
const zoom =
  (factor) =>
  ({ viewport, editor: { selection } }) =>
    viewport.zoom(factor, selection ? (selection.first + selection.last + 1) / 2 : undefined);

/** @type {Record<string, Command>} */
const COMMANDS = {
  ArrowLeft: arrow(-1),
  ArrowRight: arrow(1),
  ArrowUp: zoom(1 / 2),
  ArrowDown: zoom(2),
  PageUp: ({ viewport }) => viewport.pan(-viewport.span),
  PageDown: ({ viewport }) => viewport.pan(viewport.span),
  Home: ({ viewport }) => viewport.set(0),
  End: ({ viewport }) => viewport.set(Infinity),
  " ": (session) => session.nextLook(),
  Enter: (_, { repeat }) => repeat || $("labeller").requestSubmit(),
  Delete: ({ editor }) => editor.unmark(),
  Backspace: ({ editor }) => editor.unmark(),
};

/** @type {(session: Session, event: KeyboardEvent) => Command | undefined} */
function commandFor(session, event) {
  const { editor, task } = session;
  const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
  const target = /** @type {HTMLInputElement} */ (event.target);
  // An empty field has nothing of its own to undo.
  const isIdle = target === $("class-name") && !target.value && (ctrlKey || metaKey);
  const isOnChart = target === $("chart") || target === document.body || isIdle;
  const own = isOnChart && task?.command(event);
  if (own) return own;
  if (key === "Escape") {
    return () => {
      $("chart").focus({ preventScroll: true });
      $("class-name").value = "";
      if (task && !isOnChart) return changed();
      return task && !editor.selection ? task.stop() : editor.select(null);
    };
  }
  if (target.matches("input, select") && !isIdle) return undefined;
  if ((ctrlKey || metaKey) && !altKey) {
    const letter = key.toLowerCase();
    if (letter === "y" || (letter === "z" && shiftKey)) return () => editor.redo();
    return letter === "z" ? () => editor.undo() : undefined;
  }
  return !altKey && (isOnChart || /Left|Right|Delete/.test(key)) ? COMMANDS[key] : undefined;
}

/** @type {(current: () => Session | null) => void} */
export function watchKeys(current) {
  document.onkeydown = (event) => {
    const session = current();
    if (!session || document.querySelector("dialog[open]") || !event.key) return;
    if (holdKey(session, event) || session.source.state !== "ready") return;
    if (session.source.isGallery && !((event.ctrlKey || event.metaKey) && /^[yz]$/i.test(event.key))) {
      return galleryKey(session, event);
    }
    const command = mediaCommand(session, event) ?? commandFor(session, event);
    if (command) {
      event.preventDefault();
      guarded(command)(session, event);
      return;
    }
    // With both Ctrl and Alt, some keyboards type letters.
    const isTyped = /^(\S|Dead|Process)$/u.test(event.key) && !event.metaKey && (!event.ctrlKey || event.altKey);
    if (!isTyped || /** @type {Element} */ (event.target).matches("input, select")) return;
    // The key goes on to the field.
    if (session.editor.selection) $("class-name").focus({ preventScroll: true });
    else tell("Select a stretch first, and then type its class.");
  };
}
