// Files, on their way to the server and from it.

import { call } from "./api.js";
import { tell } from "./dialogs.js";
import { quoted, sentence } from "./format.js";
import { addressOf } from "./library.js";
import { contains } from "./marks.js";
import { Recording } from "./recording.js";
import { sendVideo, videosAmong } from "./video.js";

/** @import { Mark } from "./marks.js" */
/** @import { Session } from "./session.js" */

/** @type {(name: string) => string} */
export const stem = (name) => name.replace(/\.gz$/i, "").replace(/\.\w+$/, "");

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
  const { source, marker: editor } = session;
  if (!(source instanceof Recording)) return;
  tell("Reading the labels…", 3600);
  const { marks, notices } = await source.readMarks(file);
  const isUnmarked = (/** @type {Mark} */ mark) => !source.marks.some((own) => contains(own, mark));
  await editor.load(source.isGallery && !file ? marks.filter(isUnmarked) : marks);
  session.news = notices.map(sentence).join(" ");
}
