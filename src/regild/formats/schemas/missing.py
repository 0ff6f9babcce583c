"""What tools write where there is no label."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Literal

from regild.corpus import iob
from regild.formats.base import NO_COLUMN, ReadOptions
from regild.formats.names import quoted
from regild.formats.schemas.stored import stored_as

MISSING_FLAG = "--missing-label"
_SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NULL!", "#NUM!")
_ALWAYS = frozenset(["NaN", "nan", "<NA>", "NULL", "null", "\\N", "-100", *_SPREADSHEET_ERRORS])
_DOUBTFUL = frozenset(["NA", "N/A", "n/a", "None"])  # among words, these may be classes
_BY_COMPANY = _DOUBTFUL | {"-", "_", "?", "-1", "-1.0"}
_SHORTEST_RUN = 8


@stored_as("MissingLabels")
@dataclass
class MissingLabels:
    marks: list[str] = field(default_factory=list)  # which may stand for no label
    named: bool = False  # by the user, so they surely do
    empty_lists: Literal["negative", "unlabelled", "by run"] = "negative"

    @classmethod
    def of(cls, options: ReadOptions, *, lists_unopened: bool) -> "MissingLabels":
        """`lists_unopened`: the tool writes an empty list for an item that no one has opened."""
        if options.missing_label is None:
            marks = sorted((_ALWAYS | _BY_COMPANY) - set(options.known_labels))
            return cls(marks, empty_lists="by run" if lists_unopened else "negative")
        marks = [mark.strip() for mark in options.missing_label.split(",") if options.missing_label != NO_COLUMN]
        return cls(marks, True, "unlabelled" if "[]" in marks else "negative")

    def among(self, labels: Collection[str], *, are_tags: bool) -> set[str]:
        """The marks that stand for no label in a table with these labels."""
        present, others = set(labels).intersection(self.marks), set(labels).difference(self.marks)
        if self.named:
            return present
        numbers = set(map(_number, others))
        # A word among numbers or entity tags is no class. Other tags may be punctuation, and -1 is a usual polarity.
        strict = None not in numbers or (
            are_tags and all(iob.split_tag(tag)[1] or tag == iob.OUTSIDE for tag in others)
        )
        found = _ALWAYS | (_BY_COMPANY if strict else set() if are_tags or "+" in others else {"-", "?"})
        if others and (numbers != set(range(len(numbers))) or len(numbers) < 3):
            found -= {"-1", "-1.0"}
        return present & (found if len(others) > 1 else found - _DOUBTFUL)

    def noted(self, labels: Iterable[list[str | None]], are_tags: bool, notes: list[str]) -> set[str]:
        """The same from each record's labels, with notes on what was guessed."""
        counts = Counter(filter(None, chain.from_iterable(labels)))
        found = self.among(counts, are_tags=are_tags)
        if found and not self.named:
            notes.append(
                f"{quoted(sorted(found))} was read as no label ({sum(counts[mark] for mark in found):,} in all). "
                f"If it is a label, use {MISSING_FLAG} none."
            )
        if not self.named and (doubtful := sorted(_DOUBTFUL.intersection(self.marks, counts) - found)):
            marks = ",".join(doubtful + sorted(found))
            notes.append(f"{quoted(doubtful)} was read as a label. If it means none, use {MISSING_FLAG} {marks!r}.")
        return found

    def unopened(self, empty: Iterable[bool], notes: list[str]) -> set[int]:
        """The items whose empty list of labels says only that no one has looked at them."""
        if self.empty_lists == "negative":
            return set()
        if self.empty_lists == "unlabelled":
            return {number for number, is_empty in enumerate(empty) if is_empty}
        if found := set(_long_runs(list(empty))):
            notes.append(
                f"{len(found):,} items in long runs have an empty list of labels, as doccano writes for unopened "
                f"items. They were read as unlabelled. If no label applies to them, use {MISSING_FLAG} none."
            )
        return found


def _number(label: str) -> float | None:
    try:
        return None if re.match(r"0\d", label) else float({"true": "1", "false": "0"}.get(label.lower(), label))
    except ValueError:
        return None


def _long_runs(empty: list[bool]) -> Iterator[int]:
    """The positions in runs of empty lists that are too long to be chance. A few labels may interrupt a run."""
    # How often a list is empty by choice shows where the item before it has labels.
    after_label = [this for before, this in pairwise(empty) if not before]
    usual = (sum(after_label) + 0.5) / (len(after_label) + 1) if after_label else 0.1
    if usual > 0.9:
        return
    # A cumulative sum of the log odds that 19 in 20 are empty here.
    gain, loss = math.log(0.95 / usual), math.log(0.05 / (1 - usual))
    start, stop, total, best = 0, 0, 0.0, 0.0
    for position, is_empty in enumerate([*empty, None]):
        total += gain if is_empty else loss
        if total > best:
            best, stop = total, position + 1
        if total <= 0 or is_empty is None:
            if best > math.log(50 * len(empty)) and stop - start >= _SHORTEST_RUN:
                yield from (at for at in range(start, stop) if empty[at])
            start, total, best = position + 1, 0.0, 0.0
