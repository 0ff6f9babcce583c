"""Extraction of many pages, in shards that can run anywhere and that an interrupted import need not repeat."""

import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

import orjson
from xxhash import xxh3_128, xxh3_128_digest

from regild.corpus.item import Item, Page
from regild.formats.base import ReadOptions
from regild.formats.pages.capture import Capture, Refusal
from regild.formats.pages.extraction import extract
from regild.formats.pages.filters import clean_text, language_codes, language_of
from regild.parallel import map_shards

SHARD_PAGES, SHARD_BYTES = 256, 4_000_000
UNSAVED_SHARDS = 16  # a short import is quicker to repeat, and so leaves nothing behind
_VERSION = 1  # raise it when a page's text would change, so that saved shards are not read
_CHECKSUM_BYTES = 16
_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


@contextmanager
def resumable(folder: Path | None) -> Iterator[None]:
    """Save extracted shards in `folder`, and reuse those that are there. It is removed if the block ends well."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)
    if folder is not None:
        shutil.rmtree(folder, ignore_errors=True)


def extract_all(captures: Iterable[Capture], options: ReadOptions) -> Iterator[tuple[str, Item | Refusal]]:
    """Each capture's name with its item, or with the reason why it has none, in order."""
    settings, folder = (language_codes(options.language), options.clean), _folder.get()
    sent: deque[tuple[list[str], Path | None, list[Item | Refusal] | None]] = deque()

    def unsaved() -> Iterator[list[Capture]]:
        for number, shard in enumerate(_shards(captures)):
            path = folder / _digest(shard, settings) if folder and number >= UNSAVED_SHARDS else None
            saved = _load(path) if path else None
            sent.append(([capture.name for capture in shard], path, saved))
            yield [] if saved else shard

    for results in map_shards(partial(extract_shard, *settings), unsaved()):
        names, path, saved = sent.popleft()
        if path and not saved:
            _save(path, results)
        yield from zip(names, saved or results, strict=True)


def extract_shard(languages: tuple[str, ...], clean: bool, shard: list[Capture]) -> list[Item | Refusal]:
    return [_filter(extract(capture), languages, clean) for capture in shard]


def _filter(item: Item | Refusal, languages: tuple[str, ...], clean: bool) -> Item | Refusal:
    if isinstance(item, Refusal):
        return item
    if languages and language_of(item.text) not in languages:
        return Refusal(f"its language is not {' or '.join(languages)}")
    if clean:
        item.text = clean_text(item.text)
    return Refusal("cleaning left no text") if clean and not item.text else item


def _shards(captures: Iterable[Capture]) -> Iterator[list[Capture]]:
    shard, size = list[Capture](), 0
    for capture in captures:
        shard.append(capture)
        size += len(capture.html)
        if len(shard) == SHARD_PAGES or size >= SHARD_BYTES:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def _digest(shard: list[Capture], settings: Any) -> str:
    digest = xxh3_128(ascii((_VERSION, settings)).encode())
    for name, html, *details in shard:
        digest.update(ascii((name, details, xxh3_128_digest(html) if isinstance(html, bytes) else html)).encode())
    return digest.hexdigest()


def _save(path: Path, results: list[Item | Refusal]) -> None:
    # A shard that cannot be saved, or is saved in part, costs only time.
    with suppress(OSError, orjson.JSONEncodeError):
        data = orjson.dumps(
            [one.reason if isinstance(one, Refusal) else [one.id, one.text, one.page] for one in results]
        )
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(xxh3_128_digest(data) + data)


def _load(path: Path) -> list[Item | Refusal] | None:
    saved = path.read_bytes() if path.is_file() else b""
    checksum, data = saved[:_CHECKSUM_BYTES], saved[_CHECKSUM_BYTES:]
    if checksum != xxh3_128_digest(data):
        return None
    return [
        Refusal(one) if isinstance(one, str) else Item(one[0], one[1], page=Page(**one[2]))
        for one in orjson.loads(data)
    ]
