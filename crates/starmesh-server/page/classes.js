// The dialog in which classes are renamed, merged and removed. A typed name counts however its field is left.

import { changed } from "./changes.js";
import { ask, guarded, show } from "./dialogs.js";
import { $, button, dot, element, render } from "./dom.js";
import { naturally, quoted } from "./format.js";
import { sameClass } from "./names.js";

/** @import { Session } from "./session.js" */

let queue = Promise.resolve();

/**
 * Makes an action wait for the earlier ones, which may free the name that it wants, or be asking a question.
 * @type {(action: () => Promise<void>) => () => void}
 */
const inTurn = (action) => () => {
  queue = queue.then(guarded(action));
};

export async function editClasses() {
  $("classes-note").replaceChildren();
  await show($("classes-dialog"));
  for (const form of $("classes-list").children) form.save();
  changed();
}

/** @type {(session: Session) => void} */
export function showClassEditor(session) {
  const [list, classes] = [$("classes-list"), session.source.classes.toSorted(naturally)];
  if (session.editor.isBusy) return;
  if (!$("classes-dialog").open)
    return render(list, [session.id, classes], () => classes.map((name) => line(session, name)));
  // While it is open the lines stay where they are, with whatever is being typed in them.
  const lines = [...list.children];
  for (const form of lines) if (!classes.includes(form.dataset.name)) form.remove();
  for (const name of classes) if (!lines.some((form) => form.dataset.name === name)) list.append(line(session, name));
}

/** @type {(session: Session, name: string) => HTMLElement} */
function line({ source, editor, palette }, name) {
  const field = element("input", { value: name, maxLength: 200 });
  const rename = element("button", {}, "Rename");
  const remove = button({}, "Remove");
  const form = element("form", {}, dot(palette.colour(name)), field, rename, remove);
  const takeName = (/** @type {string} */ next) => {
    name = form.dataset.name = next;
    [field.ariaLabel, rename.ariaLabel, remove.ariaLabel] = [`Name of ${name}`, `Rename ${name}`, `Remove ${name}`];
  };
  takeName(name);

  form.save = inTurn(async () => {
    const typed = field.value.trim();
    if (typed === name || !source.classes.includes(name)) return;
    const others = source.classes.filter((other) => other !== name);
    const other = sameClass(typed, others);
    const text = `The marks of ${quoted(name)} will become marks of ${quoted(other ?? "")}.`;
    if (!typed || (other !== undefined && !(await ask("Merge the two?", text, ["Merge"])))) field.value = name;
    else {
      await editor.rename(name, other ?? typed);
      if (other === undefined) takeName(typed);
    }
  });
  // A field stays the active one while the user is in another window.
  field.onblur = () => document.activeElement === field || form.save();
  form.onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    form.save();
  };
  remove.onclick = inTurn(async () => {
    if (source.classes.includes(name)) await editor.remove(name);
  });
  return form;
}
