// Editors for a document's label or labels. An editor tells the desk what differs by task:
//
//   content()       the text, as an element
//   body(label)     what the server is sent for an answer; `label` is in the shape of the case's own
//   view(label)     an answer, as elements          names(label)   the label names in it
//   isKeep(label)   whether it leaves the label as it is
//   edited()        the answer so far, if the reviewer has begun one
//   pick(name)      a label was chosen: returns the answer if that completes it
//
// It may also have isTicked(name), isComplete(label), along(label), clear() and keys.

import { call } from "../api.js";
import { button, fill, h, problem } from "../dom.js";
import { number } from "../format.js";
import { pill, pills } from "../labelset.js";

function content(shown) {
  const size = shown.length < 220 ? "short" : shown.length < 900 ? "medium" : "long";
  if (!shown.text.trim()) return h("p.quiet", null, "This text is blank.");
  const text = h(`p.prose.${size}`, { dir: "auto" }, shown.text);
  const more = h("div.row");
  const showAll = () =>
    call(`items/${shown.ticket.row}?whole=true`).then(
      (whole) => {
        fill(text, whole.text);
        more.remove();
      },
      (error) => more.append(problem(error)),
    );
  return [
    text,
    shown.cut && fill(more, button("solid", { onclick: showAll }, `Show all ${number(shown.length)} characters`)),
  ];
}

export function singleEditor(shown) {
  return {
    content: () => content(shown),
    body: (label) => ({ label }),
    view: pills,
    names: (label) => [label],
    isKeep: (label) => label === shown.label,
    edited: () => undefined,
    pick: (name) => name,
  };
}

export function multiEditor(shown, draft) {
  const present = shown.label ?? [];
  const ticked = () => draft.ticked ?? shown.suggestion ?? present;
  const change = (name, label) =>
    !label.includes(name) ? "removed" : shown.label && !present.includes(name) ? "added" : null;
  return {
    content: () => content(shown),
    body: (label) => ({ label }),
    view(label) {
      const names = [...new Set([...present, ...label])];
      return h(
        "span.pills",
        null,
        names.map((name) => pill(name, change(name, label))),
        !label.length && pills([]),
      );
    },
    names: (label) => label,
    isKeep: (label) =>
      shown.label != null && label.length === present.length && label.every((name) => present.includes(name)),
    edited: () => draft.ticked ?? (shown.label == null && shown.suggestion == null ? [] : undefined),
    pick(name) {
      draft.ticked = ticked().includes(name) ? ticked().filter((other) => other !== name) : [...ticked(), name];
    },
    isTicked: (name) => ticked().includes(name),
    clear: () => delete draft.ticked,
  };
}
