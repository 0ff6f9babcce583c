"""Wrong labels in the consensus of simulated raters: regild against majority vote, Dawid-Skene and CROWDLAB.

The texts and the right labels are real, and the raters are simulated. CROWDLAB gets out-of-sample probabilities from
logistic regression on the vectors of regild's own encoder. Exits with 1 unless regild has the fewest wrong everywhere.
"""

import random
import sys
import warnings

import numpy as np
from cleanlab.multiannotator import get_label_quality_multiannotator, get_majority_vote_label
from common import load, parser, print_table
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from regild import Project

# Each rater's chance of knowing the answer, and what the rater says otherwise.
CROWDS = {
    "two spammers": [(0.85, "other"), (0.8, "other"), (0.75, "other"), (0, "any"), (0, "any")],
    "two spammers, one of them constant": [(0.85, "other"), (0.8, "other"), (0.75, "other"), (0, "any"), (0, "first")],
    "uneven": [(0.9, "other"), (0.8, "other"), (0.7, "other"), (0.6, "other"), (0.5, "other")],
    "uneven, with confusions": [(0.9, "next"), (0.8, "other"), (0.7, "next"), (0.6, "previous"), (0.5, "next")],
    "uneven, 3 of 40 for each item": [(0.5 + number / 90, "other") for number in range(40)],
}
CORPORA = ("noisyag-med", "trec-weak", "banking77-uniform")
MOST_LABELS = 20


def simulate(gold, width, crowd, rng):
    """Items by raters: a label's number, or NaN."""
    votes = np.full((len(gold), len(crowd)), np.nan)
    for item, right in enumerate(gold):
        for rater in range(5) if len(crowd) == 5 else rng.sample(range(len(crowd)), 3):
            skill, habit = crowd[rater]
            wrong = {"other": right + rng.randrange(1, width), "any": rng.randrange(width), "first": 0}
            wrong |= {"next": right + 1, "previous": right - 1}
            votes[item, rater] = right if rng.random() < skill else wrong[habit] % width
    return votes


def dawid_skene(votes, width, rounds=100, smoothing=0.01):
    said = (votes[:, :, None] == np.arange(width)).astype(float)  # items by raters by labels
    posterior = said.sum(axis=1) / said.sum(axis=(1, 2))[:, None]
    for _ in range(rounds):
        confusions = np.einsum("it,irs->rts", posterior, said) + smoothing
        confusions /= confusions.sum(axis=2, keepdims=True)
        scores = np.log(posterior.mean(axis=0) + 1e-12) + np.einsum("irs,rts->it", said, np.log(confusions))
        posterior = np.exp(scores - scores.max(axis=1, keepdims=True))
        posterior /= posterior.sum(axis=1, keepdims=True)
    return posterior.argmax(axis=1)


def crowdlab(votes, vectors):
    """As cleanlab's tutorial has it: train on the majority, and then once more on the first consensus."""
    labels = get_majority_vote_label(votes, verbose=False)
    for _ in range(2):
        chances = cross_val_predict(LogisticRegression(C=10, max_iter=300), vectors, labels, method="predict_proba")
        found = get_label_quality_multiannotator(
            votes, chances, return_detailed_quality=False, return_annotator_stats=False, verbose=False
        )
        labels = found["label_quality"]["consensus_label"].to_numpy()
    return labels


def regild(folder, texts, votes, encoder):
    """The consensus, its confidence, and the texts' vectors."""
    rows = [
        {"id": item, "text": texts[item], "worker_id": f"w{rater}", "label": f"class {votes[item, rater]:.0f}"}
        for item, rater in np.argwhere(~np.isnan(votes)).tolist()
    ]
    with Project.create(folder, rows, prepare=False, **encoder) as project, project.workspace.synced():
        items = list(project.workspace.content.items())
        labels = np.array([int(item.label.split()[1]) for item in items])
        return labels, np.array([item.consensus.confidence for item in items]), project.workspace.pool.features.dense


def main():
    options = parser(__doc__)
    options.add_argument("--items", type=int, default=740)
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--encoder", help="'none' for n-grams alone")
    asked = options.parse_args()
    warnings.simplefilter("ignore")
    encoder, table = {"encoder": asked.encoder} if asked.encoder else {}, []
    for corpus in CORPORA:
        rows = load(asked.data, corpus)
        names = sorted({row["gold"] for row in rows})[:MOST_LABELS]
        rows = random.Random(0).sample([row for row in rows if row["gold"] in names], asked.items)
        gold, texts = np.array([names.index(row["gold"]) for row in rows]), [row["text"] for row in rows]
        for name, crowd in CROWDS.items():
            wrong = []
            for seed in range(asked.seeds):
                votes = simulate(gold, len(names), crowd, random.Random(seed))
                ours, confidences, vectors = regild(None, texts, votes, encoder)
                peers = (
                    get_majority_vote_label(votes, verbose=False),
                    dawid_skene(votes, len(names)),
                    crowdlab(votes, vectors),
                )
                wrong.append([*((labels != gold).sum() for labels in (*peers, ours)), (1 - confidences).sum()])
            table.append([corpus, name, *np.mean(wrong, axis=0).round(1)])
    print_table(["corpus", "raters", "majority", "Dawid-Skene", "CROWDLAB", "regild", "regild expects"], table)
    return int(any(row[5] >= min(row[2:5]) for row in table))


if __name__ == "__main__":
    sys.exit(main())
