"""One run of auto-correction, as a single log entry."""

import base64
import zlib
from typing import Any, NamedTuple, Self

import numpy as np

from regild.arrays import Bools, Floats, Ints
from regild.corpus.labels import LabelSpace

_STEPS = 250  # of a stored confidence


class Corrections(NamedTuple):
    units: Ints  # ascending
    codes: Ints
    confidences: Floats  # the chance that the new label is right
    entities: Ints  # equal for units that are corrected together

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0), np.zeros(0, np.int64))

    def only(self, chosen: Bools | Ints | slice) -> Self:
        return type(self)(self.units[chosen], self.codes[chosen], self.confidences[chosen], self.entities[chosen])

    def without(self, unwanted: Bools) -> Self:
        """Less these corrections, and the rest of their entities."""
        return self.only(~np.isin(self.entities, self.entities[unwanted]))


def pack(corrections: Corrections, space: LabelSpace) -> dict[str, Any]:
    """Labels go by name, since codes change with every import and rename. A correction takes about three bytes."""
    used, places = np.unique(corrections.codes, return_inverse=True)
    entities = np.unique(corrections.entities, return_inverse=True)[1]
    columns = [np.diff(corrections.units, prepend=0), places, corrections.confidences * _STEPS + 0.5]
    table = np.stack([*columns, np.diff(entities, prepend=0)]).astype("<i4")
    return {
        "count": len(corrections.units),
        "labels": [space.decode(code) for code in used.tolist()],
        "table": base64.b64encode(zlib.compress(table.tobytes())).decode(),
    }


def unpack(detail: dict[str, Any], codes: list[int]) -> Corrections:
    """`codes` has the present code of each of the entry's labels."""
    table = np.frombuffer(zlib.decompress(base64.b64decode(detail["table"])), "<i4").reshape(4, -1)
    gaps, places, steps, entity_gaps = table
    return Corrections(np.cumsum(gaps), np.array(codes, np.int32)[places], steps / _STEPS, np.cumsum(entity_gaps))
