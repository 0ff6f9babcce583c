"""Items to classify: texts as they are, or the records of a source, with no project to keep them."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, tee
from typing import Any

import numpy as np

from regild.corpus.item import Item, TaskName
from regild.errors import InputError
from regild.formats.base import NO_COLUMN, ReadOptions
from regild.project.read_options import checked_read_options

_TEXT_TYPES = (str, list, tuple, np.ndarray)  # a text, or a sentence's tokens
# A closing tag, or one that has none. Prose can hold "a < b" and "<someone@example.com>".
_MARKUP = re.compile(
    r"</[a-z][a-z0-9]{0,12}\s*>|<(?:!doctype|html|head|title|body|meta|p|br|hr|img)[\s/>]", re.IGNORECASE
)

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


def with_pages_extracted(items: Iterator[Item], clean: bool) -> Iterator[Item]:
    """Texts that are raw HTML become what an import would have made of them. A page that it refuses has no text."""
    from regild.formats.pages.capture import Capture, Refusal, refusal_notes  # these are slow to import
    from regild.formats.pages.shards import extract_all

    marked, again = tee((item, item.page is None and bool(_MARKUP.search(item.text))) for item in items)
    captures = (Capture(str(item.id), item.text if is_html else "") for item, is_html in marked)
    refused = []
    for (item, is_html), (name, page) in zip(again, extract_all(captures, ReadOptions(clean=clean)), strict=True):
        if is_html and isinstance(page, Refusal):
            refused.append((name, page))
        if is_html:
            item.text = "" if isinstance(page, Refusal) else page.text
        yield item
    for note in refusal_notes(refused):
        logger.warning("%s It is judged as a blank text.", note)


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
