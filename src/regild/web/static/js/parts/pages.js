// A long list that comes a page at a time, and is as it was left when the reviewer comes back to it.

import { button, fillLater, h } from "../dom.js";

/**
 * `load` gives one page, and the cursor of the next if there is one.
 * @param {(cursor?: number) => Promise<{ content: Content, next?: number }>} load
 * @param {string} caption of the button that shows more
 */
export function pagedList(load, caption) {
  const element = h("div");
  const links = () => [...element.querySelectorAll("a")];
  let [pages, opened] = [0, -1];
  element.addEventListener("click", (event) => {
    opened = links().findIndex((one) => event.composedPath().includes(one));
  });

  /** @type {(from: number, to: number, cursor?: number) => Promise<Content>} */
  async function pagesBetween(from, to, cursor) {
    const { content, next } = await load(cursor);
    pages = from;
    if (next == null) return content;
    if (from < to) return [content, await pagesBetween(from + 1, to, next)];
    const onclick = () => fillLater(more, () => pagesBetween(from + 1, from + 1, next));
    /** @type {HTMLElement} */
    const more = h("div", null, h("div.list-end", null, button("solid", { onclick }, caption)));
    return [content, more];
  }

  /** @param {ListPlace} [place] */
  async function show(place) {
    await fillLater(element, () => pagesBetween(1, place?.pages ?? 1));
    if (!place || !element.isConnected) return;
    scrollTo(0, place.scroll);
    links()[place.focused]?.focus({ preventScroll: true });
  }

  return { element, links, show, place: () => ({ pages, scroll: scrollY, focused: opened }) };
}
