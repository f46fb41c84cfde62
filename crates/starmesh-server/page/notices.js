// The heading, and what the user should know about a source, each with its way on.

import { request } from "./api.js";
import { isUnacknowledged, mattersOf } from "./attention.js";
import { changed } from "./changes.js";
import { ask, guarded } from "./dialogs.js";
import { $, button, clipped, dot, element, render, save, setText } from "./dom.js";
import { loadLabels, stem } from "./files.js";
import { counted, quoted, sentence, shellWord } from "./format.js";
import { addressOf } from "./library.js";
import { doubtAbout, editReading, explain } from "./reading.js";
import { Recording } from "./recording.js";
import { aboutSubfolders, chooseSubfolders, hasSubfolders } from "./subfolders.js";

/** @import { Library } from "./library.js" */
/** @import { Session } from "./session.js" */
/** @typedef {{text: string, actions?: Record<string, () => unknown>, isLasting?: boolean}} Notice */

/** @type {(session: Session, library: Library) => void} */
export function showHeading(session, { isSilent, watched: { open } }) {
  const { source, palette } = session;
  const [isReady, study] = [source.state === "ready", source instanceof Recording ? source.study : null];
  setText($("name"), study?.key ?? source.name);
  $("delete").hidden = !!study;
  showSiblings(session, study);
  setText($("facts"), isReady ? source.facts.join(" · ") : "");
  const listing = source.kind === "stream" && open?.name === source.name && (open.alarm || open.silence) ? open : null;
  const seen = listing?.attention === "acknowledged" ? ", acknowledged" : "";
  setText($("status"), isSilent ? "" : listing ? mattersOf(listing)[0][0] + seen : source.status);
  $("status").dataset.need = listing?.attention ?? "";
  $("acknowledge").hidden = !listing || !isUnacknowledged(listing);
  $("actions").hidden = source.state === "missing";
  $("downloads").hidden = !isReady;
  $("columns").hidden = !isReady || source.hasThumbnails || !(source instanceof Recording);
  const now = isReady && !(source instanceof Recording) ? source.events[0]?.label : undefined;
  render($("now"), [now, palette.colour(now ?? null)], () =>
    now ? [dot(palette.colour(now)), clipped(now, "strong")] : [],
  );
}

/** @type {(session: Session, study: any) => void} */
function showSiblings(session, study) {
  $("siblings").hidden = $("parent").hidden = !study;
  if (!study) return;
  setText($("parent"), study.name);
  $("parent").href = addressOf("study", study.name);
  for (const side of ["previous", "next"]) {
    Object.assign($(`${side}-file`), { disabled: !study[side], onclick: () => session.goTo(study[side]) });
  }
}

/** @type {(session: Session) => void} */
export function showNotices(session) {
  const notices = noticesOf(session).filter(({ text }) => text && !session.settled.has(text));
  /** @type {(notice: Notice) => HTMLElement} */
  const line = ({ text, actions = {}, isLasting }) => {
    const dismiss = () => session.settled.add(text) && changed();
    const all = Object.entries(isLasting ? actions : { ...actions, Dismiss: dismiss });
    const buttons = all.map(([title, action]) => button({ onclick: guarded(action) }, title));
    return element("li", {}, element("span", { role: "alert" }, text), ...buttons);
  };
  render($("notices"), [session.id, notices], () => notices.map(line));
}

/** @type {(session: Session) => Notice[]} */
function noticesOf(session) {
  const { source } = session;
  const general = [{ text: source.fault, isLasting: true }, { text: session.news }];
  if (source.state === "opening" || source.state === "missing") return general;
  const warnings = source.warnings.map((text) => ({ text: sentence(text) }));
  if (source instanceof Recording) return [...general, ...ofFile(session, source), ...warnings];
  const row = JSON.stringify(
    Object.fromEntries(source.description.features.map((/** @type {string} */ name) => [name, 0])),
  );
  const command = `curl ${shellWord(new URL(`${source.path}/rows`, location.href).href)} -d ${shellWord(row)}`;
  const isWaiting = source.end === 0 && source.channels.length > 0 && row.length < 400;
  return [...general, { text: isWaiting ? `Send it rows like this one: ${command}` : "" }, ...warnings];
}

/** @type {(session: Session, recording: Recording) => Notice[]} */
function ofFile(session, recording) {
  const { problem, suspects, notices, labelled_rows, label_column } = recording.outline;
  const edit = () => editReading(recording);
  if (problem) {
    const skip = { "Skip bad rows": () => recording.change({ skip_bad_rows: true }) };
    const actions = { ...(problem.is_bad_row && skip), ...(problem.is_mendable && { "Change how it is read": edit }) };
    const open = { [problem.is_damage ? "Open it again" : "Open another file"]: () => $("file").click() };
    const rescue = async () => {
      const marks = await request("GET", `${recording.path}/downloads/marks`);
      save(await marks.blob(), `${stem(recording.study?.name ?? recording.document.files[0].name)}-marks.csv`);
    };
    if (recording.document.marks.length) actions["Save the marks"] = rescue;
    return [{ text: explain(problem), actions: { ...actions, ...(!recording.study && open) }, isLasting: true }];
  }
  const hasOwnLabels = labelled_rows > 0 && !recording.marks.length && !hasSubfolders(recording);
  const labels = `The column ${quoted(label_column)} has labels for ${counted(labelled_rows, "row")}.`;
  const forget = async () => {
    const isSure = await ask("This cannot be undone", "What is kept aside will not come back.", ["Forget for good"]);
    if (isSure) await recording.change({ forget_unplaced: true });
  };
  return [
    { text: aboutLikeness(recording) },
    { text: aboutUnplaced(recording), actions: { Forget: forget } },
    { text: suspects.length ? doubtAbout(suspects) : "", actions: { "Choose the channels": edit } },
    { text: aboutSubfolders(session), actions: { "Choose the classes": () => chooseSubfolders(session) } },
    { text: hasOwnLabels ? labels : "", actions: { "Load them as marks": () => loadLabels(session) } },
    ...notices.map((/** @type {string} */ text) => ({ text: sentence(text) })),
  ];
}

/** @type {(recording: Recording) => string} */
function aboutLikeness({ likeness }) {
  if (!likeness?.is_unlike) return "";
  const reason = likeness.reason ? ` (${likeness.reason})` : "";
  return `This file is unlike the marked ones${reason}, so do not trust its answers. If it belongs, mark some of it.`;
}

/** @type {(recording: Recording) => string} */
function aboutUnplaced({ document: { unplaced }, isGallery, hasThumbnails }) {
  if (!unplaced) return "";
  const kept = `${counted(unplaced, isGallery ? "label" : "mark")} ${unplaced > 1 ? "are" : "is"} kept aside`;
  if (isGallery) return `${kept}, for images that were removed or edited. A label comes back with its image.`;
  if (hasThumbnails) return `${kept}, between these frames. A higher --fps brings such marks back.`;
  return `${kept}, for want of rows as the file is now read. Reading it as before brings such marks back.`;
}

/**
 * What is done when a file is first seen. Labels on most of its rows are a truth to compare with, not marks.
 * @type {(session: Session) => void}
 */
export function greet(session) {
  const { source, settled } = session;
  if (!(source instanceof Recording) || !source.isNew || settled.has("greeting")) return;
  settled.add("greeting");
  guarded(async () => {
    if (source.outline.suspects.length && !$("reading-dialog").open) await editReading(source);
    const { labelled_rows, rows } = source.outline;
    if (labelled_rows > 0 && labelled_rows <= rows / 2 && !hasSubfolders(source)) await loadLabels(session);
  })();
}
