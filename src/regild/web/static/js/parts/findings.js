// What `regild check` finds in the corpus, with no review.

import { call, isLead } from "../api.js";
import { button, h } from "../dom.js";
import { pill } from "../labelset.js";
import { link } from "../router.js";
import { askForAudit } from "./estimate.js";
import { snippet } from "./excerpt.js";

/** @param {string} screen @param {string} caption */
const toScreen = (screen, caption, values = {}) => h("a.solid.small", { href: link(screen, values) }, caption);
const toGroups = () => toScreen("groups", "Settle them in Groups");
const toLabels = () => toScreen("labels", "Define or merge them in Labels");

/** Where the page can take the next step, in place of a command. @type {Record<string, (finding: Finding) => Content>} */
const STEPS = {
  suspects: () => isLead() && button("solid.small", { onclick: askForAudit }, "Audit a sample for the true rate…"),
  group: ({ detail: { column = "", value } }) =>
    toScreen("browse", "Browse this group", { where: JSON.stringify({ [column]: [value] }) }),
  conflict: toGroups,
  blank: toGroups,
  boilerplate: toGroups,
  overlap: toLabels,
  tiny_class: toLabels,
};

/** @type {{ counts: string, found: Promise<Finding[]> } | undefined} */
let last;

/** The check is slow on a large corpus, so it is repeated only when the project has changed. @param {Status} status */
export function findingsAt(status) {
  const counts = JSON.stringify(status);
  if (last?.counts !== counts) {
    last = { counts, found: call("findings") };
    last.found.catch(() => (last = undefined));
  }
  return last.found;
}

/** @param {Finding} finding */
function findingRow(finding) {
  const { kind, title, statement, next_step: step, examples } = finding;
  const rows = examples.map(({ id, text, label, note }) => {
    const found = h("a", { href: link("browse", { text: id }) }, snippet(text || "(blank)"));
    return h("li", null, found, h("span.row", null, label && pill(label), h("bdi.quiet", null, note)));
  });
  return h(
    "li.stack",
    null,
    h("p", null, h("strong", null, `${title}. `), statement),
    rows.length > 0 && h("details", null, h("summary", null, "Examples"), h("ul.neighbours", null, rows)),
    h("div", null, kind in STEPS ? STEPS[kind](finding) : h("p.quiet", null, step)),
  );
}

/** @param {Finding[]} findings */
export const findingsPanel = (findings) => findings.length > 0 && h("ul.findings", null, findings.map(findingRow));
