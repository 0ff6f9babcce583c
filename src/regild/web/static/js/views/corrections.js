// The model's corrections, by kind, to look over before they are applied.

import { call, isLead, session } from "../api.js";
import { button, empty, field, fill, fillLater, h, problem, select } from "../dom.js";
import { chance, number, plural } from "../format.js";
import { deeds } from "../journal.js";
import { catchUp, correction } from "../labelset.js";
import { newKey } from "../outbox.js";
import { askForAudit } from "../parts/estimate.js";
import { excerpt, itemLink } from "../parts/excerpt.js";
import { toast } from "../parts/toast.js";
import { resetQueue } from "../review/queue.js";
import { chooseApproach } from "../review/teaching.js";
import { go, link, refresh } from "../router.js";
import { lasting } from "../storage.js";

const CONFIDENCES = [
  ["0", "Wherever it is expected to help"],
  ["0.8", "Only if 80% sure"],
  ["0.9", "Only if 90% sure"],
  ["0.99", "Only if 99% sure"],
];
const WITH_EXAMPLES_OPEN = 30;

/** What the lead last chose. A new run replaces the last, and must not bring back a kind that was left out of it. */
function lastChoice() {
  const place = `corrections ${session.project}`;
  const { confidence = "0", leftOut = [] } = lasting.get(place) ?? {};
  const choice = {
    /** @type {string} */
    confidence,
    /** @type {Set<string>} */
    leftOut: new Set(leftOut),
    save: () => lasting.set(place, { confidence: choice.confidence, leftOut: [...choice.leftOut] }),
  };
  return choice;
}

/** @param {CorrectionKind} kind */
const nameOf = (kind) => JSON.stringify([kind.old, kind.new]);

/** @param {Teaching} progress */
function standingRun({ applied }) {
  return h(
    "section.panel.applied",
    null,
    h(
      "p",
      null,
      h("strong", null, `The model has corrected ${plural(applied, "label")}.`),
      " No person has checked them: an audit says how many it got right.",
    ),
    h(
      "div.row",
      null,
      isLead() && button("solid.primary", { onclick: askForAudit }, "Audit a sample…"),
      h("a.solid", { href: link("browse", { state: "auto-corrected" }) }, "Browse them"),
      isLead() && h("a.solid", { href: link("overview") }, "Download"),
      isLead() && h("a.solid", { href: link("history") }, "Undo in History"),
    ),
  );
}

/** @type {View} */
export function corrections(screen, _params, place) {
  const choice = lastChoice();
  const [results, footer, complaint] = [h("div.stack"), h("div.list-footer"), h("div")];
  const teach = () => chooseApproach(true).then(() => go("review"), complain);
  /** @param {Error} error */
  const complain = (error) => fill(complaint, problem(error));
  /** @type {CorrectionKind[]} */
  let kinds = [];
  let applied = 0;

  /** @param {CorrectionKind} kind @param {number} rank */
  function kindRow(kind, rank) {
    const box = h("input", { type: "checkbox", checked: !choice.leftOut.has(nameOf(kind)), disabled: !isLead() });
    box.addEventListener("change", () => {
      choice.leftOut[box.checked ? "delete" : "add"](nameOf(kind));
      choice.save();
      drawFooter();
    });
    const figures = [
      h("strong", null, number(kind.count)),
      h("span.quiet.standing", null, `${chance(kind.confidence)} sure`),
    ];
    const examples = kind.examples.map((one) =>
      h(
        "li",
        null,
        h("a", { href: itemLink(one.ticket) }, excerpt(one), h("span.quiet.standing", null, chance(one.confidence))),
      ),
    );
    return h(
      "li.kind",
      null,
      h("label", null, box, h("span.grow", null, correction(kind.old, kind.new)), figures),
      rank < WITH_EXAMPLES_OPEN
        ? h("ul", null, examples)
        : examples.length > 0 && h("details", null, h("summary", null, "Examples"), h("ul", null, examples)),
    );
  }

  function drawFooter() {
    const count = kinds.reduce((sum, kind) => sum + (choice.leftOut.has(nameOf(kind)) ? 0 : kind.count), 0);
    const caption = `Apply ${plural(count, "correction")}${applied ? `, in place of the ${number(applied)}` : ""}`;
    fill(
      footer,
      isLead()
        ? [
            kinds.length > 0 &&
              button(applied ? "solid" : "solid.primary", { onclick: apply, disabled: !count }, caption),
            button(
              kinds.length ? "solid" : "solid.primary",
              { onclick: teach },
              kinds.length ? "Teach it more" : "Teach the model",
            ),
          ]
        : h("p.quiet", null, "A lead can apply them."),
      complaint,
    );
  }

  // Not through the outbox: sent again later, it would apply corrections that no one had looked over.
  async function apply() {
    fill(footer, h("p.quiet", { role: "status" }, "Correcting…"));
    const leftOut = kinds.filter((kind) => choice.leftOut.has(nameOf(kind))).map((kind) => [kind.old, kind.new]);
    const [key, body] = [newKey(), { min_confidence: Number(choice.confidence), leave_out: leftOut }];
    const done = await call("corrections/apply", { ...body, key }).catch((error) => void complain(error));
    if (!done) return drawFooter();
    const summary = `The model corrected ${plural(done.changed, "label")}`;
    if (done.action) deeds.push({ key, summary });
    resetQueue();
    toast(done.action ? `${summary}. U takes that back.` : "These corrections are applied already.");
    if (!screen.isConnected) return;
    scrollTo(0, 0);
    refresh();
  }

  async function load() {
    fill(footer);
    await catchUp();
    const found = await call("corrections", { min_confidence: Number(choice.confidence) });
    const { progress } = found;
    [kinds, applied] = [found.kinds, progress.applied];
    drawFooter();
    const spared = found.protected > 0 && ` It leaves alone ${plural(found.protected, "label")} in test data.`;
    return [
      applied > 0 && standingRun(progress),
      kinds.length
        ? [
            applied > 0 && h("h2", null, "To run it again, in place of those"),
            h("p.quiet", null, progress.message, spared),
            h("ul.rows.kinds", null, kinds.map(kindRow)),
          ]
        : empty("No corrections are ready", h("p", null, progress.message, spared)),
    ];
  }

  const menu = select(CONFIDENCES, choice.confidence);
  menu.addEventListener("change", () => {
    choice.confidence = menu.value;
    choice.save();
    fillLater(results, load);
  });
  const about = "The model's labels for what no one has reviewed. Untick a kind to leave it out.";
  const title = h("div", null, h("h1", null, "Auto-correct"), h("p.quiet", null, about));
  fill(screen, h("div.screen-head.split", null, title, field("Correct", menu)), results, footer);
  fillLater(results, load).then(() => screen.isConnected && place && scrollTo(0, place.scroll));
  return { place: () => ({ scroll: scrollY, pages: 1, focused: -1 }) };
}
