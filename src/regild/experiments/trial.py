"""One project in memory, with a simulated reviewer."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from regild.arrays import Floats, Ints
from regild.experiments.study import OWN_VECTORS, Study
from regild.methods.registry import DEFAULT
from regild.models.metrics import classification_scores
from regild.project import Project
from regild.project.case import Case


class Trial:
    """Holds the items `rows`, labelled by `labels`, which has a code for every unit of the corpus.

    The default method runs as it is shipped. Any other gets the experiment's vectors and model.
    """

    def __init__(
        self,
        study: Study,
        method: str,
        repeat: int,
        rows: Ints,
        labels: Ints,
        *,
        vectors: str = OWN_VECTORS,
        model: Any = None,
        tags: Ints | None = None,
    ) -> None:
        self.corpus, self.method, self.rows = study.corpus, method, rows
        self.labels = labels.copy()  # kept up with the answers
        corpus, is_default = study.corpus, method == DEFAULT
        self._vectors = study.vectors(OWN_VECTORS if is_default else vectors, tags)
        content, column = ("tokens", "tags") if corpus.task.tokenised else ("text", "label")
        records = [
            {
                "id": str(row),
                content: words,
                column: corpus.label(labels[corpus.offsets[row] : corpus.offsets[row + 1]]),
            }
            for row, words in zip(rows.tolist(), corpus.contents(rows), strict=True)
        ]
        with _without_notes():  # they were given once, when the corpus was read
            self.project = Project.create(
                None,
                records,
                task=corpus.task.name,
                labels=corpus.space.names,
                keep_label_variants=True,
                encoder=None,
                embeddings=self._embeddings(rows),
                model=None if is_default else model if study.options.model is None else study.options.model,
                seed=int(study.rng(repeat, "project").integers(2**31)),
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.project.close()

    def next(self, count: int, mode: str = "fix", method: str | None = None) -> list[Case]:
        return self.project.next(count, mode=mode, method=method or self.method)

    def units(self, cases: Sequence[Case]) -> Ints:
        """The cases' units in the corpus, in the order served."""
        offsets = self.corpus.offsets
        return np.array([offsets[int(case.id)] + position for case in cases for position in case.positions or [0]], int)

    def answer(self, cases: Sequence[Case], truth: Ints | None = None) -> Ints:
        """Answer from `truth`, or else from the gold labels. Returns the cases' units."""
        truth, units = self.corpus.gold if truth is None else truth, self.units(cases)
        if cases:
            labels: list[Any] = [self.corpus.label(truth[self.units([case])]) for case in cases]
            self.project.answer_all(zip(cases, labels, strict=True))
            self.labels[units] = truth[units]
        return units

    def scores(self, test: Ints) -> dict[str, float]:
        """Accuracy, micro-F1 and macro-F1 of the project's classifier on items that it does not hold."""
        corpus = self.corpus
        predictions = self.project.predict(corpus.contents(test), embeddings=self._embeddings(test))
        guesses = [corpus.space.encode(label) for each in predictions for label in corpus.task.split(each.label, 0)]
        truth = corpus.gold[corpus.units(test)]
        return classification_scores(corpus.marks(truth), corpus.marks(np.array(guesses)), not corpus.task.exclusive)

    def _embeddings(self, rows: Ints) -> Floats | None:
        if self._vectors is None or len(rows) == len(self.corpus):
            return self._vectors
        return self._vectors[self.corpus.units(rows)]


@contextmanager
def _without_notes() -> Iterator[None]:
    logger = logging.getLogger("regild")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled
