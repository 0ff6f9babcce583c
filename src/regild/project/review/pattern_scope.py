"""A pattern: one correction, the units that it may apply to, and what reviewers have said about it so far."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from regild.arrays import Bools, Floats, Ints, highest
from regild.corpus.iob import OUTSIDE
from regild.corpus.labels import UNLABELLED
from regild.errors import InputError
from regild.project.review import word_index
from regild.project.review.label_names import meant_kind
from regild.project.review.remarks import unticks
from regild.project.review.search import carries
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Kind

MODE = "pattern"
_RECENT_DECISIONS = 10
_LEARNT_FROM = 200  # the latest decisions
_SHORTLIST = 1000


@dataclass(frozen=True)
class Pattern:
    """Replace the label `old` by `new`: everywhere, in the units with `words`, or in the texts `like` one.

    Multi-label items keep their other labels, so `old=None` adds a label and `new=None` removes one.
    Otherwise `old=None` means any other label. Under an IOB scheme, the labels are entity kinds or "O".
    """

    old: str | None
    new: str | None
    words: tuple[str, ...] = ()  # consecutive tokens, or words that a document contains
    like: int | None = None  # a document's `Case.row`

    @property
    def kind(self) -> Literal["word", "similar", "label"]:
        return "word" if self.words else "label" if self.like is None else "similar"


class PatternDecision(NamedTuple):
    """An answer or an untick, on a unit that the pattern would have changed."""

    action: int
    unit: int
    agrees: bool


class PatternEvidence(NamedTuple):
    """A pattern against the present answers."""

    decisions: list[PatternDecision]  # oldest first
    starts: Ints  # the first unit of each member that is still open
    stops: Ints

    def recent(self) -> list[bool]:
        """Whether each of the latest decisions agrees. One action's count together, since they have no order."""
        earliest = self.decisions[-_RECENT_DECISIONS:][0].action if self.decisions else 0
        return [decision.agrees for decision in self.decisions if decision.action >= earliest]


def check(workspace: Workspace, pattern: Pattern) -> None:
    if pattern.old == pattern.new or any(name is not None and not name.strip() for name in (pattern.old, pattern.new)):
        raise InputError("A pattern changes one label into a different one.")
    if isinstance(pattern.words, str) and pattern.words:
        raise InputError(f"Give a pattern's words one by one, as in words={tuple(pattern.words.split())!r}.")
    if pattern.new is None and workspace.task.exclusive:
        raise InputError("Only multi-label items can lose a label. Give the label that these should have.")
    if pattern.like is not None and workspace.task.tokenised:
        raise InputError("Patterns of similar texts are for documents. For tokens, give the words.")


def as_meant(workspace: Workspace, pattern: Pattern, revision: int = 0) -> Pattern:
    """The pattern in today's label names."""
    with workspace.synced() as ledger:
        old, new = (name and meant_kind(ledger, name, revision) for name in (pattern.old, pattern.new))
    return replace(pattern, old=old, new=new)


def scope(workspace: Workspace, pattern: Pattern) -> Ints | None:
    """The units that a pattern's text selects, whatever their labels. None is all. Call it outside `synced`."""
    check(workspace, pattern)
    if pattern.words and workspace.task.tokenised:
        return word_index.word_index(workspace).phrase(list(pattern.words))
    if pattern.words:
        return word_index.documents_with(workspace, " ".join(pattern.words))
    return None if pattern.like is None else word_index.documents_like(workspace, pattern.like)


def pattern_evidence(workspace: Workspace, pattern: Pattern, selected: Ints | None, reviewer: str) -> PatternEvidence:
    ledger = workspace.ledger
    applies, is_applied = _label_tests(ledger, pattern)
    starts = np.flatnonzero(ledger.active) if selected is None else selected[ledger.active[selected]]
    # Test labels stay out: a fix that a model proposed would flatter that model.
    starts = starts[(applies[ledger.given[starts]] | applies[ledger.current[starts]]) & ~ledger.held_out[starts]]
    starts, stops = _extents(ledger, pattern, starts, applies)

    declined = declined_units(workspace, pattern)
    was_declined = np.isin(starts, list(declined))
    decisions = [
        PatternDecision(declined[unit], unit, False)
        for unit in starts[was_declined & ~ledger.answered[starts]].tolist()
    ]
    is_decided = ledger.answered[starts] | (ledger.partly_reviewed[starts] & is_applied[ledger.current[starts]])
    for unit in starts[is_decided & applies[ledger.given[starts]]].tolist():
        mark = (ledger.marks if ledger.answered[unit] else ledger.partial_marks)[unit][-1]
        decisions.append(PatternDecision(mark.entry.action, unit, bool(is_applied[ledger.current[unit]])))

    is_open = ~was_declined & applies[ledger.current[starts]] & _unreviewed(ledger, starts, stops, reviewer)
    return PatternEvidence(sorted(decisions), starts[is_open], stops[is_open])


