// Everything that can be settled a group at a time.

import { call, session } from "../api.js";
import { fill, fillLater, h } from "../dom.js";
import { number } from "../format.js";
import { catchUp, pill } from "../labelset.js";
import { snippet } from "../parts/excerpt.js";
import { link } from "../router.js";
import { uninformativeTitle } from "./crawl.js";
import { patternReach, patternTitle } from "./pattern.js";

const SAMENESS = {
  bytes: "identical files",
  text: "identical texts",
  tree: "pages with one layout",
  near: "nearly identical texts",
};

/** @param {string} href @param {Content[]} content */
const row = (href, ...content) => h("li", null, h("a", { href }, content));
/** @param {Content[]} rows @param {string} otherwise */
const rowsOr = (rows, otherwise) => (rows.length ? h("ul.rows.hits", null, rows) : h("p.quiet.none", null, otherwise));

async function patterns() {
  /** @param {Offer} offer */
  const offerRow = (offer) =>
    row(
      link("pattern", offer.pattern),
      h("span.row.grow", null, patternTitle(offer.pattern), h("span.quiet", null, patternReach(offer))),
      h(
        "span.quiet",
        null,
        `${number(offer.agreeing)} of ${number(offer.agreeing + offer.against)} recent answers agree`,
      ),
    );
  const otherwise = "None yet. They appear when answers repeat a correction. To make your own, search in Browse.";
  return rowsOr((await call("patterns")).map(offerRow), otherwise);
}

async function uninformative() {
  const found = await call("uninformative", {});
  const otherwise = "None. Exclude a login, error or empty page, and those like it appear here.";
  return rowsOr(found.size ? [row(link("uninformative"), uninformativeTitle(found))] : [], otherwise);
}

async function duplicates() {
  /** @param {DuplicateGroup} group */
  const groupRow = ({ kind, size, conflict, ids, labels, excerpt }) =>
    row(
      link("duplicates", { kind, id: ids }),
      snippet(excerpt || "(blank)"),
      session.task !== "tokens" &&
        h(
          "span.pills",
          null,
          labels.map(([name]) => pill(name)),
        ),
      h(
        "span.row",
        null,
        conflict && h("span.badge", { "data-state": "disputed" }, "labels differ"),
        h("span.quiet", null, `${number(size)} ${SAMENESS[kind]}`),
      ),
    );
  return rowsOr((await call("duplicates")).map(groupRow), "None.");
}

/** @type {View} */
export function groups(screen) {
  /** @param {string} title @param {() => Promise<Content>} load */
  function section(title, load) {
    const body = h("div");
    fillLater(body, () => catchUp().then(load));
    return h("section.group-kind", null, h("h2", null, title), body);
  }
  fill(
    screen,
    h(
      "div.screen-head",
      null,
      h("h1", null, "Groups"),
      h("p.quiet", null, "Each opens as a list to untick. Nothing changes until you apply it."),
    ),
    section("Systematic errors", patterns),
    session.task !== "tokens" && section("Uninformative items", uninformative),
    section("Duplicates", duplicates),
  );
}
