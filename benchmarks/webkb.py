"""Accuracy on WebKB's pages after 500 labels, chosen by regild and at random; and what helps with long pages."""

import random
import statistics

import numpy as np
from common import as_source, parser, print_table
from label_cost import regild_curve, split

from regild import Project
from regild.defaults import ENGLISH_ENCODER
from regild.features import vectors
from regild.formats import read
from regild.project.learn.predictions import predict_unlabelled

SHOWN = (100, 250, 500)
OPENING = 1000  # characters: about what the encoder reads
PARTS, SAMPLE, RUNS = 4, 2000, 3


def choice_table(rows):
    names, results = sorted({row["gold"] for row in rows}), []
    for title, method in (("regild", None), ("at random", "random")):
        splits = (split(rows[run:] + rows[:run]) for run in range(RUNS))
        curves = [{spent: f1 for spent, f1, _ in regild_curve(*each, names, SHOWN[-1], method)} for each in splits]
        results.append((title, *(f"{statistics.mean(curve[spent] for curve in curves):.1%}" for spent in SHOWN)))
    print_table(("chosen by", *(f"{spent} labels" for spent in SHOWN)), results)


def accuracies(rows, **options):
    """On all unlabelled pages and on the long ones, after 500 random labels."""
    right, long = [], []
    with Project.create(None, as_source(rows, None), task="single", prepare=False, **options) as project:
        for run in range(RUNS):
            chosen = random.Random(run).sample(rows, SHOWN[-1])
            action = project.answer_all((project.case(row["id"]), row["gold"]) for row in chosen)
            for row, prediction in predict_unlabelled(project.workspace).items():
                right.append(prediction.label == rows[row]["gold"])
                long.append(rows[row]["length"] > 2 * OPENING)
            project.undo(action)
    return f"{np.mean(right):.1%}", f"{np.mean(np.array(right)[long]):.1%}"


def length_table(rows):
    rows = [row | {"length": len(row["text"])} for row in random.Random(0).sample(rows, SAMPLE)]
    first = vectors.embed(ENGLISH_ENCODER, lambda: [row["text"] for row in rows])
    later = [
        (number, row["text"][start : start + OPENING])
        for number, row in enumerate(rows)
        for start in range(OPENING, min(row["length"] - OPENING // 2, PARTS * OPENING), OPENING)
    ]
    summed = first.copy()
    np.add.at(summed, [number for number, _ in later], vectors.embed(ENGLISH_ENCODER, lambda: [t for _, t in later]))
    openings = [row | {"text": row["text"][:OPENING]} for row in rows]
    results = [
        ("opening", "opening", *accuracies(openings, embeddings=first)),
        ("opening", "whole page", *accuracies(rows, embeddings=first)),
        (
            f"up to {PARTS} parts ({1 + len(later) / SAMPLE:.1f} a page)",
            "whole page",
            *accuracies(rows, embeddings=summed),
        ),
        ("none", "whole page", *accuracies(rows, encoder=None)),
    ]
    print_table(("the encoder reads", "n-grams read", "all pages", f"over {2 * OPENING:,} characters"), results)


def main():
    readings = read(parser(__doc__).parse_args().data / "webkb.tar.gz")
    rows = [{"id": item.id, "text": item.text, "gold": item.label} for reading in readings for item in reading.items]
    choice_table(rows)
    print()
    length_table(rows)


if __name__ == "__main__":
    main()
