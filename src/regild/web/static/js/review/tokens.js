// A sentence's tokens above their tags, and the selection among them.

import { directionOf, markFor } from "../direction.js";
import { fill, h } from "../dom.js";
import { hueOf, labelset } from "../labelset.js";

/** @param {number} start @param {number} stop */
export const range = (start, stop) => Array.from({ length: stop - start }, (_, offset) => start + offset);

/** @param {string[]} tokens @param {number[]} asked the case's own tokens, which are selected at first */
export function tokenLine(tokens, asked) {
  const dir = directionOf(tokens.join(" "));
  const element = h("div.sentence", { dir, onpointerdown: press, onpointermove: drag, onclick: tap });
  const words = tokens.map((token, at) => h("span.word", { "data-asked": asked.includes(at), "data-at": at }, token));
  /** @type {Segment[]} */
  let segments = [];
  // Like a text selection: it runs from `anchor` to `focus`, in either direction.
  let [anchor, focus] = [0, 0];
  /** @type {number | undefined} */
  let touched; // where a finger went down, which may yet be to scroll
  let [isTouch, mayExtend] = [false, false];
  const selection = () => [Math.min(anchor, focus), Math.max(anchor, focus) + 1];

  /** @param {number} from @param {number} to */
  function select(from, to) {
    [anchor, focus, mayExtend] = [from, to, false];
    const [start, stop] = selection();
    words.forEach((word, at) => word.toggleAttribute("data-selected", at >= start && at < stop));
  }

  /** @param {number} at */
  function selectSegment(at) {
    const found = segments.find(([start, stop]) => start <= at && at < stop);
    if (found) select(found[0], found[1] - 1);
  }

  // Never for the pointer: the sentence would move under it, and a click would become a drag.
  const reveal = () => words[focus]?.scrollIntoView({ block: "nearest" });

  /** @param {Segment[]} now @param {Segment[]} changed */
  function draw(now, changed) {
    segments = now;
    /** @param {Segment} segment */
    function box(segment) {
      const [start, stop, label] = segment;
      const text = tokens.slice(start, stop).join(" ");
      const attributes = {
        "data-entity": Boolean(labelset.scheme && label && label !== "O"),
        "data-outside": Boolean(labelset.scheme && label === "O"),
        "data-changed": changed.some((other) => String(other) === String(segment)),
        "--hue": hueOf(label ?? "") ?? 80,
      };
      const inside = words.slice(start, stop).map((word, place) => [place > 0 && " ", word]);
      const parts = [h("span.words", { dir: directionOf(text) }, inside), h("bdi.tag", null, label ?? "·")];
      return [markFor(tokens[start]), h("span.segment", attributes, parts), markFor(tokens[stop - 1]), " "];
    }
    fill(element, segments.map(box));
    select(Math.min(...asked), Math.max(...asked));
    requestAnimationFrame(reveal);
    return element;
  }

  /** @param {boolean} rightwards @param {boolean} extending */
  function move(rightwards, extending) {
    const step = rightwards === (dir === "rtl") ? -1 : 1;
    if (extending) select(anchor, Math.min(Math.max(focus + step, 0), tokens.length - 1));
    else selectSegment(step > 0 ? selection()[1] : selection()[0] - 1);
    reveal();
  }

  /** The token under the pointer, or the first one above the tag under it. @param {MouseEvent} event */
  function pointedAt({ x, y }) {
    const target = document.elementFromPoint(x, y);
    const within = target?.closest(".word") ?? target?.closest(".segment");
    const at = words.findIndex((word) => within?.contains(word));
    return at < 0 ? null : { at, isWord: within === words[at] };
  }

  /** @param {PointerEvent} event */
  function press(event) {
    const found = pointedAt(event);
    [isTouch, touched] = [event.pointerType === "touch", found?.at];
    if (!found || event.button || isTouch) return;
    if (event.shiftKey) select(anchor, found.at);
    else if (found.isWord) select(found.at, found.at);
    else selectSegment(found.at);
  }

  /** @param {PointerEvent} event */
  function drag(event) {
    const found = event.buttons === 1 && touched != null && pointedAt(event);
    if (!found || !found.isWord || (found.at === touched && (isTouch || anchor !== touched))) return;
    select(isTouch ? (touched ?? anchor) : anchor, found.at);
  }

  /** A finger has no Shift, so a second tap extends the first. @param {MouseEvent} event */
  function tap(event) {
    const found = isTouch && pointedAt(event);
    if (!found) return;
    if (!found.isWord) selectSegment(found.at);
    else if (mayExtend) select(anchor, found.at);
    else {
      select(found.at, found.at);
      mayExtend = true;
    }
  }

  return { draw, selection, move };
}
