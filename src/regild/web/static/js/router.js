// Screens by address. A screen is a function of its container and the address's parameters.
// It may return { keys, leave }: actions by key name, and what to do when it is replaced.

import { query } from "./api.js";
import { fill, h } from "./dom.js";

let screens = {};
let open = {};
export const navigation = new EventTarget();

export const link = (name, values = {}) => `#/${name}${query(values) && "?"}${query(values)}`;
export const screenName = () => location.hash.match(/^#\/(\w+)/)?.[1] ?? "review";
export const screenKeys = () => open.keys ?? {};

export function route(all) {
  screens = all;
  addEventListener("popstate", redraw);
  redraw();
}

/** Takes effect before the next key is read, so that typing can go straight on. */
export const go = (name, values) => visit(link(name, values));

function visit(address) {
  history.pushState("inside", "", address);
  redraw();
}

export function remember(values) {
  history.replaceState(history.state, "", link(screenName(), values));
}

export function redraw() {
  if (location.hash.startsWith("#invite=")) return location.reload();
  open.leave?.();
  const name = Object.hasOwn(screens, screenName()) ? screenName() : "review";
  const container = h(`div.screen.${name}-screen`);
  fill(document.querySelector("main"), container).focus({ preventScroll: true });
  scrollTo(0, 0);
  open = screens[name](container, new URLSearchParams(location.hash.split("?")[1])) ?? {};
  navigation.dispatchEvent(new Event("change"));
}

/** To the screen that led here, or to the queue if this address was opened directly. */
export function back() {
  if (history.length > 1 && history.state === "inside") history.back();
  else go("review");
}

addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!address?.startsWith("#/") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(address);
});
