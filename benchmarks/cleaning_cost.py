"""How many reviews it takes until the exported labels have half of their errors gone, net, beside two live peers.

regild is taught and then auto-corrects. cleanlab's suspects are reviewed in order. The corrector is a logistic
regression from features, the given label and out-of-fold probabilities to the answers, taught by margin sampling.
"""

import math
import statistics
import warnings
from itertools import islice

import numpy as np
from common import load, parser, print_table, project_options
from reviewers import Corpus, cleanlab_reviews, out_of_fold, peer_vectors, plain, regild_reviews
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression

from regild import Project

CORPORA = [
    *("semeval-llm", "trec-weak", "hausa-topics-distant", "reuters-tool", "noisyag-med", "thucnews-tool"),
    *("banking77-pairs", "snli-rater", "opp115-named", "brighter-sv-named", "conll-llm", "conll-crowd"),
    *("conll-expert", "hausa-ner-distant", "ud-fr-sequoia-revised", "ud-fr-sequoia-tool"),
]
BATCH, FIRST_LOOK = 5, 25
ANCHORS, ANCHOR_WEIGHT = 500, 0.03  # imported labels that keep the corrector near them


def next_look(reviews):
    return reviews + max(FIRST_LOOK, reviews // 8)


def exported_labels(project, corpus):
    """By unit, with the model's corrections."""
    column = project.to_polars()["tags" if corpus.tokenised else "label"].to_list()
    return [plain(label) for labels in column for label in (labels if corpus.tokenised else [labels])]


def regild_curve(corpus):
    """(reviews, errors left, errors left without the model's corrections), at growing intervals."""
    with Project.create(None, corpus.source(), **project_options(corpus.rows)) as project:
        reviews, labels = 0, list(corpus.silver)
        while True:
            due = next_look(reviews)
            while reviews < due:
                for review in regild_reviews(project, corpus, BATCH, "teach", batches=1):
                    reviews, labels[review.unit] = reviews + 1, review.answer
            project.auto_correct()
            yield reviews, corpus.errors_in(exported_labels(project, corpus)), corpus.errors_in(labels)


def cleanlab_curve(corpus):
    labels, reviews = list(corpus.silver), 0
    order = cleanlab_reviews(corpus, "windows" if corpus.tokenised else "minilm-10", 6 * int(corpus.wrong.sum()))
    while batch := list(islice(order, next_look(reviews) - reviews)):
        for review in batch:
            labels[review.unit] = review.answer
        reviews += len(batch)
        yield reviews, *[corpus.errors_in(labels)] * 2


def corrector_curve(corpus):
    """It takes a set of labels for one class."""
    vectors = peer_vectors(corpus.rows, "windows" if corpus.tokenised else "minilm-10")
    classes = sorted({*corpus.silver, *corpus.answers})
    places = {label: place for place, label in enumerate(classes)}
    given, answers = (np.array([places[label] for label in labels]) for labels in (corpus.silver, corpus.answers))
    parts = vectors, np.eye(len(classes))[given], out_of_fold(corpus, vectors, corpus.silver, 10)
    inputs = hstack([csr_array(part) for part in parts], format="csr") if corpus.tokenised else np.hstack(parts)
    anchors, asked = np.random.default_rng(0).permutation(len(given))[:ANCHORS], np.zeros(0, int)
    while len(asked) < len(given):
        weights = np.append(np.full(len(anchors), ANCHOR_WEIGHT), np.ones(len(asked)))
        model = LogisticRegression(C=10).fit(
            inputs[np.append(anchors, asked)], np.append(given[anchors], answers[asked]), weights
        )
        chances = model.predict_proba(inputs)
        labels, reviewed = model.classes_[chances.argmax(axis=1)], given.copy()
        labels[asked] = reviewed[asked] = answers[asked]
        if len(asked):
            yield len(asked), *(corpus.errors_in([classes[code] for code in codes]) for codes in (labels, reviewed))
        margins = np.diff(np.sort(chances, axis=1)[:, -2:])[:, 0]
        margins[asked] = np.inf
        asked = np.append(asked, np.argsort(margins)[: next_look(len(asked)) - len(asked)])


CURVES = {"regild": regild_curve, "corrector": corrector_curve, "cleanlab": cleanlab_curve}


def run(curve, errors, least):
    """Its points until half of the errors are gone and `least` reviews are done."""
    points = [(0, errors, errors)]
    for point in curve:
        points.append(point)
        if point[0] >= least and min(left for _, left, _ in points) <= errors / 2:
            break
    return np.array(points)


def reviews_to_half(points):
    last = int(np.argmax(points[:, 1] <= points[0, 1] / 2))
    return round(np.interp(-points[0, 1] / 2, -points[last - 1 : last + 1, 1], points[last - 1 : last + 1, 0]))


def plot(curves, most, path):
    from matplotlib import pyplot

    figure, panels = pyplot.subplots(1, len(curves), figsize=(3 * len(curves), 3.3), sharey=True, layout="constrained")
    for panel, (name, methods) in zip(np.atleast_1d(panels), curves.items(), strict=True):
        for method, points in methods.items():
            panel.plot(
                points[:, 0], 100 * points[:, 1] / points[0, 1], label=method, lw=2.5 if method == "regild" else 1.3
            )
        panel.set(title=f"{name}\n{points[0, 1]:,} errors", xlabel="reviews", xlim=(0, most), ylim=(0, 105))
        panel.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("errors left, %")
    figure.legend(handles=figure.axes[0].lines, frameon=False, loc="outside lower center", ncols=len(methods))
    figure.savefig(path, dpi=110)


def main():
    options = parser(__doc__)
    options.add_argument("names", nargs="*", default=CORPORA)
    options.add_argument("--methods", nargs="+", choices=CURVES, default=list(CURVES))
    options.add_argument("--slips", type=float, default=0, help="the share of the reviewer's answers that are wrong")
    options.add_argument("--plot", help="draw the first 500 reviews of each corpus in this file")
    arguments = options.parse_args()
    warnings.simplefilter("ignore")  # scikit-learn's, about rare classes and slow convergence
    table, curves, ratios, least = [], {}, [], 500 if arguments.plot else 0
    for name in arguments.names:
        corpus = Corpus(load(arguments.data, name), arguments.slips)
        errors = int(corpus.wrong.sum())
        curves[name] = found = {method: run(CURVES[method](corpus), errors, least) for method in arguments.methods}
        costs = {method: reviews_to_half(points) for method, points in found.items()}
        _, corrected, reviewed = found.get("regild", np.zeros((1, 3))).T
        harm = (corrected - reviewed).max() / errors
        table.append([name, errors, *costs.values(), f"{harm:.1%}"])
        print(*table[-1], flush=True)
        ours = max(FIRST_LOOK, costs.pop("regild", math.nan))
        ratios += [min(costs.values()) / ours] if costs else []
    print_table(["corpus", "errors", *arguments.methods, "regild's worst harm"], table)
    if ratios and "regild" in arguments.methods:
        print(f"The better peer needs {statistics.geometric_mean(ratios):.2f} times as many (geometric mean).")
    if arguments.plot:
        plot(curves, least, arguments.plot)


if __name__ == "__main__":
    main()
