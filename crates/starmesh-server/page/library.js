// The list of recordings and streams, whose polling also shows whether the server is there.

import { call } from "./api.js";
import { isUnacknowledged, mattersOf, NEEDS, UNACKNOWLEDGED } from "./attention.js";
import { changed } from "./changes.js";
import { $, arrange, clipped, element, quiet, render, setText } from "./dom.js";
import { count, counted, naturally } from "./format.js";

/** @import { Listing } from "./attention.js" */
/** @typedef {{kind: "recording" | "study" | "stream", name: string}} Place */
/**
 * The head of the attention list, among the streams that match the filter.
 * @typedef {{total: number, needs: Record<string, number>, matching: number, streams: Listing[], open: Listing | null}} Watched
 */

/** The address of all the streams. */
export const BOARD = "#streams/";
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
  return escaped && hash !== BOARD ? { kind: /** @type {Place["kind"]} */ (kind), name } : null;
}

export class Library {
  /** @type {(Place & {facts?: string})[] | null} Null until the server has first answered. */
  entries = null;
  /** @type {Watched} */
  watched = { total: 0, needs: {}, matching: 0, streams: [], open: null };
  isSilent = false;
  /** How many requests there have been, and the latest of those whose reply was taken. */
  #turns = { asked: 0, heard: 0 };
  /** @type {Date | null} */
  #heardAt = null;

  async refresh() {
    const [turn, place] = [++this.#turns.asked, placeOf(location.hash)];
    const wanted = new URLSearchParams({ filter: $("filter").value, open: place?.kind === "stream" ? place.name : "" });
    try {
      const lists = ["v1/recordings", `page/streams?${wanted}`].map((list) => call("GET", list, { seconds: SILENCE }));
      const [{ recordings }, watched] = await Promise.all(lists);
      if (turn < this.#turns.heard) return;
      [this.#turns.heard, this.watched] = [turn, { ...watched, streams: inOrder(watched.streams) }];
      const ofRecording = (/** @type {any} */ { name, marks, damage }) => ({
        kind: "recording",
        name,
        facts: damage ? "damaged" : counted(marks, "mark"),
      });
      const byStudy = Map.groupBy(recordings, (/** @type {any} */ { study }) => study);
      const studies = [...byStudy].filter(([name]) => name !== undefined);
      const ofStudy = (/** @type {[string, any[]]} */ [name, files]) => {
        const marks = files.reduce((sum, file) => sum + file.marks, 0);
        return { kind: "study", name, facts: `${counted(files.length, "file")} · ${counted(marks, "mark")}` };
      };
      const kinds = [studies.map(ofStudy), (byStudy.get(undefined) ?? []).map(ofRecording)];
      const streams = watched.streams.map((/** @type {Listing} */ { name }) => ({ kind: "stream", name }));
      this.entries = [...kinds, streams].flatMap((entries) => entries.toSorted(byName));
      [this.isSilent, this.#heardAt] = [false, new Date()];
    } catch {
      this.isSilent = true;
    }
    changed();
  }

  /** Where the page opens: on all the streams if some have something to be seen, and otherwise on its first entry. */
  get home() {
    const [[first], { total, streams }] = [this.entries ?? [], this.watched];
    if (total > 1 && streams.some(isUnacknowledged)) return BOARD;
    return first && addressOf(first.kind, first.name);
  }

  /** @param {Place | undefined} current */
  show(current) {
    const since = this.#heardAt ? ` What you see is from ${this.#heardAt.toLocaleTimeString()}.` : "";
    setText($("offline"), this.isSilent ? `The server is not answering.${since}` : "");
    document.body.classList.toggle("offline", this.isSilent);

    const entries = this.entries ?? [];
    const wanted = $("filter").value.toLowerCase();
    $("filter").hidden = entries.length <= 10 && !wanted && document.activeElement !== $("filter");
    this.#showStreams(current?.kind === "stream" ? current.name : null);
    for (const [kind, title] of Object.entries({ study: "Studies", recording: "Recordings" })) {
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

  /** @param {string | null} open */
  #showStreams(open) {
    const { total, needs, matching, streams } = this.watched;
    const urgent = UNACKNOWLEDGED.filter((need) => needs[need]);
    const waiting = urgent.reduce((sum, need) => sum + needs[need], 0);
    $("watched").hidden = !total;
    $("streams-all").ariaCurrent = location.hash === BOARD ? "page" : null;
    for (const badge of [$("streams-needs"), $("menu-needs")]) {
      badge.dataset.need = urgent[0] ?? "";
      setText(badge, waiting ? `${count(waiting)} to see` : "");
    }
    /** @type {(listing: Listing) => HTMLElement} */
    const link = ({ name }) => {
      const lines = [clipped(name), clipped("", "small"), clipped("", "small")];
      return element("a", { href: addressOf("stream", name), title: name }, ...lines);
    };
    /** @type {(link: any, listing: Listing) => void} */
    const update = (link, listing) => {
      const { name, attention, rows, state } = listing;
      const calm = [counted(rows, "row"), state].filter(Boolean).join(" · ");
      const [[what, why] = [calm, ""]] = mattersOf(listing);
      [link.dataset.need, link.ariaCurrent] = [attention ?? "", name === open ? "page" : null];
      setText(link.children[1], what);
      setText(link.children[2], attention === "acknowledged" ? NEEDS[attention][0] : attention ? why || calm : "");
    };
    arrange($("streams"), streams, ({ name }) => name, link, update);
    setText($("streams-rest"), matching > streams.length ? `and ${count(matching - streams.length)} more` : "");
  }
}

/** @type {(a: {name: string}, b: {name: string}) => number} */
const byName = (a, b) => naturally(a.name, b.name);

/**
 * The server has put the newest alarms and silences first. The others go by name, with `2` before `10`.
 * @type {(streams: Listing[]) => Listing[]}
 */
const inOrder = (streams) =>
  [...Map.groupBy(streams, ({ attention }) => attention).values()].flatMap((alike) =>
    isUnacknowledged(alike[0]) ? alike : alike.toSorted(byName),
  );
