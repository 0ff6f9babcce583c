// Search, with filters by label, state and score.

import { call, session } from "../api.js";
import { button, empty, field, fill, form, h, select } from "../dom.js";
import { capital, chance, plural } from "../format.js";
import { byTheModel, catchUp, correction, pill, pills } from "../labelset.js";
import { excerpt, itemLink } from "../parts/excerpt.js";
import { pagedList } from "../parts/pages.js";
import { pickLabel } from "../parts/picker.js";
import { whereFilter } from "../parts/where.js";
import { go, remember } from "../router.js";

const STATES = [
  "unreviewed",
  "reviewed",
  "corrected",
  "auto-corrected",
  "confirmed",
  "labelled",
  "unlabelled",
  "skipped",
  "disputed",
  "excluded",
  "difficult",
  "noted",
];
/** @type {Record<string, { caption: string, range: object }>} */
const SCORES = {
  "": { caption: "Any", range: {} },
  "over-90": { caption: "Over 90%", range: { min_score: 0.9 } },
  "over-50": { caption: "Over 50%", range: { min_score: 0.5 } },
  "over-10": { caption: "Over 10%", range: { min_score: 0.1 } },
  "under-10": { caption: "Under 10%", range: { max_score: 0.1 } },
};
const ORDERS = [
  ["", "Most suspect first"],
  ["corpus", "Corpus order"],
];
const TYPING_PAUSE = 200;

/** @param {Hit["remarks"][number]} remark */
const remarkLine = ({ reviewer, note, difficult }) =>
  h(
    "span.row.remark",
    null,
    h("bdi.quiet", null, reviewer),
    difficult && h("span.badge", null, "difficult"),
    note && h("q", null, h("bdi", null, note)),
  );

/** @type {View} */
export function browse(screen, params, place) {
  const chosen = Object.fromEntries(
    ["text", "label", "state", "score", "order", "where"].map((name) => [name, params.get(name) ?? ""]),
  );
  const [labelFilter, results] = [h("div.field"), pagedList(page, "Show more")];
  const words = () => chosen.text.replaceAll('"', " ").split(/\s+/).filter(Boolean);
  const where = () => JSON.parse(chosen.where || "{}");
  let timer = 0;

  /** @param {string} name @param {string} value */
  function set(name, value) {
    chosen[name] = value;
    remember(chosen);
    drawLabelFilter();
    results.show();
  }

  async function page(offset = 0) {
    await catchUp();
    const { range } = SCORES[chosen.score] ?? SCORES[""];
    const { text, label, state, order } = chosen;
    const { total, hits } = await call("search", {
      text,
      label: label || null,
      state: state || null,
      where: where(),
      ...range,
      by_score: !order,
      offset,
    });
    if (!total) return { content: empty("Nothing matches", h("p", null, "Try fewer words, or clear a filter.")) };
    const summary = h(
      "div.list-summary",
      null,
      h("span.quiet", { role: "status" }, plural(total, "result")),
      groupActions(),
    );
    const next = offset + hits.length < total ? offset + hits.length : undefined;
    return { content: [!offset && summary, h("ul.rows.hits", null, hits.map(hitRow))], next };
  }

  /** @param {Hit} hit */
  function hitRow(hit) {
    const standing = hit.auto_label
      ? byTheModel()
      : hit.score == null
        ? h("span.badge", { "data-state": hit.state }, hit.state)
        : h("span.quiet", null, `${chance(hit.score)} suspect`);
    return h(
      "li",
      null,
      h(
        "a",
        { href: itemLink(hit.ticket) },
        hit.remarks.length
          ? h("span.named-excerpt", null, excerpt(hit, words()), hit.remarks.map(remarkLine))
          : excerpt(hit, words()),
        hit.auto_label ? correction(hit.label, hit.auto_label) : pills(hit.label),
        h("span.standing", null, standing),
      ),
    );
  }

  /** What the search finds can be fixed as a group, whether or not any answer has revealed it. */
  function groupActions() {
    const old = chosen.label || null;
    /** @param {string | null} was @param {string | null} now */
    const open = (was, now) =>
      go("pattern", { old: was, new: now, words: session.task === "tokens" ? words() : chosen.text.split(/\s+/) });
    /** @param {string} caption @param {string} title @param {string | null} was */
    const ask = (caption, title, was) =>
      button("solid.small", { onclick: () => pickLabel(title, (now) => open(was, now)) }, caption);
    // A group is all that has the words and the label, so it would reach beyond the part that is kept to.
    if (chosen.where || (!old && !chosen.text.trim())) return null;
    if (session.task !== "multi") return ask("Change as a group…", "Change them to", old);
    return h(
      "div.row",
      null,
      chosen.text.trim() && !old && ask("Add a label to these…", "Add the label", null),
      old && [
        ask("Replace this label…", "Replace it by", old),
        button("solid.small", { onclick: () => open(old, null) }, "Remove this label"),
      ],
    );
  }

  function drawLabelFilter() {
    const pick = () => pickLabel("Filter by label", (name) => set("label", name), { mayCreate: false });
    const control = chosen.label
      ? button("select-like", { onclick: () => set("label", ""), title: "Clear this filter" }, pill(chosen.label), "×")
      : button("select-like", { onclick: pick, "aria-label": "Any label" }, "Any");
    fill(labelFilter, h("span", null, "Label"), control);
  }

  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(() => set("text", box.value), TYPING_PAUSE);
  }

  /** @param {number} by */
  function step(by) {
    const links = [box, ...results.links()];
    const at = links.findIndex((one) => one === document.activeElement);
    links[Math.max(at, 0) + by]?.focus();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    step(1);
  }

  const box = h("input", {
    type: "search",
    value: chosen.text,
    placeholder: 'Words, a "phrase", a note or an id',
    dir: "auto",
    oninput,
    onkeydown,
  });
  /** @param {string} caption @param {string} name @param {string[][]} options */
  const menu = (caption, name, options) =>
    field(caption, select(options, chosen[name], { onchange: (event) => set(name, event.target.value) }));
  fill(
    screen,
    h("h1.spoken", null, "Browse"),
    form(
      "filters",
      oninput,
      field("Search", box),
      labelFilter,
      menu("State", "state", [["", "Any"], ...STATES.map((state) => [state, capital(state)])]),
      menu(
        "Suspicion",
        "score",
        Object.entries(SCORES).map(([name, { caption }]) => [name, caption]),
      ),
      menu("Order", "order", ORDERS),
      whereFilter(where(), (now) => set("where", Object.keys(now).length ? JSON.stringify(now) : "")),
    ),
    results.element,
  );
  drawLabelFilter();
  results.show(place);
  if (!place) box.focus();
  return {
    keys: { "/": () => box.select(), ArrowDown: () => step(1), ArrowUp: () => step(-1) },
    place: results.place,
    leave: () => clearTimeout(timer),
  };
}
