"""A rough count of the reviews needed to show that few enough errors remain."""

from typing import NamedTuple

import numpy as np

# What the betting interval pays beyond log(1 / tail), for not knowing the truth and for favouring high scores.
_HEDGE = 1.5
_DRAW_WORTH = 0.8
_FIXING_STEPS = 100
_AUDITED_SHARES = np.geomspace(1e-5, 0.999, 200)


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
    """The cheapest mix: fix until some number of errors is left, then audit until few enough are shown to remain.

    Fewer than `allowed` errors may remain, and each error found raises that by `allowed_per_find`. The queue's
    `hit_rate` is taken to fall with the square of the share of errors left. `evidence` is the log wealth won so far.
    """
    # A queue is no worse than chance, so a dry one is a sign that little is left.
    remaining = max(min(remaining, hit_rate * unreviewed), 0.1)
    left = remaining * np.linspace(1, 0, _FIXING_STEPS, endpoint=False)[:, None]
    hit_rates = np.maximum(hit_rate * (left / remaining) ** 2, remaining / unreviewed)
    costs = remaining / _FIXING_STEPS / hit_rates
    fixes = np.minimum(np.cumsum(costs, 0) - costs, unreviewed)

    # An audit of some share of the rest sees that share of its errors. Too many errors would have shown more.
    share = _AUDITED_SHARES
    seen = share * left
    unseen = np.maximum(allowed + allowed_per_find * (remaining - left + seen), 1e-9)
    seen_share = np.minimum(seen / (seen + unseen), share)
    won = seen * np.log(seen_share / share) + unseen * np.log((1 - seen_share) / (1 - share))
    audits = np.where(_DRAW_WORTH * won >= max(_HEDGE - np.log(tail) - evidence, _HEDGE), share, 1).min(1)
    audits = audits * (unreviewed - fixes[:, 0])
    best = int(np.argmin(fixes[:, 0] + audits))
    if fixes[best, 0] + audits[best] >= unreviewed - 0.5:  # only reviewing everything will do
        return Forecast(unreviewed, 0)
    return Forecast(round(fixes[best, 0]), max(round(audits[best]), 1))
