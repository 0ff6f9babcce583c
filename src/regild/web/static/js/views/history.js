// Every action, by whom, each one reversible.

import { call, query, session } from "../api.js";
import { button, empty, field, fill, fillLater, h, select } from "../dom.js";
import { labelsLoaded } from "../labelset.js";
import { settled } from "../outbox.js";
import { actionByline, describeAction, describeChange, undoButton } from "../parts/actions.js";
import { bracketed, itemLink } from "../parts/excerpt.js";
import { remember } from "../router.js";

const PAGE = 50;

const subject = (change) =>
  change.row == null
    ? h("span.excerpt", { dir: "auto" }, change.text)
    : h("a", { href: itemLink(change) }, bracketed(change.text || "(blank)", change.positions.length > 0));

function actionRow(action) {
  const [first, ...others] = action.changes;
  const member = (change) => h("li", null, subject(change), describeChange(change, action.mode));
  const rest =
    others.length > 0 && h("details", null, h("summary", null, "Show the others"), h("ul", null, others.map(member)));
  const undone = () => row.replaceWith(actionRow({ ...action, undone: true }));
  const row = h(
    "li.action",
    { "data-undone": action.undone },
    h("div.stack", null, h("div.row", null, describeAction(action), actionByline(action)), subject(first), rest),
    undoButton(action, undone),
  );
  return row;
}

export function history(screen, params) {
  const [filter, results] = [h("div.filters"), h("div")];
  let reviewer = params.get("reviewer") ?? "";

  async function page(before) {
    await Promise.all([labelsLoaded(), settled()]);
    const actions = await call(`history?${query({ reviewer, before })}`);
    if (!actions.length && !before) return empty("Nothing has been answered yet");
    const older = h("div");
    const showOlder = () => fillLater(older, () => page(actions.at(-1).number));
    fill(
      older,
      actions.length === PAGE && h("div.list-end", null, button("solid", { onclick: showOlder }, "Show older")),
    );
    return [h("ul.rows", null, actions.map(actionRow)), older];
  }

  function onchange(event) {
    remember({ reviewer: (reviewer = event.target.value) });
    fillLater(results, page);
  }

  fill(screen, h("div.screen-head.split", null, h("h1", null, "History"), filter), results);
  fillLater(results, page);
  fillLater(filter, async () => {
    const names = new Set([session.reviewer, ...(await call("agreement")).reviewers.map(({ name }) => name)]);
    return field("By", select([["", "Everyone"], ...[...names].map((name) => [name, name])], reviewer, { onchange }));
  });
}
