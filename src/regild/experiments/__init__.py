"""The papers' protocols on any corpus: the project's own loop, with gold labels standing in for the reviewer."""

from regild.experiments.catalogue import EXPERIMENTS, run_experiment
from regild.experiments.options import Options
from regild.experiments.results import Results

__all__ = ["EXPERIMENTS", "Options", "Results", "run_experiment"]
