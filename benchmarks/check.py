"""The figures of `regild check`. cleanlab runs live beside regild, on the same vectors.

Each corpus is sampled and encoded once, and faults are then planted in its gold labels or its texts.
"""

import contextlib
import io
import logging
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import load, parser, print_table, timed

import regild
from regild.defaults import ENGLISH_ENCODER
from regild.features.encoder import encode

CORPORA = ("noisyag-med", "banking77-uniform", "trec-weak", "reuters-tool")
RATES = (0.05, 0.1, 0.2, 0.4)
EDITS = ("typo", "case", "drop", "insert", "replace", "swap", "append")
PEER = """
import sys, pandas as pd
from cleanlab import Datalab
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
rows = pd.read_csv(sys.argv[1])
vectors = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(rows.text.tolist())
chances = cross_val_predict(LogisticRegression(max_iter=400), vectors, rows.label, cv=5, method="predict_proba")
lab = Datalab(rows, label_name="label")
lab.find_issues(features=vectors, pred_probs=chances)
lab.report()
"""


def sample(options, name):
    """(texts, gold codes, vectors) of distinct texts, without classes too small for five folds."""
    rows = list({row["text"]: row for row in load(options.data, name) if row["text"].strip()}.values())
    rows = random.Random(options.seed).sample(rows, options.size)
    sizes = pd.Series([row["gold"] for row in rows]).value_counts()
    rows = [row for row in rows if sizes[row["gold"]] >= 15]
    texts = [row["text"] for row in rows]
    return texts, np.unique([row["gold"] for row in rows], return_inverse=True)[1], encode(ENGLISH_ENCODER, texts)


def check(texts, labels, vectors, **columns):
    rows = pd.DataFrame({"id": range(len(texts)), "text": texts, "label": [f"c{code}" for code in labels]} | columns)
    return regild.check(rows, embeddings=vectors, encoder=None)


def spoil(gold, rates, rng, kind="random"):
    """A wrong label is any other class, or for class-dependent noise, one particular other."""
    count = gold.max() + 1
    ring = rng.permutation(count)
    partner = np.roll(ring, 1)[np.argsort(ring)]
    wrong = (gold + rng.integers(1, count, len(gold))) % count if kind == "random" else partner[gold]
    return np.where(rng.random(len(gold)) < rates, wrong, gold)


def count(corpora, rng):
    from cleanlab.count import num_label_issues
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    def peer(vectors, labels, strength):
        model = LogisticRegression(C=strength, max_iter=200)
        return num_label_issues(labels, cross_val_predict(model, vectors, labels, cv=5, method="predict_proba"))

    table, ratios = [], []
    for name, (texts, gold, vectors) in corpora.items():
        for kind in ("random", "class-dependent"):
            for rate in RATES:
                labels = spoil(gold, rate, rng, kind)
                counts = (
                    check(texts, labels, vectors).suspect_count,
                    peer(vectors, labels, 1),
                    peer(vectors, labels, 10),
                )
                ratios.append(np.array(counts) / (labels != gold).sum())
            table.append([name, kind, *(f"{own:.2f} ({usual:.2f})" for own, usual, _ in ratios[-len(RATES) :])])
        table.append([name, "none: share flagged", f"{check(texts, gold, vectors).suspect_rate:.1%}", "", "", ""])
    print_table(["corpus", "noise", *(f"{rate:.0%}" for rate in RATES)], table)
    for who, misses in zip(("regild", "cleanlab", "cleanlab, C=10"), np.abs(np.array(ratios) - 1).T, strict=True):
        print(
            f"{who}: off by {misses.mean():.0%} on average, and within 25% in {(misses <= 0.25).sum()} of {len(misses)}"
        )


def real(options):
    """The corpora's own wrong labels, which people, rules and a model made."""
    table = []
    for name in ("noisyag-med", "trec-weak", "reuters-tool"):
        rows = random.Random(options.seed).sample(load(options.data, name), options.size)
        texts, labels = ([row[key] for row in rows] for key in ("text", "silver"))
        health = check(texts, labels, encode(ENGLISH_ENCODER, texts))
        wrong = sum(row["silver"] != row["gold"] for row in rows)
        table.append([name, wrong, health.suspect_count, health.findings[0].detail["disputed"]])
    print_table(["corpus", "wrong", "look clearly wrong", "disputed"], table)


