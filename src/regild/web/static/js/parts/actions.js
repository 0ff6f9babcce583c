// Past actions in words, and the button that takes one back.

import { isLead, session } from "../api.js";
import { button, h } from "../dom.js";
import { moment, number, plural } from "../format.js";
import { deeds } from "../journal.js";
import { arrow, byTheModel, catchUp, correction, pills } from "../labelset.js";
import { post } from "../outbox.js";
import { modeTitle } from "../review/modes.js";
import { resetQueue } from "../review/queue.js";

/** An answer. Where an entity has grown or shrunk, its words say how. @param {Change} change */
function relabelling({ names_before, names_after, segments_before: was, segments_after: now }) {
  const isPlain = was.length === 1 && now.length === 1;
  /** @param {typeof was} segments */
  const worded = (segments) =>
    segments.map(([words, name]) => h("span.named", null, !isPlain && h("bdi", null, words), pills(name)));
  const [before, after] = was.length ? [worded(was), worded(now)] : [pills(names_before), pills(names_after)];
  if (was.length ? was.every(([, name]) => name == null) : names_before == null) return ["Labelled", after];
  const isKept = JSON.stringify([was, names_before]) === JSON.stringify([now, names_after]);
  return isKept ? ["Kept", after] : [before, arrow(), after];
}

/** @param {Change} change @param {string | null} mode */
export function describeChange(change, mode) {
  const { kind, names_before: before, names_after: after, difficult, note } = change;
  const what = {
    answer: () => relabelling(change),
    rename: () => [change.merge ? "Merged" : "Renamed", correction(before, after)],
    define: () => ["Defined", pills(after)],
    restore: () => "Restored",
    skip: () => "Skipped",
    exclude: () => "Excluded",
    note: () => (mode === "pattern" ? "Unticked" : note ? "Noted" : "Marked"),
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
export const describeAction = ({ kind, changes, mode, size }) =>
  kind === "correct"
    ? h("span.pills", null, `Corrected ${plural(size, "label")}`, byTheModel())
    : h(
        "span.pills",
        null,
        describeChange(changes[0], mode),
        size > 1 && h("span.quiet", null, `and ${number(size - 1)} more`),
      );

/** @param {Action} action */
export const actionByline = ({ kind, reviewer, mode, time }) =>
  h(
    "span.quiet",
    null,
    kind === "correct" && "asked for by ",
    h("bdi", null, reviewer),
    mode && ` · ${modeTitle(mode)}`,
    ` · ${moment(time)}`,
  );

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
