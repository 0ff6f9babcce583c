// A case in one line of a list.

import { h } from "../dom.js";
import { link } from "../router.js";

const CONTEXT = 12;

export const itemLink = ({ row, positions }) => link("item", { row, at: positions });

/** The text with each of `words` marked. */
function marked(text, words = []) {
  const escaped = words.filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (!escaped.length) return text;
  const parts = text.split(new RegExp(`(${escaped.join("|")})`, "iu"));
  return parts.map((part, place) => (place % 2 ? h("mark", null, part) : part));
}

/** Tokens line up in a column, as in a concordance, so that the odd one out is easy to see. */
export function excerpt({ text, tokens, ticket }, words) {
  if (!tokens || ticket.positions.length === tokens.length)
    return h("span.excerpt", { dir: "auto", title: text }, marked(text.trim() || "(blank)", words));
  const [start, stop] = [ticket.positions[0], ticket.positions.at(-1) + 1];
  const run = (from, to) => tokens.slice(Math.max(from, 0), to).join(" ");
  return h(
    "span.concordance",
    { dir: "auto" },
    h("span.before", null, h("span", null, run(start - CONTEXT, start))),
    h("span.after", null, h("mark", null, run(start, stop)), " ", run(stop, stop + CONTEXT)),
  );
}

/** An excerpt from the server, in which a token stands in [brackets]. */
export function bracketed(text, isToken) {
  const parts = isToken && text.match(/^(.*?)(?<=^| )\[(\S.*?)\](?= |$)(.*)$/s);
  return h("span.excerpt", { dir: "auto" }, parts ? [parts[1], h("mark", null, parts[2]), parts[3]] : text);
}
