// The dialog that says how a recording's file is read.

import { pause } from "./changes.js";
import { show } from "./dialogs.js";
import { $, clipped, element } from "./dom.js";
import { quoted, sentence } from "./format.js";

/** @import { Recording } from "./recording.js" */

/** The options that change what the columns are. */
const LAYOUT = ["separator", "encoding", "header_line", "series"];
const NUMBERS = ["header_line", "rate"];
const LISTS = ["unlabelled", "missing_value", "ignore"];
const FLAGS = ["units_row", "newest_first"];
const TEXTS = ["label_column", "time_column", "separator", "decimal", "encoding", "date_order", "series"];

/** @type {(suspects: string[]) => string} */
export const doubtAbout = (suspects) =>
  `${suspects.map(quoted).join(" and ")} ${suspects.length > 1 ? "look" : "looks"} like classes, not measurements. ` +
  "As a channel, such a column gives the answers away.";

/** @type {(problem: {cause: string, is_bad_row: boolean}) => string} */
export const explain = ({ cause }) => sentence(`The file cannot be read: ${cause}`);

/** @type {unknown} The outline that the form has unapplied changes to. Esc keeps them, and only Cancel drops them. */
let drafted = null;

/** @type {(recording: Recording) => Promise<unknown>} */
export function editReading(recording) {
  if (drafted === recording.outline) $("reading-note").textContent = "Your changes here have not been applied yet.";
  else fill(recording);
  $("reading-form").oninput = () => {
    drafted = recording.outline;
  };
  $("reading-form").onsubmit = async (/** @type {SubmitEvent} */ event) => {
    drafted = null;
    if (event.submitter?.hasAttribute("formmethod")) return;
    event.preventDefault();
    $("reading-apply").disabled = true;
    try {
      await recording.change(collect(recording));
      while (recording.state === "opening" && $("reading-dialog").open) await pause(50);
      if (recording.state === "unreadable") fill(recording);
      else $("reading-dialog").close();
    } catch (/** @type {any} */ error) {
      drafted = recording.outline;
      $("reading-note").textContent = sentence(error.message);
    }
    $("reading-apply").disabled = false;
  };
  const closed = show($("reading-dialog"));
  $("reading-apply").focus();
  return closed;
}

/** @type {(recording: Recording) => void} */
function fill({ document: { input, skip_bad_rows, revision }, outline }) {
  drafted = null;
  const { problem, features = [], passed = [], suspects = [] } = outline;
  const fields = $("reading-form").elements;
  for (const name of [...TEXTS, ...NUMBERS]) fields[name].value = input[name] ?? "";
  for (const name of LISTS) fields[name].value = (input[name] ?? []).join(", ");
  for (const name of FLAGS) fields[name].checked = input[name];
  fields.skip_bad_rows.checked = skip_bad_rows;

  const isFirstSight = revision === 0 && suspects.length < features.length;
  /** @type {(name: string) => HTMLElement} */
  const tick = (name) => {
    const checked = features.includes(name) && !(isFirstSight && suspects.includes(name));
    const doubt = suspects.includes(name) ? [element("small", { className: "doubt" }, "classes?")] : [];
    const box = element("input", { type: "checkbox", value: name, checked, ariaLabel: name });
    return element("label", { className: "tick" }, box, clipped(name), ...doubt);
  };
  $("reading-channels").lastChild.replaceChildren(...[...features, ...passed].map(tick));
  $("reading-names").replaceChildren(...[...features, ...passed].map((value) => element("option", { value })));
  $("reading-channels").hidden = !features.length;
  $("reading-ignore").hidden = features.length > 0;
  $("reading-more").open = !!problem;
  const advice = " Leave it unticked, or name it as the label column to load it as marks.";
  $("reading-note").textContent = problem ? explain(problem) : suspects.length ? doubtAbout(suspects) + advice : "";
}

/**
 * The change to the document that the form asks for.
 * @type {(recording: Recording) => object}
 */
function collect({ document, outline }) {
  const fields = $("reading-form").elements;
  const input = { ...document.input };
  for (const name of FLAGS) input[name] = fields[name].checked;
  for (const name of TEXTS) input[name] = fields[name].value.trim() || null;
  for (const name of NUMBERS) input[name] = fields[name].value === "" ? null : fields[name].valueAsNumber;
  for (const name of LISTS) input[name] = fields[name].value.split(/\s*,\s*/).filter(Boolean);

  if (!outline.features?.length) input.features = [];
  else if (LAYOUT.some((name) => input[name] !== (document.input[name] ?? null)))
    [input.features, input.ignore] = [[], []];
  else Object.assign(input, channelsOf(outline.features, document.input, [input.label_column, input.time_column]));
  return { input, skip_bad_rows: fields.skip_bad_rows.checked };
}

/**
 * The ticks, as few options as will say them. Columns that are `taken` have another role.
 * @type {(features: string[], before: any, taken: (string | null)[]) => {features: string[], ignore: string[]}}
 */
function channelsOf(features, before, taken) {
  const isFree = (/** @type {string} */ name) => !taken.some((other) => other?.toLowerCase() === name.toLowerCase());
  const ticked = [...$("reading-channels").querySelectorAll(":checked")].map((box) => box.value).filter(isFree);
  if (!ticked.length) throw new Error("Tick at least one channel: the answers are made from their values");
  const usual = [...features, ...before.ignore];
  if (before.features.length || ticked.some((name) => !usual.includes(name))) return { features: ticked, ignore: [] };
  return { features: [], ignore: usual.filter((name) => isFree(name) && !ticked.includes(name)) };
}
