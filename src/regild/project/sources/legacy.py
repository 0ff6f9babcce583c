"""Sources that release 0.1 saved. It did not record what their files showed, so their copies are read to find out."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from itertools import repeat
from pathlib import Path

import orjson

from regild.corpus.item import Item
from regild.corpus.labels import variant_key
from regild.corpus.tasks import names_in
from regild.errors import ProjectError
from regild.project.imports.batch import Batch
from regild.project.sources.ancestry import same_label
from regild.project.sources.location import relative_path
from regild.project.sources.vocabulary import Vocabulary, respelled_label
from regild.project.state.workspace import Workspace
from regild.store import sources
from regild.store.sources import Source, Version

_OLD_DIGEST = "old_digest"  # in the layout, where the migration put it
_OLD_PARTS = ("id", "text", "label", "tokens", "votes", "page")


def upgraded(workspace: Workspace, source: Source) -> Source:
    if source.digest:
        return source
    version = Version(source.copy or source.layout[_OLD_DIGEST], source.number)
    with suppress(ProjectError), workspace.synced():  # a damaged copy is reported when it is needed
        _read_labels(workspace, source, version)
    is_there = source.path and Path(source.path).exists()
    relative = relative_path(Path(source.path or ""), workspace.folder.path) if is_there else None
    source = replace(source, digest=version.digest, relative=relative)
    with workspace.database.write() as connection:
        sources.save(connection, source)
        sources.save_version(connection, version)
    return source


def is_as_imported(batch: Batch, source: Source) -> bool:
    """Whether the batch has the items that 0.1 read. Any that the source lacks were then purged."""
    if _OLD_DIGEST not in source.layout or source.name != batch.reading.name:
        return False
    digest = blake2b(digest_size=16)
    for item in batch.items:
        digest.update(orjson.dumps({name: getattr(item, name) for name in _OLD_PARTS}))
    return bool(digest.hexdigest() == source.layout[_OLD_DIGEST])


def rows_by_split(workspace: Workspace) -> dict[str, list[int]]:
    """0.1 stored no split with its items, but their file's name or its column still tells it."""
    with workspace.database.read() as connection:
        old = [source for source in sources.load(connection) if _OLD_DIGEST in source.layout]
    found: dict[str, list[int]] = {}
    for source in old:
        from regild.formats import names, writer  # slow to import

        columns = names.matching(source.layout.get("settings", {}).get("columns", ()), names.SPLIT)
        cells: Iterable[str] = repeat("")
        if columns and source.copy and writer.can_rewrite(source.layout):
            cells = writer.cells_in(workspace.folder.read_copy(source.copy), source.layout, columns[0])
        for row, split in zip(source.rows.tolist(), cells, strict=False):
            found.setdefault(split or names.split_in(source.name) or "", []).append(row)
    return found


def _read_labels(workspace: Workspace, source: Source, version: Version) -> None:
    from regild.formats import writer  # slow to import

    if source.copy is None or not writer.can_rewrite(source.layout):
        return
    ledger, stored = workspace.ledger, workspace.items(source.rows)
    known = [*ledger.index.space.names, *ledger.space.names]
    exact, spellings = set(known), {variant_key(name): name for name in reversed(known)}
    shown = writer.labels_in(workspace.folder.read_copy(source.copy), source.layout)
    for row, label in zip(source.rows.tolist(), shown, strict=False):
        label = respelled_label(label, lambda name: name if name in exact else spellings.get(variant_key(name), name))
        label = workspace.task.fit(replace(stored[row], label=label))
        if same_label(workspace.task, label, stored[row].label):
            version.names |= dict.fromkeys(names_in(label), 0)
        else:
            version.labels[row] = label
    # A copy that differs from the imported labels is an export, in the names of its day.
    written = [Item(None, "", label) for label in version.labels.values()]
    version.names = Vocabulary(ledger, ()).dates_in(written, version.names)
