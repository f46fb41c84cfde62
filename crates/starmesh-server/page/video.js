// Which video a recording has, as the server keeps it, and how one gets there.

import { request } from "./api.js";
import { changed } from "./changes.js";
import { ask, tell } from "./dialogs.js";
import { quoted } from "./format.js";
import { Timebase } from "./timebase.js";

/** @import { Source } from "./source.js" */
/**
 * @typedef {object} VideoRecord
 * @property {string} name
 * @property {number} offset Its time at the recording's first row, in seconds.
 * @property {boolean} is_uploaded
 * @property {string | null} ticket Null if its file has gone.
 * @property {number[][] | null} frames
 */

const VIDEO = /\.(mp4|m4v|mov|mkv|webm|avi|mpe?g|mts|m2ts|wmv|flv|ogv)$/i;
const MOST_BYTES = 2 ** 31;
/** For a file that does not state its own. */
export const USUAL_RATE = 30;

/** @type {Video | null} That of the recording that is open. */
let open = null;

export class Video {
  /** @type {VideoRecord | null} */
  record = null;
  frames = Timebase.at(USUAL_RATE);
  /** Whether the server should be asked again. */
  isInDoubt = true;
  /** The changes of the offset, which go to the server in order. */
  #saving = Promise.resolve();

  /** @param {Source} source */
  constructor(source) {
    this.source = source;
    this.path = `${source.pagePath}/video`;
    if (source.kind !== "recording") return;
    open = this;
    source.signal.addEventListener("abort", () => (open = open === this ? null : open));
    source.poll(async () => void (this.isInDoubt && (await this.refresh())), 1000);
  }

  get offset() {
    return this.record?.offset ?? 0;
  }

  /** The address of its bytes. */
  get address() {
    return this.record?.ticket ? `${this.path}/file?ticket=${this.record.ticket}` : "";
  }

  async refresh() {
    await this.#saving;
    this.record = await this.source.get("video");
    this.frames = this.record?.frames ? Timebase.ofRuns(this.record.frames) : Timebase.at(USUAL_RATE);
    this.isInDoubt = this.record?.ticket === null;
    changed();
  }

  /** @param {number} offset */
  setOffset(offset) {
    if (this.record) this.record.offset = offset;
    const saved = this.#saving.then(() => request("PATCH", this.path, { body: { offset } }));
    this.#saving = saved.then(changed, () => void (this.isInDoubt = true));
    changed();
    return saved;
  }

  /** @param {File} file */
  async replace(file) {
    const text = `${quoted(file.name)} will take the place of ${quoted(this.record?.name ?? "")}.`;
    if (this.record?.ticket && !(await ask("Replace the video?", text, ["Replace it"]))) return;
    await sendVideo(this.source.name, file);
  }

  async remove() {
    if (!(await ask("Remove the video?", "Your own file stays, and so do the marks.", ["Remove the video"]))) return;
    await request("DELETE", this.path);
    await this.refresh();
  }
}

/**
 * Pairs each video with the files that bear its name. One that comes alone goes to the recording that is open.
 * @type {(given: File[]) => Promise<{files: File[], videoOf: Map<File, File>}>}
 */
export async function videosAmong(given) {
  const [videos, others] = [true, false].map((isVideo) => given.filter(({ name }) => VIDEO.test(name) === isVideo));
  const videoOf = new Map();
  if (videos.length === 1 && !others.length && open && !open.source.isGallery) {
    await open.replace(videos[0]);
    return { files: [], videoOf };
  }
  // The longest name that fits comes last, and so stays.
  for (const video of videos.sort((a, b) => a.name.length - b.name.length)) {
    const stem = video.name.replace(VIDEO, "");
    const fits = (/** @type {File} */ { name }) =>
      name.startsWith(stem) && /^(\.\D|DLC[_-]|DeepCut_)/.test(name.slice(stem.length));
    for (const file of given.length === 2 ? others : others.filter(fits)) videoOf.set(file, video);
  }
  const paired = new Set(videoOf.values());
  return { files: given.filter((file) => !paired.has(file)), videoOf };
}

/** @type {(recording: string, file: File) => Promise<void>} */
export async function sendVideo(recording, file) {
  if (file.size > MOST_BYTES) throw new Error("A video of over 2 GiB cannot be sent; give it to annotate --video.");
  const query = new URLSearchParams({ file: file.name });
  tell(`Sending ${quoted(file.name)}…`, 3600);
  await request("POST", `page/recordings/${encodeURIComponent(recording)}/video/upload?${query}`, { body: file });
  tell("");
  if (open?.source.name === recording) await open.refresh();
}
