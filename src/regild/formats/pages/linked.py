"""Tables whose text column holds HTML, or the paths of files."""

import posixpath
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from regild.corpus.item import Item
from regild.errors import InputError
from regild.formats.base import Reading, ReadOptions, Record
from regild.formats.cells import as_text, cell
from regild.formats.pages.bundles import read_inside
from regild.formats.pages.capture import Capture, Refusal, refusal_notes
from regild.formats.pages.kinds import kind_by_name
from regild.formats.pages.shards import extract_all
from regild.formats.schemas.schema import Schema
from regild.formats.streams import BOM, decode

# Gives the page at a path, when the table's pages have been read already.
FindPage: TypeAlias = Callable[[str], Item | Refusal]


def with_linked_content(
    rows: Iterator[tuple[Item, Record]],
    reading: Reading,
    schema: Schema,
    options: ReadOptions,
    find: FindPage | None = None,
) -> Iterator[Item]:
    """The items, with the words of their pages or files in place of what the cell held.

    A row whose page is left out stays, with no text, so that the table still exports whole.
    """
    folder = reading.path.parent if reading.path else Path()
    waiting: deque[tuple[Item, str | None, Item | Refusal | None]] = deque()

    def captures() -> Iterator[Capture]:
        for number, (item, record) in enumerate(rows):
            url = as_text(cell(record, schema.url_column)).strip() or None if schema.url_column else None
            name, ready = item.text.strip(), None
            content: bytes | str | Refusal = b""
            if schema.content == "html":
                item.id = item.id or url
                name, content = item.id or reading.place(number), item.text
            elif name:
                item.id = item.id or name
                if find:
                    ready = find(posixpath.normpath(name.replace("\\", "/")))
                elif isinstance(content := read_inside(folder, name), bytes) and kind_by_name(name) == "text":
                    ready, content = Item(name, decode(name, content, None, reading.notes)[0].removeprefix(BOM)), b""
            waiting.append((item, url, ready))
            yield Capture(name, content)

    refused, loaded = [], 0
    for name, extracted in extract_all(captures(), options):
        item, url, ready = waiting.popleft()
        found = ready or extracted
        if isinstance(found, Refusal):
            refused.append((name, found))
            item.text = ""
        else:
            item.text, item.page = found.text, found.page and replace(found.page, url=url)
            loaded += 1
        yield item
    notes = refusal_notes(refused)
    if refused and not loaded:
        raise InputError(
            " ".join([f"{reading.name}: no page could be read. Paths start at the table's folder.", *notes])
        )
    reading.notes += [f"{note} The table's rows stay, with no text." for note in notes]
