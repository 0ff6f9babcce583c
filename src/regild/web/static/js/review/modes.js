// The queues, in words, and the dialog that chooses one.

import { call, unit } from "../api.js";
import { field, fill, form, h, select } from "../dom.js";
import { plural } from "../format.js";
import { dialog } from "../parts/dialog.js";
import { whereFilter } from "../parts/where.js";

/** @type {Record<string, { title: string, about: string }>} */
export const MODES = {
  auto: { title: "Automatic", about: "Mixes the queues below, as the project needs them." },
  fix: { title: "Fix", about: "The labels most likely to be wrong." },
  teach: { title: "Teach", about: "The cases that teach the model most, so that it can correct the rest." },
  learn: { title: "Learn", about: "The unlabelled texts that teach the model most." },
  audit: {
    title: "Audit",
    about: "A random sample, to count the errors that remain. You label each without seeing its label.",
  },
  recheck: { title: "Recheck", about: "Earlier answers that may be slips." },
  holdout: {
    title: "Test set",
    about: "A random sample, shown without hints, to test the model. It never trains on these.",
  },
  settle: { title: "Disagreements", about: "Cases that reviewers answered differently. Your answer settles it." },
  skipped: { title: "Skipped", about: "The cases that you skipped, once more." },
};

/** @param {string} mode */
export const modeTitle = (mode) =>
  MODES[mode]?.title ?? { edit: "Edit", browse: "Edit", pattern: "Group" }[mode] ?? mode;

// These are random samples of the whole corpus, so they cannot keep to a part of it.
const SAMPLES = ["audit", "holdout"];
// The modes whose methods each queue can use.
/** @type {Record<string, string[]>} */
const METHODS_OF = { auto: ["fix", "learn"], fix: ["fix"], learn: ["learn"], recheck: ["recheck", "fix"] };

/** @param {{ mode: string, method: string | null, where: Where }} now
 * @param {(mode: string, method: string | null, where: Where) => void} chosen */
export function chooseMode({ mode, method, where }, chosen) {
  const counts = Object.fromEntries(Object.keys(MODES).map((name) => [name, h("span.quiet")]));
  const methodField = h("div.stack");
  /** @type {Replies["methods"]} */
  let methods = [];
  const part = whereFilter(where, (now) => (where = now));

  /** @param {[string, (typeof MODES)[string]]} entry */
  function option([name, { title, about }]) {
    function onchange() {
      [mode, method] = [name, null];
      drawMethods();
    }
    const radio = h("input", {
      type: "radio",
      name: "mode",
      checked: name === mode,
      autofocus: name === mode,
      onchange,
    });
    return h(
      "label.mode-option",
      null,
      radio,
      h("span", null, h("strong", null, title), h("span.quiet", null, about)),
      counts[name],
    );
  }

  function drawMethods() {
    const usable = new Map(
      methods
        .filter((entry) => METHODS_OF[mode]?.includes(entry.mode) && entry.name !== "default")
        .map((entry) => [entry.name, entry]),
    );
    const about = h("p.quiet");
    const describe = () => (about.textContent = usable.get(method ?? "")?.summary ?? "");
    const options = [["", "Default"], ...[...usable.values()].map(({ name, kind }) => [name, `${name} (${kind})`])];
    /** @param {{ target: HTMLSelectElement }} event */
    function onchange(event) {
      method = event.target.value || null;
      describe();
    }
    fill(methodField, field("Method", select(options, method ?? "", { onchange, disabled: !usable.size })), about);
    part.hidden = SAMPLES.includes(mode);
    describe();
  }

  function submit() {
    box.close();
    chosen(mode, method, SAMPLES.includes(mode) ? {} : where);
  }

  const options = h(
    "div.mode-options",
    { role: "radiogroup", "aria-label": "Queue" },
    Object.entries(MODES).map(option),
  );
  const box = dialog(
    "Queue",
    form(
      "stack",
      submit,
      options,
      methodField,
      part,
      h("div.row", null, h("button.solid.primary", null, "Use this queue")),
    ),
  );
  drawMethods();
  /** @param {Error} error */
  const complain = (error) => methodField.append(h("p.problem", null, error.message));
  call("modes").then(
    (left) => Object.entries(left).forEach(([name, count]) => (counts[name].textContent = plural(count, unit()))),
    complain,
  );
  call("methods").then((all) => {
    methods = all;
    drawMethods();
  }, complain);
}
