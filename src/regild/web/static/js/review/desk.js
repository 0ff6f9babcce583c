// The card on which one case is read and answered, in the queue and outside it.

import { session } from "../api.js";
import { button, fill, form, h, keycap } from "../dom.js";
import { chance } from "../format.js";
import { Sight } from "../keys.js";
import { definitionOf, DIGITS, handyLabels, hueOf } from "../labelset.js";
import { pickLabel } from "../parts/picker.js";
import { toast } from "../parts/toast.js";
import { multiEditor, singleEditor } from "./documents.js";
import { modeTitle } from "./modes.js";
import { sentenceEditor } from "./sentence.js";

const EDITORS = { single: singleEditor, multi: multiEditor, tokens: sentenceEditor };
const OPINION_KEYS = ["Q", "W", "E"];
const LIKELY = 0.5;
const SCROLLS = { ArrowDown: 0.2, ArrowUp: -0.2, PageDown: 0.9, PageUp: -0.9 };

/** `decided(path, body, { summary, outcome })` is told each decision. `extraTools` follow the desk's own. */
export function createDesk(decided, extraTools) {
  const head = h("div.card-head");
  const text = h("div.card-text", { tabindex: 0, role: "region", "aria-label": "Text" });
  const dock = h("div.dock");
  const spoken = h("p.spoken", { role: "status" });
  const card = h("article.card", null, head, text, dock, spoken);
  const tools = h("div.tools");
  const sight = new Sight(card);
  let shown, draft, editor, choices, handy;

  function show(next, nextDraft) {
    [shown, draft] = [next, nextDraft];
    editor = EDITORS[session.task](shown, draft);
    card.dataset.case = `${shown.ticket.row}:${shown.ticket.positions}`;
    const badge = h("span.badge", { "data-mode": shown.ticket.mode }, modeTitle(shown.ticket.mode));
    fill(
      head,
      badge,
      h("bdi.item-id", null, shown.id),
      shown.url && shown.url !== shown.id && h("bdi.item-id", null, shown.url),
    );
    fill(text, editor.content()).scrollTop = 0;
    drawDock();
    drawTools();
    const asked = shown.tokens ? `${shown.ticket.positions.map((at) => shown.tokens[at]).join(" ")}, in: ` : "";
    spoken.textContent = `${asked}${shown.text.slice(0, 300)}. ${choices.map((choice) => `${choice.caption} ${inWords(choice.label)}`).join(", or ")}.`;
    sight.show();
  }

  /** Put something other than a case on the card. */
  function hold(content) {
    shown = null;
    sight.hide();
    delete card.dataset.case;
    for (const part of [head, dock, spoken]) fill(part);
    fill(text, content);
    drawTools();
  }

  const namesIn = (label) => (label == null ? [] : editor.names(label));
  const inWords = (label) => namesIn(label).join(", ") || "no label";

  function answer(label) {
    if (editor.isComplete?.(label) === false) return toast("A highlighted token has no tag yet.");
    const outcome = shown.label == null ? "labelled" : editor.isKeep(label) ? "kept" : "corrected";
    const summary = {
      labelled: `Labelled ${inWords(label)}`,
      kept: `Kept ${inWords(label)}`,
      corrected: `Changed ${inWords(shown.label)} to ${inWords(label)}`,
    }[outcome];
    decide("answer", editor.body(label), summary, outcome);
  }

  function decide(path, body, summary, outcome) {
    sight.hide();
    decided(
      path,
      { ticket: shown.ticket, note: draft.note, difficult: draft.difficult, ...body },
      { summary, outcome },
    );
  }

  /** The answers that take one key. */
  function offered() {
    const edited = editor.edited();
    const along = editor.along ?? ((label) => label);
    const found = shown.opinions.map(({ reviewer, answer: label }, place) => ({
      caption: reviewer,
      label: along(label),
      key: OPINION_KEYS[place],
    }));
    if (shown.label != null)
      found.unshift({ caption: shown.opinions.length ? "Imported" : "Keep", label: along(shown.label), key: "Space" });
    if (edited) found.push({ caption: "Save", label: edited, key: "Enter" });
    else if (shown.suggestion != null && !editor.isKeep(shown.suggestion)) {
      const caption = shown.label == null ? "Label as" : "Change to";
      found.push({ caption, label: along(shown.suggestion), key: "Enter", confidence: shown.confidence });
    }
    return found;
  }

  /** Enter never keeps and Space never changes, whichever of them stands out. */
  const standsOut = ({ key, confidence }) => key === "Enter" && (shown.label == null || (confidence ?? 1) >= LIKELY);

  function choiceButton(choice) {
    const { caption, label, key, confidence } = choice;
    const fresh = editor.names(label).filter((name) => key === "Space" || !namesIn(shown.label).includes(name));
    const meaning = fresh.map(definitionOf).filter(Boolean).join(" · ");
    return button(
      standsOut(choice) ? "choice.primary" : "choice",
      { key, onclick: sight.guard(() => answer(label)) },
      h(
        "span.caption",
        null,
        h("bdi", null, caption),
        confidence != null && h("span.confidence", null, `${chance(confidence)} likely`),
      ),
      h("span.answer", null, editor.view(label)),
      meaning && h("span.meaning", { dir: "auto", title: meaning }, meaning),
    );
  }

  function pick(name) {
    const label = editor.pick(name);
    if (label === undefined) drawDock();
    else answer(label);
  }

  function drawDock() {
    const focused = [...dock.querySelectorAll(".chip")].indexOf(document.activeElement);
    const own = [shown.label, shown.suggestion].flatMap(namesIn);
    handy = handyLabels([
      ...own,
      ...shown.neighbours.flatMap((other) => other.label.split(" + ")),
      ...(draft.ticked ?? []),
    ]);
    choices = offered();
    const chip = (name, place) =>
      button(
        "chip",
        {
          "aria-pressed": editor.isTicked && String(editor.isTicked(name)),
          "aria-keyshortcuts": DIGITS[place],
          title: definitionOf(name),
          "--hue": hueOf(name),
          onclick: sight.guard(() => pick(name)),
        },
        DIGITS[place] && keycap(DIGITS[place]),
        h("bdi", null, name),
      );
    const other = button(
      "chip.other",
      { onclick: findLabel, "aria-keyshortcuts": "L" },
      keycap("L"),
      handy.length ? "Find a label" : "Name a label",
    );
    fill(
      dock,
      choices.length > 0 && h("div.choices", null, choices.map(choiceButton)),
      h("div.chips", { role: "group", "aria-label": "Labels" }, handy.map(chip), other),
    );
    dock.querySelectorAll(".chip")[focused]?.focus();
  }

  function drawTools() {
    const tool = (caption, key, more) =>
      button("plain", { key, onclick: keys[key.toLowerCase()], disabled: !shown, ...more }, caption);
    fill(
      tools,
      tool("Skip", "S"),
      tool("Exclude", "X", { title: "Exclude as uninformative" }),
      tool("Difficult", "D", { "aria-pressed": String(Boolean(shown && draft.difficult)) }),
      tool("Note", "N"),
      shown && draft.note && h("bdi.note", { title: draft.note }, draft.note),
      extraTools,
    );
  }

  function editNote() {
    const noted = draft;
    const oninput = () => (noted.note = input.value.trim());
    const input = h("input", {
      value: draft.note,
      "aria-label": "Note",
      placeholder: "A note, saved with your answer",
      maxlength: 5000,
      dir: "auto",
      oninput,
    });
    // Removing an element while it loses the focus is an error, so the tools wait their turn.
    input.addEventListener("blur", () => setTimeout(() => tools.contains(input) && drawTools()));
    const done = () => document.querySelector("main").focus({ preventScroll: true });
    fill(tools, form("row.note-form", done, input, h("button.solid", null, "Done", keycap("Enter"))));
    input.select();
  }

  const findLabel = sight.guard(() => {
    const asked = shown;
    pickLabel(editor.isTicked ? "Tick or untick a label" : "Give a label", (name) => asked === shown && pick(name));
  });
  const byKey = (key) =>
    sight.guard(() => {
      const choice = choices.find((other) => other.key === key);
      if (choice) answer(choice.label);
      else toast(`${shown.label == null ? "" : "Space keeps the label. "}To choose a label, press its digit or L.`);
    });
  const onScreen = (action) => (event) => shown && action(event);
  const keys = {
    Enter: byKey("Enter"),
    Space: byKey("Space"),
    ...Object.fromEntries(OPINION_KEYS.map((key) => [key.toLowerCase(), byKey(key)])),
    ...Object.fromEntries(
      DIGITS.map((digit, place) => [digit, sight.guard(() => place < handy.length && pick(handy[place]))]),
    ),
    ...Object.fromEntries(
      Object.entries(SCROLLS).map(([key, pages]) => [key, () => text.scrollBy(0, pages * text.clientHeight)]),
    ),
    ArrowLeft: onScreen((event) => editor.keys?.ArrowLeft(event)),
    ArrowRight: onScreen((event) => editor.keys?.ArrowRight(event)),
    Escape: onScreen(() => {
      editor.clear?.();
      drawDock();
    }),
    l: findLabel,
    s: sight.guard(() => decide("skip", {}, "Skipped", "passed")),
    x: sight.guard(() => decide("exclude", {}, "Excluded as uninformative", "excluded")),
    d: sight.guard(() => {
      draft.difficult = !draft.difficult;
      drawTools();
    }),
    n: sight.guard(editNote),
  };

  return { card, tools, keys, show, hold, relabel: drawDock };
}
