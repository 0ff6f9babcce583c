// Search, with filters by label, state and score.

import { call, session } from "../api.js";
import { button, empty, field, fill, fillLater, form, h, select } from "../dom.js";
import { capital, chance, plural } from "../format.js";
import { labelsLoaded, pill, pills } from "../labelset.js";
import { settled } from "../outbox.js";
import { excerpt, itemLink } from "../parts/excerpt.js";
import { pickLabel } from "../parts/picker.js";
import { go, remember } from "../router.js";

const STATES = [
  "unreviewed",
  "reviewed",
  "corrected",
  "confirmed",
  "labelled",
  "unlabelled",
  "skipped",
  "disputed",
  "excluded",
  "difficult",
  "noted",
];
const SCORES = [
  ["", "Any"],
  ["0.9-1", "Over 90%"],
  ["0.5-1", "Over 50%"],
  ["0.1-1", "Over 10%"],
  ["0-0.1", "Under 10%"],
];
const ORDERS = [
  ["", "Most suspect first"],
  ["corpus", "Corpus order"],
];
const TYPING_PAUSE = 200;

export function browse(screen, params) {
  const chosen = Object.fromEntries(
    ["text", "label", "state", "score", "order"].map((name) => [name, params.get(name) ?? ""]),
  );
  const [labelFilter, results] = [h("div.field"), h("div")];
  const words = () => chosen.text.replaceAll('"', " ").split(/\s+/).filter(Boolean);
  let timer;

  function set(name, value) {
    chosen[name] = value;
    remember(chosen);
    drawLabelFilter();
    fillLater(results, page);
  }

  async function page(offset = 0) {
    await Promise.all([labelsLoaded(), settled()]);
    const [min_score, max_score] = (chosen.score || "0-1").split("-").map(Number);
    const { text, label, state, order } = chosen;
    const { total, hits } = await call("search", {
      text,
      label: label || null,
      state: state || null,
      min_score,
      max_score,
      by_score: !order,
      offset,
    });
    if (!total) return empty("Nothing matches", h("p", null, "Try fewer words, or clear a filter."));
    const more = h("div");
    const showMore = () => fillLater(more, () => page(offset + hits.length));
    fill(
      more,
      offset + hits.length < total && h("div.list-end", null, button("solid", { onclick: showMore }, "Show more")),
    );
    const summary = h(
      "div.list-summary",
      null,
      h("span.quiet", { role: "status" }, plural(total, "result")),
      groupActions(),
    );
    return [!offset && summary, h("ul.rows.hits", null, hits.map(hitRow)), more];
  }

  function hitRow(hit) {
    const standing =
      hit.score == null
        ? h("span.badge", { "data-state": hit.state }, hit.state)
        : h("span.quiet", null, `${chance(hit.score)} suspect`);
    return h(
      "li",
      null,
      h(
        "a",
        { href: itemLink(hit.ticket) },
        excerpt(hit, words()),
        pills(hit.label),
        h("span.standing", null, standing),
      ),
    );
  }

  /** What the search finds can be fixed as a group, whether or not any answer has revealed it. */
  function groupActions() {
    const old = chosen.label || null;
    const open = (was, now) =>
      go("pattern", { old: was, new: now, words: session.task === "tokens" ? words() : chosen.text.split(/\s+/) });
    const ask = (caption, title, was) =>
      button("solid.small", { onclick: () => pickLabel(title, (now) => open(was, now)) }, caption);
    if (!old && !chosen.text.trim()) return null;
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
    const pick = () =>
      labelsLoaded().then(() => pickLabel("Filter by label", (name) => set("label", name), { mayCreate: false }));
    const control = chosen.label
      ? button("select-like", { onclick: () => set("label", ""), title: "Clear this filter" }, pill(chosen.label), "×")
      : button("select-like", { onclick: pick, "aria-label": "Any label" }, "Any");
    fill(labelFilter, h("span", null, "Label"), control);
  }

  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(() => set("text", box.value), TYPING_PAUSE);
  }

  function step(by) {
    const links = [box, ...results.querySelectorAll("a")];
    links[Math.max(links.indexOf(document.activeElement), 0) + by]?.focus();
  }

  function onkeydown(event) {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    step(1);
  }

  const box = h("input", {
    type: "search",
    value: chosen.text,
    placeholder: 'Words, a "phrase" or an id',
    dir: "auto",
    oninput,
    onkeydown,
  });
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
      menu("Suspicion", "score", SCORES),
      menu("Order", "order", ORDERS),
    ),
    results,
  );
  set("text", chosen.text);
  box.focus();
  return {
    keys: { "/": () => box.select(), ArrowDown: () => step(1), ArrowUp: () => step(-1) },
    leave: () => clearTimeout(timer),
  };
}
