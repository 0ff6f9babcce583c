"""Mean Max Loss, the strategy that San Gil et al. chose."""

from regild.arrays import Floats
from regild.methods.checks import as_probabilities
from regild.methods.query.strategy import uncertainty_strategy
from regild.models.targets import losses, predicted


@uncertainty_strategy("mean-max-loss", "The highest loss against the model's own prediction.")
def mean_max_loss(probabilities: Floats, *, multi_label: bool = False) -> Floats:
    """The cross-entropy against the prediction. Multi-label: its mean over the labels."""
    chances = as_probabilities(probabilities)
    return losses(chances, predicted(chances, multi_label))
