import numpy as np
import pytest

from regild.methods.reannotation import corrections
from regild.methods.reannotation.corrections import Proposal


@pytest.fixture
def model_says(monkeypatch):
    """Stand in for the model, with {unit: label} for each entity, so that a test can say what is proposed."""

    def script(*entities):
        def propose(pool, among, min_confidence=0.0):
            open_ones = [entity for entity in entities if among[list(entity)].all()]
            rows = sorted(
                (unit, pool.space.encode(label), min(one)) for one in open_ones for unit, label in one.items()
            )
            units, codes, groups = np.array(rows, np.int64).reshape(-1, 3).T
            return Proposal(units, codes, np.full(len(units), 0.9), groups, 0.0, 0.0)

        monkeypatch.setattr(corrections, "propose", propose)

    return script
