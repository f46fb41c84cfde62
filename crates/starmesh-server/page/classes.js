// The dialog in which classes are renamed, merged and removed.

import { ask, guarded, show } from "./dialogs.js";
import { $, button, dot, element, render } from "./dom.js";
import { naturally, quoted } from "./format.js";
import { sameClass } from "./names.js";

/** @import { Session } from "./session.js" */

export function editClasses() {
  $("classes-note").replaceChildren();
  return show($("classes-dialog"));
}

/** @type {(session: Session) => void} */
export function showClassEditor({ id, source, editor, palette }) {
  const classes = source.classes.toSorted(naturally);
  /** @type {(name: string) => HTMLElement} */
  const line = (name) => {
    const field = element("input", { value: name, required: true, maxLength: 200, ariaLabel: `Name of ${name}` });
    const onsubmit = guarded(async (event) => {
      event.preventDefault();
      const typed = field.value.trim();
      const others = classes.filter((other) => other !== name);
      const other = sameClass(typed, others);
      if (!typed || typed === name) return;
      const text = `The marks of ${quoted(name)} will become marks of ${quoted(other ?? "")}.`;
      if (other === undefined || (await ask("Merge the two?", text, ["Merge"])))
        await editor.rename(name, other ?? typed);
    });
    const rename = element("button", { ariaLabel: `Rename ${name}` }, "Rename");
    const remove = button({ ariaLabel: `Remove ${name}`, onclick: guarded(() => editor.remove(name)) }, "Remove");
    return element("form", { onsubmit }, dot(palette.colour(name)), field, rename, remove);
  };
  render($("classes-list"), [id, classes], () => classes.map(line));
}
