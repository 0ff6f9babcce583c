// How well the classifier does, and how the latest batch differs from what it knows.

import { session } from "../api.js";
import { h, table } from "../dom.js";
import { number, percent } from "../format.js";
import { correction, pill } from "../labelset.js";
import { link } from "../router.js";
import { lineChart } from "./chart.js";
import { snippet } from "./excerpt.js";

/** @type {[Measure, string][]} */
const MEASURES = [
  ["accuracy", "Accuracy"],
  ["micro_f1", "Micro-F1"],
  ["macro_f1", "Macro-F1"],
];
const MOST_LABELS = 100;

/** @param {Interval} interval */
const interval = ({ value, low, high }) => [percent(value), h("span.quiet", null, ` ${percent(low)}–${percent(high)}`)];

/** @param {LearningCurve} curve */
export function learningPanel({ points, per_label: perLabel, statement }) {
  /** @param {[Measure, string]} measure */
  const line = ([key, name]) => ({
    name,
    points: points.map(({ labels, [key]: { value, low, high } }) => [labels, value, low, high]),
  });
  // With one label a unit, micro-F1 is the accuracy.
  const measures = MEASURES.filter(([key]) => key !== "micro_f1" || session.task === "multi");
  const rows = Object.entries(perLabel)
    .slice(0, MOST_LABELS)
    .map(([name, { support, f1 }]) => [pill(name), number(support), interval(f1)]);
  return [
    points.length > 0 &&
      lineChart({
        lines: measures.map(line),
        across: "labels",
        description: statement,
        format: percent,
        smallest: 0.05,
      }),
    h("p", null, statement),
    rows.length > 0 && h("details", null, h("summary", null, "By label"), table(["Label", "Test cases", "F1"], rows)),
  ];
}

/** @param {Drift} drift */
export function driftPanel({ statement, alarm, new_topics: isNew, clusters, label_mix: mix, disagreements }) {
  /** @param {Drift["clusters"][number]} cluster */
  const cluster = ({ size, words, examples }) =>
    h(
      "li",
      null,
      h(
        "span",
        null,
        h("strong", null, `${number(size)} unfamiliar: `),
        h("a", { href: link("browse", { text: words[0] }) }, h("bdi", null, words.join(", "))),
      ),
      examples.slice(0, 2).map((text) => snippet(text)),
    );
  const moved = mix
    .filter((share) => share.moved)
    .map(({ label, before, after }) => [pill(label), percent(before, 1), percent(after, 1)]);
  const shifted = disagreements.map(({ older, recent, count, among }) => [
    correction(older, recent),
    `${number(count)} of ${number(among)}`,
  ]);
  return [
    h(alarm ? "p.target" : "p", null, statement),
    isNew && clusters.length > 0 && h("ul.neighbours", null, clusters.map(cluster)),
    moved.length > 0 && table(["Label whose share moved", "Before", "In this batch"], moved),
    shifted.length > 0 && table(["Older label, and recent answers on similar items", "Answers"], shifted),
  ];
}
