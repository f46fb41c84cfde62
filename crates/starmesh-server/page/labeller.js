// The bar under the chart, in which the selection is given a class.

import { showBounds, watchBounds } from "./bounds.js";
import { changed } from "./changes.js";
import { guarded, tell } from "./dialogs.js";
import { $, button, clipped, dot, element, render, setText } from "./dom.js";
import { count, naturally, percent, quoted, sentence } from "./format.js";
import { completions, numbered } from "./names.js";
import { chooseBackground, resolveName } from "./naming.js";
import { inWords } from "./reasons.js";
import { declareReviewed } from "./reviewed.js";
import { slipsOf } from "./slips.js";
import { showTracks, watchTracks } from "./tracks.js";

/** @import { Session } from "./session.js" */

const typed = () => $("class-name").value.trim();

/** @type {(session: Session, name: string) => Promise<void>} */
async function label(session, name) {
  const text = $("class-name").value;
  $("class-name").value = "";
  $("chart").focus({ preventScroll: true });
  await session.mark(name).catch((error) => {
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
  $("earlier-stretch").onclick = () => current().stepInState(-1);
  $("later-stretch").onclick = () => current().stepInState(1);
  watchBounds(current);
  watchTracks(current);
  $("unmark").onclick = guarded(() => {
    $("chart").focus({ preventScroll: true });
    return current().editor.unmark();
  });
  for (const [id, action] of Object.entries({ background: chooseBackground, reviewed: declareReviewed })) {
    $(id).onclick = guarded(async () => {
      await action(current());
      $("chart").focus({ preventScroll: true });
    });
  }
}

/** @type {(session: Session) => void} */
export function showLabeller(session) {
  const { source, editor, answer, task } = session;
  const { selection } = editor;
  showBounds(session);
  showTracks(session);
  showTask(session);
  if (!selection && !session.misfit) $("class-name").value = "";
  const accepts = !typed() && answer !== undefined;
  setText($("apply").firstChild, accepts ? `Accept ${quoted(answer)}` : editor.isMoved && !typed() ? "Move" : "Mark");
  $("apply").disabled = !selection || !source.labellable(selection);
  $("unmark").hidden = !selection?.mark;
  $("stretches").hidden = !selection?.look || (source.stateAt(selection)?.stretches.length ?? 0) < 2;
  $("edit-classes").hidden = !source.classes.length;
  $("background").hidden = source.kind !== "recording";
  $("watching-choice").hidden = source.kind !== "stream";
  $("watching").checked = source.isWatching;
  $("reviewed").hidden = source.kind !== "recording" || !selection || !!selection.mark || !!task;
  setText($("background"), source.background ? `Background: ${source.background}` : "Name a background");
  setText($("hint"), session.misfit || task?.hint || hint(session));
  $("hint").classList.toggle("urgent", selection !== null || source.classes.length < 2 || !!task);
  $("hint").classList.toggle("doubt", !!session.misfit);
  showClasses(session);
}

/** @type {(session: Session) => void} */
function showTask(session) {
  const { task } = session;
  $("task").hidden = !task;
  if (!task) return;
  setText($("task-title"), task.title);
  setText($("task-progress"), task.progress ?? "");
  const all = [...task.buttons, ["Stop", "Esc", () => task.stop()]];
  /** @type {(own: any[]) => HTMLElement} */
  const press = ([title, key, action]) => {
    const onclick = guarded((/** @type {MouseEvent} */ { detail: clicks }) => {
      if (clicks) $("chart").focus({ preventScroll: true });
      return action();
    });
    return button({ onclick }, title, ...(key ? [element("kbd", { ariaHidden: "true" }, key)] : []));
  };
  render($("task-buttons"), [session.id, session.tasks], () => all.map(press));
}

/** @type {(session: Session) => void} */
function showClasses(session) {
  const { source, palette, task } = session;
  const digits = task ? numbered(source.classes) : [];
  const classes = source.classes.toSorted(naturally);
  const likely = completions(typed(), classes);
  /** @type {(name: string) => HTMLElement} */
  const chip = (name) => {
    const onclick = guarded((/** @type {MouseEvent} */ event) => {
      if (session.editor.selection || session.task?.editor) return label(session, name);
      if (event.detail < 2) tell("Select a stretch first, and then choose its class.");
    });
    const className = likely.includes(name) ? "" : "unlikely";
    const digit = digits.includes(name) ? [element("kbd", { ariaHidden: "true" }, `${digits.indexOf(name) + 1}`)] : [];
    return button({ title: name, className, onclick }, dot(palette.colour(name)), clipped(name), ...digit);
  };
  render($("classes"), [session.id, classes, likely, digits, source.background], () => classes.map(chip));
}

/** @type {(session: Session) => string} */
function hint({ source, editor: { selection, isMoved }, wantsLook }) {
  const drag = matchMedia("(pointer: coarse)").matches ? "hold a finger down and drag" : "drag";
  if (wantsLook) return "Finding the stretch most worth a look…";
  if (!selection) {
    if (source.end === source.start) return "Waiting for rows.";
    if (!source.classes.length || (source.classes.length === 1 && source.background))
      return `Start here: ${drag} over a stretch of one state, and type its name.${$("found").hidden ? "" : " Or name a found state, below."}`;
    if (source.classes.length === 1) {
      return `Now mark a stretch of another state${source.kind === "stream" ? "" : ", or name a background"}.`;
    }
    if (source.kind === "recording" && !source.background && source.marks.length < 4 * source.classes.length) {
      return `Every row gets one of these classes. If much is none of them, name a background. Otherwise ${drag} over what is wrong.`;
    }
    if (source.kind === "stream")
      return sentence(
        `${drag} over any stretch that is wrong. A mark teaches the rows that come next, and earlier answers stand`,
      );
    return sentence(`${drag} over any stretch that is wrong, or take the next look`);
  }
  const [rows, { look, mark }, which] = [source.labellable(selection), selection, sentence(source.stretch(selection))];
  const state = source.stateAt(selection);
  if (state) {
    const all = state.stretches.length > 1 ? `, for its ${count(state.stretches.length)} stretches` : "";
    return `${which} A new state: ${state.reasons.map(inWords).join(", ") || "like no class"}. Type its name${all}.`;
  }
  const oldest = count(source.oldestLabellable);
  if (!rows) return `${which} Too old to label: this stream takes labels from row ${oldest} on.`;
  if (rows.first > selection.first) return `${which} Only those from ${oldest} on are recent enough to label.`;
  const likelier = !isMoved && slipsOf(source).find(({ first }) => first === mark?.first)?.likelier;
  if (mark && likelier) return `${which} Marked ${quoted(mark.label)}, but it looks more like ${quoted(likelier)}.`;
  if (mark) return isMoved ? `${which} Enter moves the mark here.` : `${which} Marked ${quoted(mark.label)}.`;
  if (look?.reasons) return `${which} Like no class: ${look.reasons.join(", ")}. Type its name.`;
  if (look?.label) return `${which} Perhaps ${quoted(look.label)}, ${percent(look.confidence)} sure.`;
  return `${which} Type its class.`;
}
