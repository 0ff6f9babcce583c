// One screenful of a group, as rows to untick. Only rows that have been on the screen are ever applied.

import { session } from "../api.js";
import { button, empty, fill, h, keycap } from "../dom.js";
import { Sight } from "../keys.js";
import { pills } from "../labelset.js";
import { back } from "../router.js";
import { excerpt } from "./excerpt.js";
import { toast } from "./toast.js";

const ROW_KEYS = [..."abcdefghijklmnopqrst"];
const AROUND_THE_ROWS = 270; // pixels
const GLANCE = 600; // milliseconds, within which a second Enter cannot be a verdict on the new rows

export function rowsThatFit({ showNames = false } = {}) {
  const height = showNames ? 80 : session.task === "tokens" ? 35 : 62;
  return Math.min(Math.max(Math.floor((innerHeight - AROUND_THE_ROWS) / height), 5), ROW_KEYS.length);
}

/**
 * @typedef {ListedCase & { unticked?: boolean, badge?: string }} Member
 * @param {object} options
 * @param {(count: number) => string} options.caption of the button
 * @param {(ticked: Ticket[], unticked: Ticket[]) => unknown} options.apply
 * @param {string[]} [options.words] to mark
 * @param {boolean} options.showLabels
 * @param {boolean} [options.showNames] each row's id and address
 */
export function checklist({ caption, apply, words, showLabels, showNames }) {
  const list = h("ul.rows.checklist");
  const footer = h("div.list-footer");
  const element = h("div");
  const sight = new Sight(element, GLANCE);
  /** @type {{ member: Member, box: HTMLInputElement, element: HTMLElement }[]} */
  let rows = [];
  const seen = new WeakSet();
  const watcher = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.intersectionRatio > 0.7 && seen.add(entry.target)),
    { threshold: [0.71], rootMargin: "-48px 0px -56px 0px" },
  );

  const submit = sight.guard(() => {
    const unseen = rows.find((row) => row.box.checked && !seen.has(row.element) && !isOnScreen(row.element));
    if (unseen) {
      unseen.element.scrollIntoView({ block: "start" });
      return toast("These rows had not been on the screen. Look them over, then apply.");
    }
    /** @param {boolean} ticked */
    const tickets = (ticked) => rows.filter((row) => row.box.checked === ticked).map((row) => row.member.ticket);
    sight.hide();
    element.setAttribute("aria-busy", "true");
    apply(tickets(true), tickets(false));
  });

  /** @param {Element} row */
  const isOnScreen = (row) =>
    row.getBoundingClientRect().bottom <= footer.getBoundingClientRect().top + 8 &&
    row.getBoundingClientRect().top >= 0;

  function drawFooter() {
    const count = rows.filter((row) => row.box.checked).length;
    fill(
      footer,
      button("solid.primary", { onclick: submit, key: "Enter" }, count ? caption(count) : "None of these"),
      button("plain", { onclick: toggleAll, key: "0" }, count ? "Untick all" : "Tick all"),
      button("plain", { onclick: back, key: "Esc" }, "Leave"),
    );
  }

  const toggleAll = sight.guard(() => {
    const ticked = !rows.some((row) => row.box.checked);
    for (const row of rows) row.box.checked = ticked;
    drawFooter();
  });

  /** @param {Member} member @param {number} place */
  function rowOf(member, place) {
    const box = h("input", { type: "checkbox", checked: !member.unticked, onchange: drawFooter });
    const names = [...new Set([member.id, member.url])].map((name) => name && h("bdi.item-id", null, name));
    const content = [
      keycap(ROW_KEYS[place].toUpperCase()),
      box,
      showNames ? h("span.named-excerpt", null, h("span.row", null, names), excerpt(member)) : excerpt(member, words),
      member.badge && h("span.badge", null, member.badge),
      showLabels && pills(member.label),
    ];
    return { member, box, element: h("li", null, h("label", null, content)) };
  }

  /** @param {Member[]} members */
  function show(members) {
    watcher.disconnect();
    element.removeAttribute("aria-busy");
    rows = members.map(rowOf);
    if (!rows.length) {
      sight.hide();
      fill(element, empty("Nothing is left in this group", button("solid", { onclick: back, key: "Esc" }, "Go back")));
      return;
    }
    list.replaceChildren(...rows.map((row) => row.element));
    fill(element, list, footer);
    rows.forEach((row) => watcher.observe(row.element));
    drawFooter();
    scrollTo(0, 0);
    sight.show();
  }

  const rowKeys = ROW_KEYS.map((key, place) => [key, sight.guard(() => rows[place]?.box.click())]);
  /** @type {Keys} */
  const keys = { ...Object.fromEntries(rowKeys), Enter: submit, 0: toggleAll, Escape: back };
  return { element, show, keys };
}
