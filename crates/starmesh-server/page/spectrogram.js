// The spectrogram of a recording of sound.

/** @import { Band, Plot } from "./plot.js" */
/** @import { Session } from "./session.js" */

/** @type {(session: Session) => number} How many lanes' height the chart needs for it. */
export const lanesOfSpectrogram = () => 0;

/**
 * Draws it at the top of `body`, and returns the band that is left for the traces.
 * @type {(plot: Plot, session: Session, body: Band) => Band}
 */
export const drawSpectrogram = (_plot, _session, body) => body;
