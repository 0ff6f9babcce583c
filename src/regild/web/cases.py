"""Cases as the page gets them, and the tickets with which it hands them back."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from regild.corpus.evidence import ANNOTATOR, SPLIT
from regild.corpus.iob import Scheme
from regild.corpus.item import Label
from regild.corpus.segments import Segment, segments
from regild.project import Project
from regild.project.case import Case
from regild.store.log import Kind
from regild.store.values import storable

FIRST_CHARACTERS = 20_000  # of a long document; the page asks for the rest when the reviewer does
LISTED_CHARACTERS = 400
_LISTED_OF_A_FIELD = 120
_LEAD_IN = 70

Number = Annotated[int, Field(ge=0, lt=2**31)]
Name = Annotated[str, Field(max_length=2_000), AfterValidator(storable)]
Prose = Annotated[str, Field(max_length=20_000), AfterValidator(storable)]
Where = dict[Name, list[Name]]  # by column, the values to keep to
QueueMode = Literal["fix", "teach", "learn", "audit", "recheck", "holdout", "settle", "skipped"]


class Ticket(BaseModel):
    """All that an answer needs to know of its case, so that the server keeps nothing and can restart at any time."""

    row: Number
    positions: list[Number] = []
    label: Name | list[Name | None] | None = None
    mode: QueueMode | Literal["edit", "browse", "pattern"] = "edit"
    method: Name | None = None
    score: float | None = None
    revision: Number = 0
    excluded: bool = False

    def case(self, reviewer: str) -> Case:
        return Case(
            id="",
            text="",
            label=self.label,
            score=self.score or 0.0,
            positions=sorted(set(self.positions)),
            mode=self.mode,
            method=self.method,
            reviewer=reviewer,
            row=self.row,
            revision=self.revision,
            excluded=self.excluded,
        )


class Saving(BaseModel):
    """A request that changes the project. The page repeats it, with the same key, until it gets a reply."""

    key: Name


def label_revision(project: Project) -> tuple[str, Scheme | None]:
    """A name that changes when a label is added, defined or renamed; and the tags' scheme."""
    with project.workspace.synced() as ledger:
        changes = ledger.standing(Kind.DEFINE, Kind.RENAME)
        return f"{len(ledger.space.names)}-{len(changes)}-{changes[-1].seq if changes else 0}", ledger.scheme


class Presenter:
    def __init__(self, project: Project) -> None:
        self._workspace = project.workspace
        self.label_revision, self._scheme = label_revision(project)

    def whole(self, case: Case, most: int | None = FIRST_CHARACTERS) -> dict[str, Any]:
        """For the review screen."""
        facts = {SPLIT: case.split, ANNOTATOR: case.annotator, **case.metadata}
        return self._shared(case) | {
            "text": case.text[:most],
            "fields": [(name, text[:most]) for name, text in case.fields.items()],
            "length": len(case.text),
            "cut": most is not None and len(case.text) > most,
            "blind": case.blind,
            "facts": [] if case.blind else [fact for fact in facts.items() if fact[1]],
            "votes": [(rater, self._answer(case, label)) for rater, label in case.votes],
            "other_labels": [(name, self._answer(case, label)) for name, label in case.other_labels.items()],
            "file_label": self._answer(case, self._file_label(case)),
            "suggestion": self._answer(case, case.suggestion),
            "score": case.score if case.method else None,
            "confidence": case.confidence,
            "reasons": case.reasons,
            "neighbours": case.neighbours,
            "opinions": [
                {"reviewer": reviewer, "answer": self._answer(case, label)} for reviewer, label in case.opinions.items()
            ],
        }

    def listed(self, case: Case, words: Sequence[str] = ()) -> dict[str, Any]:
        """For a list. A long text is shown from a little before the first of `words`."""
        texts = list(case.fields.values()) or [case.text]
        room = LISTED_CHARACTERS if len(texts) == 1 else _LISTED_OF_A_FIELD
        return self._shared(case) | {"text": " │ ".join(_passage(text, words, room) for text in texts)}

    def _file_label(self, case: Case) -> Label | None:
        """What the source has, where an edit of it conflicts with a correction. An answer overwrites that."""
        with self._workspace.synced() as ledger:
            units = ledger.index.units(case.row)
            asked = [units[position] for position in case.positions] or units
            if case.blind or all(
                unit not in ledger.stale or ledger.given[unit] == ledger.current[unit] for unit in asked
            ):
                return None
            return self._workspace.label(asked, ledger.given)

    def _shared(self, case: Case) -> dict[str, Any]:
        shown = {
            "ticket": {name: getattr(case, name) for name in Ticket.model_fields},
            "id": case.id,
            "url": case.url,
            "label": self._answer(case, case.label),
            "auto_label": self._answer(case, case.auto_label),
        }
        if case.tags is not None:
            shown |= {"tokens": case.tokens, "segments": [*map(list, segments(case.tags, self._scheme))]}
        return shown

    def _answer(self, case: Case, label: Label | None) -> Any:
        if case.tags is None or label is None:
            return label
        return [*map(list, _as_segments(case, label, self._scheme))]


def _passage(text: str, words: Sequence[str], room: int) -> str:
    places = [text.lower().find(word.lower().strip('"')) for word in words]
    first = min((place for place in places if place >= 0), default=0)
    start = max(text.find(" ", first - _LEAD_IN, first) + 1, first - _LEAD_IN) if first > _LEAD_IN else 0
    return "…" * (start > 0) + text[start : start + room] + "…" * (start + room < len(text))


def _as_segments(case: Case, label: Label, scheme: Scheme | None) -> list[Segment]:
    """Tags for a case's positions, as the segments that they make there. One may reach into the words around."""
    tags = list(case.tags or ())
    for position, tag in zip(case.positions, label, strict=True):
        tags[position] = tag
    return [part for part in segments(tags, scheme) if any(part.start <= at < part.stop for at in case.positions)]
