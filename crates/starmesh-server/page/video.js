// The video beside a recording.

import { request } from "./api.js";

/** @type {(given: File[]) => Promise<{files: File[], videoOf: Map<File, File>}>} */
export const videosAmong = async (files) => ({ files, videoOf: new Map() });

/** @type {(recording: string, file: File) => Promise<void>} */
export async function sendVideo(recording, file) {
  const query = new URLSearchParams({ file: file.name });
  await request("POST", `page/recordings/${encodeURIComponent(recording)}/video/upload?${query}`, { body: file });
}
