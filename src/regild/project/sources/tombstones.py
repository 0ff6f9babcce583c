"""Keeping purged texts out, without keeping them."""

from collections.abc import Iterable
from hashlib import blake2b

from sqlalchemy import Connection

from regild.corpus.item import Item
from regild.store import settings

_SETTING = "purged_texts"


class Tombstones:
    def __init__(self, connection: Connection, project_id: str) -> None:
        self._hashes = set(settings.get(connection, _SETTING) or ())
        self._salt = project_id.encode()

    def __contains__(self, item: Item) -> bool:
        return bool(self._hashes) and self._hash(item) in self._hashes

    def add(self, items: Iterable[Item]) -> None:
        self._hashes.update(map(self._hash, items))

    def save(self, connection: Connection) -> None:
        settings.put(connection, _SETTING, sorted(self._hashes) or None)

    def _hash(self, item: Item) -> str:
        # One blank text must not keep out every other.
        content = " ".join(item.text.split()) or f"\0{item.id}"
        return blake2b(content.encode(), key=self._salt, digest_size=8).hexdigest()
