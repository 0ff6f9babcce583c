"""Files to items, and corrections back to files.

`containers` hold records (CSV, JSON, Excel, ...). `schemas` say what a record means (which cell is the text, how the
labels are spelled, which tool wrote it). Any schema can come in any container.
"""

import importlib
from typing import TYPE_CHECKING, Any

from regild.formats.base import Edits, OutputRow, Reading, ReadOptions

if TYPE_CHECKING:
    from regild.formats.reader import read
    from regild.formats.writer import rewrite

__all__ = ["Edits", "OutputRow", "ReadOptions", "Reading", "read", "rewrite"]

_HOMES = {"read": "reader", "rewrite": "writer"}  # imported on first use, which opening a project is not


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
