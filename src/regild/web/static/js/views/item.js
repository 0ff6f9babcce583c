// Any item, opened from a list, with everything that was said about it.

import { call, query } from "../api.js";
import { button, empty, fill, h, problem } from "../dom.js";
import { record } from "../journal.js";
import { catchUp } from "../labelset.js";
import { settled } from "../outbox.js";
import { actionByline, describeAction, undoButton } from "../parts/actions.js";
import { toast } from "../parts/toast.js";
import { createDesk } from "../review/desk.js";
import { provenance } from "../review/evidence.js";
import { resetQueue } from "../review/queue.js";
import { back, refresh } from "../router.js";

/** @type {View} */
export function item(screen, params) {
  const row = Number(params.get("row"));
  const desk = createDesk(decided, [h("span.last-deed"), button("plain", { key: "Esc", onclick: back }, "Back")]);
  const notice = h("div");
  let isExcluded = false;
  const aside = h("aside.evidence", { "aria-label": "About this item", tabindex: 0 });

  /** @type {Parameters<typeof createDesk>[0]} */
  function decided(path, body, { summary, outcome }) {
    record(path, body, { summary });
    resetQueue();
    toast(summary, isExcluded && path === "answer" && outcome && ", and restored");
    if (outcome) back();
  }

  async function load() {
    await settled();
    const at = query({ at: params.getAll("at") });
    const [shown, actions] = await Promise.all([call(`items/${row}?${at}`), call(`history?row=${row}`)]);
    await catchUp(); // after the item, so that no label is older than its ticket
    desk.show(shown, {});
    isExcluded = shown.ticket.excluded;
    const restore = () => decided("restore", { ticket: shown.ticket }, { summary: "Restored", outcome: "kept" });
    const state = h(
      "p",
      null,
      h("strong", null, "Excluded. "),
      "The download leaves it out. An answer restores it too.",
    );
    fill(notice, isExcluded && h("div.notice", null, state, button("solid.small", { onclick: restore }, "Restore")));
    /** @param {Action} action */
    const line = (action) =>
      h(
        "li",
        { "data-undone": action.undone },
        describeAction(action),
        h("span.row", null, actionByline(action), undoButton(action, refresh)),
      );
    const past = actions.length
      ? h("ul.neighbours", null, actions.map(line))
      : h("p.quiet", null, "No one has reviewed it yet.");
    fill(aside, provenance(shown), h("section", null, h("h2", null, "History of this item"), past));
  }

  fill(
    screen,
    h("div.strip", null, h("h1", null, "Edit an item")),
    h("div.desk", null, notice, desk.card, desk.tools),
    aside,
  );
  desk.hold(h("p.waiting", null, "Opening…"));
  load().catch((error) => desk.hold(empty("This item cannot be opened", problem(error))));
  return { keys: { ...desk.keys, Escape: (event) => (desk.isEdited() ? desk.keys.Escape(event) : back()) } };
}
