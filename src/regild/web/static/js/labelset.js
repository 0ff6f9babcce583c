// The project's labels. Each keeps its place in this browser, so that a digit and a colour keep their meaning.

import { call, session } from "./api.js";
import { h } from "./dom.js";
import { fold } from "./format.js";
import { settled } from "./outbox.js";
import { lasting } from "./storage.js";

const ALL_SHOWN = 24;
export const DIGITS = [..."1234567890"];

/** The labels that were made in this tab. @type {LabelInfo[]} */
const made = [];

/** Fires "change" when a label has been added, renamed or defined. */
export const labelset = Object.assign(new EventTarget(), {
  /** @type {Map<string, LabelInfo & { place: number }>} */
  all: new Map(),
  /** @type {string | null} */
  scheme: null,
  /** @type {string | null} */
  revision: null,
});

/** A label that has gone leaves its place to the next new one, which after a rename is itself. @param {LabelInfo[]} labels */
function arrange(labels) {
  const kept = `label places ${session.project}`;
  const common = new Set(labels.toSorted((one, other) => other.count - one.count).slice(0, DIGITS.length));
  const commonFirst = [...labels.filter((label) => common.has(label)), ...labels];
  const byName = new Map(commonFirst.map((label) => [label.name, label]));
  /** @type {string[]} */
  const earlier = lasting.get(kept) ?? [...labelset.all.keys()];
  const known = new Set(earlier);
  const arrivals = [...byName.keys()].filter((name) => !known.has(name));
  const places = earlier.map((name) => (byName.has(name) ? name : (arrivals.shift() ?? name))).concat(arrivals);
  lasting.set(kept, places);
  labelset.all = new Map();
  for (const [place, name] of places.entries()) {
    const label = byName.get(name);
    if (label) labelset.all.set(name, { ...label, place });
  }
}

/** Save what waits, then fetch the labels as they are now. Every screen starts with it. */
export async function catchUp() {
  const asked = made.length;
  await settled();
  const { labels, scheme, revision } = await call("labels");
  const isChanged = revision !== labelset.revision;
  arrange([...made.slice(asked), ...labels]); // the reply may be older than a label that was made meanwhile
  Object.assign(labelset, { scheme, revision });
  if (isChanged) labelset.dispatchEvent(new Event("change"));
}

/** A label that the reviewer has just made is usable before the server has heard of it. @param {string} name */
export function addLabel(name) {
  if (labelset.all.has(name)) return;
  made.push({ name, count: 0, definition: "" });
  arrange([...labelset.all.values(), ...made.slice(-1)]);
}

/** Under an entity scheme the page deals in kinds, and the server writes the prefixes. @param {string} typed */
export const asLabel = (typed) => (labelset.scheme ? typed.trim().replace(/^[BIELSU]-(?=.)/i, "") : typed.trim());

/** Another label that differs from this name only in case, accents, separators or a plural. @param {string} name */
export function twinOf(name, except = "") {
  /** @param {string} text */
  const stem = (text) =>
    fold(text)
      .replaceAll(" ", "")
      .replace(/(?<=...)s$/, "");
  return [...labelset.all.keys()].find((other) => other !== name && other !== except && stem(other) === stem(name));
}

/** @param {string} name */
export const definitionOf = (name) => labelset.all.get(name)?.definition;

/**
 * Golden steps keep neighbours apart. Red would read as "wrong", and gold marks the case, so both are left out.
 * @param {string} name
 */
export function hueOf(name) {
  const label = labelset.all.get(name);
  return label && 125 + 225 * ((0.56 + 0.618 * label.place) % 1);
}

/**
 * The labels that get a button, each with its digit if it has one: all of a small set, or else those that bear on the
 * case. The draft keeps those, so that none moves while the case is open.
 * @type {(relevant: string[], draft: Draft) => { name: string, digit?: string }[]}
 */
export function handyLabels(relevant, draft) {
  if (labelset.all.size <= ALL_SHOWN && !draft.handy)
    return [...labelset.all.values()].map(({ name, place }) => ({ name, digit: DIGITS[place] }));
  draft.handy ??= [...new Set(relevant)].slice(0, DIGITS.length);
  draft.handy = [...new Set([...draft.handy, ...(draft.ticked ?? [])])];
  return draft.handy
    .map((name, place) => ({ name, digit: DIGITS[place] }))
    .filter(({ name }) => labelset.all.has(name));
}

/** @param {string} name @param {"added" | "removed" | null} [change] */
export function pill(name, change) {
  const hue = labelset.scheme && name === "O" ? null : hueOf(name);
  const text = h("bdi", null, name);
  const content = change ? h(change === "added" ? "ins" : "del", null, text) : text;
  return h(hue == null ? "span.pill" : "span.pill.hued", { "--hue": hue, title: definitionOf(name) || name }, content);
}

/** @type {(label: Label | null) => HTMLElement} */
export function pills(label) {
  if (label == null) return h("span.quiet", null, "unlabelled");
  if (!Array.isArray(label)) return pill(label);
  if (!label.length) return h("span.quiet", null, "no label");
  const parts = label.map((part) => pills(Array.isArray(part) ? part[2] : part));
  return h("span.pills", null, parts);
}

export const byTheModel = () => h("span.badge", { "data-state": "auto-corrected" }, "by the model");
export const arrow = () => h("span.arrow", { role: "img", "aria-label": "to" }, "→");
/** @param {Label | null} old @param {Label | null} now */
export const correction = (old, now) => h("span.pills", null, pills(old), arrow(), pills(now));
