"""The interval that holds however often it is read: a confidence sequence, by betting.

The total number of wrong labels that a corpus came with never changes. A candidate total, less the errors that were
out of a draw's reach, says exactly what that draw should be worth on average. A gambler bets that draws are worth
less than that, and another that they are worth more. If the candidate is true the game is fair, so by Ville's
inequality the chance of ever multiplying the stake by 1 / tail is at most `tail`. Candidates that pay so well are
ruled out. Reviews between draws only move errors out of reach, so they can be as targeted as they like.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regild.arrays import Floats

# The stake is split between guesses at how far off the candidate is, as shares of the corpus.
_GAPS = 2.5 ** -np.arange(10)
_TINY = 1e-12


class Draws(NamedTuple):
    """The last axis is the draw, in the order drawn, and any others are separate audits.

    A wrong guess about an unknown label can only weaken the evidence, if it is made the cautious way: unknown labels
    count as wrong for the upper bound and as right for the lower one.
    """

    least: Floats  # the smallest chance that any unit had of being this draw
    outcome: Floats  # 0 for a right label; for a wrong one, `least` over its own chance
    out_of_reach: Floats  # wrong labels that could not have been this draw

    def since(self, start: int) -> "Draws":
        return Draws(*(column[..., start:] for column in self))


def evidence_below(draws: Draws, total: float, scale: float) -> Floats:
    """The log of the highest wealth ever reached by betting that there are fewer wrong labels than `total`.

    `scale` is about the size of the corpus, and must not depend on the outcomes.
    """
    return _best_wealth(draws.outcome, draws.least * (total - draws.out_of_reach), draws.least * scale)


def evidence_above(draws: Draws, total: float, scale: float) -> Floats:
    return _best_wealth(1 - draws.outcome, 1 - draws.least * (total - draws.out_of_reach), draws.least * scale)


def upper_bound(draws: Draws, least: int, most: int, scale: float, tail: float) -> int:
    """The largest total from `least` to `most` that was never ruled out as too high."""
    return _last_kept(least, most, lambda total: bool(evidence_below(draws, total, scale) < -np.log(tail)))


def lower_bound(draws: Draws, least: int, most: int, scale: float, tail: float) -> int:
    return -_last_kept(-most, -least, lambda total: bool(evidence_above(draws, -total, scale) < -np.log(tail)))


def _best_wealth(outcome: Floats, expected: Floats, reach: Floats) -> Floats:
    """Each bet stakes a part of its wealth on `outcome` falling short of `expected`, at fair odds.

    Wealth rises with `expected` and falls with `outcome`, which makes the totals that are kept an interval.
    """
    expected = np.clip(expected, _TINY, 1 - _TINY)
    shortfall = (expected - outcome) / (1 - expected)
    wealth = np.zeros(outcome.shape)
    for gap in _GAPS:
        logs = np.cumsum(np.log1p(np.maximum(shortfall / (1 + expected / (gap * reach)), _TINY - 1)), -1)
        wealth += np.exp(np.clip(logs, -200, 200))
    best: Floats = np.log(wealth.max(-1, initial=len(_GAPS)) / len(_GAPS))
    return best


def _last_kept(first: int, last: int, kept: Callable[[int], bool]) -> int:
    while first < last:
        middle = (first + last + 1) // 2
        first, last = (middle, last) if kept(middle) else (first, middle - 1)
    return first
