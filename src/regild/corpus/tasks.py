"""The three tasks. A task turns an item's label into one label for each unit, and back."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, TypeAlias, cast

import numpy as np

from regild.corpus.item import Item, Label, TaskName
from regild.errors import InputError

UnitLabel: TypeAlias = str | list[str] | None


class Task(ABC):
    name: TaskName
    noun: str  # what one unit is called
    exclusive: bool = True
    tokenised: bool = False

    @abstractmethod
    def fit(self, item: Item) -> Label | None:
        """An imported item's label in this task's shape. Raises InputError if it cannot have that shape."""

    @abstractmethod
    def check(self, answer: Any, positions: Sequence[int]) -> Label:
        """An answer in this task's shape. Raises InputError if it cannot have that shape."""

    def split(self, label: Label | None, size: int) -> Sequence[UnitLabel]:
        """One label for each of `size` units."""
        return [cast(UnitLabel, label)]

    def join(self, labels: Sequence[UnitLabel]) -> Label | None:
        """The inverse of `split`."""
        return labels[0]


class SingleTask(Task):
    name = "single"
    noun = "item"

    def fit(self, item: Item) -> Label | None:
        if not isinstance(item.label, list):
            return item.label
        if len(item.label) > 1:
            raise InputError(f"it has {len(item.label)} labels, but the task is 'single'. Use the task 'multi'.")
        return item.label[0] if item.label else None

    def check(self, answer: Any, positions: Sequence[int]) -> Label:
        return label_name(answer)


class MultiTask(Task):
    name = "multi"
    noun = "item"
    exclusive = False

    def fit(self, item: Item) -> Label | None:
        return [item.label] if isinstance(item.label, str) else item.label

    def check(self, answer: Any, positions: Sequence[int]) -> Label:
        return list(dict.fromkeys(_names(answer)))


class TokenTask(Task):
    name = "tokens"
    noun = "token"
    tokenised = True

    def fit(self, item: Item) -> Label | None:
        if item.tokens is None:
            raise InputError("it has no tokens, but the task is 'tokens'. Give a column of token lists.")
        if item.label is not None and (isinstance(item.label, str) or len(item.label) != len(item.tokens)):
            count = 1 if isinstance(item.label, str) else len(item.label)
            raise InputError(f"it has {len(item.tokens)} tokens but {count} tags. Give one tag for each token.")
        return item.label

    def check(self, answer: Any, positions: Sequence[int]) -> Label:
        tags = _names(answer)
        if len(tags) != len(positions):
            raise InputError(f"This case has {len(positions)} tokens but the answer has {len(tags)} tags.")
        return tags

    def split(self, label: Label | None, size: int) -> Sequence[UnitLabel]:
        return [None] * size if label is None else label

    def join(self, labels: Sequence[UnitLabel]) -> Label | None:
        return cast(Label, list(labels)) if any(label is not None for label in labels) else None


def label_name(value: Any) -> str:
    """One label that a caller gave. Whole numbers and truth values are named as they are when read from a file."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, Real) and float(value).is_integer():
        return str(math.floor(value))
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"A label is a non-empty string, not {value!r}.")
    return str(value)


def _names(answer: Any) -> list[str]:
    is_many = isinstance(answer, Iterable) and not isinstance(answer, str | bytes | dict)
    return [label_name(name) for name in (answer if is_many else [answer])]


TASKS: dict[str, Task] = {task.name: task for task in (SingleTask(), MultiTask(), TokenTask())}


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise InputError(f"There is no task {name!r}. Choose from: {', '.join(TASKS)}.")
    return TASKS[name]


def names_in(label: Label | None) -> list[str]:
    """The label names that an item's label uses, in any task."""
    return [label] if isinstance(label, str) else [name for name in label or () if name is not None]
