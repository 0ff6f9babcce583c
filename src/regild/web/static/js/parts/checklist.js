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

export function rowsThatFit() {
  const rows = Math.floor((innerHeight - AROUND_THE_ROWS) / (session.task === "tokens" ? 35 : 62));
  return Math.min(Math.max(rows, 5), ROW_KEYS.length);
}

/** `caption(count)` words the button. `apply(ticked, unticked)` gets the rows' tickets. */
export function checklist({ caption, apply, words, showLabels }) {
  const list = h("ul.rows.checklist");
  const footer = h("div.list-footer");
  const element = h("div", null, list, footer);
  const sight = new Sight(element);
  let rows = [];
  const watcher = new IntersectionObserver(
    (entries) => entries.forEach((entry) => (entry.target.wasSeen ||= entry.intersectionRatio > 0.7)),
    { threshold: [0.71], rootMargin: "-48px 0px -56px 0px" },
  );

  const submit = sight.guard(() => {
    const unseen = rows.find((row) => row.box.checked && !row.element.wasSeen && !isOnScreen(row.element));
    if (unseen) {
      unseen.element.scrollIntoView({ block: "start" });
      return toast("These rows had not been on the screen. Look them over, then apply.");
    }
    const tickets = (ticked) => rows.filter((row) => row.box.checked === ticked).map((row) => row.member.ticket);
    sight.hide();
    element.setAttribute("aria-busy", "true");
    apply(tickets(true), tickets(false));
  });

  const isOnScreen = (row) =>
    row.getBoundingClientRect().bottom <= footer.getBoundingClientRect().top + 8 &&
    row.getBoundingClientRect().top >= 0;

  function drawFooter() {
    const count = rows.filter((row) => row.box.checked).length;
    fill(
      footer,
      button("solid.primary", { onclick: submit, key: "Enter" }, caption(count)),
      button("plain", { onclick: toggleAll, key: "0" }, count ? "Untick all" : "Tick all"),
      button("plain", { onclick: back, key: "Esc" }, "Leave"),
    );
  }

  const toggleAll = sight.guard(() => {
    const ticked = !rows.some((row) => row.box.checked);
    for (const row of rows) row.box.checked = ticked;
    drawFooter();
  });

  function show(members) {
    watcher.disconnect();
    element.removeAttribute("aria-busy");
    rows = members.map((member, place) => {
      const box = h("input", { type: "checkbox", checked: !member.unticked, onchange: drawFooter });
      const content = [
        keycap(ROW_KEYS[place].toUpperCase()),
        box,
        excerpt(member, words),
        showLabels && pills(member.label),
      ];
      return { member, box, element: h("li", null, h("label", null, content)) };
    });
    rows.forEach((row) => watcher.observe(row.element));
    if (!rows.length)
      return fill(
        element,
        empty("Nothing is left in this group", button("solid", { onclick: back, key: "Esc" }, "Go back")),
      );
    fill(
      list,
      rows.map((row) => row.element),
    );
    drawFooter();
    scrollTo(0, 0);
    sight.show();
  }

  const rowKeys = ROW_KEYS.map((key, place) => [key, sight.guard(() => rows[place]?.box.click())]);
  return { element, show, keys: { ...Object.fromEntries(rowKeys), Enter: submit, 0: toggleAll, Escape: back } };
}
