// Why a case is here: the model's doubt, its reasons, and the items that they point to.

import { h, meter } from "../dom.js";
import { chance } from "../format.js";
import { correction, pill } from "../labelset.js";
import { bracketed } from "../parts/excerpt.js";
import { MODES } from "./modes.js";

/** @param {Case} shown */
export function evidence({ ticket, score, reasons, neighbours }) {
  // Only the default method's score is a probability.
  const isChance = score != null && ticket.method === "default" && ["fix", "recheck"].includes(ticket.mode);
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
    neighbours.length > 0 &&
      h("section", null, h("h2", null, "Nearest items"), h("ul.neighbours", null, neighbours.map(neighbour))),
  ];
}

/** @param {Neighbour} neighbour */
function neighbour({ text, label, imported_label: imported, kind, position }) {
  const corrected = label !== imported && imported !== "(unlabelled)";
  const labels = corrected ? correction(imported, label) : pill(label);
  return h(
    "li",
    null,
    bracketed(text, position != null),
    h("span.row", null, labels, kind === "duplicate" && h("span.quiet", null, "duplicate")),
  );
}
