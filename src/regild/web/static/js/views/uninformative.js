// Items with nothing to label, as a list to untick.

import { call } from "../api.js";
import { fill, h, problem } from "../dom.js";
import { number, plural } from "../format.js";
import { record } from "../journal.js";
import { catchUp } from "../labelset.js";
import { checklist, rowsThatFit } from "../parts/checklist.js";
import { toast } from "../parts/toast.js";
import { resetQueue } from "../review/queue.js";
import { back } from "../router.js";

/** @param {Replies["uninformative"]} found */
export const uninformativeTitle = ({ size, more }) =>
  `${more ? "Over " : ""}${plural(size, "item")} with nothing to label, it seems`;

/** @param {string} path @param {{ tickets: Ticket[], [more: string]: unknown }} body @param {string} summary */
export async function saveGroup(path, body, summary) {
  if (!body.tickets.length) return;
  const saved = record(path, body, { summary });
  resetQueue();
  if (await saved) toast(summary);
}

/** @param {Ticket[]} tickets @param {boolean} uninformative */
export const excludeAll = (tickets, uninformative) =>
  saveGroup("exclude-all", { tickets, uninformative }, `Excluded ${plural(tickets.length, "item")}`);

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
    const { members } = await call("uninformative", { rows: passed, limit: rowsThatFit({ showNames: true }) });
    if (afterApplying && !members.length && screen.isConnected) back();
    else list.show(members);
  }

  /** @param {boolean} afterApplying */
  const reload = (afterApplying) => load(afterApplying).catch((error) => fill(about, problem(error)));

  /** @param {Ticket[]} ticked @param {Ticket[]} unticked */
  async function apply(ticked, unticked) {
    passed.push(...unticked.map((ticket) => ticket.row));
    await excludeAll(ticked, true);
    reload(true);
  }

  fill(screen, h("div.screen-head", null, h("h1", null, "Uninformative items"), about), list.element);
  reload(false);
  return { keys: list.keys };
}
