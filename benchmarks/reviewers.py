"""Simulated reviews of a corpus with known right labels, in regild's order and in cleanlab's.

A unit is a document or a token. Each order yields a `Review` for every unit that the reviewer is shown.
"""

import math
import random
from itertools import combinations
from typing import NamedTuple

import numpy as np
from common import as_source

from regild.defaults import ENGLISH_ENCODER
from regild.features.vectors import embed

PEER_REFITS = 12
PEER_SETUPS = {"minilm-1": 1, "minilm-10": 10, "characters": 10, "windows": 10}  # logistic regression's C


class Review(NamedTuple):
    unit: int
    answer: object
    score: float | None = None  # given once for each case
    suggestion: object = None


class Corpus:
    """Labels by unit, with label sets as sorted tuples. A share of the reviewer's answers can be `slips`."""

    def __init__(self, rows, slips=0.0):
        self.rows, self.tokenised = rows, "tokens" in rows[0]
        self.silver, self.gold = self._flat("silver"), self._flat("gold")
        self.multi = isinstance(self.gold[0], tuple)
        self.names = sorted({name for label in self.silver + self.gold for name in (label if self.multi else [label])})
        self.wrong = np.array([given != right for given, right in zip(self.silver, self.gold, strict=True)])
        self.sizes = [len(row["tokens"]) if self.tokenised else 1 for row in rows]
        self.starts = dict(zip((row["id"] for row in rows), np.cumsum([0, *self.sizes]).tolist(), strict=False))
        rng = random.Random(0)
        self.answers = [self.other(label, rng) if rng.random() < slips else label for label in self.gold]

    def _flat(self, key):
        return [plain(label) for row in self.rows for label in (row[key] if self.tokenised else [row[key]])]

    def other(self, label, rng):
        """Another label at random, or the same set with one label switched."""
        if self.multi:
            return plain(list(set(label) ^ {rng.choice(self.names)}))
        return rng.choice([name for name in self.names if name != label])

    def units(self, case):
        return [self.starts[case.id] + position for position in case.positions or [0]]

    def errors_in(self, labels):
        return sum(label != right for label, right in zip(labels, self.gold, strict=True))

    def source(self):
        return as_source(self.rows)


def plain(label):
    return tuple(sorted(label)) if isinstance(label, list) else label


def regild_reviews(project, corpus, batch, mode="fix", batches=math.inf):
    while (batches := batches - 1) >= 0 and (cases := project.next(batch, mode=mode)):
        for case in cases:
            units = corpus.units(case)
            answers = [corpus.answers[unit] for unit in units]
            project.answer(case, answers if corpus.tokenised else list(answers[0]) if corpus.multi else answers[0])
            suggestions = case.suggestion if corpus.tokenised else [plain(case.suggestion)]
            for unit, answer, suggestion in zip(units, answers, suggestions, strict=True):
                yield Review(unit, answer, case.score if len(units) == 1 else None, suggestion)


def peer_setups(corpus):
    return ["windows"] if corpus.tokenised else ["minilm-1", "minilm-10", "characters"]


def peer_vectors(rows, setup):
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.feature_extraction.text import TfidfVectorizer

    if setup == "windows":
        vectors = DictVectorizer().fit_transform(
            _window(row["tokens"], position) for row in rows for position in range(len(row["tokens"]))
        )
        vectors.indices, vectors.indptr = vectors.indices.astype(np.int32), vectors.indptr.astype(np.int32)
        return vectors
    if "fields" in rows[0] and setup != "characters":
        fields = [peer_vectors([{"text": row["fields"][name]} for row in rows], setup) for name in rows[0]["fields"]]
        return np.hstack([*fields, *(part for a, b in combinations(fields, 2) for part in (a * b, abs(a - b)))])
    texts = [row.get("text") or " ".join(row.get("fields", {}).values()) for row in rows]
    if setup == "characters":
        return TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=3, sublinear_tf=True).fit_transform(texts)
    return embed(ENGLISH_ENCODER, lambda: texts)


def _window(tokens, position):
    word, padded = tokens[position], ["", *tokens, ""]
    features = {"word": word.lower(), "before": padded[position].lower(), "after": padded[position + 2].lower()}
    features |= {f"last {size}": word[-size:].lower() for size in (1, 2, 3)}
    return features | {"title": word.istitle(), "upper": word.isupper(), "digit": word.isdigit()}


def cleanlab_reviews(corpus, setup, horizon):
    """Label quality from five-fold logistic regression, refitted as answers come in.

    It is refitted `PEER_REFITS` times over `horizon` reviews, and then whenever the reviews have doubled.
    """
    vectors, labels = peer_vectors(corpus.rows, setup), list(corpus.silver)
    waiting = np.ones(len(labels), bool)
    while waiting.any():
        order = np.argsort(_label_quality(corpus, vectors, labels, PEER_SETUPS[setup]), kind="stable")
        done = int((~waiting).sum())
        for unit in order[waiting[order]][: done if done >= horizon else max(1, horizon // PEER_REFITS)].tolist():
            waiting[unit], labels[unit] = False, corpus.answers[unit]
            yield Review(unit, labels[unit])


def out_of_fold(corpus, vectors, labels, strength):
    """Units by the labels in use, or by all of `corpus.names` for sets: five-fold logistic regression's chances."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.multiclass import OneVsRestClassifier

    folds = PredefinedSplit(np.repeat(np.random.default_rng(0).integers(5, size=len(corpus.rows)), corpus.sizes))
    model = LogisticRegression(C=strength)
    if corpus.multi:
        model, labels = (
            OneVsRestClassifier(model),
            np.array([[n in label for n in corpus.names] for label in labels], int),
        )
    return cross_val_predict(model, vectors, np.array(labels), cv=folds, method="predict_proba")


def _label_quality(corpus, vectors, labels, strength):
    from cleanlab import multilabel_classification, rank

    chances = out_of_fold(corpus, vectors, labels, strength)
    if corpus.multi:
        columns = [[corpus.names.index(name) for name in label] for label in labels]
        return multilabel_classification.get_label_quality_scores(columns, chances)
    return rank.get_label_quality_scores(np.unique(labels, return_inverse=True)[1], chances)


def until_found(corpus, reviews, share=0.8):
    """The reviews up to the one that brings the corrected share of the wrong labels to `share`."""
    done, found, wanted = [], 0, share * corpus.wrong.sum()
    for review in reviews:
        done.append(review)
        found += corpus.wrong[review.unit] and review.answer == corpus.gold[review.unit]
        if found >= wanted:
            break
    return done


def wasted(corpus, done):
    return sum(not corpus.wrong[review.unit] for review in done)
