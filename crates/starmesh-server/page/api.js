// Calls to the server. Paths are relative, so that a proxy may serve the page under a prefix.

import { show } from "./dialogs.js";
import { $ } from "./dom.js";

/** @typedef {{body?: unknown, signal?: AbortSignal, seconds?: number}} Extras */

/** What the server said against a request. The status is 0 if it said nothing. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @type {Promise<void> | null} */
let prompt = null;

/** @type {(method: string, path: string, extras?: Extras) => Promise<Response>} */
export async function request(method, path, extras = {}) {
  const { body, signal, seconds } = extras;
  const token = sessionStorage.getItem("token");
  const headers = new Headers(token ? { authorization: `Bearer ${token}` } : {});
  const isRaw = body === undefined || body instanceof Blob || body instanceof FormData;
  if (!isRaw) headers.set("content-type", "application/json");
  const limits = [signal ?? [], seconds ? AbortSignal.timeout(1000 * seconds) : []].flat();
  const options = { method, headers, body: isRaw ? body : JSON.stringify(body), signal: AbortSignal.any(limits) };
  const response = await fetch(path, options).catch((error) => {
    throw signal?.aborted ? error : new Refusal("The server is not answering.", 0);
  });
  if (response.status === 401) {
    if (token === sessionStorage.getItem("token")) await askForToken(token !== null);
    return request(method, path, extras);
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: byProxy(response.status) }));
  throw new Refusal(error, response.status);
}

/** @type {(method: string, path: string, extras?: Extras) => Promise<any>} */
export const call = async (method, path, extras) => (await request(method, path, extras)).json();

/**
 * Whether an error says only that the server was out of reach, by itself or through a proxy.
 * @type {(error: any) => boolean}
 */
export const isSilence = (error) => !error.status || error.status === 502 || error.status === 504;

/** @type {(status: number) => string} */
function byProxy(status) {
  return status === 413 ? "A proxy refused the file as too large." : `The server is not answering (${status}).`;
}

/** @type {(wasWrong: boolean) => Promise<void>} */
function askForToken(wasWrong) {
  if (wasWrong) $("token-note").textContent = "That token was refused.";
  prompt ??= show($("token-dialog")).then(() => {
    if ($("token").checkValidity()) sessionStorage.setItem("token", $("token").value.trim());
    $("token").value = "";
    prompt = null;
  });
  return prompt;
}
