"""Fixing a systematic error at once: noticing it in the answers, listing its members, and applying it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import NamedTuple

from regild.arrays import highest
from regild.corpus.iob import OUTSIDE
from regild.corpus.labels import UNLABELLED
from regild.corpus.segments import Segment, retagged, segments
from regild.corpus.tasks import names_in
from regild.project.case import Case, plain_cases
from regild.project.review import word_index
from regild.project.review.answers import case_entry, check_cases, item_units, not_overtaken
from regild.project.review.pattern_scope import (
    MODE,
    Pattern,
    as_meant,
    check,
    declined_units,
    likelihoods,
    pattern_evidence,
    scope,
)
from regild.project.review.queue import leased_to_others, reviewer_name
from regild.project.review.span_edits import current_tags, hold
from regild.project.state.ledger import Ledger
from regild.project.state.workspace import Workspace
from regild.store.log import Entry, Kind
from regild.store.values import storable_all

# By kind: the agreeing decisions, and their share of the recent ones, that make a pattern worth offering.
_SUPPORT = {"word": (2, 0.7), "similar": (1, 0.7), "label": (8, 0.85)}
_PROOF = (6, 0.9)  # the same, for showing a whole screenful of members at once
_TRIAL_ROWS = 6
_FAR_LESS, _LIKELY = 0.6, 0.5
_SMALLEST_OFFER = 3
_MOST_EXAMINED = {"word": 300, "similar": 30, "label": 30}


@dataclass(frozen=True)
class Offer:
    pattern: Pattern
    size: int  # members that no one has reviewed or unticked
    agreeing: int  # recent answers that made this correction
    against: int  # recent answers that did not, and unticked members

    @property
    def supported(self) -> bool:
        return self._reaches(*_SUPPORT[self.pattern.kind])

    @property
    def proven(self) -> bool:
        return self._reaches(*_PROOF)

    def _reaches(self, agreeing: int, share: float) -> bool:
        return self.agreeing >= max(agreeing, share * (self.agreeing + self.against))


class Screen(NamedTuple):
    offer: Offer
    members: list[Case]
    unticked: list[bool]  # by member: it was unticked when the group was applied, and that was undone


def patterns(workspace: Workspace, action: int | None, reviewer: str | None) -> list[Offer]:
    with workspace.synced() as ledger:
        entries = ledger.standing(Kind.ANSWER) if action is None else ledger.actions.get(action, [])
        by_kind: dict[str, dict[Pattern, None]] = defaultdict(dict)
        for pattern in _candidates(workspace, [entry for entry in reversed(entries) if entry.kind == Kind.ANSWER]):
            by_kind[pattern.kind][pattern] = None
    offers: list[Offer] = []
    for kind, most in _MOST_EXAMINED.items():
        found = [weigh_pattern(workspace, pattern, reviewer=reviewer) for pattern in islice(by_kind[kind], most)]
        worthwhile = (offer for offer in found if offer.supported and offer.size >= _SMALLEST_OFFER)
        offers += sorted(worthwhile, key=lambda offer: -offer.size)
    return list(_distinct(workspace, offers))


def weigh_pattern(workspace: Workspace, pattern: Pattern, *, reviewer: str | None = None) -> Offer:
    """How many members any pattern has, and how the answers so far bear on it."""
    pattern = as_meant(workspace, pattern)
    selected = scope(workspace, pattern)
    with workspace.synced():
        found = pattern_evidence(workspace, pattern, selected, reviewer_name(reviewer))
    if workspace.task.tokenised and not pattern.words:
        # However often one word was corrected, that says little about the other words with its label.
        words = word_index.word_index(workspace)
        latest = {words.number(one.unit): one for one in found.decisions if one.agrees}
        found = found._replace(
            decisions=sorted([*latest.values(), *(one for one in found.decisions if not one.agrees)])
        )
    recent = found.recent()
    return Offer(pattern, len(found.starts), recent.count(True), recent.count(False))


def pattern_members(workspace: Workspace, pattern: Pattern, limit: int | None, reviewer: str | None) -> list[Case]:
    pattern, reviewer = as_meant(workspace, pattern), reviewer_name(reviewer)
    selected = scope(workspace, pattern)
    with workspace.synced():
        found = pattern_evidence(workspace, pattern, selected, reviewer)
        taken = leased_to_others(workspace, reviewer)
        chances = likelihoods(workspace, pattern, found)
        order = highest(chances, len(chances) if limit is None else limit + len(taken)).tolist()
        free = [at for at in order if taken.isdisjoint(range(found.starts[at], found.stops[at]))][:limit]
        cases = plain_cases(workspace, [range(found.starts[at], found.stops[at]) for at in free], MODE, reviewer)
        hold(workspace, cases, reviewer, MODE)
    for case, at in zip(cases, free, strict=True):
        case.score = float(chances[at])
    return cases


def pattern_screen(workspace: Workspace, pattern: Pattern, room: int, *, reviewer: str | None = None) -> Screen:
    """The members worth showing next, in a list with `room` rows.

    A wrong member costs an untick. So a pattern that answers revealed shows few while its evidence is thin or
    mixed, and stops where the members become unlikely.
    """
    offer = weigh_pattern(workspace, pattern, reviewer=reviewer)
    rows = min(room, _TRIAL_ROWS) if offer.supported and not offer.proven else room
    cases = pattern_members(workspace, pattern, rows, reviewer)
    if offer.supported and cases:
        least = max(_FAR_LESS * cases[0].score, _LIKELY if offer.proven else 0)
        cases = cases[: max(_SMALLEST_OFFER, sum(case.score >= least for case in cases))]
    with workspace.synced() as ledger:
        before = declined_units(workspace, offer.pattern, undone=True)
        return Screen(offer, cases, [item_units(ledger, case.row, case.positions)[0] in before for case in cases])


def apply_pattern(
    workspace: Workspace,
    pattern: Pattern,
    members: list[Case],
    unticked: list[Case],
    reviewer: str | None,
    key: str | None,
) -> int:
    check_cases(workspace, [*members, *unticked])
    with workspace.synced() as ledger:
        if key is not None and (earlier := workspace.action_with_key(key)) is not None:
            return earlier
        pattern = as_meant(workspace, pattern, min((case.revision for case in (*members, *unticked)), default=0))
        check(workspace, pattern)
        members = not_overtaken(ledger, members, reviewer, may_be_none=bool(unticked))
        answers = (
            _retagged(ledger, pattern, members) if ledger.task.tokenised else _relabelled(ledger, pattern, members)
        )
        judged = None if ledger.task.exclusive else {"partial": True}  # a member's other labels were not looked at
        entries = [
            case_entry(
                Kind.ANSWER, replace(case, mode=MODE, method=None), reviewer, label=storable_all(label), detail=judged
            )
            for case, label in answers
        ]
    detail = {"unticked": storable_all([pattern.old, pattern.new])}
    entries += [case_entry(Kind.NOTE, replace(case, mode=MODE), reviewer, detail=detail) for case in unticked]
    return workspace.append(entries, key)


def _candidates(workspace: Workspace, answers: Sequence[Entry]) -> Iterator[Pattern]:
    """Every pattern that one of these answers is an instance of."""
    ledger = workspace.ledger
    corrections = [
        entry
        for entry in answers
        if any(ledger.given[unit] not in (UNLABELLED, ledger.current[unit]) for unit in ledger.units_of(entry))
    ]
    if ledger.task.tokenised:
        yield from _token_candidates(workspace, corrections[:2000])
        return
    for entry in corrections:
        (unit,) = ledger.units_of(entry)
        old, new = (set(names_in(ledger.space.decode(codes[unit]))) for codes in (ledger.given, ledger.current))
        removed, added = sorted(old - new), sorted(new - old)
        changes: list[tuple[str | None, str | None]] = (
            [(removed[0], added[0])] if len(removed) == len(added) == 1 else []
        )
        for was, now in changes or [*((name, None) for name in removed), *((None, name) for name in added)]:
            if entry.mode != MODE:  # a group is not stretched from neighbour to neighbour
                yield Pattern(was, now, like=unit)
            yield Pattern(was, now)


def _token_candidates(workspace: Workspace, corrections: Sequence[Entry]) -> Iterator[Pattern]:
    ledger, scheme = workspace.ledger, workspace.ledger.scheme
    items = workspace.items(entry.row for entry in corrections if entry.row is not None)
    for entry in corrections:
        assert entry.row is not None
        sentence, words = ledger.index.units(entry.row), items[entry.row].tokens or []
        old, new = (
            segments(
                [ledger.space.names[code] if code >= 0 else None for code in codes[sentence.start : sentence.stop]],
                scheme,
            )
            for codes in (ledger.given, ledger.current)
        )
        # Under a scheme, an entity that was made or removed is one correction, however many tokens it has.
        for start, stop, _ in set(old).symmetric_difference(new):
            was, now = _one_label(old, start, stop), _one_label(new, start, stop)
            if (
                was
                and now
                and was != now
                and start < len(words)
                and set(range(start, stop)) & set(entry.positions or ())
            ):
                yield Pattern(was, now, words=tuple(map(word_index.fold, words[start:stop])))
                if not (scheme and was == OUTSIDE):
                    yield Pattern(was, now)


def _one_label(sentence: list[Segment], start: int, stop: int) -> str | None:
    """The label of a run that is exactly one segment, or that holds no entity."""
    inside = [segment for segment in sentence if segment.start < stop and segment.stop > start]
    if all(segment.label == OUTSIDE for segment in inside) or [segment[:2] for segment in inside] == [(start, stop)]:
        return inside[0].label
    return None


def _distinct(workspace: Workspace, offers: list[Offer]) -> Iterator[Offer]:
    """Similar texts that were corrected alike are one group, not one for each of them."""
    covered: dict[tuple[str | None, str | None], set[int]] = defaultdict(set)
    for offer in offers:
        pattern = offer.pattern
        if pattern.like not in covered[pattern.old, pattern.new]:
            yield offer
            if pattern.like is not None:
                covered[pattern.old, pattern.new].update(word_index.documents_like(workspace, pattern.like).tolist())


def _relabelled(ledger: Ledger, pattern: Pattern, members: list[Case]) -> Iterator[tuple[Case, str | list[str] | None]]:
    for case in members:
        (unit,) = item_units(ledger, case.row)
        others = [name for name in names_in(ledger.space.decode(ledger.current[unit])) if name != pattern.old]
        yield case, pattern.new if ledger.task.exclusive else sorted({*others, *filter(None, [pattern.new])})


def _retagged(ledger: Ledger, pattern: Pattern, members: list[Case]) -> Iterator[tuple[Case, str | list[str] | None]]:
    # Members that share a sentence are edited together, because one's prefixes can depend on the other's.
    for row, together in groupby(sorted(members, key=lambda case: case.row), key=lambda case: case.row):
        cases = list(together)
        edits = [
            Segment(min(case.positions, default=0), max(case.positions, default=-1) + 1, pattern.new) for case in cases
        ]
        tags = retagged(current_tags(ledger, row), edits, ledger.scheme)
        own = [list(range(edit.start, edit.stop)) for edit in edits]
        for positions in (*own, *([at] for at in sorted(tags.keys() - {at for run in own for at in run}))):
            yield replace(cases[0], positions=positions), [tags[position] for position in positions]
