// The keyboard. A key that would answer something counts only if that thing was on the screen when it was pressed.

import { toast } from "./parts/toast.js";

const DOUBLE_CLICK = 250;
const TYPING_PAUSE = 400;
let deafUntil = 0;

/** Shortcuts follow the key's place on layouts that have no Latin letters, or whose digits need Shift. */
function nameOf(event) {
  if (event.ctrlKey || event.metaKey) return event.key.toLowerCase() === "z" && !event.shiftKey ? "u" : null;
  if (event.altKey) return null;
  if (event.key === " ") return "Space";
  if (event.key.length > 1) return event.key;
  if (/[a-z0-9/?]/i.test(event.key)) return event.key.toLowerCase();
  if (event.shiftKey && event.code.startsWith("Digit")) return null;
  return event.code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase() ?? null;
}

/** `actionFor(name)` gives a function of the event, if the key means something now. */
export function listen(actionFor) {
  addEventListener("keydown", (event) => {
    const name = nameOf(event);
    const { target } = event;
    if (!name || event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    if (target.matches("input:not([type=checkbox]), textarea, select")) {
      if (name === "Escape") document.querySelector("main").focus({ preventScroll: true });
      return;
    }
    const isNative =
      name === "Enter" ? target.matches("a, button") : name === "Space" && target.matches("button, input");
    if (isNative) return;
    // After a refused key, the letters that follow were meant for something else, such as the label filter.
    if (name.length === 1 && event.timeStamp < deafUntil) return tooSoon(event);
    const action = actionFor(name);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || /^(Arrow|Page)/.test(name)) action(event);
  });
}

function tooSoon(event) {
  if (event.key === "l" || event.timeStamp < deafUntil) deafUntil = event.timeStamp + TYPING_PAUSE;
  toast("Not taken: that came before the next case was on the screen.");
}

/** Knows when what `element` holds was first painted. */
export class Sight {
  #since = Infinity;
  #turn = 0;

  constructor(element) {
    this.element = element;
  }

  hide() {
    this.#since = Infinity;
    this.#turn += 1;
    this.element.removeAttribute("data-seen");
  }

  show() {
    this.hide();
    const turn = this.#turn;
    requestAnimationFrame(() => {
      if (turn !== this.#turn) return;
      this.#since = performance.now();
      this.element.setAttribute("data-seen", "");
    });
  }

  /** Wrap an action, so that an event from before the painting is refused aloud. */
  guard(action) {
    return (event) => {
      const margin = event.type === "click" && event.detail > 1 ? DOUBLE_CLICK : 0;
      return event.timeStamp >= this.#since + margin ? action(event) : tooSoon(event);
    };
  }
}
