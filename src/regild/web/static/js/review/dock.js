// The answers below a case's text: those that take one key, and a chip for each label.

import { button, fill, h, keycap } from "../dom.js";
import { chance } from "../format.js";
import { definitionOf, DIGITS, handyLabels, hueOf } from "../labelset.js";
import { pickLabel } from "../parts/picker.js";
import { toast } from "../parts/toast.js";

const OPINION_KEYS = ["Q", "W", "E"];
/** Every key that a dock can have. */
export const DOCK_KEYS = ["Enter", "Space", ...DIGITS, ..."qwelaz"];
const LIKELY = 0.5;

/** @typedef {{ caption: string, label: Label, key?: string, confidence?: number | null }} Choice */

/** @type {(shown: Case, editor: Editor) => Choice[]} */
function choicesFor(shown, editor) {
  const { label, auto_label: corrected, suggestion, confidence, opinions } = shown;
  /** @type {Choice[]} */
  const found = opinions.map(({ reviewer, answer }, at) => ({
    caption: reviewer,
    label: answer,
    key: OPINION_KEYS[at],
  }));
  // An audit has no default answer, or pressing one key would pass it.
  if (shown.ticket.mode === "audit" && label != null && found.length === 1) {
    found[0].caption = "Your answer";
    found.push({ caption: "In the file", label, key: OPINION_KEYS[1] });
  } else if (label != null && shown.file_label != null && !opinions.length) {
    found.push({ caption: "Keep the correction", label, key: "Space" });
    found.push({ caption: "Now in the file", label: shown.file_label, key: OPINION_KEYS[0] });
  } else if (label != null)
    found.unshift({ caption: opinions.length || corrected ? "Imported" : "Keep", label, key: "Space" });
  if (editor.edited()) found.push({ caption: "Save", label: editor.edited(), key: "Enter" });
  else if (corrected) found.push({ caption: "The model's correction", label: corrected, key: "Enter" });
  else if (suggestion != null && !editor.isKeep(suggestion))
    found.push({ caption: label == null ? "Label as" : "Change to", label: suggestion, key: "Enter", confidence });
  return found;
}

/**
 * @param {Case} shown @param {Draft} draft @param {Editor} editor
 * @param {import("../keys.js").Sight} sight @param {(label: Label) => void} answer
 */
export function createDock(shown, draft, editor, sight, answer) {
  const element = h("div.dock");
  /** @param {Label | null} label */
  const namesIn = (label) => (label == null ? [] : editor.names(label));
  const relevant = [
    ...[shown.label, shown.auto_label, shown.suggestion, ...shown.opinions.map(({ answer }) => answer)].flatMap(
      namesIn,
    ),
    ...shown.neighbours.flatMap((other) => other.names ?? []),
  ];
  /** @param {Label | undefined} label */
  const proceed = (label) => (label === undefined ? draw() : answer(label));

  /** @param {Choice} choice */
  function choiceButton({ caption, label, key, confidence }) {
    const fresh = editor.names(label).filter((name) => key === "Space" || !namesIn(shown.label).includes(name));
    const meaning = fresh.map(definitionOf).filter(Boolean).join(" · ");
    // Enter never keeps and Space never changes, whichever of them stands out.
    const standsOut = key === "Enter" && (shown.label == null || (confidence ?? 1) >= LIKELY);
    const likelihood = confidence != null && h("span.confidence", null, `${chance(confidence)} likely`);
    return button(
      standsOut ? "choice.primary" : "choice",
      { key, onclick: sight.guard(() => answer(label)) },
      h("span.caption", null, h("bdi", null, caption), likelihood),
      h("span.answer", null, editor.view(label)),
      meaning && h("span.meaning", { dir: "auto", title: meaning }, meaning),
    );
  }

  /** @param {{ name: string, digit?: string }} label */
  const labelChip = ({ name, digit }) =>
    button(
      "chip",
      {
        "aria-pressed": editor.isTicked && String(editor.isTicked(name)),
        "aria-keyshortcuts": digit,
        title: definitionOf(name),
        "--hue": hueOf(name),
        onclick: sight.guard(() => proceed(editor.pick(name))),
      },
      digit && keycap(digit),
      h("bdi", null, name),
    );

  /** @param {string} caption @param {string} key */
  const otherChip = (caption, key) =>
    button("chip.other", { onclick: keys[key.toLowerCase()], "aria-keyshortcuts": key }, keycap(key), caption);

  function draw() {
    const chips = () => [...element.querySelectorAll("button")].filter((one) => one.matches(".chip"));
    const focused = chips().findIndex((chip) => chip === document.activeElement);
    const scrolled = element.querySelector(".chips")?.scrollTop ?? 0;
    const [choices, handy] = [choicesFor(shown, editor), handyLabels(relevant, draft)];
    const labels = h(
      "div.chips",
      { role: "group", "aria-label": "Labels" },
      handy.map(labelChip),
      otherChip(handy.length ? "Find a label" : "Name a label", "L"),
      editor.extras?.map(({ caption, key }) => otherChip(caption, key)),
    );
    fill(element, choices.length > 0 && h("div.choices", null, choices.map(choiceButton)), labels);
    labels.scrollTop = scrolled;
    chips()[focused]?.focus();
  }

  /** @param {string} key */
  const byKey = (key) =>
    sight.guard(() => {
      const choices = choicesFor(shown, editor);
      const choice = choices.find((other) => other.key === key);
      const offered = choices.map((other) => other.key && `${other.key}: ${other.caption}. `).join("");
      if (choice) answer(choice.label);
      else toast(`${offered}To choose a label, press its digit or L.`);
    });

  /** @param {string} digit */
  const byDigit = (digit) =>
    sight.guard(() => {
      const label = handyLabels(relevant, draft).find((other) => other.digit === digit);
      if (label) proceed(editor.pick(label.name));
    });

  function findLabel() {
    const title = editor.isTicked ? "Tick or untick a label" : "Give a label";
    pickLabel(title, (name) => element.isConnected && proceed(editor.pick(name)), { isTicked: editor.isTicked });
  }

  /** @type {Keys} */
  const keys = {
    Enter: byKey("Enter"),
    Space: byKey("Space"),
    l: sight.guard(findLabel),
    ...Object.fromEntries([
      ...OPINION_KEYS.map((key) => [key.toLowerCase(), byKey(key)]),
      ...DIGITS.map((digit) => [digit, byDigit(digit)]),
      ...(editor.extras ?? []).map(({ key, act }) => [key.toLowerCase(), sight.guard(() => proceed(act()))]),
    ]),
  };
  const spoken = () => choicesFor(shown, editor).map(({ caption, label }) => `${caption} ${editor.inWords(label)}`);
  draw();
  return { element, draw, keys, spoken };
}
