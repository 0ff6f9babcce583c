"""How well reviewers agree."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import combinations
from typing import TypeVar

Value = TypeVar("Value", bound=Hashable)


def set_distance(first: Sequence[int], second: Sequence[int]) -> float:
    """Jaccard distance between label sets. For single labels it is the nominal distance: 0 or 1."""
    either = {*first, *second}
    return 1 - len({*first} & {*second}) / len(either) if either else 0.0


def krippendorff_alpha(units: Iterable[Sequence[Value]], distance: Callable[[Value, Value], float]) -> float | None:
    """1 is full agreement and 0 is chance. None when no unit has two answers, or all answers are the same."""
    totals: Counter[Value] = Counter()
    observed = 0.0
    for answers in units:
        if len(answers) > 1:
            totals.update(answers)
            observed += sum(distance(*pair) for pair in combinations(answers, 2)) / (len(answers) - 1)
    expected = sum(
        totals[first] * totals[second] * distance(first, second) for first, second in combinations(totals, 2)
    )
    return 1 - (totals.total() - 1) * observed / expected if expected else None
