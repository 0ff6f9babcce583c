"""Every draw so far, and what they say about the units that no one has reviewed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from regild.arrays import Bools, Ints
from regild.audit import confidence_sequence, fixed_sample
from regild.audit.design import Design, chances

IntervalKind = Literal["watched", "fixed", "census"]
# Earlier draws say nothing of units that came later, so betting also starts afresh when the frame grows this much.
_GROWTH_SHARE, _GROWTH_UNITS = 0.001, 5
_MOST_FRESH_STARTS = 3
_GUESSES = 200


@dataclass
class DrawRound:
    """Draws made at one time, from one frame: the units that could be drawn. Runs are rows of (start, stop)."""

    joined: Ints  # runs of units that the last round's frame lacked
    left: Ints  # runs of units that the last round's frame had, and this one lacks
    design: Design
    units: Ints
    strata: Ints
    planned: bool = False


class Knowledge(NamedTuple):
    """By unit. Anything in none of these is known not to be at fault."""

    found: Bools
    unknown: Bools
    lapsed: Bools  # found, and then removed from the corpus along with who knows how many others


class Bounds(NamedTuple):
    """How many of the unknown units are at fault."""

    best: int
    low: int
    high: int
    kind: IntervalKind

    @property
    def width(self) -> int:
        return self.high - self.low


class _Tally(NamedTuple):
    """One plan's counts: by stratum, and then in its whole frame."""

    sizes: Ints
    drawn: Ints
    found: Ints
    lapsed: Ints
    unsure: Ints
    found_inside: int
    lapsed_inside: int
    unknown_inside: int


def runs_of(mask: Bools) -> Ints:
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def is_growth(joined: int, frame_size: int) -> bool:
    """Whether enough units have joined a frame to be worth a fresh start."""
    return joined >= max(_GROWTH_UNITS, _GROWTH_SHARE * frame_size)


