"""The version that a changed file was made from: the base of its three-way merge."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from regild.corpus.item import Item, Label
from regild.corpus.tasks import Task
from regild.project.sources.outgoing import Outgoing
from regild.project.sources.vocabulary import Vocabulary
from regild.project.state.workspace import Workspace
from regild.store import sources
from regild.store.sources import Source, Version

_RECENT_VERSIONS = 20
# One changed label is someone's edit. It takes two to show that a whole other version has been put in place.
_FEWEST_WITNESSES = 2


def same_label(task: Task, first: Any, second: Any) -> bool:
    return bool(first == second or (not task.exclusive and None not in (first, second) and set(first) == set(second)))


def find_base(
    workspace: Workspace,
    vocabulary: Vocabulary,
    source: Source,
    seen: Version,
    shown: Mapping[int, Label | None],
    stored: Mapping[int, Item],
) -> Version:
    """`seen`, unless the file follows another version wherever the two differ. `shown` are its labels, by row.

    That happens when an editor that had the file open saves over an export, or when an export is copied over it.
    """
    task, best, most = workspace.task, seen, _FEWEST_WITNESSES - 1
    if all(same_label(task, label, seen.labels.get(row, stored[row].label)) for row, label in shown.items()):
        return seen
    for other in _versions(workspace, vocabulary, source):
        witnesses = 0
        for label, ours, theirs in _differences(task, seen, other, shown, stored):
            if same_label(task, label, ours):
                break
            witnesses += same_label(task, label, theirs)
        else:
            if witnesses > most:
                best, most = other, witnesses
    return best


def _versions(workspace: Workspace, vocabulary: Vocabulary, source: Source) -> Iterator[Version]:
    with workspace.database.read() as connection:
        own = sources.load_versions(connection, _RECENT_VERSIONS, source=source.number)
        own += sources.load_versions(connection, 1, source=source.number, written=False)
        exports = sources.load_versions(connection, _RECENT_VERSIONS, written=True)
    yield from own + exports
    if workspace.ledger.renames.standing:  # which someone may have carried out in the file by other means
        outgoing = Outgoing(workspace.ledger)
        labels = {row: outgoing.label(row) for row in np.flatnonzero(outgoing.changed).tolist()}
        yield Version(written=True, labels=labels, names=vocabulary.present_dates())


def _differences(
    task: Task, first: Version, second: Version, shown: Mapping[int, Label | None], stored: Mapping[int, Item]
) -> Iterator[tuple[Any, ...]]:
    """For each unit in which two versions differ: its label in the file, in the first and in the second."""
    for row in (first.labels.keys() | second.labels.keys()) & shown.keys():
        item = stored[row]
        labels = (shown[row], first.labels.get(row, item.label), second.labels.get(row, item.label))
        units = zip(*(task.split(label, len(item.tokens or ())) for label in labels), strict=False)
        yield from (unit for unit in units if not same_label(task, *unit[1:]))
