import { h, svg } from "../dom.js";
import { number } from "../format.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [520, 230, 46, 22, 10, 42];

/** Round steps from zero that cover `most`. */
function ticks(most, smallest) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, smallest) / 5));
  const step = Math.max([1, 2, 5, 10].find((factor) => 5 * factor * power >= most) * power, smallest);
  return Array.from({ length: Math.max(Math.ceil(most / step - 1e-9), 1) + 1 }, (_, place) => place * step);
}

/** Each of `lines` is { name, points }. A point is [x, y], or [x, y, low, high] to draw a band. */
export function lineChart({ lines, across, description, format = number, smallest = 1 }) {
  const points = lines.flatMap((line) => line.points);
  const xTicks = ticks(Math.max(...points.map(([x]) => x)), 1);
  const yTicks = ticks(Math.max(...points.map(([, y, , high]) => high ?? y)), smallest);
  const toX = (x) => LEFT + (x / xTicks.at(-1)) * (WIDTH - LEFT - RIGHT);
  const toY = (y) => HEIGHT - BOTTOM - (y / yTicks.at(-1)) * (HEIGHT - TOP - BOTTOM);
  const trace = (some, column) => some.map((point) => `${toX(point[0])},${toY(point[column])}`).join(" ");
  const draw = ({ points }, place) =>
    svg(
      "g",
      { class: `series-${place}` },
      points[0].length > 2 && svg("polygon", { points: `${trace(points, 2)} ${trace(points.toReversed(), 3)}` }),
      svg("polyline", { points: trace(points, 1) }),
      svg("circle", { cx: toX(points.at(-1)[0]), cy: toY(points.at(-1)[1]), r: 3.5 }),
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
