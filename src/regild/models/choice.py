"""The model that a user chose: a name, a `Network`, or any scikit-learn classifier. None is the network."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any, Protocol

from regild.errors import InputError

# The commands' help reads MODEL_NAMES, so the models themselves are imported where they are used.
if TYPE_CHECKING:
    from regild.arrays import Floats, Ints
    from regild.models.targets import Labels

MODEL_NAMES = ("network", "logistic", "forest")
_LOGISTIC_C = 10.0  # vectors have unit length, for which scikit-learn's default of 1 underfits

logger = logging.getLogger("regild")


class Fitted(Protocol):
    def probabilities(self, vectors: Floats) -> Floats:
        """Units by labels. Rows sum to one unless the task is multi-label."""

    def logits(self, vectors: Floats) -> Floats: ...

    def hidden(self, vectors: Floats) -> Floats:
        """The input of the last layer: the vectors themselves, unless the model is the network."""


class Training(Protocol):
    epochs: int

    @property
    def model(self) -> Fitted: ...

    def epoch(self, rows: Ints | None = None) -> None: ...


def check_model(model: Any) -> None:
    from regild.models.network import Network

    if model is None or isinstance(model, Network) or (isinstance(model, str) and model in MODEL_NAMES):
        return
    if isinstance(model, str):
        raise InputError(f"There is no model {model!r}. Choose from: {', '.join(MODEL_NAMES)}.")
    scores = hasattr(model, "predict_proba") or hasattr(model, "decision_function")
    if isinstance(model, type) or not (scores and hasattr(model, "fit") and hasattr(model, "get_params")):
        raise InputError(
            f"{model!r} cannot be the model. Give a scikit-learn classifier with predict_proba or "
            f"decision_function, such as LogisticRegression(), or one of: {', '.join(MODEL_NAMES)}."
        )


def fit_model(model: Any, vectors: Floats, labels: Labels, width: int, seed: int = 0) -> Fitted:
    """Train from scratch. `width` is the number of labels, some of which may be unused."""
    from regild.models.network import Network

    model = _resolved(model)
    if isinstance(model, Network):
        return model.fit(vectors, labels, width, seed)
    from regild.models.estimators import FittedEstimator

    return FittedEstimator(model, labels, width, seed).fit(vectors)


def model_with_epochs(model: Any) -> Any:
    """The model itself if it can be watched an epoch at a time, or else the network."""
    from regild.models.network import Network

    model = _resolved(model)
    if isinstance(model, Network) or hasattr(model, "partial_fit"):
        return model
    logger.warning("%s has no partial_fit, so training dynamics come from the network.", type(model).__name__)
    return Network()


def start_training(model: Any, vectors: Floats, labels: Labels, width: int, seed: int = 0) -> Training:
    from regild.models.network import Network, NetworkTraining

    model = model_with_epochs(model)
    if isinstance(model, Network):
        return NetworkTraining(model, vectors, labels, width, seed)
    from regild.models.estimators import EstimatorTraining

    return EstimatorTraining(model, vectors, labels, width, seed)


def _resolved(model: Any) -> Any:
    from regild.models.network import Network

    check_model(model)
    if model is not None and not isinstance(model, str):
        return model
    if model == "logistic":
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(C=_LOGISTIC_C)
    if model == "forest":
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(100)
    return Network()