def annotators(corpora, rng, size=2000, team=8):
    """Everyone gets 5% wrong, and the bad annotator 25%. In three trials of four, they are given different texts."""
    from sklearn.cluster import KMeans

    def assign(way, texts, gold, vectors):
        if way == "topic":
            return KMeans(team, n_init=1, random_state=rng.integers(1 << 30)).fit_predict(vectors)
        if way == "class":
            return np.where(
                rng.random(size) < 0.8, rng.integers(team, size=gold.max() + 1)[gold], rng.integers(team, size=size)
            )
        if way == "length":
            return np.argsort(np.argsort([len(text) for text in texts])) * team // size
        return rng.integers(team, size=size)

    table = []
    for way in ("chance", "topic", "class", "length"):
        alarms = named = wrongly = 0
        for trial in range(40):
            texts, gold, vectors = list(corpora.values())[trial % len(corpora)]
            chosen = rng.permutation(len(gold))[:size]
            texts, gold, vectors = [texts[row] for row in chosen], gold[chosen], vectors[chosen]
            who = assign(way, texts, gold, vectors)
            bad = -1 if trial < 25 else rng.choice(np.flatnonzero(np.bincount(who) >= size // team // 2))
            labels = spoil(gold, np.where(who == bad, 0.25, 0.05), rng)
            health = check(texts, labels, vectors, vendor=[f"a{one}" for one in who])
            found = {finding.detail["value"] for finding in health.of_kind("group")}
            alarms, named = alarms + (bad < 0 and bool(found)), named + (f"a{bad}" in found)
            wrongly += bad >= 0 and bool(found - {f"a{bad}"})
        table.append([way, f"{named} of 15", wrongly, f"{alarms} of 25"])
    print_table(["texts given out by", "bad one named", "with another", "false alarms, with none bad"], table)


def edited(text, words, rng):
    """One edit, and one more for every 20 words."""
    parts = text.split()
    for _ in range(1 + len(parts) // 20):
        edit, at = rng.choice(EDITS), rng.randrange(len(parts))
        if edit == "typo":
            letter = rng.randrange(len(parts[at]))
            parts[at] = parts[at][:letter] + rng.choice("aeiou") + parts[at][letter + 1 :]
        elif edit == "case":
            parts = re.sub(r"[^\w\s]", "", " ".join(parts)).upper().split()
        elif edit == "drop" and len(parts) > 1:
            del parts[at]
        elif edit in ("insert", "replace"):
            parts[at : at + (edit == "replace")] = [rng.choice(words)]
        elif edit == "swap":
            parts[at : at + 2] = parts[at : at + 2][::-1]
        else:
            parts.append(rng.choice(("Thanks!", "please", "(updated)")))
    return " ".join(parts)


def leaks(corpora, rng, planted=200, tested=500):
    """Unplanted test texts count as false finds, though many of those that are found do repeat a training text."""
    from cleanlab import Datalab

    table, editor = [], random.Random(int(rng.integers(1 << 30)))
    for name, (texts, gold, vectors) in corpora.items():
        originals = rng.choice(np.arange(tested, len(texts)), planted, replace=False)
        words = " ".join(texts).split()
        copies = [edited(texts[row], words, editor) for row in originals]
        everything, labels = texts + copies, np.append(gold, gold[originals])
        both, rows = np.vstack([vectors, encode(ENGLISH_ENCODER, copies)]), np.arange(len(texts) + planted)
        is_test = (rows < tested) | (rows >= len(texts))
        [found] = check(everything, labels, both, split=np.where(is_test, "test", "train")).of_kind("leak")
        own = {int(pair["id"]): int(pair["original"]) for pair in found.detail["pairs"]}
        with contextlib.redirect_stdout(io.StringIO()):
            lab = Datalab({"label": labels}, label_name="label")
            lab.find_issues(features=both, issue_types={"near_duplicate": {}})
        sets = lab.get_issues("near_duplicate").near_duplicate_sets
        theirs = {row: among[0] for row in rows[is_test] if (among := [one for one in sets[row] if not is_test[one]])}
        table.append([name])
        for pairs in (own, theirs):
            hits = sum(row >= len(texts) for row in pairs)
            real = sum(row >= len(texts) or is_light_edit(everything[row], everything[pairs[row]]) for row in pairs)
            table[-1] += [f"{hits / planted:.1%}", f"{hits / len(pairs):.1%}", f"{real / len(pairs):.1%}"]
    measures = ("found", "planted", "planted or as close")
    print_table(["corpus", *(f"{who}: {measure}" for who in ("regild", "Datalab") for measure in measures)], table)


def is_light_edit(left, right):
    """By a measure that neither tool uses: at most two words, or one word in five, are put in, taken out or changed."""
    first, second = (re.findall(r"\w+", text.casefold()) for text in (left, right))
    costs = list(range(len(second) + 1))
    for done, word in enumerate(first, 1):
        before, costs = costs, [done]
        for place, other in enumerate(second):
            costs.append(min(before[place] + (word != other), before[place + 1] + 1, costs[-1] + 1))
    return costs[-1] <= max(2, len(first) // 5)


def speed(options):
    """Whole processes, from a CSV file to the printed findings, with both models already downloaded."""
    with tempfile.TemporaryDirectory() as folder:
        path, rows = Path(folder, "news.csv"), pd.DataFrame(load(options.data, "noisyag-med"))
        rows[["id", "text", "silver"]].rename(columns={"silver": "label"}).head(options.rows).to_csv(path, index=False)
        own, peer = (
            timed(
                lambda arguments=arguments: subprocess.run(
                    [sys.executable, *arguments, path], check=True, capture_output=True
                )
            )[0]
            for arguments in (["-m", "regild", "check"], ["-c", PEER])
        )
    print_table(["regild check", "peer", "ratio"], [[f"{own:.1f} s", f"{peer:.1f} s", f"{peer / own:.1f}"]])


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("figures", nargs="+", choices=("count", "real", "annotators", "leaks", "speed"))
    arguments.add_argument("--size", type=int, default=3000, help="rows of each corpus")
    arguments.add_argument("--rows", type=int, default=10_000, help="rows for `speed`")
    arguments.add_argument("--seed", type=int, default=7)
    options = arguments.parse_args()
    logging.getLogger("regild").setLevel(logging.ERROR)
    planting = [figure for figure in (count, annotators, leaks) if figure.__name__ in options.figures]
    samples = {name: sample(options, name) for name in CORPORA if planting}
    for figure in planting:
        figure(samples, np.random.default_rng(options.seed))
    for figure in (real, speed):
        if figure.__name__ in options.figures:
            figure(options)
