// Playback, and the cursor that it moves.

/** @import { Rows } from "./marks.js" */
/** @import { Band, Plot } from "./plot.js" */
/** @import { Session } from "./session.js" */

/**
 * Plays `rows`, or else the selection, or else from the cursor on. Without sound or video it does nothing.
 * @type {(session: Session, rows?: Rows) => void}
 */
export function play() {}

/** @type {(plot: Plot, session: Session, body: Band) => void} */
export function drawCursor() {}
