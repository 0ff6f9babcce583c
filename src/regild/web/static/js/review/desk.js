// The card on which one case is read and answered, in the queue and outside it.

import { session } from "../api.js";
import { button, fill, h } from "../dom.js";
import { Sight } from "../keys.js";
import { byTheModel } from "../labelset.js";
import { toast } from "../parts/toast.js";
import { createDock, DOCK_KEYS } from "./dock.js";
import { multiEditor, singleEditor } from "./documents.js";
import { modeTitle } from "./modes.js";
import { editNote, remark } from "./remarks.js";
import { sentenceEditor } from "./sentence.js";
import { range } from "./tokens.js";

const EDITORS = { single: singleEditor, multi: multiEditor, tokens: sentenceEditor };
const SCROLLS = { ArrowDown: 0.2, ArrowUp: -0.2, PageDown: 0.9, PageUp: -0.9 };

/**
 * @param {(path: string, body: { ticket: Ticket, edits?: Segment[] }, deed: Deed) => void} decided
 *   is told each decision. One with no outcome is about other tokens, and leaves the case on the screen
 * @param {Content} extraTools
 */
export function createDesk(decided, extraTools) {
  const head = h("div.card-head");
  const text = h("div.card-text", { tabindex: 0, role: "region", "aria-label": "Text" });
  const spoken = h("p.spoken", { role: "status" });
  const card = h("article.card", null, head, text, spoken);
  const tools = h("div.tools");
  const sight = new Sight(card);
  /** @type {{ shown: Case, draft: Draft, editor: Editor, dock: ReturnType<typeof createDock> } | undefined} */
  let open;

  /** @param {Case} shown @param {Draft} draft */
  function show(shown, draft) {
    const { ticket, tokens } = shown;
    /** @type {Editor} */
    const editor = EDITORS[session.task](shown, draft, (edit, summary) => {
      const beside = {
        ...ticket,
        positions: range(edit[0], edit[1]),
        label: null,
        mode: "browse",
        excluded: false,
        method: null,
      };
      decided("answer", { ticket: beside, edits: [edit] }, { summary });
    });
    const dock = createDock(shown, draft, editor, sight, (label) => answer(shown, editor, label));
    open?.dock.element.remove();
    open = { shown, draft, editor, dock };
    card.dataset.case = `${ticket.row}:${ticket.positions}`;
    const names = [...new Set([shown.id, shown.url])].map((name) => name && h("bdi.item-id", null, name));
    fill(
      head,
      h("span.badge", { "data-mode": ticket.mode }, modeTitle(ticket.mode)),
      shown.auto_label && byTheModel(),
      names,
    );
    fill(text, editor.content()).scrollTop = 0;
    text.after(dock.element);
    drawTools();
    const asked = tokens ? `${ticket.positions.map((at) => tokens[at]).join(" ")}, in: ` : "";
    spoken.textContent = `${asked}${shown.text.slice(0, 300)}. ${dock.spoken().join(", or ")}.`;
    sight.show();
  }

  /** Put something other than a case on the card. @param {Content} content */
  function hold(content) {
    open?.dock.element.remove();
    open = undefined;
    sight.hide();
    delete card.dataset.case;
    for (const part of [head, spoken]) fill(part);
    fill(text, content);
    drawTools();
  }

  /** @param {Case} shown @param {Editor} editor @param {Label} label */
  function answer(shown, editor, label) {
    if (editor.isComplete?.(label) === false) return toast("A highlighted token has no tag yet.");
    const [body, now] = [editor.body(label), editor.inWords(label)];
    if (shown.ticket.mode === "audit") decide("answer", body, `Answered ${now}`, "audited");
    else if (shown.label == null) decide("answer", body, `Labelled ${now}`, "labelled");
    else if (editor.isKeep(label)) decide("answer", body, `Kept ${now}`, "kept");
    else decide("answer", body, `Changed ${editor.inWords(shown.label)} to ${now}`, "corrected");
  }

  /** @param {string} path @param {object} body @param {string} summary @param {Outcome} outcome */
  function decide(path, body, summary, outcome) {
    sight.hide();
    if (open) decided(path, { ticket: open.shown.ticket, ...body }, { summary, outcome });
  }

  function skip() {
    if (open?.editor.edited()) toast("This case has unsaved edits. Enter saves them, and Esc drops them.");
    else decide("skip", {}, "Skipped", "passed");
  }

  function exclude() {
    const what = session.task === "tokens" ? "the whole sentence" : "the item";
    decide("exclude", {}, `Excluded ${what}`, "excluded");
    toast(`Excluded ${what}. The download leaves it out; U brings it back.`);
  }

  function drawTools() {
    const { note, difficult } = open?.draft.remark ?? {};
    /** @param {string} caption @param {string} key @param {Attributes} [more] */
    const tool = (caption, key, more) =>
      button("plain", { key, onclick: keys[key.toLowerCase()], disabled: !open, ...more }, caption);
    fill(
      tools,
      tool("Skip", "S"),
      tool(session.task === "tokens" ? "Exclude sentence" : "Exclude", "X", { title: "Leave it out of the download" }),
      tool("Difficult", "D", { "aria-pressed": String(Boolean(difficult)) }),
      tool("Note", "N"),
      note && h("bdi.note", { title: note }, note),
      extraTools,
    );
  }

  // With no case on the card, a key is refused aloud.
  const refuse = sight.guard(() => {});
  /** @type {Keys} */
  const keys = {
    ...Object.fromEntries(DOCK_KEYS.map((key) => [key, (event) => (open?.dock.keys[key] ?? refuse)(event)])),
    ...Object.fromEntries(
      Object.entries(SCROLLS).map(([key, pages]) => [key, () => text.scrollBy(0, pages * text.clientHeight)]),
    ),
    ArrowLeft: (event) => open?.editor.move?.(false, event.shiftKey),
    ArrowRight: (event) => open?.editor.move?.(true, event.shiftKey),
    Escape() {
      open?.editor.clear?.();
      open?.dock.draw();
    },
    s: sight.guard(skip),
    x: sight.guard(exclude),
    d: sight.guard(() => {
      if (open) remark(open.shown, open.draft, { difficult: !open.draft.remark?.difficult });
      drawTools();
    }),
    n: sight.guard(() => open && editNote(tools, open.shown, open.draft, drawTools)),
  };

  return { card, tools, keys, show, hold, relabel: () => open?.dock.draw(), isEdited: () => !!open?.editor.edited() };
}
