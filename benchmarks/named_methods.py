"""Speed of the papers' methods, on GoEmotions (54,263 texts).

peers    BADGE and CLUE against scikit-activeml: 500 picks from 13,000
network  the network's 100 epochs on 13,000 items against a plain PyTorch loop
scale    every named method on 54,263 items, each in its own process: seconds and peak memory. The seeders
         share one, so the first of them pays for the feature reduction that each would need alone
"""

import multiprocessing
import resource
import time
from collections import Counter
from pathlib import Path

import common
import numpy as np

from regild import Project
from regild.defaults import ENGLISH_ENCODER
from regild.features.vectors import embed
from regild.methods import functions, registry
from regild.models import network
from regild.models.metrics import classification_scores

SIZE, PICKS, LABELS = 13_000, 500, 6


def vectors_of(rows, arguments):
    return embed(ENGLISH_ENCODER, lambda: (row["text"] for row in rows), arguments.cache)


def six_labels(arguments, size):
    """(vectors, 0/1 labels) of texts that have one of GoEmotions' six commonest labels."""
    rows = common.load(arguments.data, "goemotions")
    names = [name for name, _ in Counter(name for row in rows for name in row["gold"]).most_common(LABELS)]
    rows = [row for row in rows if set(names) & set(row["gold"])][:size]
    return vectors_of(rows, arguments), np.array([[name in row["gold"] for name in names] for row in rows])


def clocked(work):
    """(wall seconds, processor seconds, result)"""
    start = time.process_time()
    seconds, result = common.timed(work)
    return seconds, time.process_time() - start, result


def compare(name, ours, theirs, quality=None):
    cells = [f"{wall:.2f} s ({processor:.2f} s)" for wall, processor, _ in (ours, theirs)]
    qualities = " / ".join(f"{quality(run[2]):.3f}" for run in (ours, theirs)) if quality else ""
    return [name, *cells, f"{theirs[0] / ours[0]:.1f} ({theirs[1] / ours[1]:.1f})", qualities]


def peers(arguments):
    """Both sides get the same probabilities and hidden vectors, so only the selection is timed."""
    from skactiveml.base import SkactivemlClassifier
    from skactiveml.pool import Badge, Clue

    vectors, labels = six_labels(arguments, SIZE + PICKS)
    model = network.Network().fit(vectors[SIZE:], labels[SIZE:].argmax(axis=1), LABELS)
    chances, hidden = model.probabilities(vectors[:SIZE]), model.hidden(vectors[:SIZE])

    class Ready(SkactivemlClassifier):
        def fit(self, X, y, sample_weight=None):
            return self

        def predict_proba(self, X):
            return chances

    def spread(picks):
        """CLUE's objective: the entropy-weighted mean squared distance to the nearest pick."""
        from sklearn.metrics import pairwise_distances_argmin_min

        apart = pairwise_distances_argmin_min(hidden, hidden[picks])[1]
        return np.average(apart**2, weights=functions.mean_entropy(chances))

    unknown, ready = np.full(SIZE, np.nan), Ready(classes=range(LABELS))
    functions.clue(chances[:100], hidden[:100], 5)  # imports
    ours = clocked(lambda: functions.badge(chances, hidden, PICKS))
    theirs = clocked(lambda: Badge(random_state=0).query(hidden, unknown, ready, fit_clf=False, batch_size=PICKS))
    table = [compare("BADGE", ours, theirs, spread)]
    ours = clocked(lambda: functions.clue(chances, hidden, PICKS))
    theirs = clocked(lambda: Clue(random_state=0).query(hidden, unknown, ready, fit_estimator=False, batch_size=PICKS))
    table.append(compare("CLUE", ours, theirs, spread))
    common.print_table(["", "regild: wall (processor)", "scikit-activeml", "ratio", "distance to picks"], table)


