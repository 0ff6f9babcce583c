// Keeping to a split, an annotator or a metadata value.

import { call } from "../api.js";
import { button, field, fill, h } from "../dom.js";
import { number } from "../format.js";

/** @param {Where} where */
export const whereInWords = (where) =>
  Object.entries(where)
    .map(([column, values]) => `${column}: ${values.join(" or ")}`)
    .join(", ");

/**
 * A menu that adds a condition, and a button that drops each. It stays empty if the items have nothing to keep to.
 * @param {Where} where @param {(where: Where) => unknown} changed
 */
export function whereFilter(where, changed) {
  const element = h("div.filters.where");
  /** @type {Replies["columns"]} */
  let columns = [];

  /** @param {Where} now */
  function set(now) {
    where = now;
    draw();
    changed(where);
  }

  function draw() {
    const offered = columns.filter(({ name }) => !Object.hasOwn(where, name));
    const conditions = offered.flatMap(({ name, values }) => values.map(([value]) => ({ [name]: [value] })));
    const groups = offered.map(({ name, values, more }) =>
      h(
        "optgroup",
        { label: more ? `${name} (the commonest ${values.length})` : name },
        values.map(([value, count]) => h("option", null, `${value} (${number(count)})`)),
      ),
    );
    const menu = h("select", null, h("option", null, Object.keys(where).length ? "And…" : "All items"), groups);
    menu.addEventListener("change", () => set({ ...where, ...conditions[menu.selectedIndex - 1] }));
    const kept = Object.entries(where).map(([column, values]) => {
      const { [column]: _, ...others } = where;
      const caption = h("bdi.one-line", null, whereInWords({ [column]: values }));
      return button("select-like", { onclick: () => set(others), title: "Clear this filter" }, caption, "×");
    });
    fill(element, offered.length > 0 && field("Keep to", menu), kept);
  }

  draw();
  call("columns").then(
    (found) => {
      columns = found;
      draw();
    },
    () => {}, // the screen's own request says what is wrong
  );
  return element;
}
