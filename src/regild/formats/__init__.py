"""Files to items, and corrections back to files.

`tables` are containers of records (CSV, JSON, Excel, ...). `shapes` say what a record means (which cell is the text,
how the labels are spelled, which tool wrote it). Any shape can come in any table.
"""

from regild.formats.base import Edits, Entry, Reading, ReadOptions
from regild.formats.reading import Source, read
from regild.formats.writing import rewrite

__all__ = ["Edits", "Entry", "ReadOptions", "Reading", "Source", "read", "rewrite"]
