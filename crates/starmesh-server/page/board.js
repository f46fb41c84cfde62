// All the streams at once: those that need a person first, each with its reason drawn.

import { call } from "./api.js";
import { acknowledge, isUnacknowledged, mattersOf, NEEDS, stateOf } from "./attention.js";
import { guarded } from "./dialogs.js";
import { $, arrange, button, clipped, element, quiet, render, setText } from "./dom.js";
import { count, counted } from "./format.js";
import { addressOf } from "./library.js";
import { showReasons, versionOf } from "./reasons.js";
import { PATIENCE } from "./source.js";

/** @import { Listing } from "./attention.js" */
/** @import { Library } from "./library.js" */

/** @type {(library: Library) => void} */
export function showBoard(library) {
  const { total, needs, matching, streams } = library.watched;
  const tally = Object.entries(NEEDS).flatMap(([need, [, words]]) =>
    needs[need] ? `${count(needs[need])} ${words}` : [],
  );
  const rest = matching - streams.length;
  setText($("board-facts"), library.entries ? [counted(total, "stream"), ...tally].join(" · ") : "");
  arrange(
    $("board-streams"),
    streams,
    ({ name }) => name,
    (listing) => line(listing, library),
    (line, listing) => line.update(listing),
  );
  const none = total && !matching ? "No stream's name has that in it." : "";
  setText($("board-rest"), rest ? `And ${count(rest)} more. The filter finds any by its name.` : none);
}

/** @type {(listing: Listing, library: Library) => HTMLElement} */
function line({ name }, library) {
  const link = element("a", { href: addressOf("stream", name), title: name, className: "clip" }, name);
  const [badge, state] = [element("span", { className: "badge" }), clipped("", "small")];
  const [matters, reasons] = [element("div", { className: "matters" }), element("div", { className: "reasons" })];
  const seen = button({ ariaLabel: `Acknowledge ${name}` }, "Acknowledge");
  const about = element("div", { className: "about" }, element("p", {}, link, badge), state, matters, seen);
  const item = element("li", {}, about, reasons);
  const draw = () => call("GET", `page/streams/${encodeURIComponent(name)}/sketch`, { seconds: PATIENCE });

  item.update = (/** @type {Listing} */ listing) => {
    const { attention, alarm, questions, rows, damage } = listing;
    const said = mattersOf(listing);
    item.dataset.need = attention ?? "";
    setText(badge, attention ? NEEDS[attention][0] : "");
    setText(state, damage ? "" : `${stateOf(listing)} · ${counted(rows, "row")}`);
    render(matters, said, () => said.map(([what, why]) => element("p", {}, what, quiet(why && `: ${why}`, "span"))));
    if (!isUnacknowledged(listing) && document.activeElement === seen) link.focus({ preventScroll: true });
    seen.hidden = !isUnacknowledged(listing);
    seen.onclick = guarded(() => acknowledge(listing).then(() => library.refresh()));
    reasons.hidden = !!damage || (!alarm && !questions.new_states);
    const version = alarm ? [alarm.first, versionOf(alarm, alarm.last + 1 - alarm.first)] : questions.new_states;
    if (!reasons.hidden) showReasons(reasons, version, draw);
  };
  return item;
}
