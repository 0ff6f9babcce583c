"""The classifier that grows from the answers."""

from collections.abc import Iterable

from regild.project.learn.curve import LearningCurve, learning_curve
from regild.project.learn.drift import Drift, drift
from regild.project.learn.loop import Looping
from regild.project.learn.predictions import Predicting


class Learning(Looping, Predicting):
    def learning_curve(self) -> LearningCurve:
        """How the classifier does on the holdout, and whether more labels still help."""
        with self._workspace.aside() as workspace:
            return learning_curve(workspace)

    def drift(self, rows: Iterable[int] | None = None) -> Drift | None:
        """How the items of the latest `add`, or these `rows`, differ from the others.

        It is None when there is nothing to compare: no new item, fewer than ten others, or no label on any of those.
        """
        with self._workspace.aside() as workspace:
            return drift(workspace, rows)
