// Builds the page. A name only ever becomes a text node or an attribute's value.

const SHOWN_AT_FIRST = 50;

/** @typedef {(tag: string, attributes?: Record<string, string | number>, ...children: (Node | string)[]) => Element} Builder */

/** @type {(namespace: string) => Builder} */
const builder = (namespace) => (tag, attributes = {}, ...children) => {
  const element = document.createElementNS(namespace, tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  element.append(...children);
  return element;
};

export const html = builder("http://www.w3.org/1999/xhtml");
export const svg = builder("http://www.w3.org/2000/svg");

/** @type {(id: string, ...children: (Node | string)[]) => void} */
export const fill = (id, ...children) => document.getElementById(id)?.replaceChildren(...children);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(text: string) => Element} */
export const quiet = (text) => html("span", { class: "quiet" }, text);

/**
 * Opens a folder, or a file beside the folder that is open.
 * @type {(path: string, folder: string) => string}
 */
export const addressOf = (path, folder) => `#${new URLSearchParams(path === "" || path.endsWith("/") ? { folder: path } : { folder, file: path })}`;

/** @type {(path: string, folder: string, text?: string) => Element} */
export const link = (path, folder, text = path) => html("a", { href: addressOf(path, folder) }, text);

/** @type {<T>(items: T[], show: (item: T) => (Node | string)[]) => Element} */
export const list = (items, show) => {
  const shown = html("ul");
  const more = html("button", {}, `Show all ${items.length}`);
  /** @type {(from: number, to?: number) => void} */
  const add = (from, to) => items.slice(from, to).forEach((item) => shown.append(html("li", {}, ...show(item))));
  more.addEventListener("click", () => {
    more.remove();
    add(SHOWN_AT_FIRST);
  });
  add(0, SHOWN_AT_FIRST);
  shown.append(items.length > SHOWN_AT_FIRST ? more : "", items.length ? "" : quiet("None."));
  return shown;
};
