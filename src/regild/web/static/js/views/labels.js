// The label set: definitions, renaming and merging.

import { isLead, unit } from "../api.js";
import { button, empty, field, fill, fillLater, form, h } from "../dom.js";
import { fold, number, plural } from "../format.js";
import { record } from "../journal.js";
import { asLabel, catchUp, labelset, pill, twinOf } from "../labelset.js";
import { dialog } from "../parts/dialog.js";
import { toast } from "../parts/toast.js";
import { resetQueue } from "../review/queue.js";
import { link } from "../router.js";

const LISTED = 100;

/** @type {View} */
export function labels(screen) {
  const results = h("div");
  const filter = h("input", { type: "search", dir: "auto", oninput: () => fill(results, rows()) });
  const reload = () => fillLater(results, () => catchUp().then(rows));

  /** @returns {Content} */
  function rows() {
    const found = [...labelset.all.values()].filter(({ name }) => fold(name).includes(fold(filter.value)));
    if (!found.length) return empty(labelset.all.size ? "No label matches" : "There are no labels yet");
    found.sort((one, other) => one.name.localeCompare(other.name, undefined, { numeric: true }));
    /** @param {LabelInfo} label */
    const row = (label) =>
      h(
        "li.label-row",
        null,
        h("span", null, pill(label.name)),
        h(label.definition ? "span" : "span.quiet", { dir: "auto" }, label.definition || "No definition"),
        h("a", { href: link("browse", { label: label.name }) }, plural(label.count, unit())),
        isLead() && button("solid.small", { onclick: () => edit(label), "aria-label": `Edit ${label.name}` }, "Edit"),
      );
    const rest =
      found.length > LISTED && h("p.quiet.list-end", null, `${number(found.length - LISTED)} more. Type to find them.`);
    return [h("ul.rows", null, found.slice(0, LISTED).map(row)), rest];
  }

  /** With no `label`, a new one is made. @param {LabelInfo} [label] */
  function edit(label) {
    const name = h("input", {
      value: label?.name,
      required: true,
      pattern: ".*\\S.*",
      maxlength: 500,
      dir: "auto",
      oninput: explain,
    });
    const definition = h("textarea", { rows: 3, maxlength: 5000, dir: "auto" }, label?.definition);
    const [effect, submit] = [h("p.quiet", { role: "status" }), h("button.solid.primary")];
    const newName = () => (name.value === label?.name ? name.value : asLabel(name.value));
    const other = () => newName() !== label?.name && labelset.all.get(newName());

    function explain() {
      submit.textContent = label && other() ? "Merge" : "Save";
      submit.disabled = Boolean(!label && other());
      const [target, twin] = [other(), newName() !== label?.name && twinOf(newName(), label?.name)];
      if (target && label)
        fill(
          effect,
          `Its ${plural(label.count, unit())} will join the ${number(target.count)} of that label. History can undo it.`,
        );
      else if (target) fill(effect, "That label exists.");
      else if (twin)
        fill(
          effect,
          h("span.problem", null, "“", h("bdi", null, twin), "” exists already, and this would be a second label."),
        );
      else fill(effect, label && "To merge it into another label, give it that label's name.");
    }

    function save() {
      box.close();
      const text = definition.value.trim();
      const changed = text === label?.definition.trim() ? undefined : text;
      if (label && newName() !== label.name) {
        const summary = other() ? `Merged ${label.name} into ${newName()}` : `Renamed ${label.name} to ${newName()}`;
        const body = { old: label.name, new: newName(), definition: changed };
        record("labels/rename", body, { summary }).then((reply) => reply && toast(summary));
        resetQueue();
      } else if (changed != null)
        record("labels/define", { name: newName(), definition: changed }, { summary: `Defined ${newName()}` });
      reload();
    }

    const fields = [
      field("Name", name),
      effect,
      field("Definition, shown while reviewing", definition),
      h("div.row", null, submit),
    ];
    const box = dialog(label ? "Edit a label" : "New label", form("stack", save, fields));
    explain();
  }

  const controls = h(
    "div.filters",
    null,
    field("Find", filter),
    isLead() && button("solid", { onclick: () => edit() }, "New label"),
  );
  fill(screen, h("div.screen-head.split", null, h("h1", null, "Labels"), controls), results);
  reload();
}
