// How many wrong labels remain, and the ways to find out: an audit of a fixed size, or a target.

import { call } from "../api.js";
import { button, field, fill, form, h, problem, select } from "../dom.js";
import { number, percent } from "../format.js";
import { chooseQueue } from "../review/queue.js";
import { go, redraw } from "../router.js";
import { dialog } from "./dialog.js";

/** A dialog whose form changes what the automatic queue mixes in. */
function ask(title, about, fields, caption, request, done) {
  const complaint = h("div");
  const submit = () =>
    request().then(
      () => {
        box.close();
        chooseQueue("auto", null);
        done();
      },
      (error) => fill(complaint, problem(error)),
    );
  const box = dialog(
    title,
    form(
      "stack",
      submit,
      h("p.quiet", null, about),
      h("div.filters", null, fields),
      complaint,
      h("div.row", null, h("button.solid.primary", null, caption)),
    ),
  );
}

function askForAudit({ unreviewed }) {
  const size = h("input", { type: "number", min: 1, value: Math.min(200, unreviewed), required: true });
  const about = "A random sample is mixed into the queue, without hints. Fixing its size now gives a tighter interval.";
  ask(
    "Audit",
    about,
    field("Cases", size),
    "Start the audit",
    () => call("audit-plan", { size: Number(size.value) }),
    () => go("review"),
  );
}

function askForTarget({ target }) {
  const kinds = [
    ["error_rate", "Fewer labels wrong than"],
    ["share_found", "Errors found, at least"],
  ];
  const kind = select(kinds, target?.share_found ? "share_found" : "error_rate");
  const share = h("input", {
    type: "number",
    min: 0,
    max: 100,
    step: "any",
    value: +(100 * (target?.error_rate ?? target?.share_found ?? 0.01)).toFixed(6),
  });
  const about =
    "The queue mixes in audit cases, and says when the target is met. Leave the share empty to drop the target.";
  const request = () => call("target", share.value ? { [kind.value]: share.value / 100 } : {});
  ask("Target", about, [field("Goal", kind), field("Per cent", share)], "Save", request, redraw);
}

export function estimatePanel(estimate) {
  const { remaining, low, high, confidence, message, target, unreviewed, found } = estimate;
  if (!unreviewed && !found && remaining == null) return null;
  const range = h("small", null, ` ${number(low)} to ${number(high)}, at ${percent(confidence)} confidence`);
  return [
    remaining != null && h("p.headline", null, number(remaining), low < high && range),
    h(
      "p",
      null,
      remaining == null
        ? "Unknown until a random sample is reviewed: the queue's cases are chosen for being suspect."
        : message,
    ),
    target && h("p.target", { "data-met": target.met }, target.message),
    unreviewed > 0 &&
      h(
        "div.row",
        null,
        button("solid", { onclick: () => askForAudit(estimate) }, "Audit a sample…"),
        button("solid", { onclick: () => askForTarget(estimate) }, target ? "Change the target…" : "Set a target…"),
      ),
  ];
}
