// Ties the page together: which source is open, and what the buttons do.

import { watchAccuracy } from "./accuracy.js";
import { request } from "./api.js";
import { acknowledge } from "./attention.js";
import { showBoard } from "./board.js";
import { changed, onChange, repeat } from "./changes.js";
import { chooseChannels } from "./channels.js";
import { drawChart } from "./chart.js";
import { editClasses, showClassEditor } from "./classes.js";
import { ask, guarded, show } from "./dialogs.js";
import { $ } from "./dom.js";
import { offerDownloads, offerResults } from "./downloads.js";
import { loadLabels, openFiles } from "./files.js";
import { quoted } from "./format.js";
import { showFound } from "./found.js";
import { showGallery, watchGallery } from "./gallery.js";
import { watchChart, watchOverview } from "./gestures.js";
import { watchKeys } from "./keys.js";
import { showLabeller, watchLabeller } from "./labeller.js";
import { BOARD, Library, placeOf } from "./library.js";
import { showMedia, watchMedia } from "./media.js";
import { greet, showHeading, showNotices } from "./notices.js";
import { drawOverview } from "./overview.js";
import { showPanels } from "./panels.js";
import { editReading } from "./reading.js";
import { Recording } from "./recording.js";
import { watchRepeats } from "./repeats.js";
import { Session } from "./session.js";
import { Stream } from "./stream.js";
import { showStrip } from "./strip.js";
import { Study, showStudy } from "./study.js";
import { dropKeys, releaseKey } from "./typeahead.js";

const library = new Library();
/** @type {Session | null} */
let session = null;
/** @type {Study | null} The list of a study, which shows in place of a session. */
let study = null;

/** For controls that show only while a source is open. */
const current = () => /** @type {Session} */ (session);

/** Opens what the address names. */
function route() {
  const place = placeOf(location.hash);
  session?.remember(true);
  session?.source.close();
  study?.close();
  dropKeys();
  const Kind = place && { recording: Recording, stream: Stream, study: null }[place.kind];
  session = place && Kind && new Session(new Kind(place.name));
  study = place && !Kind ? new Study(place.name) : null;
  document.title = place ? `${place.name} · starmesh` : "starmesh";
  $("menu").ariaExpanded = "false";
  for (const dialog of document.querySelectorAll("dialog")) if (dialog !== $("token-dialog")) dialog.close();
  changed();
}

function reopen() {
  const { kind, version } = current().source;
  route();
  if (version) current().news = `This ${kind} was replaced by another of the same name. You now see the new one.`;
}

onChange(() => {
  const isBoard = location.hash === BOARD;
  if (!session && !study && !isBoard && library.home) location.replace(library.home);
  if (session?.source.isReplaced) reopen();
  const parent = session?.source instanceof Recording && session.source.study;
  library.show(study ?? (parent ? { kind: "study", name: parent.name } : session?.source));
  const isReady = session?.source.state === "ready";
  $("welcome").hidden = !!session || !!study || isBoard || library.entries?.length !== 0;
  $("board").hidden = !isBoard;
  if (isBoard) showBoard(library);
  $("heading").hidden = !session && !study;
  $("notices").hidden = !session;
  $("study").hidden = !study;
  $("work").hidden = !isReady || session?.source.isGallery;
  $("gallery").hidden = !isReady || !session?.source.isGallery;
  if (study) {
    for (const id of ["parent", "siblings", "columns", "acknowledge"]) $(id).hidden = true;
    $("status").dataset.need = "";
    $("delete").hidden = false;
    $("now").hidden = true;
    showStudy(study);
  }
  if (!session) return;
  $("now").hidden = false;
  if (isReady) showWork(session);
  releaseKey(session);
  showHeading(session, library);
  showNotices(session);
});

/** @type {(session: Session) => void} */
function showWork(session) {
  session.fit();
  const { source, editor, viewport } = session;
  greet(session);
  showClassEditor(session);
  if (source.isGallery) return showGallery(session);
  $("strip").hidden = !source.hasThumbnails;
  if (source instanceof Recording && source.hasThumbnails) showStrip(session, source);
  showMedia(session);
  drawOverview(session);
  drawChart(session);
  showFound(session);
  showLabeller(session);
  showPanels(session);
  $("undo").disabled = !editor.done.length;
  $("redo").disabled = !editor.undone.length;
  $("look").disabled = !!session.task;
  $("follow").hidden = source.kind !== "stream";
  $("follow").ariaPressed = `${viewport.isFollowing && !editor.selection}`;
}

