// Declaring a stretch reviewed: all its events are marked, so the rest of it is surely background.

import { ask, tell } from "./dialogs.js";
import { counted } from "./format.js";
import { gaps } from "./marks.js";
import { chooseBackground } from "./naming.js";

/** @import { Mark } from "./marks.js" */
/** @import { Recording } from "./recording.js" */
/** @import { Session } from "./session.js" */

/** @type {(session: Session) => Promise<void>} */
export async function declareReviewed(session) {
  const { marker } = session;
  const [source, { selection }] = [/** @type {Recording} */ (session.source), marker];
  if (!selection) return tell("Select a stretch whose events are all marked, and then declare it reviewed.");
  const reason = "The unmarked rows of a reviewed stretch become marks of the background.";
  const background = source.background ?? (await chooseBackground(session, reason));
  if (!background) return;
  // Where an answer runs a little past a mark, the mark has said where the bout ends.
  const unmarked = (/** @type {Mark} */ bout) =>
    gaps(bout, source.marks).filter(({ first, last }) => 3 * (last + 1 - first) > bout.last + 1 - bout.first);
  const answers = await source.runs(selection);
  const found = answers.filter(({ label }) => label !== background).flatMap(unmarked);
  const choices = ["Accept them", "Mark them as background"];
  const text = `${counted(found.length, "bout")} here ${found.length > 1 ? "were" : "was"} found, and not marked.`;
  const choice = found.length ? await ask("What of the unmarked bouts?", text, choices) : choices[0];
  if (choice) await marker.markReviewed(selection, choice === choices[0] ? found : []);
}
