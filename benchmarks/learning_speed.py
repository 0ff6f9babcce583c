"""The time to choose 100 items from GoEmotions' 54,000, retraining included, and to serve one case at a time.

The peer is the usual recipe on the same sentence vectors: scikit-learn's logistic regression, and Mean Max Loss.
"""

import tempfile
from pathlib import Path

import numpy as np
from common import as_source, load, parser, print_table, timed
from label_cost import marks
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from threadpoolctl import threadpool_limits

from regild import Project
from regild.defaults import ENGLISH_ENCODER
from regild.features import vectors

SHOWN = (0, 100, 500, 1000, 2000)


def peer_batch(dense, truth, chosen):
    used = truth[chosen][:, truth[chosen].any(axis=0)]
    chances = OneVsRestClassifier(LogisticRegression(C=100)).fit(dense[chosen], used).predict_proba(dense)
    return np.argsort(np.log(np.maximum(chances, 1 - chances)).mean(axis=1))[:100]


def peer_times(*inputs):
    """As it comes, and on one BLAS thread, on which scikit-learn's solver can be several times quicker."""
    usual = timed(lambda: peer_batch(*inputs))[0]
    with threadpool_limits(1, user_api="blas"):
        return [f"{seconds:.2f} s" for seconds in (usual, timed(lambda: peer_batch(*inputs))[0])]


def main():
    rows = load(parser(__doc__).parse_args().data, "goemotions")
    gold, names = {row["id"]: row["gold"] for row in rows}, sorted({name for row in rows for name in row["gold"]})
    dense, truth = vectors.embed(ENGLISH_ENCODER, lambda: [row["text"] for row in rows]), marks(gold.values(), names)
    chosen, results, waits = [], [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(Path(folder, "project"), as_source(rows, None), task="multi", labels=names) as project,
    ):
        for known in range(0, SHOWN[-1] + 1, 100):
            seconds, cases = timed(lambda: project.next(100, mode="learn"))
            if known in SHOWN:
                results.append((known, f"{seconds:.2f} s", *(peer_times(dense, truth, chosen) if known else ["", ""])))
            project.answer_all((case, gold[case.id]) for case in cases)
            chosen.extend(case.row for case in cases)
        for _ in range(300):
            seconds, [case] = timed(lambda: project.next(1, mode="learn"))
            project.answer(case, gold[case.id])
            waits.append(seconds)
    print_table(("labels so far", "regild", "peer", "peer on one thread"), results)
    median, most, longest = 1000 * np.percentile(waits, [50, 95, 100])
    print(f"\nOne case at a time: median {median:.0f} ms, 95th percentile {most:.0f} ms, longest {longest:.0f} ms.")


if __name__ == "__main__":
    main()