function toggleFollowing() {
  const { viewport, editor } = current();
  viewport.isFollowing = !viewport.isFollowing || editor.selection !== null;
  if (viewport.isFollowing) editor.select(null);
}

async function deleteSource() {
  const { name, kind, path } = study ?? current().source;
  const loss = {
    recording: "Its marks will go. Your own file stays.",
    study: "The marks of all its files will go. Your own files stay.",
    stream: "All that it has learned will go.",
  }[kind];
  if (!(await ask(`Delete ${quoted(name)}?`, loss, [`Delete the ${kind}`]))) return;
  await request("DELETE", path);
  await library.refresh();
  location.hash = "";
}

/** @type {Record<string, () => unknown>} After these, the keys go to the chart again. */
const TOOLS = {
  look: () => current().nextLook(),
  undo: () => current().editor.undo(),
  redo: () => current().editor.redo(),
  follow: toggleFollowing,
  "zoom-in": () => current().viewport.zoom(1 / 2),
  "zoom-out": () => current().viewport.zoom(2),
  "zoom-all": () => current().viewport.set(0, Infinity),
};

/** @type {Record<string, () => unknown>} */
const BUTTONS = {
  open: () => $("file").click(),
  "welcome-open": () => $("file").click(),
  "load-labels": () => $("labels-file").click(),
  help: () => show($("help-dialog")),
  menu: () => Object.assign($("menu"), { ariaExpanded: `${$("menu").ariaExpanded === "false"}` }),
  channels: () => chooseChannels(current()),
  columns: () => editReading(/** @type {Recording} */ (current().source)),
  "edit-classes": () => {
    if (current().task) current().begin(null);
    return editClasses();
  },
  "gallery-edit": editClasses,
  "gallery-load": () => $("labels-file").click(),
  "gallery-undo": TOOLS.undo,
  "gallery-redo": TOOLS.redo,
  downloads: () => (study ? offerResults(study) : offerDownloads(current().source)),
  check: () => current().begin({ check: 0 }),
  delete: deleteSource,
  acknowledge: () => library.watched.open && acknowledge(library.watched.open).then(() => library.refresh()),
  "dismiss-looks": () => /** @type {Stream} */ (current().source).dismissQuestions(),
};

for (const [id, action] of Object.entries({ ...TOOLS, ...BUTTONS })) {
  $(id).onclick = guarded((/** @type {MouseEvent} */ { detail: clicks }) => {
    if (id in TOOLS && clicks) $("chart").focus({ preventScroll: true });
    changed();
    return action();
  });
}

/** @type {(id: string, take: (files: File[]) => Promise<void>) => void} */
function onFiles(id, take) {
  $(id).onchange = guarded(() => {
    const files = [...$(id).files];
    $(id).value = "";
    return files.length && take(files);
  });
}

onFiles("file", openFiles);
onFiles("labels-file", ([file]) => loadLabels(current(), file));
document.ondragover = (event) => event.preventDefault();
document.ondrop = guarded((/** @type {DragEvent} */ event) => {
  event.preventDefault();
  return openFiles([...(event.dataTransfer?.files ?? [])]);
});
watchRepeats();
watchAccuracy(current);
watchChart(current);
watchOverview(current);
watchLabeller(current);
watchGallery(current);
watchMedia(current);
watchKeys(() => session);
$("filter").oninput = $("board-filter").oninput = (/** @type {any} */ { target }) => {
  $(target === $("filter") ? "board-filter" : "filter").value = target.value;
  library.refresh();
};
$("watching").onchange = guarded(() => /** @type {Stream} */ (current().source).watch($("watching").checked));
$("found").ontoggle = $("found-states").onscroll = changed;
window.onresize = changed;
matchMedia("(prefers-color-scheme: dark)").onchange = changed;
window.onhashchange = route;
window.onpagehide = () => session?.remember();

const example = new URL("v1/streams/pump", location.href).href;
$("example").textContent = `curl -X PUT ${example}\ncurl ${example}/rows -d '{"flow": 3.9}'`;

route();
repeat(() => library.refresh(), 500);
