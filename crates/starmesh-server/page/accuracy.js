// The card that says how good the answers are. It gives no figure that checks do not back.

import { changed } from "./changes.js";
import { guarded } from "./dialogs.js";
import { $, element, quiet, render, setText } from "./dom.js";
import { counted, naturally, percent, quoted } from "./format.js";
import { overlap } from "./marks.js";
import { Recording } from "./recording.js";

/** @import { Mark } from "./marks.js" */
/** @import { Session } from "./session.js" */
/** @import { Test } from "./stream.js" */

/** Past this share of background, a figure for rows says little of the events. */
const MOSTLY = 0.8;
const NAMED = 4;

/** @type {(figures: number[]) => string} */
export const rangeOf = ([, low, high]) => `${Math.floor(100 * low)} to ${Math.ceil(100 * high)}%`;

/**
 * The marks of the checks that the selection touches, or without one, of all.
 * @type {(session: Session) => Mark[]}
 */
function checksOf({ source, marker: { selection } }) {
  const all = source.allMarks.filter((mark) => mark.check !== undefined && (mark.track ?? "") === source.track);
  const touched = new Set(all.filter((mark) => !selection || overlap(mark, selection)).map(({ check }) => check));
  return all.filter(({ check }) => touched.has(check));
}

/** @type {(current: () => Session) => void} */
export function watchAccuracy(current) {
  $("forget-checks").onclick = guarded(() => current().marker.forgetChecks(checksOf(current())));
  $("goal").value = localStorage.getItem("goal") ?? $("goal").value;
  $("goal").onchange = () => {
    localStorage.setItem("goal", $("goal").value);
    changed();
  };
}

/** @type {(session: Session) => void} */
export function showAccuracy(session) {
  const { source, task } = session;
  const isRecording = source instanceof Recording;
  setText($("accuracy-title"), isRecording ? "Accuracy" : "Agreement with later marks");
  $("checks").hidden = !isRecording;
  $("check").disabled = !source.canBeChecked || task?.intent.check !== undefined;
  $("forget-checks").hidden = !checksOf(session).length || !!task;
  setText(
    $("forget-checks"),
    `Forget ${counted(new Set(checksOf(session).map(({ check }) => check)).size, "check")}${source.study ? " here" : ""}`,
  );
  const lines = isRecording ? measured(source, Number($("goal").value)) : agreement(source.tests);
  $("accuracy").classList.toggle("stale", isRecording && source.isBehind("accuracy"));
  render($("accuracy"), lines, () => [
    ...(lines.figure ? [element("strong", {}, lines.figure)] : []),
    quiet(lines.text),
    ...(lines.cue ? [element("p", { className: "cue" }, lines.cue)] : []),
  ]);
}

/** @typedef {{figure?: string, text: string, cue?: string}} Lines */

/** @type {(recording: Recording, goal: number) => Lines} */
function measured({ accuracy, canBeChecked, classes, background, study }, goal) {
  if (!canBeChecked) return { text: "No figure yet. Mark two classes, or one and name the background." };
  if (!accuracy?.figures) {
    const made = accuracy?.counted
      ? ` ${counted(accuracy.counted, "check")} so far; a few more give a first figure.`
      : "";
    return { text: `No figure yet: only random checks can give one.${made}` };
  }
  const [share, low, high] = accuracy.figures;
  const rows = study ? "of the study's unmarked rows" : "of the unmarked rows";
  const text = `${rows} are right (a 90% interval). It was ${percent(share)} in ${counted(accuracy.counted, "check")}.`;
  const unmet = classes.filter((name) => name !== background && !accuracy.met.includes(name)).sort(naturally);
  const isSparse = accuracy.background > MOSTLY;
  let cue = "Check more: your goal lies within that range.";
  if (high < goal) cue = "Go on marking: it is under your goal.";
  else if (low >= goal && unmet.length) {
    const names = unmet.slice(0, NAMED).map(quoted).join(", ") + (unmet.length > NAMED ? " and more" : "");
    cue = `The rows reach your goal, but no check met ${names}. Review those bouts before you stop.`;
  } else if (low >= goal && isSparse)
    cue = "The rows reach your goal, but most are background. Review the events before you stop.";
  else if (low >= goal) cue = "You can stop: it reaches your goal.";
  return { figure: rangeOf(accuracy.figures), text, cue };
}

/**
 * Marks are not made at random, so this counts, and claims no accuracy.
 * @type {(tests: Test[]) => Lines}
 */
function agreement(tests) {
  const rows = tests.reduce((sum, test) => sum + test.rows, 0);
  if (!rows) return { text: "Once there are two classes, a mark on rows that have answers tests them." };
  const right = tests.reduce((sum, test) => sum + test.share * test.rows, 0);
  const text = `of ${counted(rows, "row")} in ${counted(tests.length, "mark")} had been given that class.`;
  return { figure: percent(right / rows), text: `${text} Marks are not made at random, so this is not the accuracy.` };
}
