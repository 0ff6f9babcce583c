"""A source, read to its end."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from hashlib import blake2b
from pathlib import Path
from typing import Any

import orjson

from regild.corpus.item import Item
from regild.errors import InputError
from regild.formats.base import Reading, ReadOptions
from regild.memory import without_garbage_collection
from regild.progress import step
from regild.project.folder import digest_of
from regild.store.values import storable, storable_all
from regild.wording import listing

_FROM_THE_PROJECT = ("task", "known_labels", "known_fields", "known_columns")


@dataclass
class Batch:
    reading: Reading
    items: list[Item]
    options: dict[str, Any] = field(default_factory=dict)  # those that the user gave
    digest: str = ""  # of its bytes, or for web pages of its items
    items_digest: str = ""
    follows: str = ""  # when it has only the records appended to a file: the digest of the bytes before them

    @property
    def path(self) -> Path | None:
        """Its own file, or else the folder or archive that holds it."""
        path = self.reading.path or self.reading.layout.get("origin")
        return path and Path(path).resolve()

    @property
    def member(self) -> str | None:
        return None if self.reading.path else storable(self.reading.name)


@without_garbage_collection()
def read_batches(source: Any, options: ReadOptions) -> list[Batch]:
    from regild.formats import read  # slow to import, and reopening a project never needs it

    batches = []
    for reading in read(source, options):
        found = []
        with step(f"Reading {reading.name}") as advance:
            for item in reading.items:
                found.append(item)
                if len(found) % 1000 == 0:
                    advance(1000)
        items_digest = _clean_and_digest(found)
        digest = items_digest if reading.original is None else digest_of(reading.original)
        batches.append(Batch(reading, found, _given(options), digest, items_digest))
    if not any(batch.items for batch in batches):
        names = ", ".join(batch.reading.name for batch in batches) or "The source"
        notes = [note for batch in batches for note in batch.reading.notes]
        raise InputError(" ".join([f"{names} holds no items. Give a source with at least one text.", *notes]))
    return batches


def appended_batch(reading: Reading, options: ReadOptions, follows: str, digest: str) -> Batch:
    found = list(reading.items)
    return Batch(reading, found, _given(options), digest, _clean_and_digest(found), follows)


def _given(options: ReadOptions) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if value and name not in _FROM_THE_PROJECT}


def align_fields(batches: list[Batch], known: Sequence[str]) -> None:
    """Fields that have other names than the project's, such as sentence1 for premise, take its names in order."""
    for batch in batches:
        names = list(dict.fromkeys(name for item in batch.items for name in item.fields or ()))
        known = known or names
        if names and len(names) == len(known) and set(names).isdisjoint(known):
            renamed = dict(zip(names, known, strict=True))
            for item in batch.items:
                item.fields = item.fields and {renamed[name]: text for name, text in item.fields.items()}
            batch.reading.notes.append(f"The fields {listing(names)} were read as {listing(known)}.")


def _clean_and_digest(found: list[Item]) -> str:
    digest = blake2b(digest_size=16)
    for item in found:
        if "\0" in item.text:  # orjson finds the surrogates
            item.text = storable(item.text)
        item.id = item.id and storable(item.id)
        try:
            data = orjson.dumps(item)
        except orjson.JSONEncodeError:  # a lone surrogate, which is too rare to look for in every token
            for part in fields(Item):
                setattr(item, part.name, storable_all(getattr(item, part.name)))
            data = orjson.dumps(item)
        digest.update(data)
    return digest.hexdigest()