def likelihoods(workspace: Workspace, pattern: Pattern, found: PatternEvidence) -> Floats:
    """Roughly the chance that each open member needs the correction."""
    ledger, chances = workspace.ledger, np.zeros(len(found.starts))
    judged = ~ledger.reviewed[found.starts] & (ledger.given[found.starts] != UNLABELLED)
    if judged.any():
        scores, suggestions, _ = workspace.method("fix").assess(found.starts[judged])
        proposed = carries(ledger, pattern.new) if pattern.new else ~carries(ledger, str(pattern.old))
        chances[judged] = scores * np.where(proposed[suggestions], 1, 0.5)
    decisions = found.decisions[-_LEARNT_FROM:]
    if len(chances) and not all(decision.agrees for decision in decisions):
        # An untick is no answer, so the model never hears of it. Ridge regression passes it on to members like it.
        features, shortlist = workspace.pool.features.sparse, highest(chances, _SHORTLIST)
        known = features[[decision.unit for decision in decisions]]
        refusals = np.array([not decision.agrees for decision in decisions], float)
        weights = np.linalg.solve((known @ known.T).toarray() + 0.5 * np.eye(len(decisions)), refusals)
        factors = np.zeros(len(chances))
        factors[shortlist] = 1 - (features[found.starts[shortlist]] @ (known.T @ weights)).clip(0, 1)
        chances *= factors
    return chances


def _label_tests(ledger: Ledger, pattern: Pattern) -> tuple[Bools, Bools]:
    """By label code: whether the pattern would change it, and whether it is what the pattern leaves."""
    nothing = np.zeros(len(ledger.space.sets) + 1, bool)
    has_old = nothing if pattern.old is None else carries(ledger, pattern.old)
    has_new = ~nothing if pattern.new is None else carries(ledger, pattern.new)
    applies = ~has_new if pattern.old is None else has_old.copy()
    # One label added to an unlabelled item would claim that no other applies.
    applies[UNLABELLED] &= ledger.task.exclusive
    return applies, has_new & ~has_old


def _extents(ledger: Ledger, pattern: Pattern, starts: Ints, applies: Bools) -> tuple[Ints, Ints]:
    """Members are whole: every token of a phrase has the old label, and an entity is never cut."""
    if not ledger.task.tokenised:
        return starts, starts + 1
    cases = ledger.index.cases
    if not pattern.words and (not ledger.scheme or pattern.old == OUTSIDE):
        return starts, starts + 1
    if pattern.words:
        stops = starts + len(pattern.words)
        whole = np.all([applies[ledger.given[starts + offset]] for offset in range(len(pattern.words))], axis=0)
        whole &= np.searchsorted(cases, cases[stops - 1], side="right") == stops
    else:
        stops, whole = np.searchsorted(cases, cases[starts], side="right"), np.ones(len(starts), bool)
    whole &= cases[starts] == starts
    return starts[whole], stops[whole]


def _unreviewed(ledger: Ledger, starts: Ints, stops: Ints, reviewer: str) -> Bools:
    free: Bools = ~ledger.reviewed[starts]
    for at in np.flatnonzero(stops - starts > 1).tolist():
        free[at] = not ledger.reviewed[starts[at] : stops[at]].any()
    if not ledger.task.exclusive:  # a pattern settled one label only, so the same reviewer may go on to another
        for at in np.flatnonzero(~free).tolist():
            answers = (mark.entry for mark in ledger.marks[int(starts[at])] if mark.entry.kind == Kind.ANSWER)
            free[at] = all(entry.mode == MODE and entry.reviewer == reviewer for entry in answers)
    return free


def declined_units(workspace: Workspace, pattern: Pattern, *, undone: bool = False) -> dict[int, int]:
    """The first unit of each member that was unticked for this correction, with the action that says so."""
    alike = (one for one in unticks(workspace, undone=undone) if (one.old, one.new) == (pattern.old, pattern.new))
    return {untick.units[0]: untick.action for untick in alike}
