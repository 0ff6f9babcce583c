// Groups of duplicates, and one group as a list to untick.

import { call, session } from "../api.js";
import { button, field, fill, h, problem, select } from "../dom.js";
import { number, plural } from "../format.js";
import { catchUp, pill } from "../labelset.js";
import { checklist, rowsThatFit } from "../parts/checklist.js";
import { snippet } from "../parts/excerpt.js";
import { pickLabel } from "../parts/picker.js";
import { back, link } from "../router.js";
import { excludeAll, saveGroup } from "./uninformative.js";

const SAMENESS = {
  bytes: "identical files",
  text: "identical texts",
  tree: "pages with one layout",
  near: "nearly identical texts",
};
const MEMBERS_THAT_VOTE = 100; // on the label that is offered first

/** The groups that were last listed, by address. Their rows are too many to go in it. @type {Map<string, DuplicateGroup>} */
const listed = new Map();
/** @param {DuplicateGroup} group */
const addressOf = ({ kind, rows }) => link("duplicates", { kind, row: rows[0] });

export async function duplicateGroups(offset = 0) {
  const found = await call(`duplicates?offset=${offset}`);
  for (const group of found.groups) listed.set(addressOf(group), group);
  return found;
}

/** @param {DuplicateGroup} group */
export function duplicateRow(group) {
  const { kind, size, conflict, labels, excerpt, uninformative } = group;
  const names =
    session.task !== "tokens" &&
    h(
      "span.pills",
      null,
      labels.map((name) => pill(name)),
    );
  const badge = conflict && !uninformative && h("span.badge", { "data-state": "disputed" }, "labels differ");
  const extent = h("span.row", null, badge, h("span.quiet", null, `${number(size)} ${SAMENESS[kind]}`));
  return h("li", null, h("a", { href: addressOf(group) }, snippet(excerpt || "(blank)"), names, extent));
}

/** @type {View} */
export function duplicates(screen) {
  const [title, about, controls] = [h("h1", null, "Duplicates"), h("p.quiet"), h("div.filters")];
  const list = checklist({
    caption: (count) => `${chosen ? "Label" : "Exclude"} ${number(count)}`,
    apply,
    showLabels: session.task !== "tokens",
    showNames: true,
  });
  /** @type {DuplicateGroup} */
  let group;
  /** The label that the ticked ones get. With none, they are excluded. @type {Label | undefined} */
  let chosen;
  let done = 0;
  /** @param {Error} error */
  const complain = (error) => fill(about, problem(error));
  /** @param {number} count */
  const nextMembers = (count) => call("duplicates/members", { rows: group.rows.slice(done, done + count) });

  // Pages that share only a layout say different things. Of true copies, the first stays when the others are excluded.
  async function showPage() {
    const isLayout = group.kind === "tree";
    const members = (await nextMembers(rowsThatFit({ showNames: true }))).map((member) => {
      const stays = !isLayout && !chosen && !group.uninformative && member.ticket.row === group.rows[0];
      return { ...member, unticked: isLayout || stays, badge: stays ? "original" : "" };
    });
    const part = members.length < group.size && `${number(done + 1)} to ${number(done + members.length)} of `;
    fill(about, part, `${number(group.size)} ${SAMENESS[group.kind]}.`);
    list.show(members);
  }

  /** @param {Ticket[]} tickets @param {Ticket[]} unticked */
  async function apply(tickets, unticked) {
    done += tickets.length + unticked.length;
    const summary = `Labelled ${plural(tickets.length, "duplicate")} alike`;
    // An uninformative item takes its copies with it, so one that is spared makes these mere duplicates.
    const areUninformative = group.uninformative && !unticked.length && done >= group.rows.length;
    await (chosen
      ? saveGroup("answer-all", { tickets, label: chosen }, summary)
      : excludeAll(tickets, areUninformative));
    if (done < group.rows.length) showPage().catch(complain);
    else if (screen.isConnected) back();
  }

  async function load() {
    const address = location.hash;
    await catchUp();
    if (!listed.has(address)) await duplicateGroups();
    const found = listed.get(address);
    if (!found) return list.show([]);
    group = found;
    if (group.uninformative) {
      fill(title, "Pages with nothing to label");
      return showPage();
    }
    const members = session.task === "tokens" ? [] : await nextMembers(MEMBERS_THAT_VOTE);
    const given = members.flatMap(({ label }) => (label == null ? [] : [label]));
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
      showPage().catch(complain);
    });
    /** @param {string} name */
    function picked(name) {
      const label = (chosen = session.task === "multi" ? [name] : name);
      offer([label, ...labels.filter((other) => JSON.stringify(other) !== JSON.stringify(label))]);
    }
    const another = button("solid", { onclick: () => pickLabel("Label them", picked) }, "Another label…");
    fill(controls, field("The ticked ones", menu), session.task !== "tokens" && another);
    showPage().catch(complain);
  }

  fill(screen, h("div.screen-head.split", null, h("div", null, title, about), controls), list.element);
  load().catch(complain);
  return { keys: list.keys };
}