def torch_network(vectors, labels, test, epochs):
    """Tensors are sliced directly, with no DataLoader, which would be slower."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    inputs, targets = torch.tensor(vectors), torch.tensor(labels, dtype=torch.float32)
    model = nn.Sequential(nn.Linear(inputs.shape[1], 100), nn.Dropout(0.2), nn.Tanh(), nn.Linear(100, LABELS))
    loss = nn.BCEWithLogitsLoss(weight=torch.tensor(network.label_weights(labels)))
    optimiser = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(epochs):
        for batch in torch.randperm(len(inputs)).split(32):
            optimiser.zero_grad()
            loss(model(inputs[batch]), targets[batch]).backward()
            optimiser.step()
    return model.eval()(torch.tensor(test)).sigmoid().detach().numpy()


def train(arguments):
    vectors, labels = six_labels(arguments, SIZE + 5_000)
    (inputs, test), (targets, truth) = np.split(vectors, [SIZE]), np.split(labels, [SIZE])
    torch_network(inputs[:64], targets[:64], test, 1)  # imports
    settings = network.Network(epochs=arguments.epochs)
    ours = clocked(lambda: settings.fit(inputs, targets, LABELS).probabilities(test))
    theirs = clocked(lambda: torch_network(inputs, targets, test, arguments.epochs))
    row = compare(
        "network", ours, theirs, lambda chances: classification_scores(truth, chances > 0.5, True)["micro_f1"]
    )
    common.print_table(["", "regild: wall (processor)", "PyTorch", "ratio", "micro-F1"], [row])


def one_method(project, entry):
    """The time in the network's epochs is left out. The peak includes the corpus and its vectors."""
    in_network, real_epoch = np.zeros(2), network.NetworkTraining.epoch

    def timed_epoch(*arguments):
        in_network[:] += clocked(lambda: real_epoch(*arguments))[:2]

    network.NetworkTraining.epoch = timed_epoch
    wall, processor, cases = clocked(lambda: project.next(PICKS, mode=entry.mode, method=entry.name))
    assert len(cases) == PICKS
    own = f"{wall - in_network[0]:.1f} s ({processor - in_network[1]:.1f} s)"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"| {entry.name} | {entry.mode} | {own} | {in_network[1]:.1f} s | {peak:.2f} GB |", flush=True)


def in_turn(project, entries):
    for entry in entries:
        one_method(project, entry)


def scale(arguments):
    """The first 500 cases after 1,000 answers (fix) or labels (learn). Each method runs in a fork of this process."""
    rows = common.load(arguments.data, "goemotions")
    vectors, rows = vectors_of(rows, arguments), common.as_source(rows, "gold")
    common.print_table(["method", "mode", "wall (processor)", "in the network's epochs", "peak memory"], [])
    for mode in ("fix", "learn"):
        chosen = [entry for entry in registry.registrations(mode) if entry.name != registry.DEFAULT]
        chosen = [entry for entry in chosen if not arguments.methods or entry.name in arguments.methods]
        if not chosen:
            continue
        source = rows if mode == "fix" else rows[:1_000] + [row | {"label": None} for row in rows[1_000:]]
        model = None if arguments.epochs == network.Network.epochs else network.Network(epochs=arguments.epochs)
        with Project.create(None, source, encoder=None, embeddings=vectors, model=model) as project:
            if mode == "fix":
                cases = enumerate(project.next(1_000, method="random"))
                project.answer_all((case, case.label if place % 10 else ["neutral"]) for place, case in cases)
            seeders = [entry for entry in chosen if entry.kind == "seeder"]
            for entries in [*([entry] for entry in chosen if entry not in seeders), seeders]:
                child = multiprocessing.get_context("fork").Process(target=in_turn, args=(project, entries))
                child.start()
                child.join()


def main():
    parts = {"peers": peers, "network": train, "scale": scale}
    parser = common.parser(__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("methods", nargs="*", help="for scale: only these")
    parser.add_argument("--epochs", type=int, default=100, help="fewer make a quick run")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the encoded texts")
    arguments = parser.parse_args()
    return parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
