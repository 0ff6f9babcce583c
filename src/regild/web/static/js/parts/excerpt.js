// A case in one line of a list.

import { directionOf, hasRightToLeft } from "../direction.js";
import { h } from "../dom.js";
import { link } from "../router.js";

const CONTEXT = 12;

/** @param {{ row: number | null, positions: number[] }} place */
export const itemLink = ({ row, positions }) => link("item", { row, at: positions });

/** @param {string} text @param {Content} content */
export const snippet = (text, content = text) => h("span.excerpt", { dir: directionOf(text), title: text }, content);

/** The text with each of `words` marked. @param {string} text @param {string[]} words */
function marked(text, words) {
  const escaped = words.filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (!escaped.length) return text;
  const parts = text.split(new RegExp(`(${escaped.join("|")})`, "iu"));
  return parts.map((part, place) => (place % 2 ? h("mark", null, part) : part));
}

/** @param {Excerpt} parts */
export function inContext({ before, marked: words, after }) {
  const text = [before, words, after].join(" ").trim() || "(blank)";
  return snippet(text, words ? [before, " ", h("mark", null, words), " ", after] : text);
}

/**
 * Tokens line up in a column, as in a concordance, so that the odd one out is easy to see.
 * @param {ListedCase} shown @param {string[]} words
 */
export function excerpt({ text, tokens, ticket: { positions } }, words = []) {
  if (!tokens || positions.length === tokens.length) return snippet(text, marked(text.trim() || "(blank)", words));
  const [start, stop] = [Math.min(...positions), Math.max(...positions) + 1];
  /** @param {number} from @param {number} to */
  const run = (from, to) => tokens.slice(Math.max(from, 0), to).join(" ");
  const [before, own, after] = [run(start - CONTEXT, start), run(start, stop), run(stop, stop + CONTEXT)];
  // The column would cut through a run of words that goes the other way, and so put them in the wrong order.
  const dir = directionOf(text);
  const isAgainst = dir === "rtl" ? !hasRightToLeft(own) : hasRightToLeft(own);
  if (isAgainst) return inContext({ before, marked: own, after });
  return h(
    "span.concordance",
    { dir },
    h("span.before", null, h("span", null, before)),
    h("span.after", null, h("mark", null, own), " ", after),
  );
}
