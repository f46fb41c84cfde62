// The dialog in which the channels to draw are chosen.

import { changed } from "./changes.js";
import { show } from "./dialogs.js";
import { $, clipped, element } from "./dom.js";
import { counted } from "./format.js";

/** @import { Session } from "./session.js" */

const MOST_LANES = 32;

/** @type {(session: Session) => Promise<unknown>} */
export function chooseChannels(session) {
  const { channels } = session.source;
  const chosen = new Set(session.lanes.map((channel) => channels[channel]));
  const describe = () => {
    const limit = chosen.size === MOST_LANES ? ", which is the most" : "";
    const drawn = `${counted(chosen.size, "channel")} of ${channels.length} drawn${limit}`;
    $("channels-note").textContent = chosen.size ? `${drawn}. The answers use them all.` : "Tick at least one.";
  };
  /** @type {(name: string) => HTMLElement} */
  const tick = (name) => {
    const box = element("input", { type: "checkbox", checked: chosen.has(name) });
    box.onchange = () => {
      box.checked &&= chosen.size < MOST_LANES;
      chosen[box.checked ? "add" : "delete"](name);
      if (chosen.size) session.chosen = [...chosen];
      describe();
      changed();
    };
    return element("label", { className: "tick" }, box, clipped(name));
  };
  const filter = $("channels-filter");
  filter.oninput = () => {
    const matching = channels.filter((name) => name.toLowerCase().includes(filter.value.toLowerCase()));
    $("channels-list").replaceChildren(...matching.map(tick));
  };
  // Enter would close the dialog before anything that was found is ticked.
  filter.onkeydown = (/** @type {KeyboardEvent} */ { key }) => key !== "Enter";
  Object.assign(filter, { value: "", hidden: channels.length <= 12 }).oninput();
  describe();
  return show($("channels-dialog"));
}
