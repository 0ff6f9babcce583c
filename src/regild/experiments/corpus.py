"""A corpus with gold labels, and perhaps silver ones, as arrays."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from typing import Any

import numpy as np

from regild.arrays import Bools, Ints
from regild.corpus.item import Item, Label
from regild.corpus.labels import UNLABELLED, LabelSpace
from regild.corpus.tasks import TASKS, Task, names_in
from regild.errors import InputError
from regild.experiments.options import Options
from regild.formats import Reading, read
from regild.models.targets import Labels
from regild.project.imports.batch import Batch
from regild.project.imports.labels import infer_task
from regild.project.read_options import checked_read_options

SMALLEST = 20  # items

logger = logging.getLogger("regild")


@dataclass
class Corpus:
    """Labels are codes of `space`, one for each unit. Rows are items."""

    task: Task
    items: list[Item]
    space: LabelSpace
    gold: Ints
    silver: Ints | None

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def offsets(self) -> Ints:
        return np.cumsum([0, *(len(item.tokens or ()) if self.task.tokenised else 1 for item in self.items)])

    @cached_property
    def rows(self) -> Ints:
        """Each unit's item."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @cached_property
    def digest(self) -> str:
        labels = [self.space.names, self.space.sets, self.gold.tolist(), self.silver is None or self.silver.tolist()]
        return blake2b(repr([self.task.name, self.contents(np.arange(len(self))), labels]).encode()).hexdigest()

    def units(self, rows: Ints) -> Ints:
        """The units of these items, which must be ascending."""
        return np.flatnonzero(np.isin(self.rows, rows))

    def contents(self, rows: Ints) -> list[Any]:
        """Texts, or lists of tokens."""
        return [self.items[row].tokens if self.task.tokenised else self.items[row].text for row in rows]

    def label(self, codes: Ints) -> Label | None:
        """The label of one item or case, from its units' codes."""
        return self.task.join([self.space.decode(code) for code in codes.tolist()])

    def marks(self, codes: Ints) -> Bools:
        """Units by labels."""
        return self.space.matrix(codes).toarray().astype(bool)

    def as_labels(self, codes: Ints) -> Labels:
        return codes if self.task.exclusive else self.marks(codes)

    def as_codes(self, labels: Labels) -> Ints:
        if self.task.exclusive:
            return labels
        return np.array([self.space.code_of_columns(row.nonzero()[0]) for row in labels])

    def item_marks(self) -> Bools:
        """Items by gold labels. A sentence has the tags of all its tokens."""
        marks: Bools = np.logical_or.reduceat(self.marks(self.gold), self.offsets[:-1])
        return marks


def load_corpus(source: Any, options: Options) -> Corpus:
    """Gold labels are in the label column, or in one named `gold`; silver ones in `silver_column` or `silver`."""
    source = list(source) if isinstance(source, Iterator) else source  # it is read once for each column
    gold_column = options.read_options.get("label_column")
    task, items = (not gold_column and _read_if_there(source, options, "gold")) or _read(source, options, gold_column)
    if options.silver_column:
        silver_task, silver_items = _read(source, options, options.silver_column)
    else:
        silver_task, silver_items = _read_if_there(source, options, "silver") or (task, [])
    task = silver_task if task.name == "single" else task
    if silver_items and len(silver_items) != len(items):
        raise InputError(f"There are {len(items):,} items with gold labels but {len(silver_items):,} with silver ones.")
    columns = [[task.fit(item) for item in column] for column in (items, silver_items) if column]
    rows = [row for row in range(len(items)) if all(_is_whole(task, column[row]) for column in columns)]
    if len(rows) < len(items):
        logger.warning(
            "%s of %s items lack a label, and are left out.", f"{len(items) - len(rows):,}", f"{len(items):,}"
        )
    if options.top_labels:
        rows = _keep_commonest(task, columns, rows, options.top_labels)
    if options.sample:
        rows = sorted(np.random.default_rng(options.seed).permutation(rows)[: options.sample].tolist())
    if len(rows) < SMALLEST:
        raise InputError(f"An experiment needs at least {SMALLEST} items with gold labels, and there are {len(rows)}.")
    space = LabelSpace(_by_frequency([column[row] for column in columns for row in rows]), exclusive=task.exclusive)
    if len(space.names) < 2:
        raise InputError("An experiment needs at least two labels. Name the column of gold labels with --label-column.")
    gold, *silver = (
        np.array([space.encode(label) for row in rows for label in task.split(column[row], 0)]) for column in columns
    )
    assert UNLABELLED not in gold
    return Corpus(task, [items[row] for row in rows], space, gold, silver[0] if silver else None)


def _readings(source: Any, options: Options, column: str | None) -> Iterator[Reading]:
    """Raises InputError at once if there is no such column. A bad record raises only when it is reached."""
    readings = read(source, replace(checked_read_options(options.read_options), label_column=column))
    return chain([next(readings)], readings)


def _read(source: Any, options: Options, column: str | None) -> tuple[Task, list[Item]]:
    return _gather(_readings(source, options, column), options)


def _read_if_there(source: Any, options: Options, column: str) -> tuple[Task, list[Item]] | None:
    try:
        readings = _readings(source, options, column)
    except InputError:
        return None
    task, items = _gather(readings, options)
    return (task, items) if any(item.label is not None for item in items) else None


def _gather(readings: Iterator[Reading], options: Options) -> tuple[Task, list[Item]]:
    batches = [Batch(reading, list(reading.items)) for reading in readings]
    for note in chain.from_iterable(batch.reading.notes for batch in batches):
        logger.warning("%s", note)
    task = TASKS[options.read_options.get("task") or infer_task(batches)]
    return task, [item for batch in batches for item in batch.items]


def _is_whole(task: Task, label: Label | None) -> bool:
    return label is not None and (not task.tokenised or (len(label) > 0 and None not in list(label)))


def _by_frequency(labels: Sequence[Label | None]) -> list[str]:
    return [name for name, _ in Counter(name for label in labels for name in names_in(label)).most_common()]


def _keep_commonest(task: Task, columns: list[list[Label | None]], rows: list[int], count: int) -> list[int]:
    """The items that have one of the commonest gold labels. Label sets lose their other labels, in place."""
    if task.tokenised:
        raise InputError("--top-labels cannot drop tokens from their sentences. Leave it out for this corpus.")
    kept = set(_by_frequency([columns[0][row] for row in rows])[:count])
    rows = [row for row in rows if kept.intersection(names_in(columns[0][row]))]
    for column in () if task.exclusive else columns:
        for row in rows:
            column[row] = [name for name in names_in(column[row]) if name in kept]
    return rows
