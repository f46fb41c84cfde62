// A list of new states. Each is one question: its reason drawn, its stretches to step through, and a name for them all.
// Where the states come from, and what naming one does, is up to the host.

import { changed } from "./changes.js";
import { guarded } from "./dialogs.js";
import { arrange, button, dot, element, render, setText } from "./dom.js";
import { count, counted, naturally, quoted } from "./format.js";
import { resolveName } from "./naming.js";
import { inWords, showReasons, versionOf } from "./reasons.js";

/** @import { Rows } from "./marks.js" */
/** @import { Drawing, Reason } from "./reasons.js" */
/**
 * Unknown stretches that are alike.
 * @typedef {object} NewState
 * @property {number | string} id
 * @property {string} [title] What it goes by until it is named.
 * @property {Rows[]} stretches Oldest first. They may have more fields, for the host.
 * @property {number} count Of stretches, which may be more than are listed.
 * @property {number} rows
 * @property {string | null} nearest The class that its reasons are told against.
 * @property {Reason[]} reasons
 */
/**
 * @typedef {object} Host
 * @property {unknown} id Lines that were made for one host are not kept for another.
 * @property {NewState[]} states
 * @property {string[]} classes
 * @property {(name: string) => string | undefined} colour
 * @property {(state: NewState) => Promise<Drawing>} draw
 * @property {(stretch: Rows) => string} describe Where a stretch is, in a few words.
 * @property {(stretch: Rows) => boolean} isShown Whether it is the one that the user is looking at.
 * @property {(state: NewState, stretch: Rows) => unknown} show
 * @property {(state: NewState, name: string) => Promise<unknown>} name
 * @property {(state: NewState) => Promise<unknown>} [dismiss]
 */

/**
 * It may be called at any time, and leaves alone the focus and what is being typed.
 * @type {(container: HTMLElement, host: Host) => void}
 */
export function showStates(container, host) {
  const keyOf = (/** @type {NewState} */ { id }) => `${host.id} ${id}`;
  arrange(container, host.states, keyOf, question, (line, state) => line.update(state, host));
}

/** @type {() => HTMLElement} */
function question() {
  const [title, facts, place] = [element("strong"), element("small"), element("small", { role: "status" })];
  const reasons = element("div", { className: "reasons" });
  const [earlier, later] = [button({ ariaLabel: "Earlier stretch" }, "‹"), button({ ariaLabel: "Later stretch" }, "›")];
  const offers = element("datalist", { id: `offers-${Math.random()}` });
  const field = element("input", { placeholder: "Its name", autocomplete: "off", spellcheck: false, maxLength: 200 });
  Object.assign(field, { autocapitalize: "off", ariaLabel: "Name of the new state" }).setAttribute("list", offers.id);
  const [submit, dismiss] = [element("button", { className: "primary" }), button({ className: "plain" }, "Dismiss")];
  const about = element(
    "div",
    { className: "about" },
    element("p", {}, dot(), title),
    facts,
    element("div", { className: "actions" }, earlier, later, place),
    element("div", { className: "actions" }, field, offers, submit, dismiss),
  );
  const line = element("form", { className: "state" }, about, reasons);

  /** One answer at a time, so that a second Enter or click does not follow the first. */
  let isBusy = false;
  /** @type {(action: () => Promise<unknown> | undefined) => (event: Event) => Promise<void>} */
  const answering = (action) =>
    guarded(async (event) => {
      event.preventDefault();
      if (isBusy) return;
      isBusy = true;
      try {
        await action();
      } finally {
        isBusy = false;
        changed();
      }
    });

  line.update = (/** @type {NewState} */ state, /** @type {Host} */ host) => {
    const { stretches, nearest } = state;
    const words = state.reasons.map(inWords).join(", ") || "like no class";
    const shown = stretches.findIndex(host.isShown);
    const unlisted = state.count - stretches.length;
    line.ariaLabel = `${state.title ?? `New state ${state.id}`}: ${words}`;
    setText(title, state.title ? state.title + (state.reasons.length ? `: ${words}` : "") : words);
    const size = `${counted(state.count, "stretch", "stretches")}, ${counted(state.rows, "row")}`;
    setText(facts, nearest === null ? size : `${size} · nearest to ${quoted(nearest)}`);
    const which = `${count(unlisted + shown + 1)} of ${count(state.count)}`;
    setText(place, shown < 0 ? "Step through its stretches" : `${which}: ${host.describe(stretches[shown])}`);
    setText(submit, ["Name it", "Name both"][stretches.length - 1] ?? `Name all ${count(stretches.length)}`);
    dismiss.hidden = !host.dismiss;
    render(offers, host.classes, () => host.classes.toSorted(naturally).map((value) => element("option", { value })));
    showReasons(reasons, versionOf(state, state.rows), () => host.draw(state), host.colour);

    earlier.onclick = guarded(() => host.show(state, stretches.at(Math.max(0, shown) - 1) ?? stretches[0]));
    later.onclick = guarded(() => host.show(state, stretches[(shown + 1) % stretches.length]));
    dismiss.onclick = answering(() => host.dismiss?.(state));
    line.onsubmit = answering(async () => {
      const name = field.value.trim() && (await resolveName(field.value.trim(), host.classes));
      await (name ? host.name(state, name) : field.focus());
    });
  };
  return line;
}
