"""Which label a reviewer means by a name. It may have been renamed since they saw it, or be typed with a prefix."""

from collections.abc import Iterable

from regild.corpus.iob import split_tag
from regild.corpus.segments import lone_tag, plain_name
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store import log
from regild.store.log import Kind


def name_after(ledger: Ledger, name: str, seq: int) -> str:
    """What a label, or under a scheme an entity kind, is called after the renames that follow log entry `seq`."""
    return plain_name(ledger.present_name(lone_tag(name, ledger.scheme), seq), ledger.scheme)


def meant_label(ledger: Ledger, name: str, revision: int) -> str:
    """The label or tag that a name meant at `revision`. One that was renamed away before then means what it became."""
    name = ledger.present_name(name, revision) if revision else name
    retired = [rename for rename in ledger.renames.standing if rename.old == name]
    if retired and all(label.name != name for label in ledger.label_table()):
        return ledger.present_name(retired[-1].new, retired[-1].seq)
    return name


def meant_kind(ledger: Ledger, name: str, revision: int) -> str:
    """The same for a segment's label, which under a scheme is an entity kind: "B-LOC" there means "LOC"."""
    scheme = ledger.scheme
    name = plain_name(name, scheme) if is_tag(ledger, name) else name
    return plain_name(meant_label(ledger, lone_tag(name, scheme), revision), scheme) if name.strip() else name


def is_tag(ledger: Ledger, name: str) -> bool:
    """Whether a name starts with one of this corpus's prefixes. "E-MAIL" may well be a kind of entity."""
    prefix, kind = split_tag(name)
    tags = [split_tag(tag) for tag in ledger.space.names] if kind else []
    return bool(kind) and name not in {known for _, known in tags} and prefix in {"B", "I", *dict(tags)}


def any_retired(workspace: Workspace, names: Iterable[str]) -> bool:
    """Whether a rename, or its undo, has ever taken one of these names away. It never waits for a model."""
    return not workspace.cached(_RetiredNames).updated().isdisjoint(names)


class _RetiredNames:
    def __init__(self, workspace: Workspace) -> None:
        self._database = workspace.database
        self._seq, self._names = 0, set[str]()
        self._new_names: dict[int, set[str]] = {}  # by action

    def updated(self) -> set[str]:
        with self._database.read() as connection:
            last = log.last_seq(connection)
            entries = log.entries_after(connection, self._seq, kinds=(Kind.RENAME, Kind.UNDO))
        for entry in entries:
            assert entry.detail is not None
            if entry.kind == Kind.RENAME:
                self._names.add(entry.detail["old"])
                self._new_names.setdefault(entry.action, set()).add(entry.detail["new"])
            else:
                self._names.update(self._new_names.get(entry.detail["action"], ()))
        self._seq = last
        return self._names
