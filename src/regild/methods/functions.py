"""Every named method as a plain function on arrays, for those who bring their own embeddings or probabilities.

`labels` are column numbers (single-label) or a 0/1 matrix (multi-label). A flagger or seeder returns a flag for each
item, a scorer returns scores of which the highest goes first, and a function that takes `count` returns row numbers.
"""

from regild.methods.detect.active_aed import active_aed
from regild.methods.detect.confident_learning import confident_learning
from regild.methods.detect.curriculum import curriculum
from regild.methods.detect.cut import cut, estimate_error_rate
from regild.methods.detect.datamap import datamap
from regild.methods.detect.dled import dled
from regild.methods.detect.knn_entropy import knn_entropy
from regild.methods.detect.leitner import leitner
from regild.methods.detect.mean_distance import mean_distance
from regild.methods.detect.retag import retag
from regild.methods.query.badge import badge
from regild.methods.query.clue import clue
from regild.methods.query.dal import dal
from regild.methods.query.dalucs import dalucs
from regild.methods.query.egl import egl
from regild.methods.query.least_confidence import least_confidence
from regild.methods.query.margin import margin
from regild.methods.query.max_entropy import max_entropy
from regild.methods.query.max_score import max_score
from regild.methods.query.mean_entropy import mean_entropy
from regild.methods.query.mean_max_loss import mean_max_loss
from regild.methods.query.random_order import random_picks
from regild.methods.reannotation.published.centroid_distance import centroid_distance
from regild.methods.reannotation.published.double_centroid import double_centroid
from regild.methods.reannotation.published.hierarchical import hierarchical
from regild.methods.reannotation.published.seed_covariance import seed_covariance
from regild.methods.reannotation.published.seed_isolation_forest import seed_isolation_forest
from regild.methods.reannotation.published.seed_lof import seed_lof
from regild.methods.reannotation.published.seed_svm import seed_svm
from regild.methods.reannotation.published.seeder import strong_features
from regild.models.dynamics import Dynamics
from regild.models.folds import cross_validated

__all__ = [
    "Dynamics",
    "active_aed",
    "badge",
    "centroid_distance",
    "clue",
    "confident_learning",
    "cross_validated",
    "curriculum",
    "cut",
    "dal",
    "dalucs",
    "datamap",
    "dled",
    "double_centroid",
    "egl",
    "estimate_error_rate",
    "hierarchical",
    "knn_entropy",
    "least_confidence",
    "leitner",
    "margin",
    "max_entropy",
    "max_score",
    "mean_distance",
    "mean_entropy",
    "mean_max_loss",
    "random_picks",
    "retag",
    "seed_covariance",
    "seed_isolation_forest",
    "seed_lof",
    "seed_svm",
    "strong_features",
]
