// Asking for a name: that of the background, or of a new track.

import { ask, show } from "./dialogs.js";
import { $, element } from "./dom.js";
import { quoted } from "./format.js";
import { sameClass, twinOf } from "./names.js";

/** @import { Session } from "./session.js" */

/**
 * Resolves to what was typed, or to null if the dialog was cancelled.
 * @type {(title: string, text: string, value?: string, offers?: string[]) => Promise<string | null>}
 */
export async function askName(title, text, value = "", offers = []) {
  $("naming-title").textContent = title;
  $("naming-text").textContent = text;
  $("naming-offers").replaceChildren(...offers.map((value) => element("option", { value })));
  $("naming-name").value = value;
  const closed = show($("naming-dialog"));
  $("naming-name").select();
  return (await closed) ? $("naming-name").value.trim() : null;
}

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

/**
 * Resolves to the background, if there then is one.
 * @type {(session: Session, reason?: string) => Promise<string | null>}
 */
export async function chooseBackground({ source, marker }, reason = "") {
  const text = `${reason} Rows without a mark are then mostly this class, so only events need marking. Empty it for none.`;
  const typed = await askName("Name the background", text.trim(), source.background ?? "background", source.classes);
  const name = typed && (await resolveName(typed, source.classes));
  const { background, allClasses } = source;
  if (name === null || (typed && !name) || name === (background ?? "")) return background;
  // A new name is for the same rows, so its marks and checks take it too.
  if (background && name && !allClasses.includes(name)) await marker.rename(background, name);
  else await marker.setBackground(name || null);
  return source.background;
}
