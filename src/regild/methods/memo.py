"""A typed cache in memory."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, TypeVarTuple

Owner = TypeVar("Owner")
Value = TypeVar("Value")
Arguments = TypeVarTuple("Arguments")


class Memo(Generic[Owner]):
    """`memo(make, *arguments)` is `make(owner, *arguments)`, made once.

    The function is the key, so each value has that function's type. Give a named one: every lambda is a new key.
    """

    def __init__(self, owner: Owner) -> None:
        self.owner = owner
        self._values: dict[object, Any] = {}

    def __call__(self, make: Callable[[Owner, *Arguments], Value], *arguments: *Arguments) -> Value:
        if (make, arguments) not in self._values:
            self._values[make, arguments] = make(self.owner, *arguments)
        value: Value = self._values[make, arguments]
        return value
