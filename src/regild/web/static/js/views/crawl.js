// Groups of duplicates, and of pages with nothing to label.

import { call, session } from "../api.js";
import { button, field, fill, h, problem, select } from "../dom.js";
import { number, plural } from "../format.js";
import { record } from "../journal.js";
import { catchUp } from "../labelset.js";
import { checklist, rowsThatFit } from "../parts/checklist.js";
import { pickLabel } from "../parts/picker.js";
import { toast } from "../parts/toast.js";
import { resetQueue } from "../review/queue.js";
import { back } from "../router.js";

const NAMED_ROW = 80; // pixels

/** @param {Replies["uninformative"]} found */
export const uninformativeTitle = ({ size, more }) =>
  `${more ? "Over " : ""}${plural(size, "item")} with nothing to label, it seems`;

/** @param {string} path @param {{ tickets: Ticket[], [more: string]: unknown }} body @param {string} summary */
async function save(path, body, summary) {
  if (!body.tickets.length) return;
  const saved = record(path, body, { summary });
  resetQueue();
  if (await saved) toast(summary);
}

/** @param {Ticket[]} tickets @param {boolean} uninformative */
const exclude = (tickets, uninformative) =>
  save("exclude-all", { tickets, uninformative }, `Excluded ${plural(tickets.length, "item")}`);

/** @type {View} */
export function uninformative(screen) {
  const about = h("p.quiet", null, "They are blank, or like the ones that were excluded. Untick any that should stay.");
  const list = checklist({
    caption: (count) => `Exclude ${number(count)}`,
    apply,
    showLabels: true,
    showNames: true,
  });
  /** @type {number[]} */
  const passed = [];

  /** @param {boolean} afterApplying */
  async function load(afterApplying) {
    await catchUp();
    const { members } = await call("uninformative", { rows: passed, limit: rowsThatFit(NAMED_ROW) });
    if (afterApplying && !members.length && screen.isConnected) back();
    else list.show(members);
  }

  /** @param {boolean} afterApplying */
  const reload = (afterApplying) => load(afterApplying).catch((error) => fill(about, problem(error)));

  /** @param {Ticket[]} ticked @param {Ticket[]} unticked */
  async function apply(ticked, unticked) {
    passed.push(...unticked.map((ticket) => ticket.row));
    await exclude(ticked, true);
    reload(true);
  }

  fill(screen, h("div.screen-head", null, h("h1", null, "Uninformative items"), about), list.element);
  reload(false);
  return { keys: list.keys };
}

/** @type {View} */
export function duplicates(screen, params) {
  const controls = h("div.filters");
  const list = checklist({
    caption: (count) => `${chosen ? "Label" : "Exclude"} ${number(count)}`,
    apply,
    showLabels: session.task !== "tokens",
    showNames: true,
  });
  const isLayout = params.get("kind") === "tree";
  /** @type {ListedCase[]} */
  let members = [];
  /** The label that the ticked ones get. With none, they are excluded. @type {Label | undefined} */
  let chosen;
  let done = 0;

  // Pages that share only a layout say different things. Of true copies, the first stays when the others are excluded.
  function showPage() {
    const page = members.slice(done, done + rowsThatFit(NAMED_ROW)).map((member) => {
      const stays = !isLayout && !chosen && member === members[0];
      return { ...member, unticked: isLayout || stays, badge: stays ? "original" : "" };
    });
    list.show(page);
  }

  /** @param {Ticket[]} tickets @param {Ticket[]} unticked */
  async function apply(tickets, unticked) {
    done += tickets.length + unticked.length;
    const summary = `Labelled ${plural(tickets.length, "duplicate")} alike`;
    await (chosen ? save("answer-all", { tickets, label: chosen }, summary) : exclude(tickets, false));
    if (done < members.length) showPage();
    else if (screen.isConnected) back();
  }

  async function load() {
    await catchUp();
    members = await call("duplicates/members", { ids: params.getAll("id") });
    const given = session.task === "tokens" ? [] : members.flatMap(({ label }) => (label == null ? [] : [label]));
    const alike = [...Map.groupBy(given, (label) => JSON.stringify(label)).values()];
    alike.sort((one, other) => other.length - one.length);
    if (alike.length && alike[0].length < members.length) chosen = alike[0][0];
    offer(alike.map(([label]) => label));
  }

  /** @param {Label[]} labels */
  function offer(labels) {
    const captions = labels.map((label) => `Label them ${[label].flat().join(" + ") || "with no label"}`);
    const options = [...captions, "Exclude them"].map((caption, place) => [String(place), caption]);
    const menu = select(options, String(chosen ? labels.indexOf(chosen) : labels.length));
    menu.addEventListener("change", () => {
      chosen = labels[menu.selectedIndex];
      showPage();
    });
    /** @param {string} name */
    function picked(name) {
      const label = (chosen = session.task === "multi" ? [name] : name);
      offer([label, ...labels.filter((other) => JSON.stringify(other) !== JSON.stringify(label))]);
    }
    const another = button("solid", { onclick: () => pickLabel("Label them", picked) }, "Another label…");
    fill(controls, field("The ticked ones", menu), session.task !== "tokens" && another);
    showPage();
  }

  fill(screen, h("div.screen-head.split", null, h("h1", null, "Duplicates"), controls), list.element);
  load().catch((error) => fill(controls, problem(error)));
  return { keys: list.keys };
}
