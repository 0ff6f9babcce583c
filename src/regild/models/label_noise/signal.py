"""A named piece of evidence about each unit's true label."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from regild.arrays import Floats, Ints
from regild.models.label_noise.candidates import CandidateLabels
from regild.models.label_noise.fold_regression import FoldRegression


class Refit(NamedTuple):
    """A signal's regression, which is fitted again to the corrected labels. The change is a further signal."""

    regression: FoldRegression
    weight: float


@dataclass(frozen=True)
class Signal:
    """Each candidate label's log odds gain `values`, times a weight that the answers can raise or bring to nothing."""

    name: str
    values: Callable[[Ints, CandidateLabels], Floats]  # units by candidates
    weight: float  # before any answer
    spread: float  # the standard deviation of that belief
    reason: Callable[[int], str | None] = lambda _unit: None  # why it doubts a unit's label, in words
    # Above zero, `weight` is only a first guess. It becomes this share of the weight that predicts the imported labels.
    fitted_share: float = 0.0
    needs_encoder: bool = False
    refit: Refit | None = None


@dataclass(frozen=True)
class Group:
    """Units with equal keys share a weight for each true label, and one for "the imported label is right"."""

    name: str
    keys: Callable[[Ints], Ints]
    label_variance: float
    trust_variance: float
