"""How sure the label-noise model is of its own log odds: a Laplace approximation, with one margin for each answer."""

from typing import NamedTuple

import numpy as np

from regild.arrays import Floats, Ints
from regild.models.label_noise.fit import Fit
from regild.models.label_noise.model import Margins, NoiseModel, covariance
from regild.models.label_noise.similarity import kernels


class Projected(NamedTuple):
    margins: Margins
    explained: Floats  # answers by margins: its squares are what the answers take from their covariance


class Uncertainty:
    def __init__(self, model: NoiseModel, fit: Fit) -> None:
        self._model, self._fit = model, fit
        answered = model.read(fit.units[len(fit.units) - len(fit.factor) :], len(fit.units))
        self._answers = model.margins(answered, fit, fit.directions)

    def project(self, units: Ints, directions: Floats) -> Projected:
        """`directions` weighs each unit's candidates."""
        margins = self._model.margins(self._model.read(units, len(self._fit.units)), self._fit, directions)
        return Projected(margins, self._fit.factor @ self._before(self._answers, margins))

    def covariance(self, left: Projected, right: Projected) -> Floats:
        return self._before(left.margins, right.margins) - left.explained.T @ right.explained

    def _before(self, left: Margins, right: Margins) -> Floats:
        variances = self._model.variances.after(self._fit.process, right.inputs.keys, settled=True)
        return covariance(left, right, kernels(left.inputs, right.inputs, variances)).astype(np.float32)
