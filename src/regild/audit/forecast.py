"""A rough count of the reviews needed to show that few enough errors remain."""

from typing import NamedTuple

import numpy as np

# What the betting interval pays beyond log(1 / tail), for not knowing the truth and for favouring high scores.
_HEDGE = 1.5
_DRAW_WORTH = 0.8
_STEPS = 200


class Forecast(NamedTuple):
    fixes: int
    audits: int


def forecast(
    *,
    unreviewed: int,
    remaining: float,
    allowed: float,
    allowed_per_find: float,
    hit_rate: float,
    evidence: float,
    tail: float,
) -> Forecast:
    """The cheapest mix: fix until some number of errors is left, then audit until that is shown.

    Fewer than `allowed` errors may remain, and each error found raises that by `allowed_per_find`. The queue's
    `hit_rate` is taken to fall with the square of the share of errors left. `evidence` is the log wealth won so far.
    """
    remaining = max(remaining, min(0.5, allowed / 4), 1e-6)
    left = remaining * np.linspace(1, 0, _STEPS, endpoint=False)
    hit_rates = np.maximum(hit_rate * (left / remaining) ** 2, remaining / unreviewed)
    fixes = np.minimum(np.cumsum([0, *(remaining / _STEPS / hit_rates[:-1])]), unreviewed)
    frame = np.maximum(unreviewed - fixes, 1)
    limit = np.clip((allowed + allowed_per_find * (remaining - left)) / frame, 1e-12, 1 - 1e-9)
    rate = np.minimum(left / frame, limit)
    divergence = rate * np.log(rate / limit) + (1 - rate) * np.log((1 - rate) / (1 - limit))
    needed = np.maximum(_HEDGE - np.log(tail) - evidence, _HEDGE)
    with_replacement = needed / np.maximum(divergence * _DRAW_WORTH, 1e-15)
    audits = (unreviewed - fixes) * -np.expm1(-with_replacement / frame)
    best = int(np.argmin(fixes + audits))
    if fixes[best] + audits[best] >= unreviewed - 0.5:
        return Forecast(unreviewed, 0)
    return Forecast(round(fixes[best]), max(round(audits[best]), 1))
