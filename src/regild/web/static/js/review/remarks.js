// A case's note and its "difficult" mark. They are saved when they are made, as one action that replaces the last.

import { fill, focusPage, form, h, keycap } from "../dom.js";
import { post } from "../outbox.js";

const NONE = { note: "", difficult: false };

/** @param {Case} shown @param {Draft} draft @param {{ note?: string, difficult?: boolean }} change */
export function remark({ ticket }, draft, change) {
  const earlier = draft.remark ?? NONE;
  const { note, difficult } = { ...earlier, ...change };
  if (note === earlier.note && difficult === earlier.difficult) return;
  const replaces = draft.remark?.key;
  if (note || difficult) {
    const { key } = post("note", { ticket, note, difficult, replaces }, "A note");
    draft.remark = { note, difficult, key };
  } else {
    post("undo", { of: replaces }, "Removing a note");
    delete draft.remark;
  }
}

/**
 * Fill `holder` with a field for the note, until the reviewer leaves it, or the page.
 * @param {HTMLElement} holder @param {Case} shown @param {Draft} draft @param {() => void} done
 */
export function editNote(holder, shown, draft, done) {
  const attributes = { "aria-label": "Note", placeholder: "A note on this case", maxlength: 5000, dir: "auto" };
  const input = h("input", { ...attributes, value: draft.remark?.note });
  const editing = new AbortController();
  const { signal } = editing;
  function finish() {
    editing.abort();
    remark(shown, draft, { note: input.value.trim() });
    // Removing an element while it loses the focus is an error, so that waits its turn.
    setTimeout(() => holder.contains(input) && done());
  }
  input.addEventListener("blur", finish, { signal });
  for (const leaving of ["pagehide", "popstate"]) addEventListener(leaving, finish, { signal, capture: true });
  fill(holder, form("row.note-form", focusPage, input, h("button.solid", null, "Done", keycap("Enter"))));
  input.select();
}
