// The bar at the top: sections, who is reviewing, whether everything is saved, and long work under way.

import { call, changeReviewer, Refusal, session, signOut } from "./api.js";
import { button, field, fill, form, h, meter, part } from "./dom.js";
import { number, plural } from "./format.js";
import { discard, outbox, retry } from "./outbox.js";
import { dialog } from "./parts/dialog.js";
import { showHelp } from "./parts/help.js";
import { link, navigation, screenName } from "./router.js";
import { lasting } from "./storage.js";

export const SECTIONS = [
  { name: "review", title: "Review", key: "r" },
  { name: "corrections", title: "Auto-correct", key: "c" },
  { name: "groups", title: "Groups", key: "g", also: ["pattern", "duplicates", "uninformative"] },
  { name: "browse", title: "Browse", key: "/", also: ["item"] },
  { name: "history", title: "History", key: "h" },
  { name: "overview", title: "Overview", key: "o" },
  { name: "labels", title: "Labels", key: "t" },
];

export function buildShell() {
  const nav = h("nav", { "aria-label": "Sections" });
  const saveState = h("span.save-state");
  fill(
    part("bar"),
    h("span.brand", null, h("img", { src: "icon.svg", alt: "regild" }), h("bdi", null, session.name)),
    nav,
    h(
      "div.bar-end",
      null,
      saveState,
      button("plain.who", { onclick: showReviewer, title: "Who is reviewing" }, h("bdi", null, session.reviewer)),
      button("plain.theme", { onclick: switchTheme, "aria-label": "Switch between light and dark" }),
      button("plain", { onclick: showHelp, "aria-label": "Keys and help" }, "?"),
    ),
  );
  navigation.addEventListener("change", () => fill(nav, SECTIONS.map(sectionLink)));
  outbox.addEventListener("change", () => showSaving(saveState));
  showSaving(saveState);
  document.documentElement.dataset.theme = lasting.get("theme") ?? "";
  watchActivity();
}

/** @param {{ name: string, title: string, also?: string[] }} section */
function sectionLink({ name, title, also = [] }) {
  return h("a", { href: link(name), "aria-current": [name, ...also].includes(screenName()) && "page" }, title);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  lasting.set("theme", (dataset.theme = isDark ? "light" : "dark"));
}

function showReviewer() {
  if (session.invited) {
    const who = h("p", null, "You are signed in as ", h("bdi", null, session.reviewer), `, a ${session.role}.`);
    return dialog("Reviewer", who, h("div.row", null, button("solid", { onclick: signOut }, "Sign out")));
  }
  const name = h("input", { value: session.reviewer, required: true, maxlength: 200, pattern: ".*\\S.*", dir: "auto" });
  const save = h("div.row", null, h("button.solid.primary", null, "Review under this name"));
  dialog(
    "Reviewer",
    form("stack", () => changeReviewer(name.value.trim()), field("Your name, kept with each answer", name), save),
  );
  name.select();
}

/** @param {HTMLElement} saveState */
function showSaving(saveState) {
  const { waiting, refused, trouble } = outbox;
  const state = trouble || refused.length ? "unsaved" : waiting.length ? "saving" : "saved";
  saveState.dataset.state = state;
  saveState.textContent = state === "unsaved" ? "Not saved" : state === "saving" ? "Saving" : "Saved";

  const again = () => button("solid", { onclick: retry }, "Try now");
  /** @param {Letter} letter */
  const drop = (letter) => button("solid", { onclick: () => discard(letter) }, "Discard");
  /** @param {string} text @param {Content[]} buttons */
  const banner = (text, ...buttons) => h("div.banner", null, h("p", null, text), buttons);
  const held = `${plural(waiting.length, "change")} not saved yet, but kept in this browser and being retried.`;
  const isServerFault = trouble instanceof Refusal && trouble.status === 500;
  const banners = [
    trouble && banner(`${held} ${trouble.message}`, again(), isServerFault && drop(waiting[0])),
    refused.map((letter) => banner(`Not saved: ${letter.summary}. ${letter.reason}`, again(), drop(letter))),
  ];
  const shown = part("trouble");
  // Drawn again only when it differs, or each retry would take the focus and be read out.
  if (h("div", null, banners).textContent !== shown.textContent) fill(shown, banners);
}

async function watchActivity() {
  const { steps, problem } = await call("activity").catch(() => ({ steps: [], problem: null }));
  /** @param {{ done: number, total: number | null }} step */
  const count = ({ done, total }) =>
    !!total && [meter(done / total), h("span", { "aria-hidden": "true" }, `${number(done)} of ${number(total)}`)];
  fill(
    part("activity"),
    steps.slice(-1).map((step) => h("p.step", null, `${step.title}…`, count(step))),
    problem && h("p.step.problem", null, problem),
  );
  setTimeout(watchActivity, steps.length || performance.now() < 10_000 ? 700 : 2500);
}
