// Groups of duplicates, and of pages with nothing to label.

import { call, session } from "../api.js";
import { button, field, fill, h, problem, select } from "../dom.js";
import { number, plural } from "../format.js";
import { record } from "../journal.js";
import { labelsLoaded } from "../labelset.js";
import { settled } from "../outbox.js";
import { checklist, rowsThatFit } from "../parts/checklist.js";
import { pickLabel } from "../parts/picker.js";
import { toast } from "../parts/toast.js";
import { resetQueue } from "../review/queue.js";
import { back } from "../router.js";

const EXCLUDE = "exclude";

export const uninformativeTitle = ({ size, more }) =>
  `${more ? "Over " : ""}${plural(size, "item")} with nothing to label, it seems`;

async function save(path, body, summary) {
  if (!body.tickets.length) return;
  const saved = record(path, body, { summary });
  resetQueue();
  if (await saved) toast(summary);
}

const exclude = (tickets, uninformative) =>
  save("exclude-all", { tickets, uninformative }, `Excluded ${plural(tickets.length, "item")}`);

export function uninformative(screen) {
  const about = h("p.quiet", null, "They are blank, or like the ones that were excluded. Untick any that should stay.");
  const list = checklist({
    caption: (count) => (count ? `Exclude ${number(count)}` : "None of these"),
    apply,
    showLabels: true,
  });
  const passed = [];

  async function load(afterApplying) {
    await Promise.all([labelsLoaded(), settled()]);
    const { members } = await call("uninformative", { rows: passed, limit: rowsThatFit() });
    if (afterApplying && !members.length && screen.isConnected) back();
    else list.show(members);
  }

  const reload = (afterApplying) => load(afterApplying).catch((error) => fill(about, problem(error)));

  async function apply(ticked, unticked) {
    passed.push(...unticked.map((ticket) => ticket.row));
    await exclude(ticked, true);
    reload(true);
  }

  fill(screen, h("div.screen-head", null, h("h1", null, "Uninformative items"), about), list.element);
  reload(false);
  return { keys: list.keys };
}

export function duplicates(screen, params) {
  const controls = h("div.filters");
  const caption = (count) =>
    !count ? "None of these" : `${action === EXCLUDE ? "Exclude" : "Label"} ${number(count)}`;
  const list = checklist({ caption, apply, showLabels: session.task !== "tokens" });
  let [members, done, action] = [[], 0, EXCLUDE];

  // Pages that share only a layout say different things. Of true copies, one stays when the others are excluded.
  const startsUnticked = (member) => params.get("kind") === "tree" || (action === EXCLUDE && member === members[0]);
  const showPage = () =>
    list.show(
      members.slice(done, done + rowsThatFit()).map((member) => ({ ...member, unticked: startsUnticked(member) })),
    );

  async function apply(tickets, unticked) {
    done += tickets.length + unticked.length;
    if (action === EXCLUDE) await exclude(tickets, false);
    else
      await save(
        "answer-all",
        { tickets, label: JSON.parse(action) },
        `Labelled ${plural(tickets.length, "duplicate")} alike`,
      );
    if (done < members.length) showPage();
    else if (screen.isConnected) back();
  }

  async function load() {
    await Promise.all([labelsLoaded(), settled()]);
    members = await call("duplicates/members", { ids: params.getAll("id") });
    const labels =
      session.task === "tokens"
        ? []
        : members.filter(({ label }) => label != null).map(({ label }) => JSON.stringify(label));
    const uses = (label) => labels.filter((other) => other === label).length;
    const distinct = [...new Set(labels)].sort((one, other) => uses(other) - uses(one));
    if (distinct.length && uses(distinct[0]) < members.length) action = distinct[0];
    offer(distinct);
  }

  /** Each of `labels` is JSON, as `action` is. */
  function offer(labels) {
    const inWords = (label) => [JSON.parse(label)].flat().join(" + ") || "with no label";
    const options = [...labels.map((label) => [label, `Label them ${inWords(label)}`]), [EXCLUDE, "Exclude them"]];
    function onchange(event) {
      action = event.target.value;
      showPage();
    }
    function picked(name) {
      action = JSON.stringify(session.task === "multi" ? [name] : name);
      offer([...new Set([action, ...labels])]);
    }
    const another = button("solid", { onclick: () => pickLabel("Label them", picked) }, "Another label…");
    fill(
      controls,
      field("The ticked ones", select(options, action, { onchange })),
      session.task !== "tokens" && another,
    );
    showPage();
  }

  fill(screen, h("div.screen-head.split", null, h("h1", null, "Duplicates"), controls), list.element);
  load().catch((error) => fill(controls, problem(error)));
  return { keys: list.keys };
}
