"""The label set: which labels there are, what they mean, and renaming or merging them."""

import logging

from regild.corpus.iob import OUTSIDE, Scheme, split_tag
from regild.corpus.labels import variant_key
from regild.corpus.segments import lone_tag, plain_name
from regild.corpus.tasks import label_name
from regild.errors import InputError
from regild.project.review.label_names import is_tag, name_after
from regild.project.review.queue import reviewer_name
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Entry, Kind
from regild.store.values import storable
from regild.wording import listing

logger = logging.getLogger("regild")


def define_label(workspace: Workspace, name: str, definition: str, reviewer: str | None, key: str | None) -> int:
    name = storable(label_name(name))
    with workspace.synced() as ledger:
        entry = _definition(ledger, name, definition, reviewer)
        _warn_of_twin(name, [label.name for label in ledger.label_table()])
    return workspace.append([entry], key)


def rename_label(
    workspace: Workspace, old: str, new: str, reviewer: str | None, key: str | None, definition: str | None = None
) -> int:
    """A new `definition` is part of the same action. In a merge, a blank one leaves the other label's as it is."""
    old, new = label_name(old), storable(label_name(new))
    with workspace.synced() as ledger:
        if key is not None and (earlier := workspace.action_with_key(key)) is not None:
            return earlier
        names = [label.name for label in ledger.label_table()]
        entries = [
            Entry(
                kind=Kind.RENAME,
                reviewer=reviewer_name(reviewer),
                detail={"old": was, "new": now, "merge": now in names},
            )
            for was, now in _renamings(names, old, new, ledger.scheme)
        ]
        _warn_of_twin(new, [name for name in names if name != old])
        is_merge = any(new in (name, plain_name(name, ledger.scheme)) for name in names) and new != old
        if definition is not None and (definition.strip() or not is_merge):
            entries.append(_definition(ledger, new, definition, reviewer))
        return workspace.append(entries, key)


def _warn_of_twin(name: str, names: list[str]) -> None:
    if name not in names and (twins := [other for other in names if variant_key(other) == variant_key(name)]):
        logger.warning("%r is a second label beside %r. To make them one, rename it to %r.", name, twins[0], twins[0])


def _definition(ledger: Ledger, name: str, definition: str, reviewer: str | None) -> Entry:
    if name not in ledger.space.columns and not is_tag(ledger, name):
        name = lone_tag(name, ledger.scheme)
    detail = {"label": name, "definition": storable(definition)}
    return Entry(kind=Kind.DEFINE, reviewer=reviewer_name(reviewer), detail=detail)


def _renamings(names: list[str], old: str, new: str, scheme: Scheme | None) -> list[tuple[str, str]]:
    if scheme and old == OUTSIDE:
        raise InputError("O marks the tokens outside entities, and cannot be renamed.")
    if old in names:
        return [(old, new)]
    tags = [name for name in names if scheme and split_tag(name)[1] == old]
    if not tags:
        raise InputError(f"The project has no label {old!r} to rename. It has: {listing(names) or 'none yet'}.")
    if new == OUTSIDE:
        raise InputError("O marks the tokens outside entities. To turn entities into O, change them as a group.")
    if kind := split_tag(new)[1]:
        raise InputError(f"{old!r} is a kind of entity, so give its new name without a prefix, as in {kind!r}.")
    return [(tag, f"{split_tag(tag)[0]}-{new}") for tag in tags]


def present_name(workspace: Workspace, label: str, revision: int) -> str:
    """What a label, tag or entity kind that was seen at `revision` is called now."""
    with workspace.synced() as ledger:
        if plain_name(label, ledger.scheme) != label:
            return ledger.present_name(label, revision)
        return name_after(ledger, label, revision)
