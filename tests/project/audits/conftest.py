import numpy as np
import pytest

from regild.arrays import highest
from regild.methods import registry
from regild.methods.base import Method


@pytest.fixture
def use_scores(monkeypatch):
    """Make the default ranking give these scores, by unit, so that many audits can run in no time."""

    def use(scores):
        class Ranking(Method):
            def pick(self, count, available):
                return highest(np.resize(scores, len(available)), count, available)

            def assess(self, units):
                return super().assess(units)._replace(scores=np.resize(scores, len(self.pool))[units])

        registry.look_up("fix", registry.DEFAULT)
        registration = registry.Registration(registry.DEFAULT, "fix", "ranker", "", Ranking)
        monkeypatch.setitem(registry._registered, ("fix", registry.DEFAULT), registration)

    return use
