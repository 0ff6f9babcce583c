// Any item, opened from a list, with everything that was said about it.

import { call } from "../api.js";
import { button, empty, fill, h, problem } from "../dom.js";
import { record, saveRemarks } from "../journal.js";
import { labelsLoaded } from "../labelset.js";
import { settled } from "../outbox.js";
import { actionByline, describeAction, undoButton } from "../parts/actions.js";
import { toast } from "../parts/toast.js";
import { createDesk } from "../review/desk.js";
import { resetQueue } from "../review/queue.js";
import { back, redraw } from "../router.js";

export function item(screen, params) {
  const row = Number(params.get("row"));
  const desk = createDesk(decided, [h("span.last-deed"), button("plain", { key: "Esc", onclick: back }, "Back")]);
  const aside = h("aside.evidence", { "aria-label": "History of this item", tabindex: 0 });
  const draft = {};
  let shown;

  function decided(path, body, { summary }) {
    shown = null;
    record(path, body, { summary });
    resetQueue();
    toast(summary);
    back();
  }

  async function load() {
    await Promise.all([labelsLoaded(), settled()]);
    const at = params.getAll("at").map((position) => `at=${Number(position)}`);
    const [found, actions] = await Promise.all([call(`items/${row}?${at.join("&")}`), call(`history?row=${row}`)]);
    shown = found;
    desk.show(shown, draft);
    const line = (action) =>
      h(
        "li",
        { "data-undone": action.undone },
        describeAction(action),
        h("span.row", null, actionByline(action), undoButton(action, redraw)),
      );
    const past = actions.length
      ? h("ul.neighbours", null, actions.map(line))
      : h("p.quiet", null, "No one has reviewed it yet.");
    fill(aside, h("section", null, h("h2", null, "History of this item"), past));
  }

  fill(screen, h("div.strip", null, h("h1", null, "Edit an item")), h("div.desk", null, desk.card, desk.tools), aside);
  desk.hold(h("p.waiting", null, "Opening…"));
  load().catch((error) => desk.hold(empty("This item cannot be opened", problem(error))));
  return { keys: { ...desk.keys, Escape: back }, leave: () => saveRemarks(shown, draft) };
}
