"""Writing a folder of text files for each class. `formats.folders` reads them."""

import os
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from regild.corpus.tasks import names_in
from regild.errors import InputError
from regild.formats.base import OutputRow
from regild.formats.protocol import Format, Output
from regild.formats.streams import BOM, writing_in
from regild.parallel import map_threads

_FILES_A_BATCH = 2000
_BINARY = getattr(os, "O_BINARY", 0)
_UNSAFE = re.compile(r"^\.|[/\\\0]")
# Exports travel, so a new name must suit Windows too. Elsewhere, a name that the source has may stay.
_NOT_ON_WINDOWS = re.compile(
    r"""[:*?"<>|\x01-\x1f]|[. ]$|^(?=(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$))""", re.IGNORECASE
)


def _create(path: str, data: bytes) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o666)
    try:
        while data:
            data = data[os.write(descriptor, data) :]
    finally:
        os.close(descriptor)


def _write(entries: Iterable[OutputRow], output: Output) -> None:
    """A folder for each class. A file keeps its name, its bytes and the folders above its class."""
    output.path.mkdir(exist_ok=True)
    files = _placed(entries, output.path)
    batches = iter(lambda: list(islice(files, _FILES_A_BATCH)), [])
    with writing_in(sys.getfilesystemencoding()):
        list(map_threads(_create_all, batches))


def _create_all(files: list[tuple[str, bytes]]) -> None:
    for path, data in files:
        _create(path, data)


def _placed(entries: Iterable[OutputRow], target: Path) -> Iterator[tuple[str, bytes]]:
    """Each file's path and content. Its folder is made on the way."""
    taken: dict[str, set[str]] = {}  # by folder
    entries = list(entries)
    sources = (entry.extras.get("file") for entry in entries)
    existing = (
        set() if os.name == "nt" else {step for file in sources if isinstance(file, str) for step in file.split("/")}
    )

    def safe(name: str) -> str:
        """A name that stays inside its folder."""
        inside = _UNSAFE.sub("_", name)[-200:] or "_"
        return inside if name in existing else _NOT_ON_WINDOWS.sub("_", inside)

    @cache
    def folder_for(above: str, label: str | None = None) -> str:
        if label is not None and label != safe(label):
            raise InputError(f"The label {label!r} cannot be a folder's name. Rename it, or export to .jsonl or .csv.")
        steps = list(map(safe, above.split("/"))) if above else []
        folder = target.joinpath(*(steps if label is None else [*steps[:-1], label]))
        folder.mkdir(parents=True, exist_ok=True)
        return str(folder)

    for item, extras, *_ in entries:
        labels = names_in(item.label)
        if len(labels) > 1 or item.tokens is not None:
            raise InputError(f"Item {item.id} has several labels, which class folders cannot hold. Export to .jsonl.")
        source = extras.get("file")
        above, _, base = source.rpartition("/") if isinstance(source, str) else ("", "", f"{item.id}.txt")
        folder, first_choice = folder_for(above, *labels), safe(base)
        names, name, copy = taken.setdefault(folder, set()), first_choice, 1
        while name.casefold() in names:
            copy += 1
            name = f"-{copy}".join(posixpath.splitext(first_choice))
        names.add(name.casefold())
        encoding, marked, _ = str(extras.get("file_encoding") or "utf-8").partition("+bom")
        with writing_in(encoding):
            data = ((BOM if marked else "") + item.text).encode(encoding)
        yield f"{folder}/{name}", data


FORMAT = Format(write_items=_write, marks_predictions=False)
