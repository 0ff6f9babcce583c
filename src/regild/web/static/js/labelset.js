// The project's labels. They keep their order while the page is open, so that a digit keeps its meaning.

import { call } from "./api.js";
import { h } from "./dom.js";

const ALL_SHOWN = 24;
export const DIGITS = [..."1234567890"];

/** `all` maps each name to { name, count, definition, hue }. */
export const labelset = { all: new Map(), scheme: null, revision: null };

// Golden steps keep neighbours apart. Red would read as "wrong", and gold marks the case, so both are left out.
const hueAt = (place) => 125 + 225 * ((0.56 + 0.618 * place) % 1);

export async function loadLabels() {
  const { labels, scheme, revision } = await call("labels");
  const fresh = new Map(labels.map((label) => [label.name, label]));
  const common = new Set(labels.toSorted((one, other) => other.count - one.count).slice(0, DIGITS.length));
  const arrivals = labels.toSorted((one, other) => common.has(other) - common.has(one)).map((label) => label.name);
  const names = [...new Set([...labelset.all.keys(), ...arrivals])].filter((name) => fresh.has(name));
  const all = new Map(names.map((name, place) => [name, { ...fresh.get(name), hue: hueAt(place) }]));
  Object.assign(labelset, { all, scheme, revision });
}

export const labelsLoaded = async () => labelset.revision ?? loadLabels();
export const definitionOf = (name) => labelset.all.get(name)?.definition;
export const hueOf = (name) => labelset.all.get(name)?.hue;

/** The labels that get a button: all of a small set, or else those that bear on this case. */
export function handyLabels(relevant) {
  if (labelset.all.size <= ALL_SHOWN) return [...labelset.all.keys()];
  return [...new Set(relevant)].filter((name) => labelset.all.has(name)).slice(0, DIGITS.length);
}

/** `change` is "added" or "removed". */
export function pill(name, change) {
  const hue = labelset.scheme && name === "O" ? null : hueOf(name);
  const text = h("bdi", null, name);
  const content = change ? h(change === "added" ? "ins" : "del", null, text) : text;
  return h(hue == null ? "span.pill" : "span.pill.hued", { "--hue": hue, title: definitionOf(name) || name }, content);
}

/** A document's label or labels, or a token case's segments. */
export function pills(label) {
  if (label == null) return h("span.quiet", null, "unlabelled");
  if (!Array.isArray(label)) return pill(label);
  if (!label.length) return h("span.quiet", null, "no label");
  return h(
    "span.pills",
    null,
    label.map((part) => pills(Array.isArray(part) ? part[2] : part)),
  );
}

const arrow = () => h("span.arrow", { role: "img", "aria-label": "to" }, "→");
export const correction = (old, now) => h("span.pills", null, pill(old), arrow(), pill(now));
