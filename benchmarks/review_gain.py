"""Test macro-F1 of logistic regression on MiniLM vectors, trained on a file after 200 reviews.

A quarter of each single-label corpus is set aside, with its right labels, as the test set.
"""

import random
import statistics
import warnings
from itertools import islice

from cleaning_cost import exported_labels
from common import load, parser, print_table
from reviewers import Corpus, cleanlab_reviews, peer_vectors, regild_reviews
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from regild import Project

REVIEWS, BATCH = 200, 5
CORPORA = ["hausa-topics-distant", "trec-weak", "noisyag-med", "reuters-tool"]


def measure(rows):
    vectors, order = peer_vectors(rows, "minilm-10"), random.Random(0).sample(range(len(rows)), len(rows))
    train, test = order[: 3 * len(rows) // 4], order[3 * len(rows) // 4 :]
    corpus = Corpus([rows[row] for row in train])

    def score(labels):
        predicted = LogisticRegression(C=10, max_iter=300).fit(vectors[train], labels).predict(vectors[test])
        return 100 * f1_score([rows[row]["gold"] for row in test], predicted, average="macro")

    with Project.create(None, corpus.source()) as project:
        list(regild_reviews(project, corpus, BATCH, "teach", REVIEWS // BATCH))
        project.auto_correct()
        ours = exported_labels(project, corpus)
    answers = {
        review.unit: review.answer for review in islice(cleanlab_reviews(corpus, "minilm-10", 4 * REVIEWS), REVIEWS)
    }
    peers = [answers.get(unit, label) for unit, label in enumerate(corpus.silver)]
    return [score(labels) for labels in (corpus.silver, peers, ours, corpus.gold)]


def main():
    options = parser(__doc__)
    options.add_argument("names", nargs="*", default=CORPORA)
    arguments = options.parse_args()
    warnings.simplefilter("ignore")  # scikit-learn's, about rare classes
    scores = {name: measure(load(arguments.data, name)) for name in arguments.names}
    shares = {name: (ours - noisy) / (gold - noisy) for name, (noisy, _, ours, gold) in scores.items()}
    table = [[name, *(f"{score:.1f}" for score in scores[name]), f"{shares[name]:.0%}"] for name in scores]
    print_table(["corpus", "as imported", "cleanlab", "regild", "all right", "regild's share of the way"], table)
    print(f"Mean share: {statistics.mean(shares.values()):.0%}")


if __name__ == "__main__":
    main()
