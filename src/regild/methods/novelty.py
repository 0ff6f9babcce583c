"""What is new in a batch of texts, and where recent answers part from older labels. Vectors have unit length."""

from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from regild.arrays import Bools, Floats, Ints
from regild.methods.geometry import blocks
from regild.models.label_noise.prior import best_columns

USUAL_SHARE = 0.05  # of the older texts count as unlike anything labelled
_FALSE_ALARMS = 0.005  # for each of the two tests
_CIRCLES = (10, 20, 35, 60)  # sizes of the neighbourhoods that are tested
_CLOSEST, _DEVIATIONS = 8, 1.0
_SMALLEST_CLUSTER, _MOST_CLUSTERS = 3, 5
_VOTERS, _FEWEST_DISAGREEMENTS, _SIGNIFICANT = 3, 3, 0.01


class Novelty(NamedTuple):
    unfamiliar: Bools  # by new text
    alarm: bool
    clusters: list[Ints]  # of unfamiliar texts, largest first; each starts with its most typical


def nearest(vectors: Floats, others: Floats, count: int, own: Ints, theirs: Ints) -> tuple[Ints, Floats]:
    """The rows of the closest `others` and their cosines, leaving out those that share a vector's group."""
    rows, cosines = [], []
    for block in blocks(len(vectors), len(others)):
        products = vectors[block] @ others.T
        products[own[block, None] == theirs] = -2
        rows.append(best_columns(products, count))
        cosines.append(np.take_along_axis(products, rows[-1], axis=1))
    return np.concatenate(rows), np.concatenate(cosines)


def find_novelty(new: Floats, old: Floats, new_likeness: Floats, old_likeness: Floats) -> Novelty:
    """`old` is a random sample of the earlier texts, and a likeness says how close a text is to the labelled ones.

    A text is unfamiliar if it is further from them than nearly all earlier texts are. A new topic can also lie close
    to an old one, so a text is unfamiliar too if its neighbours are new more often than chance allows.
    """
    from scipy.stats import hypergeom  # slow to import

    far_rank = int(USUAL_SHARE * len(old))
    far = new_likeness < np.sort(old_likeness)[far_rank]
    too_many = hypergeom.sf(far.sum() - 1, len(new) + len(old), far.sum() + far_rank + 1, len(new)) < _FALSE_ALARMS

    everything = np.arange(len(new) + len(old))
    around = nearest(new, np.vstack([new, old]), max(_CIRCLES), everything[: len(new)], everything)[0]
    around, crowded = around[:, : len(everything) - 1], np.zeros(len(new), bool)
    share, likeness = (len(new) - 1) / (len(everything) - 1), np.append(new_likeness, old_likeness)
    for size in (size for size in _CIRCLES if size <= around.shape[1]):
        is_new = around[:, :size] < len(new)
        odd = bdtrc(is_new.sum(axis=1) - 1, size, share) < _FALSE_ALARMS / len(new) / len(_CIRCLES)
        odd[odd] = _stranger(likeness[around[odd, :size]], is_new[odd], float(np.median(old_likeness)))
        odd &= odd.sum() >= _SMALLEST_CLUSTER
        crowded[odd] = True
        crowded[around[odd, :_CLOSEST][is_new[odd, :_CLOSEST]]] = True
    unfamiliar = far | crowded
    alarm = bool(crowded.any() or (too_many and far.mean() > 1.5 * USUAL_SHARE))
    return Novelty(unfamiliar, alarm, _clusters(new, around, unfamiliar))


def _stranger(likeness: Floats, is_new: Bools, typical: float) -> Bools:
    """For each crowd: are its new texts less familiar than its old? If not, it is a known topic on the rise."""
    new_count, old_count = is_new.sum(axis=1), (~is_new).sum(axis=1)
    new_mean = (likeness * is_new).sum(axis=1) / new_count
    old_mean = ((likeness * ~is_new).sum(axis=1) + typical) / (old_count + 1)
    error = likeness.std(axis=1) * np.sqrt(1 / new_count + 1 / (old_count + 1))
    return np.asarray(new_mean < old_mean - _DEVIATIONS * error)


def _clusters(new: Floats, around: Ints, unfamiliar: Bools) -> list[Ints]:
    """Unfamiliar texts are linked when each is among the other's closest ten, old texts included."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    ends = around[:, :10]
    starts, places = np.nonzero(unfamiliar[:, None] & (ends < len(new)) & unfamiliar[np.minimum(ends, len(new) - 1)])
    links = csr_array((np.ones(len(starts)), (starts, ends[starts, places])), (len(new), len(new)))
    numbers = connected_components(links * links.T, directed=False)[1]
    sizes, clusters = np.bincount(numbers), list[Ints]()
    for number in np.argsort(-sizes, kind="stable")[:_MOST_CLUSTERS]:
        members = np.flatnonzero(numbers == number)
        if len(members) >= _SMALLEST_CLUSTER:
            clusters.append(members[np.argsort(-(new[members] @ new[members].sum(axis=0)), kind="stable")])
    return clusters


class Split(NamedTuple):
    older: int  # label codes
    recent: int
    rows: Ints  # the recent answers that say `recent` where similar texts say `older`
    among: int  # all recent answers whose similar texts say `older`


def find_splits(vectors: Floats, codes: Ints, groups: Ints, recent: Bools) -> list[Split]:
    """Labels that recent answers overrule more often than the older labels overrule one another.

    Only texts whose closest older ones are near and all agree are compared, because learning picks borderline texts.
    """
    from scipy.stats import hypergeom  # slow to import

    if (~recent).sum() <= _VOTERS or not recent.any():
        return []
    rows, cosines = nearest(vectors, vectors[~recent], _VOTERS, groups, groups[~recent])
    votes = codes[~recent][rows]
    clear = (votes == votes[:, :1]).all(axis=1) & (cosines[:, 0] >= np.quantile(cosines[~recent, 0], 0.25))
    expected, found = np.where(clear, votes[:, 0], -1), []
    differs = recent & clear & (codes != expected)
    for older, answer in np.unique(np.column_stack([expected, codes])[differs], axis=0).tolist():
        among = expected == older
        same = among & (codes == answer)
        count, asked = int((same & recent).sum()), int((among & recent).sum())
        chance = hypergeom.sf(count - 1, among.sum(), (among & (codes != older)).sum(), asked)
        if count >= max(_FEWEST_DISAGREEMENTS, asked / 3) and chance < _SIGNIFICANT:
            found.append(Split(older, answer, np.flatnonzero(same & recent), asked))
    return sorted(found, key=lambda split: -len(split.rows))
