// What a stream needs of a person, in words, and the answer that it has been seen.

import { call } from "./api.js";
import { tell } from "./dialogs.js";
import { counted, duration, quoted } from "./format.js";
import { inWords } from "./reasons.js";
import { PATIENCE } from "./source.js";

/** @import { Rows } from "./marks.js" */
/** @import { Reason } from "./reasons.js" */
/**
 * @typedef {Rows & {active: boolean, acknowledged: boolean, since: number | null, until: number | null,
 *   nearest: string | null, reasons: Reason[]}} Alarm
 */
/**
 * A stream, as `GET /v1/streams` lists it.
 * @typedef {object} Listing
 * @property {string} name
 * @property {keyof typeof NEEDS | null} attention
 * @property {number} rows
 * @property {string | null} state
 * @property {number | null} since
 * @property {Alarm | null} alarm
 * @property {number} unacknowledged_alarms
 * @property {{since: number, usual_gap: number, acknowledged: boolean} | null} silence
 * @property {{asked: number, new_states: number}} questions
 * @property {string | null} damage
 */

/** What a stream with each need is called, and what several are. */
export const NEEDS = {
  alarm: ["Alarm", "in alarm"],
  silent: ["Silent", "silent"],
  damaged: ["Damaged", "damaged"],
  ended: ["Alarm ended", "with an alarm that ended unseen"],
  acknowledged: ["Acknowledged", "acknowledged"],
  questions: ["Questions", "with questions"],
};

/** The needs that end with an acknowledgement. */
export const UNACKNOWLEDGED = ["alarm", "silent", "ended"];

/**
 * A time of day here, with its date unless that is today.
 * @type {(seconds: number) => string}
 */
function moment(seconds) {
  const date = new Date(1000 * Math.round(seconds));
  const time = date.toLocaleTimeString("en-GB");
  const day = date.toLocaleDateString("en-GB", { day: "numeric", month: "short" });
  return date.toDateString() === new Date().toDateString() ? time : `${day} ${time.slice(0, 5)}`;
}

/** @type {(word: string, seconds: number | null | undefined) => string} */
const timed = (word, seconds) => (seconds ? ` ${word} ${moment(seconds)}` : "");

/** @type {(listing: Listing) => string} */
export const stateOf = ({ state, since }) => (state === null ? "no answers yet" : state + timed("since", since));

/**
 * Each thing that is the matter, and why. The one that gives the stream its place comes first.
 * @type {(listing: Listing) => [what: string, why: string][]}
 */
export function mattersOf({ attention, alarm, unacknowledged_alarms: unseen, silence, questions, damage }) {
  if (damage) return [["Damaged", damage]];
  /** @type {[string, string][]} */
  const matters = [];
  if (alarm) {
    const others = unseen - Number(!alarm.acknowledged);
    const what = alarm.active ? `Alarm${timed("since", alarm.since)}` : `Alarm ended${timed("at", alarm.until)}`;
    const length = alarm.active ? "" : `for ${counted(alarm.last + 1 - alarm.first, "row")}`;
    const why = [...alarm.reasons.map(inWords), length, others > 0 && `and ${counted(others, "other alarm")}`];
    matters.push([what, why.filter(Boolean).join(", ")]);
  }
  if (silence) {
    const why = `rows usually come within ${duration(silence.usual_gap)}`;
    matters[attention === "silent" ? "unshift" : "push"]([`Silent${timed("since", silence.since)}`, why]);
  }
  if (questions.new_states) matters.push([`${counted(questions.new_states, "new state")} to name`, ""]);
  if (questions.asked) matters.push([`${counted(questions.asked, "row")} to label`, ""]);
  return matters;
}

/** @type {(listing: Listing) => boolean} */
export const isUnacknowledged = ({ attention }) => UNACKNOWLEDGED.includes(attention ?? "");

/**
 * It covers what the listing shows, and nothing that has happened since.
 * @type {(listing: Listing) => Promise<void>}
 */
export async function acknowledge({ name, rows }) {
  await call("POST", `v1/streams/${encodeURIComponent(name)}/acknowledge`, { body: { rows }, seconds: PATIENCE });
  tell(`Acknowledged ${quoted(name)}.`);
}
