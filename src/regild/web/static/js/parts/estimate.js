// How many wrong labels remain, and the ways to find out: an audit of a fixed size, or a target.

import { call, isLead } from "../api.js";
import { button, field, fill, form, h, problem, select } from "../dom.js";
import { number, percent } from "../format.js";
import { chooseQueue } from "../review/queue.js";
import { go, refresh } from "../router.js";
import { dialog } from "./dialog.js";

/**
 * A dialog whose form changes what is served, and then chooses the queue `mode`.
 * @type {(title: string, about: string, fields: Content, caption: string, request: () => Promise<unknown>, mode: string, done: () => void) => void}
 */
function ask(title, about, fields, caption, request, mode, done) {
  const complaint = h("div");
  const submit = () =>
    request().then(
      () => {
        box.close();
        chooseQueue(mode, null);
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

export async function askForAudit() {
  const { unreviewed } = await call("estimate");
  const size = h("input", { type: "number", min: 1, value: Math.min(200, unreviewed), required: true });
  const about = "You label a random sample without seeing its labels. Other reviewers' automatic queues share it.";
  ask(
    "Audit",
    about,
    field("Cases", size),
    "Start the audit",
    () => call("audit-plan", { size: Number(size.value) }),
    "audit",
    () => go("review"),
  );
}

/** @param {Estimate} estimate */
function askForTarget({ target }) {
  const kinds = [
    ["error_rate", "Fewer labels wrong than"],
    ["share_found", "Errors found, at least"],
  ];
  const kind = select(kinds, target?.share_found ? "share_found" : "error_rate");
  const share = h("input", {
    type: "number",
    step: "any",
    value: +(100 * (target?.error_rate ?? target?.share_found ?? 0.01)).toFixed(6),
  });
  const about =
    "The queue mixes in audit cases, and says when the target is met. Leave the share empty to drop the target.";
  async function request() {
    if (!share.value) return call("target", {});
    if (!(share.valueAsNumber > 0 && share.valueAsNumber < 100))
      throw new Error("Give a per cent above 0 and below 100, such as 1 for one label in a hundred.");
    return call("target", { [kind.value]: share.valueAsNumber / 100 });
  }
  ask("Target", about, [field("Goal", kind), field("Per cent", share)], "Save", request, "auto", refresh);
}

/** @param {Estimate} estimate */
export function estimatePanel(estimate) {
  const { remaining, low, high, confidence, message, target, unreviewed, found, changed_since: changed } = estimate;
  if (!unreviewed && !found && remaining == null) return null;
  // The best guess is of the labels as they were audited, so after later changes only the interval holds.
  const sure = ` at ${percent(confidence)} confidence`;
  const range = h("small", null, ` ${number(low)} to ${number(high)},${sure}`);
  return [
    remaining != null &&
      h(
        "p.headline",
        null,
        changed
          ? [`${number(low)} to ${number(high)}`, h("small", null, sure)]
          : [number(remaining), low < high && range],
      ),
    h(
      "p",
      null,
      remaining == null
        ? "Unknown until a random sample is reviewed: the queue's cases are chosen for being suspect."
        : message,
    ),
    target && h("p.target", { "data-met": target.met }, target.message),
    unreviewed > 0 &&
      isLead() &&
      h(
        "div.row",
        null,
        button("solid", { onclick: askForAudit }, "Audit a sample…"),
        button("solid", { onclick: () => askForTarget(estimate) }, target ? "Change the target…" : "Set a target…"),
      ),
  ];
}
