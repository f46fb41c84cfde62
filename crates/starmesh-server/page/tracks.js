// Tracks: where each one's lanes lie on the chart, and the choice of the one that is being marked.

import { guarded } from "./dialogs.js";
import { $, element, render } from "./dom.js";
import { askName } from "./naming.js";
import { Recording } from "./recording.js";

/** @import { Band } from "./plot.js" */
/** @import { Session } from "./session.js" */
/** @import { Source } from "./source.js" */
/** @typedef {{track: string, marks: Band, answers: Band}} Lanes */

/** From one track's lanes to the next's. */
const PITCH = 60;
/** As the server calls the track without a name. */
const MAIN = "main";

/** @type {(track: string) => string} */
export const titleOf = (track) => track || MAIN;

/** @type {(source: Source) => Lanes[]} */
export const lanesOf = ({ tracks }) =>
  tracks.map((track, place) => ({
    track,
    marks: { top: place * PITCH + 1, height: 24 },
    answers: { top: place * PITCH + 30, height: 28 },
  }));

/**
 * The row under the tracks, where a recording by itself, or a stream that watches, shows what is like no class.
 * @type {(source: Source) => Band | null}
 */
export const unknownLane = (source) =>
  (source instanceof Recording && !source.study) || source.isWatching
    ? { top: source.tracks.length * PITCH + 1, height: 17 }
    : null;

/** @type {(source: Source, y: number) => Lanes | undefined} */
export const lanesAt = (source, y) => lanesOf(source)[Math.floor(y / PITCH)];

/** @type {(current: () => Session) => void} */
export function watchTracks(current) {
  $("track").onchange = guarded(() => current().turnTo($("track").value));
  $("add-track").onclick = guarded(async () => {
    const text = "A track has classes that exclude one another. What can happen at the same time goes in another.";
    const name = await askName("Name the new track", text);
    const same = current().source.tracks.find((track) => titleOf(track).toLowerCase() === name?.toLowerCase());
    if (name) current().turnTo(same ?? (name === MAIN ? "" : name));
    $("chart").focus({ preventScroll: true });
  });
}

/** @type {(session: Session) => void} */
export function showTracks({ source }) {
  const { tracks, track } = source;
  $("add-track").hidden = !(source instanceof Recording) || !source.allClasses.length;
  $("track").hidden = tracks.length < 2;
  render($("track"), tracks, () => tracks.map((value) => element("option", { value }, titleOf(value))));
  $("track").value = track;
}
