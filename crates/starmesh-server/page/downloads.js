// The dialog of downloads, with the command that gives the same.

import { call, request } from "./api.js";
import { guarded, show, tell } from "./dialogs.js";
import { $, button, element, quiet, save } from "./dom.js";
import { stem } from "./files.js";
import { quoted, shellWord } from "./format.js";
import { addressOf } from "./library.js";
import { Recording } from "./recording.js";
import { titleOf } from "./tracks.js";

/** @import { Stream } from "./stream.js" */
/** @import { Study } from "./study.js" */
/** @typedef {[title: string, text: string, route: string, file: string]} Offer */

const STATE = "A model that knows the marks, for --from";

/** @type {(name: string, whose?: string) => Offer[]} */
const results = (name, whose = "") => [
  ["Events", `The start, end and class of each bout${whose}`, "downloads/segments", `${name}-events.csv`],
  ["Summary", `Each class's time, bouts and latency${whose}`, "downloads/summary", `${name}-summary.csv`],
  ["Report", "A page with ethograms and time budgets", "downloads/report", `${name}-report.html`],
];

/** @type {(name: string, whose?: string) => Offer} */
const marks = (name, whose = "") => [
  "Marks",
  `Your own marks${whose}, for --labels`,
  "downloads/marks",
  `${name}-marks.csv`,
];

/** @type {(source: Recording | Stream) => Promise<unknown>} */
export function offerDownloads(source) {
  if (!(source instanceof Recording)) {
    const { name, path } = source;
    return offer(path, "", [
      ["Marks", "The stream's labels, for --labels", "labels?format=csv", `${name}-marks.csv`],
      ["State", STATE, "snapshot", `${name}.state`],
    ]);
  }
  const { document, study, track, tracks, isGallery, hasThumbnails, totals } = source;
  const [own, whose] = [stem(document.files[0].name), study ? ", in all files" : ""];
  const name = study?.name ?? own;
  const [query, which] = totals.length
    ? [`?${new URLSearchParams({ track: titleOf(track) })}`, ` (${titleOf(track)})`]
    : ["", ""];
  const ofTrack = tracks.length > 1 ? which : "";
  // The table of pictures was made for the page, so the user has no such file.
  const command =
    totals.length && !hasThumbnails ? commandFor(study?.folder ?? document.files[0].name, name, document) : "";
  const closed = offer(source.path, command, [
    [
      "File with answers",
      `Every cell as it was, and each row's class${ofTrack}`,
      `downloads/answers${query}`,
      `${own}-answers.csv`,
    ],
    ...(isGallery ? [] : results(name, whose)),
    marks(name, whose),
    ["State", STATE + ofTrack, `downloads/state${query}`, `${name}.state`],
  ]);
  $("go-live").hidden = !totals.length;
  $("live-name").value = name;
  $("go-live").onsubmit = guarded(async (event) => {
    event.preventDefault();
    tell("Starting the stream…");
    const stream = await call("POST", `${source.pagePath}/stream`, {
      body: { name: $("live-name").value.trim(), track },
    });
    $("downloads-dialog").close();
    location.hash = addressOf("stream", stream.name);
  });
  return closed;
}

/** @type {(study: Study) => Promise<unknown>} */
export function offerResults({ name, description: { document, folder, tracks } }) {
  /** @type {(track: string) => Offer} */
  const state = (track) => {
    const [title, query] = [tracks.length > 1 ? titleOf(track) : "", new URLSearchParams({ track: titleOf(track) })];
    return [
      title ? `State of ${title}` : "State",
      STATE,
      `downloads/state?${query}`,
      `${name}${title && `-${title}`}.state`,
    ];
  };
  const offers = [...results(name, ", in all files"), marks(name, ", in all files"), ...tracks.map(state)];
  return offer(`v1/recordings/${encodeURIComponent(document.name)}`, commandFor(folder, name, document), offers);
}

/** @type {(path: string, command: string, offers: Offer[]) => Promise<unknown>} */
function offer(path, command, offers) {
  /** @type {(offer: Offer) => HTMLElement} */
  const line = ([title, text, route, file]) => {
    const onclick = guarded(async () => {
      tell(`Making ${quoted(file)}…`);
      save(await (await request("GET", `${path}/${route}`)).blob(), file);
      tell(`Saved ${quoted(file)}.`);
    });
    return button({ onclick }, element("strong", {}, title), quiet(text, "small"));
  };
  $("downloads-list").replaceChildren(...offers.map(line));
  $("downloads-note").replaceChildren();
  $("go-live").hidden = true;
  Object.assign($("command"), { hidden: !command, textContent: `# The same, from the marks\n${command}` });
  return show($("downloads-dialog"));
}

/** @type {(data: string, name: string, document: any) => string} */
function commandFor(data, name, { input, skip_bad_rows, background }) {
  const flags = Object.entries({ ...input, on_bad_row: skip_bad_rows && "skip", background }).flatMap(
    ([option, given]) => {
      const values = [given].flat().filter((value) => value !== null && value !== false);
      return values.map((value) => `--${option.replaceAll("_", "-")}${value === true ? "" : `=${value}`}`);
    },
  );
  const path = (/** @type {string} */ file) => (file.startsWith("-") ? `./${file}` : file);
  const files = Object.entries({
    labels: "marks.csv",
    events: "events.csv",
    summary: "summary.csv",
    report: "report.html",
  });
  const [labels, ...outputs] = files.map(([flag, suffix]) => [`--${flag}`, path(`${name}-${suffix}`)]);
  return ["starmesh", "propagate", path(data), ...labels, ...flags, "--no-rows", ...outputs.flat()]
    .map(shellWord)
    .join(" ");
}
