"""Entity tags as whole, valid spans: the likeliest path through each sentence that its scheme allows."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.corpus.iob import OUTSIDE, transitions
from regild.methods.base import Assessment
from regild.methods.pool import Pool
from regild.models.label_noise.candidates import CandidateLabels
from regild.models.label_noise.posterior import OneLabel, Posterior
from regild.models.label_noise.prior import NONE, best_columns

_TAGS_TRIED = 12  # of a token's likeliest
_DOUBTED = 0.6  # a tag whose chance is lower
_REACH = 6  # tokens on each side that a suggested entity may take in
_RULED_OUT = 1e-7
_FORBIDDEN, _KEPT_BROKEN = -1e4, -4.0  # log chances. A break of the scheme that was imported may stay, at a price


class Entities:
    def __init__(self, pool: Pool, posterior: Callable[[Ints], tuple[CandidateLabels, Posterior]]) -> None:
        self.pool, self._posterior = pool, posterior
        self._allowed = pool.cached(_allowed, len(pool.space.names))

    def case_of(self, unit: int) -> list[int]:
        """Its entity as it stands, joined with all that changes if its tag does."""
        rows, own = self.pool.rows, self._entity(unit)
        window = np.arange(max(0, own[0] - _REACH), min(own[-1] + 1 + _REACH, len(rows)))
        window = window[rows[window] == rows[unit]]
        tags, _, kept = self.decode(window, ~self.pool.answered[window], window == unit)
        # A slight doubt about one token does not bring in neighbours that are probably right.
        joins = (kept < _DOUBTED) | (kept[unit - window[0]] < _DOUBTED)
        changed = set(window[(tags != self.pool.current[window]) & joins].tolist())
        first, last = own[0], own[-1]
        # A change next to the case is part of it only if the scheme ties the two together.
        while first - 1 in changed and not self._stands_alone(window, tags, first):
            first = self._entity(first - 1)[0]
        while last + 1 in changed and not self._stands_alone(window, tags, last + 1):
            last = self._entity(last + 1)[-1]
        return list(range(first, last + 1))

    def suggest(self, cases: Sequence[Sequence[int]], found: Assessment) -> Assessment:
        """For each doubted case, the likeliest other tags that fit between the tags around it.

        They also fit what is suggested for the cases before it, so any of the suggestions can be taken, in any order.
        """
        starts, offered = np.cumsum([0, *map(len, cases)]), dict[int, int]()
        for case, (start, stop) in zip(cases, pairwise(starts), strict=True):
            units, part = np.asarray(case, int), slice(start, stop)
            if (found.suggestions[part] != self.pool.current[units]).any():
                lead = np.arange(len(units)) == np.argmax(found.scores[part])
                tags, chances, _ = self.decode(units, np.ones(len(units), bool), lead, offered)
                found.suggestions[part], found.confidences[part] = tags, chances
                changed = tags != self.pool.current[units]
                offered.update(zip(units[changed].tolist(), tags[changed].tolist(), strict=True))
        return found

    def decode(
        self, units: Ints, free: Bools, must_change: Bools | None = None, offered: Mapping[int, int] | None = None
    ) -> tuple[Ints, Floats, Floats]:
        """Tags, their chances and those of the current tags.

        A token that is not among `units` keeps its tag, or may yet take the one that `offered` has for it.
        """
        current, rows = self.pool.current[units], self.pool.rows
        candidates, posterior = self._posterior(units)
        every = posterior.marginals() * (candidates.labels != NONE)
        best = best_columns(every, _TAGS_TRIED)
        own = (every * (candidates.labels == current[:, None])).sum(axis=1)
        tags = np.column_stack([current, np.take_along_axis(candidates.labels, best, axis=1)])
        chances = np.column_stack([own, np.take_along_axis(every, best, axis=1)])
        scores = np.log(chances + 1e-9)
        scores[:, 1:][~free[:, None] | (tags[:, 1:] == current[:, None]) | (tags[:, 1:] == NONE)] = 2 * _FORBIDDEN
        if must_change is not None:
            scores[must_change, 0] = _FORBIDDEN / 2
        for place, unit in enumerate(units.tolist() if offered else ()):
            for other, allowed in ((unit - 1, self._allowed), (unit + 1, self._allowed.T)):
                if offered and other in offered and rows[other] == rows[unit]:
                    scores[place, ~allowed[offered[other], tags[place]]] += _FORBIDDEN
        chosen = np.arange(len(units)), self._best_path(units, tags, scores)
        return tags[chosen], chances[chosen], own

    def between_answers(self, units: Ints) -> tuple[CandidateLabels, Posterior]:
        """The posterior, without the tags that an answer on either side rules out."""
        (candidates, posterior), pool = self._posterior(units), self.pool
        chances = posterior.marginals().copy()
        for side, allowed in ((-1, self._allowed), (1, self._allowed.T)):
            others = (units + side).clip(0, len(pool) - 1)
            bound = np.flatnonzero(
                pool.answered[others] & (pool.rows[others] == pool.rows[units]) & ~pool.answered[units]
            )
            chances[bound] *= np.where(
                allowed[pool.current[others[bound], None], candidates.labels[bound]], 1, _RULED_OUT
            )
        return candidates, OneLabel(chances / chances.sum(axis=1, keepdims=True))

    def _best_path(self, units: Ints, tags: Ints, scores: Floats) -> Ints:
        """Viterbi's algorithm, on all the runs of neighbouring tokens at once. Column 0 has the current tags."""
        rows, steps = self.pool.rows, np.arange(len(units))
        opens = np.append(True, (np.diff(units) != 1) | (np.diff(rows[units]) != 0))
        closes = np.append(opens[1:], True)
        scores[opens] += self._links(self._beside(units[opens], -1), tags[opens])[:, 0]
        scores[closes] += self._links(tags[closes], self._beside(units[closes], 1))[:, :, 0]
        depths = steps - np.maximum.accumulate(np.where(opens, steps, 0))
        order = np.argsort(depths, kind="stable")
        layers = np.split(order, np.flatnonzero(np.diff(depths[order])) + 1)[1:]
        came_from = np.zeros(tags.shape, int)
        for layer in layers:
            paths = scores[layer - 1, :, None] + self._links(tags[layer - 1], tags[layer])
            came_from[layer] = paths.argmax(axis=1)
            scores[layer] += paths.max(axis=1)
        path: Ints = scores.argmax(axis=1)
        for layer in reversed(layers):
            path[layer - 1] = came_from[layer, path[layer]]
        return path

    def _links(self, before: Ints, after: Ints) -> Floats:
        links = np.where(self._allowed[before[:, :, None], after[:, None, :]], 0, _FORBIDDEN)
        links[:, 0, 0] = links[:, 0, 0].clip(_KEPT_BROKEN)
        return links

    def _beside(self, units: Ints, side: int) -> Ints:
        """One column: the current tag of the token on that side, or the edge of the sentence."""
        rows, others = self.pool.rows, (units + side).clip(0, len(self.pool) - 1)
        inside = (others != units) & (rows[others] == rows[units])
        return np.where(inside, self.pool.current[others], len(self._allowed) - 2)[:, None]

    def _entity(self, unit: int) -> range:
        start = int(self.pool.cases[unit])
        return range(start, int(self.pool.cases.searchsorted(start, "right")))

    def _stands_alone(self, window: Ints, tags: Ints, unit: int) -> bool:
        """Whether the tags before `unit` and those from it on can each change without the others."""
        if not window[0] < unit <= window[-1]:
            return True
        (old_left, old_right), (left, right) = self.pool.current[unit - 1 : unit + 1], tags[unit - 1 - window[0] :][:2]
        return bool(self._allowed[left, old_right] and self._allowed[old_left, right])


def _allowed(pool: Pool, _tag_count: int) -> Bools:
    """By tag and next tag. After the tags come the edge of a sentence, and an untagged token, which fits anywhere."""
    assert pool.scheme is not None
    return np.pad(np.array(transitions([*pool.space.names, OUTSIDE], pool.scheme)), (0, 1), constant_values=True)
