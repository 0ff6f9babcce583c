"""What several annotators' labels come to, and the columns that regild adds beside them."""

from collections import Counter
from typing import Any, NamedTuple

from regild.corpus.item import Label, TaskName
from regild.formats.base import Record
from regild.formats.cells import as_text

CORRECTED = "corrected_label"  # in a table with a row for each vote; it overrules them
CORRECTED_BY = "corrected_by"  # says that the label is not that of the annotator whom the record names
CONSENSUS, CONFIDENCE = "consensus", "consensus_confidence"
SOURCE = "label_source"  # says CONSENSUS where the label is no more than that


class Vote(NamedTuple):
    voter: str | None
    label: list[Any]


def person(value: Any) -> str | None:
    """Who a cell names. Label Studio may give a whole user."""
    if isinstance(value, dict):
        value = value.get("email") or value.get("id")
    return as_text(value).strip() or None


def majority(labels: list[Any], task: TaskName | None) -> Label:
    """What most annotators chose. The first of them breaks a tie."""
    if task == "multi":
        return _agreed(labels)
    if task == "tokens":
        return [_commonest([tag for tag in tags if tag] or [None]) for tags in zip(*labels, strict=True)]
    return str(_commonest(labels))


def settled(own: list[Any] | None, votes: list[Vote]) -> list[Any]:
    return _agreed([vote.label for vote in votes]) if own is None else own


def is_same(given: list[Any], label: Any) -> bool:
    """Whether a label that is about to be written has the names or spans of one that was read."""
    return set(map(_key, given)) == set(map(_key, [label] if isinstance(label, str) else label))


def consensus_cells(label: Any, confidence: float) -> Record:
    return {CONSENSUS: label, CONFIDENCE: round(confidence, 4)}


def _key(value: Any) -> Any:
    return value[:3] if isinstance(value, tuple) else value


def _commonest(values: list[Any]) -> Any:
    return Counter(values).most_common(1)[0][0]


def _agreed(votes: list[list[Any]]) -> list[Any]:
    """The names or spans that more than half chose, or half with the first annotator among them."""
    if len(votes) == 1:
        return votes[0]
    weights: Counter[Any] = Counter()
    chosen: dict[Any, Any] = {}
    for number, vote in enumerate(votes):
        keyed = {_key(value): value for value in vote}
        weights.update(dict.fromkeys(keyed, 2 if number else 3))
        chosen |= keyed
    return [value for key, value in chosen.items() if weights[key] > len(votes)]
