// Editors for a document's label or labels.

import { call } from "../api.js";
import { directionOf, hasRightToLeft } from "../direction.js";
import { button, fill, h, problem } from "../dom.js";
import { number } from "../format.js";
import { pill, pills } from "../labelset.js";

/** Each paragraph runs its own way. @param {string} text */
const paragraphs = (text) =>
  hasRightToLeft(text) ? text.split("\n").map((line) => h("span.paragraph", { dir: directionOf(line) }, line)) : text;

/** Its fields under their names, or else its one text. @param {Case} shown */
function texts({ text, fields, length }) {
  const size = length < 220 ? "short" : length < 900 ? "medium" : "long";
  /** @param {string} words */
  const prose = (words) =>
    words.trim() ? h(`p.prose.${size}`, null, paragraphs(words)) : h("p.quiet", null, "This text is blank.");
  return fields.length
    ? fields.map(([name, words]) => h("section.text-field", null, h("h2", null, h("bdi", null, name)), prose(words)))
    : prose(text);
}

/** @param {Case} shown */
function content(shown) {
  const showAll = () =>
    call(`items/${shown.ticket.row}?whole=true`).then(
      (whole) => fill(element, texts(whole)),
      (error) => element.append(problem(error)),
    );
  const more = button("solid", { onclick: showAll }, `Show all ${number(shown.length)} characters`);
  /** @type {HTMLElement} */
  const element = h("div.texts", null, texts(shown), shown.cut && h("div.row", null, more));
  return element;
}

/** @type {(shown: Case) => Editor<string>} */
export function singleEditor(shown) {
  return {
    content: () => content(shown),
    body: (label) => ({ label }),
    view: pills,
    names: (label) => [label],
    inWords: (label) => label,
    isKeep: (label) => label === shown.label,
    edited: () => undefined,
    pick: (name) => name,
  };
}

/** The ticks start from the item's own labels. @type {(shown: Case, draft: Draft) => Editor<string[]>} */
export function multiEditor(shown, draft) {
  const present = /** @type {string[]} */ (shown.label ?? []);
  const suggested = /** @type {string[] | null} */ (shown.suggestion);
  const ticked = () => draft.ticked ?? present;
  /** @param {string} name @param {string[]} label */
  const change = (name, label) =>
    !label.includes(name) ? "removed" : shown.label && !present.includes(name) ? "added" : null;
  return {
    content: () => content(shown),
    body: (label) => ({ label }),
    view(label) {
      const names = [...new Set([...present, ...label])].map((name) => pill(name, change(name, label)));
      return h("span.pills", null, names, !label.length && pills([]));
    },
    names: (label) => label,
    inWords: (label) => label.join(", ") || "no label",
    isKeep: (label) =>
      shown.label != null && label.length === present.length && label.every((name) => present.includes(name)),
    edited: () => draft.ticked,
    pick(name) {
      draft.ticked = ticked().includes(name) ? ticked().filter((other) => other !== name) : [...ticked(), name];
      return undefined;
    },
    isTicked: (name) => ticked().includes(name),
    clear: () => delete draft.ticked,
    extras: [
      ...(suggested ? [{ caption: "Tick the suggestion", key: "A", act: () => void (draft.ticked = suggested) }] : []),
      { caption: "No label applies", key: "Z", act: () => [] },
    ],
  };
}
