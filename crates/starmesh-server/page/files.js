// Files, on their way to the server and from it.

import { call, request } from "./api.js";
import { guarded, show, tell } from "./dialogs.js";
import { $, button, element, quiet, save } from "./dom.js";
import { quoted, sentence } from "./format.js";
import { addressOf } from "./library.js";
import { contains } from "./marks.js";
import { Recording } from "./recording.js";
import { sendVideo, videosAmong } from "./video.js";

/** @import { Mark } from "./marks.js" */
/** @import { Session } from "./session.js" */

/** @type {(name: string) => string} */
const stem = (name) => name.replace(/\.gz$/i, "").replace(/\.\w+$/, "");

/**
 * Each file becomes a recording, except that a WFDB header takes the others of its name along,
 * and that a video goes beside its recording.
 * @type {(files: File[]) => Promise<void>}
 */
export async function openFiles(given) {
  const { files, videoOf } = await videosAmong(given);
  const records = files.filter((file) => /\.hea$/i.test(file.name)).map((file) => stem(file.name));
  const groups = Map.groupBy(files, (file) => (records.includes(stem(file.name)) ? stem(file.name) : file));
  const names = [];
  for (const group of groups.values()) {
    const body = new FormData();
    for (const file of group) body.append("file", file);
    tell(`Sending ${quoted(group[0].name)}…`, 3600);
    names.push((await call("POST", "v1/recordings", { body })).name);
    tell("");
    if (videoOf.has(group[0])) await sendVideo(names.at(-1), videoOf.get(group[0]));
  }
  if (names.length) location.hash = addressOf("recording", names[0]);
}

/**
 * Adds the marks of a file of labels, or without one those of the recording's own column.
 * A folder's own labels overrule no image's mark.
 * @type {(session: Session, file?: File) => Promise<void>}
 */
export async function loadLabels(session, file) {
  const { source, editor } = session;
  if (!(source instanceof Recording)) return;
  tell("Reading the labels…", 3600);
  const { marks, notices } = await source.readMarks(file);
  const isUnmarked = (/** @type {Mark} */ mark) => !source.marks.some((own) => contains(own, mark));
  await editor.load(source.isGallery && !file ? marks.filter(isUnmarked) : marks);
  session.news = notices.map(sentence).join(" ");
}

/** @type {(session: Session) => Promise<unknown>} */
export function offerDownloads({ source }) {
  const isRecording = source instanceof Recording;
  const name = isRecording ? stem(source.document.files[0].name) : source.name;
  const state = "A model that knows the marks, for starmesh label --from";
  const offers = isRecording
    ? [
        ["File with answers", "Every cell as it was, and each row's class", "downloads/answers", `${name}-answers.csv`],
        ["Segments", "The start, end and class of each stretch", "downloads/segments", `${name}-segments.csv`],
        ["Marks", "Your own marks, for --labels", "downloads/marks", `${name}-marks.csv`],
        ["State", state, "downloads/state", `${name}.state`],
      ].filter(([title]) => title !== "Segments" || !source.isGallery)
    : [
        ["Marks", "The stream's labels, for --labels", "labels?format=csv", `${name}-marks.csv`],
        ["State", state, "snapshot", `${name}.state`],
      ];
  /** @type {(offer: string[]) => HTMLElement} */
  const offer = ([title, text, route, file]) => {
    const onclick = guarded(async () => {
      tell(`Making ${quoted(file)}…`);
      save(await (await request("GET", `${source.path}/${route}`)).blob(), file);
      tell(`Saved ${quoted(file)}.`);
    });
    return button({ onclick }, element("strong", {}, title), quiet(text, "small"));
  };
  $("downloads-list").replaceChildren(...offers.map(offer));
  $("downloads-note").replaceChildren();
  $("go-live").hidden = $("command").hidden = !isRecording || !source.marks.length;
  // The table of pictures was made for the page, so the user has no such file.
  $("command").hidden ||= source.hasThumbnails;
  if (isRecording) $("command").textContent = `# The same answers\n${commandFor(source.document, `${name}-marks.csv`)}`;
  $("live-name").value = name;
  $("go-live").onsubmit = guarded(async (event) => {
    event.preventDefault();
    tell("Starting the stream…");
    const stream = await call("POST", `${source.pagePath}/stream`, { body: { name: $("live-name").value.trim() } });
    $("downloads-dialog").close();
    location.hash = addressOf("stream", stream.name);
  });
  return show($("downloads-dialog"));
}

/**
 * As one word of a POSIX shell.
 * @type {(text: string) => string}
 */
export const shellWord = (text) => (/^[\w.,:=/%-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** @type {(document: any, marks: string) => string} */
function commandFor({ files, input, skip_bad_rows }, marks) {
  const flags = Object.entries({ ...input, on_bad_row: skip_bad_rows && "skip" }).flatMap(([option, given]) => {
    const values = [given].flat().filter((value) => value !== null && value !== false);
    return values.map((value) => `--${option.replaceAll("_", "-")}${value === true ? "" : `=${value}`}`);
  });
  const path = (/** @type {string} */ name) => (name.startsWith("-") ? `./${name}` : name);
  return ["starmesh", "propagate", path(files[0].name), "--labels", path(marks), ...flags].map(shellWord).join(" ");
}
