"""Tables whose text column holds HTML, or the names of files."""

from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path

from regild.corpus.item import Item
from regild.errors import InputError
from regild.formats import limits
from regild.formats.base import Reading, ReadOptions, Record
from regild.formats.catalogue import split_name
from regild.formats.cells import as_text, cell
from regild.formats.shapes.shape import Shape
from regild.formats.streams import chunks, decode

_BATCH = 512


def with_linked_content(
    rows: Iterator[tuple[Item, Record]], reading: Reading, shape: Shape, options: ReadOptions
) -> Iterator[Item]:
    """The items, with the words of their pages or files in place of what the cell held."""
    done = 0
    while batch := list(islice(rows, _BATCH)):
        pages: list[tuple[Item, bytes | str, str | None]] = []
        for number, (item, record) in enumerate(batch, done):
            url = as_text(cell(record, shape.url_column)) or None if shape.url_column else None
            if shape.content == "html":
                pages.append((item, item.text, url))
                continue
            name = item.text.strip()
            data = _linked_file(name, reading, number)
            item.id = item.id or name
            if split_name(name)[1].lower().startswith(".txt"):
                item.text = decode(name, data, None, reading.notes)[0].removeprefix("\ufeff")
            else:
                pages.append((item, data, url))
        if pages:
            extracted = import_module("regild.formats.pages").page_items([page[1:] for page in pages], options)
            for (item, _, _), page in zip(pages, extracted, strict=True):
                item.text, item.page = page.text, page.page
        done += len(batch)
        yield from (item for item, _ in batch)


def _linked_file(name: str, reading: Reading, number: int) -> bytes:
    where = f"{reading.name}, {reading.place(number)}"
    folder = (reading.original.parent if isinstance(reading.original, Path) else Path()).resolve()
    path = (folder / name.replace("\\", "/").replace("\0", "")).resolve()
    # A table from elsewhere must not be able to pull the user's other files into a project.
    if not path.is_relative_to(folder):
        raise InputError(
            f"{where}: {name!r} is outside the table's folder. Move the table to a folder above its files."
        )
    if not path.is_file():
        raise InputError(f"{where}: there is no file {name!r} in {folder}. Restore it, or remove the row.")
    data = bytearray()
    for chunk in chunks(name, path):
        data += chunk
        if len(data) > limits.RECORD_CHARACTERS:
            raise limits.too_long(where)
    return bytes(data)
