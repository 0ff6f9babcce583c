"""Wrong labels in the consensus of simulated raters: regild against majority vote, Dawid-Skene and CROWDLAB.

The texts and the right labels are real, and the raters are simulated. CROWDLAB takes single labels only. It gets
out-of-sample probabilities from logistic regression on the vectors of regild's own encoder, and the better of two
rounds counts. Exits with 1 unless regild has the fewest wrong in every row.
"""

import logging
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
    "two spammers, one constant": [(0.85, "other"), (0.8, "other"), (0.75, "other"), (0, "any"), (0, "first")],
    "uneven": [(0.9, "other"), (0.8, "other"), (0.7, "other"), (0.6, "other"), (0.5, "other")],
    "uneven, with confusions": [(0.9, "next"), (0.8, "other"), (0.7, "next"), (0.6, "previous"), (0.5, "next")],
    "uneven, 3 of 40 for each item": [(0.5 + number / 90, "other") for number in range(40)],
}
CORPORA = ("noisyag-med", "trec-weak", "banking77-uniform", "opp115-rater", "conll-expert")
MOST_LABELS = 20


def label_from(right, names, rater, rng):
    skill, habit = rater
    steps = {"other": rng.randrange(1, len(names)), "any": rng.randrange(len(names)), "next": 1, "previous": -1}
    if rng.random() < skill:
        return right
    return names[0] if habit == "first" else names[(names.index(right) + steps[habit]) % len(names)]


def vote_on(row, names, rater, rng):
    """An honest rater's slips start from the labels that apply, and half of them overlook one."""
    if isinstance(row["gold"], str):
        return label_from(row["gold"], names, rater, rng)
    honest, sentence = rater[0] > 0, "tokens" in row
    said = [name if honest and name == "O" else label_from(name, names, rater, rng) for name in row["gold"]]
    kept = [
        new if new == name or not honest or rng.random() < 0.5 else "O"
        for name, new in zip(row["gold"], said, strict=True)
    ]
    return kept if sentence else sorted(set(kept) - {"O"})


def simulate(rows, names, crowd, rng):
    """Each row's votes, by rater."""
    seen = (range(5) if len(crowd) == 5 else rng.sample(range(len(crowd)), 3) for _ in rows)
    return [{r: vote_on(row, names, crowd[r], rng) for r in raters} for row, raters in zip(rows, seen, strict=True)]


def dawid_skene(votes, rounds=100, smoothing=0.01):
    said = (votes[:, :, None] == np.arange(np.nanmax(votes) + 1)).astype(float)  # units by raters by labels
    posterior = said.sum(axis=1) / said.sum(axis=(1, 2))[:, None]
    for _ in range(rounds):
        confusions = np.tensordot(posterior, said, (0, 0)) + smoothing
        confusions /= confusions.sum(axis=2, keepdims=True)
        scores = np.log(posterior.mean(axis=0) + 1e-12) + np.tensordot(said, np.log(confusions), ((1, 2), (1, 2)))
        posterior = np.exp(scores - scores.max(axis=1, keepdims=True))
        posterior /= posterior.sum(axis=1, keepdims=True)
    return posterior.argmax(axis=1)


def majority(votes):
    return get_majority_vote_label(votes, verbose=False)


def crowdlab(votes, vectors):
    """As in cleanlab's tutorial: train on the majority, and then once more on the first consensus."""
    labels = majority(votes)
    for _ in range(2):
        chances = cross_val_predict(LogisticRegression(C=10, max_iter=300), vectors, labels, method="predict_proba")
        found = get_label_quality_multiannotator(
            votes, chances, return_detailed_quality=False, return_annotator_stats=False, verbose=False
        )
        yield (labels := found["label_quality"]["consensus_label"].to_numpy())


def compare(rows, names, crowd, seed, options):
    """The wrong documents or tokens of each method."""
    votes = simulate(rows, names, crowd, random.Random(seed))
    task = "tokens" if "tokens" in rows[0] else "single" if isinstance(rows[0]["gold"], str) else "multi"
    content, column = ("tokens", "tags") if task == "tokens" else ("text", "label")
    table = [
        {"id": row["id"], content: row[content], "worker_id": f"w{rater}", column: vote}
        for row, given in zip(rows, votes, strict=True)
        for rater, vote in given.items()
    ]
    with Project.create(None, table, task=task, prepare=False, **options) as project, project.workspace.synced():
        ours = [item.label for item in project.workspace.content.items()]
        vectors = project.workspace.pool.features.dense if task == "single" else None

    def numbers(labels):
        """Units by questions. Each label of a multi-label task is a question of its own."""
        if task == "multi":
            return np.array([[np.nan if label is None else name in label for name in names] for label in labels], float)
        if task == "tokens":
            labels = [tag for row, tags in zip(rows, labels, strict=True) for tag in tags or [None] * len(row["gold"])]
        return np.array([[np.nan if label is None else names.index(label)] for label in labels], float)

    def wrong(found):
        return (np.reshape(found, gold.shape) != gold).any(axis=1).sum()

    gold = numbers([row["gold"] for row in rows])
    questions = np.array([numbers([given.get(rater) for given in votes]) for rater in range(len(crowd))]).T
    peers = [wrong(np.transpose([peer(question) for question in questions])) for peer in (majority, dawid_skene)]
    best_round = min(map(wrong, crowdlab(questions[0], vectors))) if task == "single" else np.nan
    return *peers, best_round, wrong(numbers(ours))


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--corpora", nargs="+", default=CORPORA)
    arguments.add_argument("--items", type=int, default=740)
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--encoder", help="'none' for n-grams alone")
    asked = arguments.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    options, table = {"encoder": asked.encoder} if asked.encoder else {}, []
    for corpus in asked.corpora:
        rows = load(asked.data, corpus)
        names = sorted({name for row in rows for name in np.atleast_1d(row["gold"]).tolist()})[:MOST_LABELS]
        names.sort(key=lambda name: name != "O")
        rows = random.Random(0).sample([row for row in rows if np.isin(row["gold"], names).all()], asked.items)
        for name, crowd in CROWDS.items():
            found = [compare(rows, names, crowd, seed, options) for seed in range(asked.seeds)]
            table.append([corpus, name, *np.mean(found, axis=0).round(1)])
    print_table(["corpus", "raters", "majority", "Dawid-Skene", "CROWDLAB", "regild"], table)
    return int(any(row[-1] >= np.nanmin(row[2:-1]) for row in table))


if __name__ == "__main__":
    sys.exit(main())
