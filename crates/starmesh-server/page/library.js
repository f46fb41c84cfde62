// The list of recordings and streams, whose polling also shows whether the server is there.

import { call } from "./api.js";
import { $, clipped, element, quiet, render, setText } from "./dom.js";
import { count, counted, naturally } from "./format.js";

/** @typedef {{kind: "recording" | "study" | "stream", name: string}} Place */

const LISTED = 200;
/** The seconds after which a server that has not answered is called silent. */
const SILENCE = 3;

/**
 * A stream's address is its bare name, in which any slash is escaped.
 * @type {(kind: Place["kind"], name: string) => string}
 */
export const addressOf = (kind, name) => `#${kind === "stream" ? "" : `${kind}/`}${encodeURIComponent(name)}`;

/** @type {(hash: string) => Place | null} */
export function placeOf(hash) {
  const [, kind = "stream", escaped] = /^#(?:(recording|study)\/)?(.+)/.exec(hash) ?? [];
  const name = new URLSearchParams(`name=${escaped?.replace(/[+&]/g, encodeURIComponent)}`).get("name") ?? "";
  return escaped ? { kind: /** @type {Place["kind"]} */ (kind), name } : null;
}

export class Library {
  /** @type {(Place & {facts: string})[] | null} Null until the server has first answered. */
  entries = null;
  isSilent = false;
  /** @type {Date | null} */
  #heardAt = null;

  async refresh() {
    try {
      const lists = ["recordings", "streams"].map((list) => call("GET", `v1/${list}`, { seconds: SILENCE }));
      const [{ recordings }, { streams }] = await Promise.all(lists);
      const ofRecording = (/** @type {any} */ { name, marks, damage }) => ({
        kind: "recording",
        name,
        facts: damage ? "damaged" : counted(marks, "mark"),
      });
      const ofStream = (/** @type {any} */ { name, activity }) => {
        const facts = activity ? [counted(activity.rows, "row"), activity.prediction] : ["on disk"];
        return { kind: "stream", name, facts: facts.filter(Boolean).join(" · ") };
      };
      const byStudy = Map.groupBy(recordings, (/** @type {any} */ { study }) => study);
      const studies = [...byStudy].filter(([name]) => name !== undefined);
      const ofStudy = (/** @type {[string, any[]]} */ [name, files]) => {
        const marks = files.reduce((sum, file) => sum + file.marks, 0);
        return { kind: "study", name, facts: `${counted(files.length, "file")} · ${counted(marks, "mark")}` };
      };
      const kinds = [studies.map(ofStudy), (byStudy.get(undefined) ?? []).map(ofRecording), streams.map(ofStream)];
      this.entries = kinds.flatMap((entries) => entries.toSorted((a, b) => naturally(a.name, b.name)));
      [this.isSilent, this.#heardAt] = [false, new Date()];
    } catch {
      this.isSilent = true;
    }
  }

  /** @param {Place | undefined} current */
  show(current) {
    const since = this.#heardAt ? ` What you see is from ${this.#heardAt.toLocaleTimeString()}.` : "";
    setText($("offline"), this.isSilent ? `The server is not answering.${since}` : "");
    document.body.classList.toggle("offline", this.isSilent);

    const entries = this.entries ?? [];
    const wanted = $("filter").value.toLowerCase();
    $("filter").hidden = entries.length <= 10 && !wanted;
    for (const [kind, title] of Object.entries({ study: "Studies", recording: "Recordings", stream: "Streams" })) {
      const list = $(title.toLowerCase());
      const matching = entries.filter((entry) => entry.kind === kind && entry.name.toLowerCase().includes(wanted));
      const listed = matching.slice(0, LISTED);
      const open = current?.kind === kind ? current.name : null;
      /** @type {(place: Place) => HTMLElement} */
      const link = ({ kind, name }) => {
        const properties = { href: addressOf(kind, name), title: name, ariaCurrent: name === open ? "page" : null };
        return element("a", properties, clipped(name), clipped("", "small"));
      };
      const rest = matching.length - listed.length;
      render(list, [listed.map(({ name }) => name), open, rest], () => [
        ...(listed.length ? [element("h2", {}, title)] : []),
        ...listed.map(link),
        ...(rest ? [quiet(`and ${count(rest)} more`)] : []),
      ]);
      for (const [place, line] of list.querySelectorAll("small").entries()) setText(line, listed[place]?.facts ?? "");
    }
  }
}
