// Every action, by whom, each one reversible.

import { call, query, session } from "../api.js";
import { empty, field, fill, fillLater, h, select } from "../dom.js";
import { catchUp } from "../labelset.js";
import { actionByline, describeAction, describeChange, undoButton } from "../parts/actions.js";
import { inContext, itemLink, snippet } from "../parts/excerpt.js";
import { pagedList } from "../parts/pages.js";
import { link, remember } from "../router.js";

const PAGE = 50;

/** @param {Change} change */
const subject = (change) =>
  change.parts == null ? snippet(change.text) : h("a", { href: itemLink(change) }, inContext(change.parts));

/** @type {(action: Action) => HTMLElement} */
function actionRow(action) {
  const [first, ...others] = action.changes;
  /** @param {Change} change */
  const member = (change) => h("li", null, subject(change), describeChange(change, action.mode));
  const rest =
    others.length > 0 && h("details", null, h("summary", null, "Show the others"), h("ul", null, others.map(member)));
  const undone = () => row.replaceWith(actionRow({ ...action, undone: true }));
  const row = h(
    "li.action",
    { "data-undone": action.undone },
    h(
      "div.stack",
      null,
      h("div.row", null, describeAction(action), actionByline(action)),
      first ? subject(first) : !action.undone && h("a.quiet", { href: link("corrections") }, "See them"),
      rest,
    ),
    undoButton(action, undone),
  );
  return row;
}

/** @type {View} */
export function history(screen, params, place) {
  const [filter, results] = [h("div.filters"), pagedList(page, "Show older")];
  let reviewer = params.get("reviewer") ?? "";

  /** @param {number} [before] */
  async function page(before) {
    await catchUp();
    const actions = await call(`history?${query({ reviewer, before })}`);
    if (!actions.length && !before) return { content: empty("Nothing has been answered yet") };
    return { content: h("ul.rows", null, actions.map(actionRow)), next: actions[PAGE - 1]?.number };
  }

  /** @param {{ target: HTMLSelectElement }} event */
  function onchange(event) {
    remember({ reviewer: (reviewer = event.target.value) });
    results.show();
  }

  fill(screen, h("div.screen-head.split", null, h("h1", null, "History"), filter), results.element);
  results.show(place);
  fillLater(filter, async () => {
    const names = new Set([session.reviewer, ...(await call("authors"))]);
    return field("By", select([["", "Everyone"], ...[...names].map((name) => [name, name])], reviewer, { onchange }));
  });
  return { place: results.place };
}
