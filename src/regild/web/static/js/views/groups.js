// Everything that can be settled a group at a time.

import { call, session } from "../api.js";
import { fill, fillLater, h } from "../dom.js";
import { number, plural } from "../format.js";
import { catchUp } from "../labelset.js";
import { pagedList } from "../parts/pages.js";
import { link } from "../router.js";
import { duplicateGroups, duplicateRow } from "./duplicates.js";
import { patternReach, patternTitle } from "./pattern.js";
import { uninformativeTitle } from "./uninformative.js";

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

/** @param {DuplicateGroup[]} groups */
async function uninformative(groups) {
  const found = await call("uninformative", {});
  const rows = groups.filter((group) => group.uninformative).map(duplicateRow);
  if (found.size) rows.unshift(row(link("uninformative"), uninformativeTitle(found)));
  return rowsOr(rows, "None. Exclude a login, error or empty page, and those like it appear here.");
}

/** @type {View} */
export function groups(screen, _params, place) {
  const ready = catchUp();
  const firstGroups = ready.then(() => duplicateGroups());
  const duplicates = pagedList(async (offset = 0) => {
    const { total, groups } = await (offset ? duplicateGroups(offset) : firstGroups);
    const rows = groups.filter((group) => offset || !group.uninformative).map(duplicateRow);
    const next = offset + groups.length;
    const extent = !offset && next < total && h("p.quiet.list-summary", null, plural(total, "group"));
    return { content: [extent, rowsOr(rows, "None.")], next: next < total ? next : undefined };
  }, "Show more");
  const [systematic, blank] = [h("div"), h("div")];
  /** @param {string} title @param {Content} body */
  const section = (title, body) => h("section.group-kind", null, h("h2", null, title), body);
  const about = "Each opens as a list to untick. Nothing changes until you apply it.";
  fill(
    screen,
    h("div.screen-head", null, h("h1", null, "Groups"), h("p.quiet", null, about)),
    section("Systematic errors", systematic),
    session.task !== "tokens" && section("Uninformative items", blank),
    section("Duplicates", duplicates.element),
  );
  fillLater(systematic, () => ready.then(patterns));
  fillLater(blank, async () => uninformative((await firstGroups).groups));
  duplicates.show(place);
  // After a group is settled, its place holds another, which a stray Enter must not open.
  return { place: () => ({ ...duplicates.place(), focused: -1 }) };
}
