"""Accuracy on WebKB's pages after 500 labels, chosen by regild and at random."""

import statistics

from common import parser, print_table
from label_cost import regild_curve, split

from regild.formats import read

SHOWN = (100, 250, 500)


def main():
    options = parser(__doc__)
    options.add_argument("--runs", type=int, default=3, help="splits to average over")
    arguments = options.parse_args()
    items = [item for reading in read(arguments.data / "webkb.tar.gz") for item in reading.items]
    rows = [{"id": item.id, "text": item.text, "gold": item.label} for item in items]
    names, results = sorted({row["gold"] for row in rows}), []
    for title, method in (("regild", None), ("at random", "random")):
        splits = (split(rows[run:] + rows[:run]) for run in range(arguments.runs))
        curves = [{spent: f1 for spent, f1, _ in regild_curve(*each, names, SHOWN[-1], method)} for each in splits]
        results.append((title, *(f"{statistics.mean(curve[spent] for curve in curves):.1%}" for spent in SHOWN)))
    print_table(("chosen by", *(f"{spent} labels" for spent in SHOWN)), results)


if __name__ == "__main__":
    main()
