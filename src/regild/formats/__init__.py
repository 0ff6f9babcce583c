"""Files to items, and corrections back to files.

`tables` are containers of records (CSV, JSON, Excel, ...). `shapes` say what a record means (which cell is the text,
how the labels are spelled, which tool wrote it). Any shape can come in any table.
"""

import importlib
from typing import TYPE_CHECKING, Any

from regild.formats.base import Edits, Entry, Reading, ReadOptions

if TYPE_CHECKING:
    from regild.formats.reading import read
    from regild.formats.writing import rewrite

__all__ = ["Edits", "Entry", "ReadOptions", "Reading", "read", "rewrite"]

_HOMES = {"read": "reading", "rewrite": "writing"}  # imported on first use, which opening a project is not


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
