// The bar under the chart, in which the selection is given a class.

import { changed } from "./changes.js";
import { ask, guarded, tell } from "./dialogs.js";
import { $, button, clipped, dot, render, setText } from "./dom.js";
import { count, naturally, percent, quoted, sentence, stretch } from "./format.js";
import { completions, sameClass, twinOf } from "./names.js";

/** @import { Session } from "./session.js" */

const typed = () => $("class-name").value.trim();

/**
 * The class that the user means by `name`, after a question if it is nearly that of another. Empty for none.
 * @type {(name: string, classes: string[]) => Promise<string>}
 */
export async function resolveName(name, classes) {
  const [same, twin] = [sameClass(name, classes), twinOf(name, classes)];
  if (same !== undefined || twin === undefined) return same ?? name;
  const choices = [`Use ${quoted(twin)}`, `Keep ${quoted(name)} apart`];
  const choice = await ask(`Did you mean ${quoted(twin)}?`, `There is no class ${quoted(name)} yet.`, choices);
  return [twin, name][choices.indexOf(choice)] ?? "";
}

/** @type {(session: Session, name: string) => Promise<void>} */
async function label({ editor }, name) {
  const text = $("class-name").value;
  $("class-name").value = "";
  $("chart").focus({ preventScroll: true });
  await editor.label(name).catch((error) => {
    $("class-name").value = text;
    throw error;
  });
}

/** @type {(current: () => Session) => void} */
export function watchLabeller(current) {
  $("labeller").onsubmit = guarded(async (event) => {
    event.preventDefault();
    const session = current();
    const { editor, source, answer } = session;
    if (!editor.selection || !source.labellable(editor.selection)) return;
    if (!typed() && editor.isMoved) return editor.settle();
    const name = typed() ? await resolveName(typed(), source.classes) : answer;
    if (name) await label(session, name);
    else $("class-name").focus();
  });
  $("class-name").oninput = changed;
  $("class-name").onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const [name] = completions(typed(), current().source.classes.toSorted(naturally));
    if (event.key !== "Tab" || event.shiftKey || !typed() || !name || name === typed()) return;
    event.preventDefault();
    $("class-name").value = name;
    changed();
  };
  $("first").oninput = $("last").oninput = () => {
    const { editor } = current();
    const [first, last] = [$("first").valueAsNumber, $("last").valueAsNumber];
    if (first <= last) editor.select({ first, last, mark: editor.selection?.mark });
  };
  $("unmark").onclick = guarded(() => {
    $("chart").focus({ preventScroll: true });
    return current().editor.unmark();
  });
}

/** @type {WeakMap<Session, unknown>} The selection that the fields were last filled from. */
const filled = new WeakMap();

/** @type {(session: Session) => void} */
export function showLabeller(session) {
  const { source, editor, answer } = session;
  const { selection } = editor;
  if (filled.get(session) !== selection) {
    filled.set(session, selection);
    const isTyping = selection && $("chosen").querySelector("[type=number]:focus");
    if (!isTyping) [$("first").value, $("last").value] = [selection?.first ?? "", selection?.last ?? ""];
    if (!selection) $("class-name").value = "";
  }
  const accepts = !typed() && answer !== undefined;
  setText($("apply").firstChild, accepts ? `Accept ${quoted(answer)}` : editor.isMoved && !typed() ? "Move" : "Mark");
  $("apply").disabled = !selection || !source.labellable(selection);
  $("unmark").hidden = !selection?.mark;
  $("edit-classes").hidden = !source.classes.length;
  setText($("hint"), hint(session));
  $("hint").classList.toggle("urgent", selection !== null || source.classes.length < 2);
  showClasses(session);
}

/** @type {(session: Session) => void} */
function showClasses(session) {
  const { source, palette, editor } = session;
  const classes = source.classes.toSorted(naturally);
  const likely = completions(typed(), classes);
  /** @type {(name: string) => HTMLElement} */
  const chip = (name) => {
    const onclick = guarded((/** @type {MouseEvent} */ event) => {
      if (editor.selection) return label(session, name);
      if (event.detail < 2) tell("Select a stretch first, and then choose its class.");
    });
    const className = likely.includes(name) ? "" : "unlikely";
    return button({ title: name, className, onclick }, dot(palette.colour(name)), clipped(name));
  };
  render($("classes"), [session.id, classes, likely], () => classes.map(chip));
}

/** @type {(session: Session) => string} */
function hint({ source, editor: { selection, isMoved }, wantsLook }) {
  const drag = matchMedia("(pointer: coarse)").matches ? "hold a finger down and drag" : "drag";
  if (wantsLook) return "Finding the stretch most worth a look…";
  if (!selection) {
    if (source.end === source.start) return "Waiting for rows.";
    if (!source.classes.length) return `Start here: ${drag} over a stretch of one state, and type its name.`;
    if (source.classes.length === 1) return "Now mark a stretch of another state.";
    return sentence(`${drag} over any stretch that is wrong, or take the next look`);
  }
  const [rows, { look, mark }, which] = [source.labellable(selection), selection, sentence(stretch(selection))];
  const oldest = count(source.oldestLabellable);
  if (!rows) return `${which} Too old to label: this stream takes labels from row ${oldest} on.`;
  if (rows.first > selection.first) return `${which} Only those from ${oldest} on are recent enough to label.`;
  if (mark) return isMoved ? `${which} Enter moves the mark here.` : `${which} Marked ${quoted(mark.label)}.`;
  if (look?.reasons) return `${which} Like no class: ${look.reasons.join(", ")}. Type its name.`;
  if (look?.label) return `${which} Perhaps ${quoted(look.label)}, ${percent(look.confidence)} sure.`;
  return `${which} Type its class.`;
}
