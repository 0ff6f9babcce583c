"""What a user can set about an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from regild.defaults import DEFAULT_ENCODER
from regild.errors import InputError


@dataclass(frozen=True)
class Options:
    """None means the experiment's own default, which is its paper's."""

    methods: Sequence[str] | None = None
    repeats: int | None = None
    batch: int | None = None
    rounds: int | None = None
    noise: Sequence[float | str] | None = None  # shares of labels to corrupt, "silver" or "simulated"
    vectors: str | None = None  # what the papers' methods see; the default method keeps regild's own features
    model: Any = None
    sample: int | None = None  # items
    top_labels: int | None = None
    silver_column: str | None = None
    encoder: str | None = DEFAULT_ENCODER
    seed: int = 0
    read_options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("repeats", "batch", "rounds", "sample", "top_labels"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and value > 0):
                raise InputError(f"{name} must be a whole number, one or more, not {value!r}.")
        for name in ("methods", "noise"):
            if not isinstance(getattr(self, name), list | tuple | None):
                raise InputError(f"Give {name} as a list, such as [{getattr(self, name)!r}].")