class Sample:
    """The draws from `start` up to `reached` are used. `plans` are planned rounds whose every draw was dealt with."""

    def __init__(self, rounds: list[DrawRound], reached: int, plans: Sequence[int] = (), start: int = 0) -> None:
        self.rounds, self.start = rounds, start
        counts = [len(each.units) for each in rounds]
        self._firsts = np.cumsum([0, *counts])
        self.plans = [plan for plan in plans if self._firsts[plan + 1] > start]
        self._round_of = np.repeat(np.arange(len(rounds)), counts)[:reached]
        self._units = np.concatenate([each.units for each in rounds])[:reached]
        self.units = self._units[start:]
        columns = zip(*(chances(each.design, each.strata) for each in rounds), strict=True)
        self._least, self._worth = (np.concatenate(column)[:reached] for column in columns)

    @property
    def planned_units(self) -> Ints:
        """The draws that a fixed interval rests on."""
        return self.units[np.isin(self._round_of[self.start :], self.plans)]

    def bounds(self, known: Knowledge, tail: float, plan_tails: Mapping[int, float] | None = None) -> Bounds:
        """Each bound is wrong with chance `tail`, or with the one in `plan_tails` for the last plan that it uses."""
        planned, pooled = None, list[int]()
        for plan in self.plans:
            is_outgrown = pooled and any(pooled[-1] < number <= plan for number in self._growth())
            pooled = [plan] if is_outgrown else [*pooled, plan]
            latest = self._fixed(known, pooled, (plan_tails or {}).get(plan, tail))
            planned = latest if planned is None else _revised(planned, latest)
        if planned is None:
            return self._watched(known, tail)
        return planned if len(self.planned_units) == len(self.units) else _revised(planned, self._watched(known, tail))

    def evidence_below(self, known: Knowledge, count: float) -> float:
        """The log of the best wealth from betting that fewer than `count` unknown units are at fault."""
        draws, seen = self._draws(known.found | known.lapsed | known.unknown), (known.found | known.lapsed).sum()
        return max(
            float(confidence_sequence.evidence_below(draws.since(start), seen + count, scale))
            for start, scale in self._starts()
        )

    def unknown_out_of_frame(self, known: Knowledge) -> int:
        """Unknown units that no draw so far could have been: they were added or reopened since."""
        last = self._round_of[-1]
        outside = known.unknown.copy()
        outside[self._units[self._round_of < last]] = False
        return int(outside.sum() - self._in_frames(outside)[last])

    def _watched(self, known: Knowledge, tail: float) -> Bounds:
        unknown, starts = int(known.unknown.sum()), self._starts()
        tail /= len(starts)
        at_best, at_worst = self._draws(known.found), self._draws(known.found | known.lapsed | known.unknown)
        found, seen = int(known.found.sum()), int((known.found | known.lapsed).sum())
        low, high = 0, unknown
        for start, scale in starts:
            high = confidence_sequence.upper_bound(at_worst.since(start), seen, seen + high, scale, tail) - seen
            low = (
                confidence_sequence.lower_bound(at_best.since(start), found + low, found + unknown, scale, tail) - found
            )
        return _ordered(self._best_guess(known, *sorted((low, high))), low, high, unknown, "watched")

    def _best_guess(self, known: Knowledge, low: float, high: float) -> float:
        """The median of a quasi-likelihood under Jeffreys' prior, taking units out of reach to be like the rest.

        Unlike the likeliest count, it does not fall to zero just because fixing has outrun what the audit saw.
        """
        draws = self._draws(known.found).since(self.start)
        hits = draws.outcome > 0
        if not hits.any():
            return 0
        in_reach = (self._in_frames(known.unknown) / max(known.unknown.sum(), 1))[self._round_of[self.start :]]
        roots = np.linspace(np.sqrt(low), np.sqrt(high), _GUESSES + 1)
        counts, outcome = ((roots[1:] + roots[:-1]) / 2) ** 2, draws.outcome[hits]
        wrong_in_reach = known.found.sum() - draws.out_of_reach[hits] + counts[:, None] * in_reach[hits]
        fit = np.log(wrong_in_reach) @ outcome - counts * (draws.least * in_reach)[~known.unknown[self.units]].sum()
        mass = np.cumsum([0, *np.exp((fit - fit.max()) * outcome.sum() / (outcome @ outcome))])
        return float(np.interp(mass[-1] / 2, mass, roots) ** 2)

    def _fixed(self, known: Knowledge, plans: list[int], tail: float) -> Bounds:
        """Each plan estimates the same count, so the bounds are on a weighted mean of their estimates."""
        tallies, unknown = [self._tally(known, plan) for plan in plans], int(known.unknown.sum())
        # A small plan has few strata, so each of its draws is worth less.
        shares = np.array([tally.drawn.sum() for tally in tallies]) ** 1.5
        shares /= shares.sum()
        weights = np.repeat(shares, [len(tally.sizes) for tally in tallies])
        columns = list(zip(*tallies, strict=True))
        sizes, drawn, found, lapsed, unsure = map(np.concatenate, columns[:5])
        found_inside, lapsed_inside, inside = (shares @ column for column in columns[5:])
        low = float(fixed_sample.lower_bound(sizes, drawn, found, tail, weights)) - found_inside
        high = float(fixed_sample.upper_bound(sizes, drawn, found + lapsed + unsure, tail, weights))
        high += unknown - inside - found_inside - lapsed_inside
        rates = np.where(drawn > unsure, found / np.maximum(drawn - unsure, 1), found.sum() / drawn.sum())
        best = ((sizes * weights) @ rates - found_inside) * unknown / max(inside, 1)
        if low <= 0 < high:
            best = self._best_guess(known, 0, min(high, unknown))
        return _ordered(best, round(low), round(high), unknown, "fixed")

    def _tally(self, known: Knowledge, number: int) -> _Tally:
        """A plan's draws from `start` on are a sample of its frame, less the draws before them."""
        plan, cut = self.rounds[number], max(self.start - int(self._firsts[number]), 0)
        width, units, strata = len(plan.design.sizes), plan.units[cut:], plan.strata[cut:]
        masks = known.found, known.lapsed, known.unknown
        found, lapsed, unsure = (np.bincount(strata[mask[units]], minlength=width) for mask in masks)
        inside = (int(self._in_frames(mask)[number] - mask[plan.units[:cut]].sum()) for mask in masks)
        sizes = plan.design.sizes - np.bincount(plan.strata[:cut], minlength=width)
        return _Tally(sizes, np.bincount(strata, minlength=width), found, lapsed, unsure, *inside)

    def _draws(self, wrong: Bools) -> confidence_sequence.Draws:
        hits = wrong[self._units]
        before = np.cumsum(hits) - hits
        earlier_in_round = before - before[self._firsts[self._round_of]]
        outside = wrong.sum() - self._in_frames(wrong)
        return confidence_sequence.Draws(self._least, self._worth * hits, outside[self._round_of] + earlier_in_round)

    def _in_frames(self, mask: Bools) -> Ints:
        """How many of these units each round's frame holds."""
        units = np.flatnonzero(mask)

        def within(runs: Ints) -> int:
            return int(np.diff(np.searchsorted(units, runs)).sum())

        return np.cumsum([within(each.joined) - within(each.left) for each in self.rounds])

    def _starts(self) -> list[tuple[int, float]]:
        """Each draw at which betting starts, with the size of its frame."""
        growth = self._growth()
        largest = sorted(growth, key=lambda number: (growth[number], number))[-_MOST_FRESH_STARTS:]
        starts = (self.start, *self._firsts[largest].tolist())
        return [(start, int(self.rounds[self._round_of[start]].design.sizes.sum())) for start in starts]

    def _growth(self) -> dict[int, int]:
        """The rounds that many units joined, with how many."""
        return {
            number: grown
            for number in range(int(self._round_of[self.start]) + 1, int(self._round_of[-1]) + 1)
            if is_growth(
                grown := int(np.diff(self.rounds[number].joined).sum()), self.rounds[number].design.sizes.sum()
            )
        }


def bounds_of(
    sample: Sample | None, known: Knowledge, tail: float, plan_tails: Mapping[int, float] | None = None
) -> Bounds | None:
    if not known.unknown.any():
        return Bounds(0, 0, 0, "census")
    return None if sample is None else sample.bounds(known, tail, plan_tails)


def _revised(earlier: Bounds, later: Bounds) -> Bounds:
    """More answers do not widen an interval, unless they put the count outside it."""
    if later.width <= earlier.width or not earlier.low <= later.best <= earlier.high:
        return later
    return earlier._replace(best=later.best) if later.kind == earlier.kind else earlier


def _ordered(best: float, low: float, high: float, unknown: int, kind: IntervalKind) -> Bounds:
    """Bounds can cross, by bad luck or when answers are changed."""
    low, high = sorted(int(np.clip(bound, 0, unknown)) for bound in (low, high))
    return Bounds(int(np.clip(round(best), low, high)), low, high, kind)
