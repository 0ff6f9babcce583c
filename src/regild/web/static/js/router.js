// Screens by address.

import { query } from "./api.js";
import { fill, focusPage, h, part, targetOf } from "./dom.js";

/** @type {Record<string, View>} */
let screens = {};
/** @type {Exclude<ReturnType<View>, void>} */
let open = {};
export const navigation = new EventTarget();

/** @param {string} name */
export const link = (name, values = {}) => `#/${name}${query(values) && "?"}${query(values)}`;
export const screenName = () => location.hash.match(/^#\/(\w+)/)?.[1] ?? "review";
export const screenKeys = () => open.keys ?? {};

/** @param {Record<string, View>} all */
export function route(all) {
  screens = all;
  history.scrollRestoration = "manual"; // a list is not there yet when the browser would scroll it
  addEventListener("popstate", redraw);
  redraw();
}

/** Close the screen, and open no other. */
export function stopRouting() {
  removeEventListener("popstate", redraw);
  open.leave?.();
  [screens, open] = [{}, {}];
}

/** Takes effect before the next key is read, so that typing can go straight on. @param {string} name */
export const go = (name, values = {}) => visit(link(name, values));

const keepPlace = () => history.replaceState({ ...history.state, place: open.place?.() }, "");

/** @param {string} address */
function visit(address) {
  keepPlace();
  history.pushState({ isInside: true }, "", address);
  redraw();
}

/** @param {object} values */
export function remember(values) {
  history.replaceState(history.state, "", link(screenName(), values));
}

/** Draw the open screen again, after a change to what it shows. */
export function refresh() {
  keepPlace();
  redraw();
}

function redraw() {
  if (/^#(invite|token)=/.test(location.hash)) return location.reload();
  open.leave?.();
  const name = Object.hasOwn(screens, screenName()) ? screenName() : "review";
  const container = h(`div.screen.${name}-screen`);
  fill(part("view"), container);
  focusPage();
  scrollTo(0, 0);
  open = screens[name]?.(container, new URLSearchParams(location.hash.split("?")[1]), history.state?.place) ?? {};
  navigation.dispatchEvent(new Event("change"));
}

/** To the screen that led here, or to the queue if this address was opened directly. */
export function back() {
  if (history.length > 1 && history.state?.isInside) history.back();
  else go("review");
}

addEventListener("click", (event) => {
  const address = targetOf(event).closest("a")?.getAttribute("href");
  if (!address?.startsWith("#/") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(address);
});
