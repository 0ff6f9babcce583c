// Finding one label among very many, by typing.

import { fill, h, keycap } from "../dom.js";
import { fold, number, plural } from "../format.js";
import { addLabel, asLabel, catchUp, labelset, pill, twinOf } from "../labelset.js";
import { dialog } from "./dialog.js";

const LISTED = 50;

/**
 * Whole matches first, then beginnings, then beginnings of words, then anything that holds every typed word.
 * @param {(LabelInfo & { folded: string })[]} labels @param {string} typed @param {string} [twin]
 */
function matches(labels, typed, twin) {
  const wanted = fold(typed);
  const words = wanted.split(" ");
  /** @param {(typeof labels)[number]} label */
  const rank = ({ name, folded }) =>
    [name === typed, name === twin, folded.startsWith(wanted), folded.includes(` ${words[0]}`), true].indexOf(true);
  return labels
    .filter(({ name, folded }) => name === twin || words.every((word) => folded.includes(word)))
    .map((label) => ({ ...label, rank: rank(label) }))
    .sort((one, other) => one.rank - other.rank || other.count - one.count);
}

/**
 * @param {string} title @param {(name: string) => unknown} chosen
 * @param {{ mayCreate?: boolean, isTicked?: (name: string) => boolean }} options
 */
export function pickLabel(title, chosen, { mayCreate = true, isTicked } = {}) {
  const withFolded = () => [...labelset.all.values()].map((label) => ({ ...label, folded: fold(label.name) }));
  let labels = withFolded();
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
  /** @type {string[]} */
  let names = [];
  let [active, newName, warnedOf] = [0, "", ""];

  /** @param {LabelInfo} label */
  const known = ({ name, definition, count }) => [
    isTicked &&
      h("span.tick", { role: "img", "aria-label": isTicked(name) ? "ticked" : "not ticked" }, isTicked(name) && "✓"),
    pill(name),
    h("span.definition", { dir: "auto" }, definition),
    h("span.quiet", null, number(count)),
  ];
  const fresh = () => [
    h("span.definition", null, "Make a new label, “", h("bdi", null, newName), "”"),
    keycap("Shift"),
    keycap("Enter"),
  ];

  function draw() {
    const typed = labelset.all.has(input.value.trim()) ? input.value.trim() : asLabel(input.value);
    const found = matches(labels, typed, twinOf(typed));
    const listed = found.slice(0, LISTED);
    newName = mayCreate && !labelset.all.has(typed) ? typed : "";
    names = [...listed.map(({ name }) => name), newName].filter(Boolean);
    const options = names.map((name, place) =>
      h(
        "li",
        { id: `option-${place}`, role: "option", onclick: () => choose(name) },
        place < listed.length ? known(listed[place]) : fresh(),
      ),
    );
    fill(list, options);
    fill(
      footer,
      found.length > LISTED && `${number(found.length - LISTED)} more: keep typing.`,
      !found.length && labels.length > 0 && "No label matches.",
    );
    // A slip of the fingers must not make a label, so the new one is never the default while there are others.
    activate(found.length || !labels.length ? 0 : -1);
  }

  /** @param {number} place */
  function activate(place) {
    active = Math.min(place, names.length - 1);
    for (const [at, option] of [...list.children].entries()) option.setAttribute("aria-selected", `${at === active}`);
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} [name] */
  function choose(name) {
    if (!name) return;
    const twin = name === newName && name !== warnedOf && twinOf(name);
    if (twin) {
      warnedOf = name;
      fill(
        footer,
        h("span.problem", null, "“", h("bdi", null, twin), "” exists already. Choose again to make a second."),
      );
      return;
    }
    box.close();
    addLabel(name);
    chosen(name);
  }

  /** @param {KeyboardEvent} event */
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
  // Someone else may have made or renamed a label. If the server is away, the ones at hand will do.
  const { revision } = labelset;
  catchUp().then(
    () => {
      if (revision === labelset.revision) return;
      labels = withFolded();
      draw();
    },
    () => {},
  );
}
