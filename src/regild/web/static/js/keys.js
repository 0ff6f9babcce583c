// The keyboard. A key that would answer something counts only if that thing was on the screen when it was pressed.

import { focusPage, targetOf } from "./dom.js";
import { toast } from "./parts/toast.js";

const DOUBLE_CLICK = { milliseconds: 500, pixels: 10 };
const TYPING_PAUSE = 400;
let deafUntil = 0;
/** @type {MouseEvent[]} */
let clicks = [];

/**
 * Shortcuts follow the key's place on layouts that have no Latin letters, or whose digits need Shift.
 * @param {KeyboardEvent} event
 */
function nameOf(event) {
  if (event.ctrlKey || event.metaKey) return event.key.toLowerCase() === "z" && !event.shiftKey ? "u" : null;
  if (event.altKey) return null;
  if (event.key === " ") return "Space";
  if (event.key.length > 1) return event.key;
  if (/[a-z0-9/?]/i.test(event.key)) return event.key.toLowerCase();
  if (event.shiftKey && event.code.startsWith("Digit")) return null;
  return event.code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase() ?? null;
}

/** @param {(name: string) => Keys[string] | undefined} actionFor */
export function listen(actionFor) {
  addEventListener("click", (event) => (clicks = [event, ...clicks.slice(0, 1)]), { capture: true });
  addEventListener("keydown", (event) => {
    const [name, target] = [nameOf(event), targetOf(event)];
    if (!name || event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    if (target.matches("input:not([type=checkbox]), textarea, select")) {
      if (name === "Escape") focusPage();
      return;
    }
    const isNative =
      name === "Enter"
        ? target.matches("a, button, summary")
        : name === "Space" && target.matches("button, input, summary");
    if (isNative) return;
    // After a refused key, the letters that follow were meant for something else, such as the label filter.
    if (name.length === 1 && event.timeStamp < deafUntil) return tooSoon(event);
    const action = actionFor(name);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || /^(Arrow|Page)/.test(name)) action(event);
  });
}

/** @param {Gesture} event */
function tooSoon(event) {
  if (("key" in event && event.key === "l") || event.timeStamp < deafUntil) deafUntil = event.timeStamp + TYPING_PAUSE;
  toast("Not taken: that came before what it would answer could be read.");
}

/** The second click of a double click was aimed when the first was made. @param {Gesture} event */
function aimedAt(event) {
  const [second, first] = clicks;
  const isDouble =
    event === second &&
    first?.detail > 0 &&
    second.timeStamp - first.timeStamp < DOUBLE_CLICK.milliseconds &&
    Math.hypot(second.x - first.x, second.y - first.y) < DOUBLE_CLICK.pixels;
  return isDouble ? first.timeStamp : event.timeStamp;
}

/** Knows since when what `element` holds has been in sight: once painted, and after `glance` more milliseconds. */
export class Sight {
  #since = Infinity;
  #turn = 0;

  /** @param {Element} element */
  constructor(element, glance = 0) {
    this.element = element;
    this.glance = glance;
  }

  hide() {
    this.#since = Infinity;
    this.#turn += 1;
    this.element.removeAttribute("data-seen");
  }

  show() {
    this.hide();
    const turn = this.#turn;
    const seen = () => {
      if (turn !== this.#turn) return;
      this.#since = performance.now();
      this.element.setAttribute("data-seen", "");
    };
    requestAnimationFrame(this.glance ? () => setTimeout(seen, this.glance) : seen);
  }

  /**
   * Wrap an action, so that an event from before then is refused aloud.
   * @type {(action: () => unknown) => (event: Gesture) => unknown}
   */
  guard(action) {
    return (event) => (aimedAt(event) >= this.#since ? action() : tooSoon(event));
  }
}
