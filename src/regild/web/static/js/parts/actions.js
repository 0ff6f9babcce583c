// Past actions in words, and the button that takes one back.

import { isLead, session } from "../api.js";
import { button, h } from "../dom.js";
import { moment, number } from "../format.js";
import { deeds } from "../journal.js";
import { catchUp, correction, pill } from "../labelset.js";
import { post } from "../outbox.js";
import { modeTitle } from "../review/modes.js";
import { resetQueue } from "../review/queue.js";

/** @param {Change} change @param {string | null} mode */
export function describeChange({ kind, before, after, difficult, note }, mode) {
  const what = {
    answer: () =>
      before === after
        ? ["Kept", pill(after)]
        : before.startsWith("(unlabelled)")
          ? ["Labelled", pill(after)]
          : correction(before, after),
    rename: () => ["Renamed", correction(before, after)],
    define: () => ["Defined", pill(after)],
    skip: () => "Skipped",
    exclude: () => "Excluded",
    note: () => (mode === "pattern" ? "Unticked" : "Noted"),
  };
  return h(
    "span.pills",
    null,
    what[kind](),
    difficult && h("span.badge", null, "difficult"),
    note && h("q", null, h("bdi", null, note)),
  );
}

/** @param {Action} action */
export const describeAction = ({ changes, mode, size }) =>
  h(
    "span.pills",
    null,
    describeChange(changes[0], mode),
    size > 1 && h("span.quiet", null, `and ${number(size - 1)} more`),
  );

/** @param {Action} action */
export const actionByline = ({ reviewer, mode, time }) =>
  h("span.quiet", null, h("bdi", null, reviewer), mode && ` · ${modeTitle(mode)}`, ` · ${moment(time)}`);

/** @param {Action} action @param {() => void} done */
export function undoButton(action, done) {
  if (action.undone) return h("span.quiet", null, "Undone");
  if (!isLead() && action.reviewer !== session.reviewer) return h("span");
  async function onclick() {
    const { saved } = post("undo", { action: action.number }, "Undo");
    deeds.length = 0; // the server now knows better than this tab what the latest standing action is
    resetQueue();
    if (!(await saved)) return;
    if (action.kind === "rename" || action.kind === "define") await catchUp();
    done();
  }
  return button("solid.small", { onclick }, "Undo");
}
