// A folder's subfolders may be classes, but as well days or cameras. They become marks only as the user chooses.

import { show } from "./dialogs.js";
import { $, clipped, element, quiet } from "./dom.js";
import { count, counted, naturally, quoted } from "./format.js";

/** @import { Recording } from "./recording.js" */
/** @import { Session } from "./session.js" */

const MOST_NAMED = 6;

/** @type {(recording: Recording) => boolean} */
export const hasSubfolders = ({ outline }) => Object.keys(outline.subfolders).length > 0;

/**
 * Each subfolder that has images without a mark, and how many.
 * @type {(session: Session) => [string, number][]}
 */
function unmarked({ gallery }) {
  gallery.fit();
  /** @type {[string, number][]} */
  const counts = Object.entries(gallery.recording.outline.subfolders).map(([name, rows]) => [
    name,
    rows.filter((/** @type {number} */ row) => !gallery.labels.has(row)).length,
  ]);
  return counts.filter(([, images]) => images).sort(([a], [b]) => naturally(a, b));
}

/** @type {(session: Session) => string} */
export function aboutSubfolders(session) {
  if (!hasSubfolders(session.gallery.recording)) return "";
  const names = unmarked(session).map(([name]) => quoted(name));
  const rest = names.length > MOST_NAMED ? ` and ${count(names.length - MOST_NAMED)} more` : "";
  const list = names.slice(0, MOST_NAMED).join(", ") + rest;
  return list && `Unmarked images lie in ${list}. A subfolder is a class only if you say so.`;
}

/** @type {(session: Session) => Promise<void>} */
export async function chooseSubfolders(session) {
  const { gallery, editor, settled } = session;
  /** @type {(subfolder: [string, number]) => HTMLElement} */
  const tick = ([name, images]) => {
    const box = element("input", { type: "checkbox", value: name });
    return element("label", { className: "tick" }, box, clipped(name), quiet(counted(images, "image"), "small"));
  };
  $("subfolders-list").replaceChildren(...unmarked(session).map(tick));
  $("subfolders-all").onclick = () => {
    for (const box of $("subfolders-list").querySelectorAll("input")) box.checked = true;
  };
  if (!(await show($("subfolders-dialog")))) return;

  const classes = [...$("subfolders-list").querySelectorAll(":checked")].map((box) => box.value);
  const marks = classes.flatMap((label) =>
    gallery.recording.outline.subfolders[label].map((/** @type {number} */ row) => ({ first: row, last: row, label })),
  );
  if (marks.length) await editor.load(marks.filter(({ first }) => !gallery.labels.has(first)));
  // Those that were left unticked have had their answer.
  settled.add(aboutSubfolders(session));
}
