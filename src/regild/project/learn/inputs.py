"""Items to classify: texts as they are, or the records of a source, with no project to keep them."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from regild.corpus.item import Item, TaskName
from regild.errors import InputError
from regild.formats.base import NO_COLUMN
from regild.project.read_options import checked_read_options

_TEXT_TYPES = (str, list, tuple, np.ndarray)  # a text, or a sentence's tokens

logger = logging.getLogger("regild")


def incoming_items(
    source: Any, task: TaskName, read_options: dict[str, Any], field_names: Sequence[str] = ()
) -> Iterator[Item]:
    """A string in a list is always a text, so that a text can never make regild read a file.

    A string alone is a path, unless it has a space in it and names no file. Items without ids are numbered from 1.
    """
    if isinstance(source, str) and not os.path.exists(source) and len(source.split()) > 1:  # noqa: PTH110 - any length
        source = [source]
    numbers = count(1)
    for item in _items(source, task, read_options, field_names):
        number = next(numbers)
        item.id = str(number) if item.id is None else item.id
        yield item


def _items(
    source: Any, task: TaskName, read_options: dict[str, Any], field_names: Sequence[str] = ()
) -> Iterator[Item]:
    from regild.formats import frames, read  # slow to import, and opening a project never needs it

    if isinstance(source, Iterable) and not isinstance(source, str | bytes | Mapping) and not frames.is_frame(source):
        members = iter(source)
        first = [member for _, member in zip(range(1), members, strict=False)]
        source = chain(first, members)
        if not first or first[0] is None or isinstance(first[0], _TEXT_TYPES):
            yield from (_item(member, place) for place, member in enumerate(source))
            return
    options = {"label_column": NO_COLUMN, "task": task, **read_options}
    for reading in read(source, checked_read_options(options, field_names=field_names)):
        yield from reading.items
        for note in reading.notes:
            logger.warning("%s", note)


def _item(member: Any, place: int) -> Item:
    if isinstance(member, str):
        return Item(None, member)
    if isinstance(member, _TEXT_TYPES) and all(isinstance(token, str) for token in member):
        return Item(None, " ".join(member), tokens=list(member))
    raise InputError(f"Entry {place} of the texts is {member!r:.60}. Give strings, or lists of tokens.")
