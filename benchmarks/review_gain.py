"""Test macro-F1 of logistic regression on MiniLM vectors, after 5% and 10% of its training labels are reviewed.

A quarter of each single-label corpus is set aside, with its right labels, as the test set.
"""

import random
import warnings
from itertools import islice

from common import load, parser, print_table
from reviewers import Corpus, Review, cleanlab_reviews, peer_vectors, regild_reviews
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from regild import Project

SHARES = (0.05, 0.10)


def measure(rows):
    rows = random.Random(0).sample(rows, len(rows))
    size, vectors = 3 * len(rows) // 4, peer_vectors(rows, "minilm-10")
    corpus, most = Corpus(rows[:size]), round(max(SHARES) * size)

    def score(reviews):
        answers = {review.unit: review.answer for review in reviews}
        labels = [answers.get(unit, label) for unit, label in enumerate(corpus.silver)]
        predicted = LogisticRegression(C=10, max_iter=300).fit(vectors[:size], labels).predict(vectors[size:])
        return f"{100 * f1_score([row['gold'] for row in rows[size:]], predicted, average='macro'):.1f}"

    everything = [Review(unit, label) for unit, label in enumerate(corpus.gold)]  # the rows are in random order
    with Project.create(None, corpus.source()) as project:
        ours = list(islice(regild_reviews(project, corpus, 5), most))
    orders = ours, list(islice(cleanlab_reviews(corpus, "minilm-10", most), most)), everything
    return [
        score([]),
        *(score(order[: round(share * size)]) for share in SHARES for order in orders),
        score(everything),
    ]


def main():
    options = parser(__doc__)
    options.add_argument(
        "names", nargs="*", default=["hausa-topics-distant", "trec-weak", "noisyag-med", "reuters-tool"]
    )
    arguments = options.parse_args()
    warnings.simplefilter("ignore")  # scikit-learn's, about rare classes
    columns = [f"{share:.0%} {order}" for share in SHARES for order in ("regild", "cleanlab", "random")]
    table = [[name, *measure(load(arguments.data, name))] for name in arguments.names]
    print_table(["corpus", "none", *columns, "all"], table)


if __name__ == "__main__":
    main()
