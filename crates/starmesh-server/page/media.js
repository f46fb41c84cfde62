// Sound and video: what a session has of them, and their controls and keys.

/** @import { Session } from "./session.js" */

export class Media {}

/** @type {(session: Session) => void} */
export function showMedia() {}

/** @type {(current: () => Session) => void} */
export function watchMedia() {}

/** @type {(session: Session, event: KeyboardEvent) => ((session: Session) => unknown) | undefined} */
export const mediaCommand = () => undefined;
