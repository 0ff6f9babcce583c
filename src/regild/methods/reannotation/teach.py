"""The default order for teaching: the answers that most reduce the errors left after auto-correction."""

from regild.methods.reannotation.default import ErrorRanker
from regild.methods.registry import DEFAULT, register


@register(DEFAULT, mode="teach", kind="ranker", summary="The answers that most improve the model's corrections.")
class ExpectedErrorReduction(ErrorRanker):
    pass
