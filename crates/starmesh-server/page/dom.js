// Small helpers. Text reaches the page only as text nodes, so no name can become markup.

/** @type {(id: string) => any} */
export const $ = (id) => document.getElementById(id);

/** @type {(tag: string, properties?: object, ...children: (Node | string)[]) => any} */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @type {(properties: object, ...children: (Node | string)[]) => HTMLButtonElement} */
export const button = (properties, ...children) => element("button", { type: "button", ...properties }, ...children);

/** @type {(text: string, tag?: string) => HTMLElement} */
export const quiet = (text, tag = "p") => element(tag, { className: "quiet" }, text);

/** @type {(text: string, tag?: string) => HTMLElement} */
export const clipped = (text, tag = "span") => element(tag, { className: "clip" }, text);

/**
 * A class's swatch. Without a colour it is hatched, as unknown stretches are.
 * @type {(colour?: string) => HTMLElement}
 */
export function dot(colour) {
  const node = element("i", { className: "dot" });
  if (colour) node.style.setProperty("--colour", colour);
  return node;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Rebuilds a container when `state` changes, and keeps the keyboard's place in it.
 * @type {(container: HTMLElement, state: unknown, build: () => Node[]) => void}
 */
export function render(container, state, build) {
  const signature = JSON.stringify(state);
  // A button that is replaced between press and release gets no click.
  if (shown.get(container) === signature || container.querySelector(":active")) return;
  shown.set(container, signature);
  const controls = () => /** @type {HTMLElement[]} */ ([...container.querySelectorAll("a, button, input")]);
  const focused = controls().indexOf(/** @type {HTMLElement} */ (document.activeElement));
  container.replaceChildren(...build());
  if (focused >= 0) (controls()[focused] ?? controls().at(-1))?.focus({ preventScroll: true });
}

/**
 * Keeps one line in `container` for each of `items`, in their order. A line lasts as long as its key, and the one
 * that has the focus is never moved, which would drop it: the others move around it.
 * @template T
 * @param {HTMLElement} container @param {T[]} items @param {(item: T) => string} keyOf
 * @param {(item: T) => HTMLElement} make @param {(line: any, item: T) => void} update
 */
export function arrange(container, items, keyOf, make, update) {
  // What moves between press and release gets no click, or another's.
  if (container.querySelector(":is(a, button):active")) return;
  const old = new Map([.../** @type {any} */ (container.children)].map((line) => [line.key, line]));
  const lines = items.map((item) => old.get(keyOf(item)) ?? Object.assign(make(item), { key: keyOf(item) }));
  const wanted = new Set(lines);
  for (const line of old.values()) if (!wanted.has(line)) line.remove();
  for (const [place, line] of lines.entries()) {
    if (!line.contains(document.activeElement)) {
      if (container.children[place] !== line) container.insertBefore(line, container.children[place] ?? null);
    } else while (container.children[place] !== line) container.append(container.children[place]);
  }
  for (const [place, line] of lines.entries()) update(line, items[place]);
}

/**
 * Whether a node lies in a container that `render` fills.
 * @type {(node: Element) => boolean}
 */
export const isRendered = ({ parentElement: parent }) => !!parent && (shown.has(parent) || isRendered(parent));

/**
 * Leaves equal text alone, which a screen reader would announce again.
 * @type {(node: Node, text: string) => void}
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @type {(blob: Blob, name: string) => void} */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
