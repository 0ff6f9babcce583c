"""Everything that a method may see: one row for each unit (a document or a token)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from regild.arrays import Bools, Ints
from regild.corpus.evidence import Evidence
from regild.corpus.iob import Scheme
from regild.corpus.labels import LabelSpace
from regild.methods.memo import Memo

if TYPE_CHECKING:
    from regild.features import Features
    from regild.features.cache import Arrays


class ArrayCache(Protocol):
    """Arrays that outlive the process, by name. Any of them may vanish."""

    def __call__(self, name: str, compute: Callable[[], Arrays]) -> Arrays: ...
    def __contains__(self, name: str) -> bool: ...
    def load(self, name: str) -> Arrays | None: ...
    def save(self, name: str, arrays: Arrays) -> None: ...
    def within(self, name: str) -> ArrayCache: ...


@dataclass
class Pool:
    """The project updates these arrays in place, and methods only read them.

    Adding or purging items, or renaming a label, makes a new pool and new methods.
    """

    space: LabelSpace  # an answer can add a label to it at any time
    features: Features
    given: Ints  # the imported label's code, or UNLABELLED
    current: Ints  # the same, after answers
    answered: Bools  # a reviewer's answer stands
    active: Bools  # not excluded, purged or replaced by a newer snapshot
    first_active: Bools  # active when items last came or went. The prior is fitted to these, so that it can be kept
    held_out: Bools  # test units and their duplicates, which no model may train on
    uninformative: Bools  # excluded as a login, error or empty page
    rows: Ints  # each unit's item; ascending
    groups: Ints  # shared by the units of one text and of its exact copies
    cases: Ints  # the first unit of each unit's case: itself, or the start of its imported entity span
    cached_arrays: ArrayCache  # for fits to these items and label codes
    lasting_arrays: ArrayCache  # for fits that can be carried over an `add`
    scheme: Scheme | None = None
    votes: dict[int, list[int]] = field(default_factory=dict)  # unit -> its imported annotators' codes
    evidence: Evidence = field(default_factory=Evidence)
    reviewers: dict[int, str] = field(default_factory=dict)  # answered unit -> who answered it last
    # A unit is appended each time its state changes (answer, undo, exclusion), from the start of the log.
    # A method that learns incrementally keeps its place in this list.
    changes: list[int] = field(default_factory=list)
    # Finds `families`. It is slow, so it runs only when a method asks.
    find_families: Callable[[], Ints] | None = None
    definitions: Callable[[], dict[str, str]] = dict  # the labels on offer, each with what it means, or ""
    seed: int = 0
    model: Any = None  # the user's choice of model: None, a registered name, or a scikit-learn classifier
    probabilities: Any = None  # the user's own out-of-sample probabilities, units by labels
    # Set by servers: runs slow refits off the request. None means refit in line, so that order is repeatable.
    background: Callable[[Callable[[], None]], None] | None = None

    def __post_init__(self) -> None:
        self.cached = Memo(self)  # fits that several methods use

    def __len__(self) -> int:
        return len(self.given)

    @cached_property
    def families(self) -> Ints:
        """`groups`, joined by near duplicates. A family never straddles a fold or a test split."""
        return self.groups if self.find_families is None else self.find_families()

    @property
    def trainable(self) -> Bools:
        """Units that a model may learn from."""
        trainable: Bools = self.active & ~self.held_out & (self.current >= 0)
        return trainable
