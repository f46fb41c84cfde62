// A video's frames, above the stretches of the chart that they are from.

import { $, button, element } from "./dom.js";
import { count } from "./format.js";
import { GUTTER } from "./plot.js";

/** @import { Recording } from "./recording.js" */
/** @import { Session } from "./session.js" */

/** Beside the video itself, smaller frames will do. */
const [FRAME_WIDTH, SMALL_WIDTH] = [120, 64];

/** @type {(session: Session, recording: Recording) => void} */
export function showStrip({ viewport, editor, pointer, media }, { thumbnails }) {
  const strip = $("strip");
  strip.style.marginLeft = `${GUTTER}px`;
  const width = media.video.record ? SMALL_WIDTH : FRAME_WIDTH;
  const slots = Math.max(1, Math.min(Math.round(strip.clientWidth / width), Math.floor(viewport.span)));
  while (strip.children.length > slots) strip.lastChild.remove();
  while (strip.children.length < slots) strip.append(button({}, element("img", { alt: "", draggable: false })));
  for (const [slot, frame] of [...strip.children].entries()) {
    const rowAt = (/** @type {number} */ share) =>
      Math.floor(viewport.first + ((slot + share) * viewport.span) / slots);
    const [first, last] = [rowAt(0), Math.max(rowAt(0), rowAt(1) - 1)];
    // The frame over the pointer follows it, so that a change can be found to the row.
    const isPointed = pointer !== null && first <= pointer && pointer <= last;
    const row = isPointed ? pointer : rowAt(0.5);
    const image = thumbnails.get(row)?.image;
    if (image && frame.firstChild.getAttribute("src") !== image) frame.firstChild.src = image;
    frame.classList.toggle("waiting", !image && !isPointed);
    frame.ariaLabel = `The frame of row ${count(row)}`;
    frame.ariaCurrent = `${isPointed}`;
    frame.onclick = (/** @type {MouseEvent} */ { shiftKey }) => {
      const from = (shiftKey && editor.selection) || { first: row, last: row };
      editor.select({ first: Math.min(from.first, row), last: Math.max(from.last, row) });
      $("chart").focus({ preventScroll: true });
    };
  }
}
