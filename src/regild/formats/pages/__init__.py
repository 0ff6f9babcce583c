"""Web pages in: HTML files, folders, archives, WARC files, and tables that hold or name pages."""

from regild.formats.pages.shards import resumable
from regild.formats.pages.sources import holds_pages, read_pages

__all__ = ["holds_pages", "read_pages", "resumable"]
