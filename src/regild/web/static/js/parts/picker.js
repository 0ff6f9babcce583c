// Finding one label among very many, by typing.

import { fill, h, keycap } from "../dom.js";
import { fold, number, plural } from "../format.js";
import { labelset, pill } from "../labelset.js";
import { dialog } from "./dialog.js";

const LISTED = 50;

/** Whole matches first, then beginnings, then beginnings of words, then anything that holds every typed word. */
function matches(labels, typed) {
  const wanted = fold(typed);
  const words = wanted.split(/\s+/);
  const rank = ({ name, folded }) =>
    [
      name === typed,
      folded === wanted,
      folded.startsWith(wanted),
      folded.split(/[\s_\-./:]+/).some((word) => word.startsWith(words[0])),
      true,
    ].indexOf(true);
  return labels
    .filter(({ folded }) => words.every((word) => folded.includes(word)))
    .map((label) => ({ ...label, rank: rank(label) }))
    .sort((one, other) => one.rank - other.rank || other.count - one.count);
}

export function pickLabel(title, chosen, { mayCreate = true } = {}) {
  const labels = [...labelset.all.values()].map((label) => ({ ...label, folded: fold(label.name) }));
  const list = h("ul.options", { id: "options", role: "listbox", "aria-label": "Labels", tabindex: 0 });
  const footer = h("p.quiet", { role: "status" });
  const input = h("input", {
    role: "combobox",
    "aria-label": "Label",
    "aria-controls": list.id,
    "aria-expanded": "true",
    placeholder: labels.length ? `Filter ${plural(labels.length, "label")}` : "Name the first label",
    autocomplete: "off",
    dir: "auto",
    oninput: draw,
    onkeydown,
  });
  let names, active, newName;

  function draw() {
    const typed = input.value.trim();
    const found = matches(labels, typed);
    newName = mayCreate && typed && !labelset.all.has(typed) ? typed : null;
    const rows = found
      .slice(0, LISTED)
      .map(({ name, definition, count }) => [
        name,
        [pill(name), h("span.definition", { dir: "auto" }, definition), h("span.quiet", null, number(count))],
      ]);
    if (newName)
      rows.push([
        newName,
        [
          h("span.definition", null, "Make a new label, “", h("bdi", null, newName), "”"),
          keycap("Shift"),
          keycap("Enter"),
        ],
      ]);
    names = rows.map(([name]) => name);
    fill(
      list,
      rows.map(([name, content], place) =>
        h("li", { id: `option-${place}`, role: "option", onclick: () => choose(name) }, content),
      ),
    );
    footer.textContent =
      found.length > LISTED
        ? `${number(found.length - LISTED)} more: keep typing.`
        : found.length || !labels.length
          ? ""
          : "No label matches.";
    // A slip of the fingers must not make a label, so the new one is never the default while there are others.
    activate(found.length || !labels.length ? 0 : -1);
  }

  function activate(place) {
    active = Math.min(place, names.length - 1);
    for (const [at, option] of [...list.children].entries()) option.setAttribute("aria-selected", at === active);
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function choose(name) {
    if (name == null) return;
    box.close();
    chosen(name);
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") activate(active + 1);
    else if (event.key === "ArrowUp") activate(Math.max(active - 1, 0));
    else if (event.key === "Enter") choose((event.shiftKey && newName) || names[active]);
    else return;
    event.preventDefault();
  }

  const box = dialog(title, input, list, footer);
  box.classList.add("picker");
  draw();
}
