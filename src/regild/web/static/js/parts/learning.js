// How well the classifier does, and how the latest batch differs from what it knows.

import { h, table } from "../dom.js";
import { number, percent } from "../format.js";
import { pill } from "../labelset.js";
import { lineChart } from "./chart.js";

const MEASURES = { accuracy: "Accuracy", micro_f1: "Micro-F1", macro_f1: "Macro-F1" };
const MOST_LABELS = 100;

const interval = ({ value, low, high }) => [percent(value), h("span.quiet", null, ` ${percent(low)}–${percent(high)}`)];

export function learningPanel({ points, per_label: perLabel, statement }) {
  const line = ([key, name]) => ({ name, points: points.map(({ labels, [key]: { value, low, high } }) => [labels, value, low, high]) });
  const rows = Object.entries(perLabel)
    .slice(0, MOST_LABELS)
    .map(([name, { support, f1 }]) => [pill(name), number(support), interval(f1)]);
  return [
    points.length > 0 && lineChart({ lines: Object.entries(MEASURES).map(line), across: "labels", description: statement, format: percent, smallest: 0.05 }),
    h("p", null, statement),
    rows.length > 0 && h("details", null, h("summary", null, "By label"), table(["Label", "Test cases", "F1"], rows)),
  ];
}

export function driftPanel({ statement }) {
  return h("p", null, statement);
}
