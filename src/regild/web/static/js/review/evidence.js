// Why a case is here: the model's doubt, its reasons, and the items that they point to.

import { h, meter } from "../dom.js";
import { chance } from "../format.js";
import { correction, pills } from "../labelset.js";
import { inContext } from "../parts/excerpt.js";
import { link } from "../router.js";
import { MODES } from "./modes.js";

/** @param {Case} shown */
export function evidence(shown) {
  const { ticket, score, reasons, neighbours } = shown;
  // Only the default method's score is a probability.
  const isChance = score != null && ticket.method === "default" && ["fix", "teach", "recheck"].includes(ticket.mode);
  const lines = reasons.length ? reasons : [MODES[ticket.mode]?.about].filter(Boolean);
  return [
    h(
      "section",
      null,
      h("h2", null, "Why this case"),
      isChance &&
        h("p.doubt", null, h("span", null, h("strong", null, chance(score)), " likely to be wrong"), meter(score)),
      h(
        "ul.reasons",
        null,
        lines.map((reason) => h("li", null, reason)),
      ),
    ),
    provenance(shown),
    neighbours.length > 0 &&
      h("section", null, h("h2", null, "Nearest items"), h("ul.neighbours", null, neighbours.map(neighbour))),
  ];
}

/** What came with the item: its split and metadata, and what its raters and other models said. @param {Case} shown */
export function provenance({ facts, votes, other_labels: others }) {
  /** @param {string} title @param {[string, Content][]} rows */
  function list(title, rows) {
    const lines = rows.map(([name, value]) => [h("dt", null, h("bdi", null, name)), h("dd", null, value)]);
    return rows.length > 0 && h("section", null, h("h2", null, title), h("dl.facts", null, lines));
  }
  /** @param {string} column @param {string} value */
  const toBrowse = (column, value) =>
    h("a", { href: link("browse", { where: JSON.stringify({ [column]: [value] }) }) }, h("bdi", null, value));
  return [
    list(
      "About this item",
      facts.map(([column, value]) => [column, toBrowse(column, value)]),
    ),
    list(
      "Other labels",
      [...others, ...votes].map(([name, label]) => [name ?? "a rater", pills(label)]),
    ),
  ];
}

/** @param {Neighbour} neighbour */
function neighbour({ parts, names, imported_names: imported, kind }) {
  const labels = imported && String(imported) !== String(names) ? correction(imported, names) : pills(names);
  const remark = kind === "duplicate" && h("span.quiet", null, "duplicate");
  return h("li", null, inContext(parts), h("span.row", null, labels, remark));
}
