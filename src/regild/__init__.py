"""Find the wrong labels in a text corpus, fix them in the fewest reviews, and know how many remain."""

import importlib
from typing import TYPE_CHECKING, Any

from regild.errors import InputError, ProjectError, RegildError

if TYPE_CHECKING:
    from regild.parallel import on_cluster
    from regild.project import Project
    from regild.project.case import Case
    from regild.project.check.api import check
    from regild.project.exports.find import find
    from regild.project.learn.classifier import Classifier, Prediction
    from regild.project.review.pattern_scope import Pattern

__all__ = [
    "Case",
    "Classifier",
    "InputError",
    "Pattern",
    "Prediction",
    "Project",
    "ProjectError",
    "RegildError",
    "check",
    "find",
    "on_cluster",
]

# Imported on first use, so that `regild --help` does not load the engine.
_HOMES = {
    "Project": "regild.project",
    "Case": "regild.project.case",
    "check": "regild.project.check.api",
    "find": "regild.project.exports.find",
    "Classifier": "regild.project.learn.classifier",
    "Prediction": "regild.project.learn.classifier",
    "Pattern": "regild.project.review.pattern_scope",
    "on_cluster": "regild.parallel",
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("regild")
    if name not in _HOMES:
        raise AttributeError(f"module 'regild' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
