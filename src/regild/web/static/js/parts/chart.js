import { h, svg } from "../dom.js";
import { number } from "../format.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [520, 230, 46, 22, 10, 42];

/** Round steps from zero that cover `most`. @param {number} most @param {number} smallest */
function ticks(most, smallest) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, smallest) / 5));
  const step = Math.max(([1, 2, 5].find((factor) => 5 * factor * power >= most) ?? 10) * power, smallest);
  return Array.from({ length: Math.max(Math.ceil(most / step - 1e-9), 1) + 1 }, (_, place) => place * step);
}

/**
 * A point is [x, y], or [x, y, low, high] to draw a band.
 * @typedef {{ name?: string, points: number[][] }} Line
 * @param {{ lines: Line[], across: string, description: string, format?: (y: number) => string, smallest?: number }} chart
 */
export function lineChart({ lines, across, description, format = number, smallest = 1 }) {
  const points = lines.flatMap((line) => line.points);
  const xTicks = ticks(Math.max(...points.map(([x]) => x)), 1);
  const yTicks = ticks(Math.max(...points.map(([, y, , high]) => high ?? y)), smallest);
  /** @param {number} x */
  const toX = (x) => LEFT + (x / Math.max(...xTicks)) * (WIDTH - LEFT - RIGHT);
  /** @param {number} y */
  const toY = (y) => HEIGHT - BOTTOM - (y / Math.max(...yTicks)) * (HEIGHT - TOP - BOTTOM);
  /** @param {number[][]} some @param {number} column */
  const trace = (some, column) => some.map((point) => `${toX(point[0])},${toY(point[column])}`).join(" ");
  /** @param {Line} line @param {number} place */
  const draw = ({ points }, place) =>
    svg(
      "g",
      { class: `series-${place}` },
      points[0].length > 2 && svg("polygon", { points: `${trace(points, 2)} ${trace(points.toReversed(), 3)}` }),
      svg("polyline", { points: trace(points, 1) }),
      points.slice(-1).map(([x, y]) => svg("circle", { cx: toX(x), cy: toY(y), r: 3.5 })),
    );
  const chart = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description },
    yTicks.map((y) => [
      svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: toY(y), y2: toY(y) }),
      svg("text", { x: LEFT - 8, y: toY(y) + 4, "text-anchor": "end" }, format(y)),
    ]),
    xTicks.map((x) => svg("text", { x: toX(x), y: HEIGHT - BOTTOM + 18, "text-anchor": "middle" }, number(x))),
    svg("text", { x: (LEFT + WIDTH - RIGHT) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, across),
    lines.map(draw),
  );
  const legend =
    lines.length > 1 &&
    h(
      "figcaption",
      null,
      lines.map(({ name }, place) => h(`span.series-${place}`, null, name)),
    );
  return h("figure.chart", null, chart, legend);
}
