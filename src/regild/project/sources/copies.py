"""The project's copies of its sources."""

import tempfile
from collections.abc import Collection
from pathlib import Path

from regild.formats.base import Layout
from regild.project.folder import ProjectFolder


def keep_without(
    folder: ProjectFolder, original: bytes, layout: Layout, records: Collection[int], digest: str | None = None
) -> str:
    """Keep a copy that lacks these records, and return its name. The original's `digest` saves finding it."""
    from regild.formats.writer import rewrite  # slow to import

    if not records:
        return folder.keep_copy(original, digest)
    with tempfile.TemporaryDirectory(dir=folder.path and folder.path / "sources") as scratch:
        target = Path(scratch, "copy")
        rewrite(original, layout, dict.fromkeys(records), target)
        return folder.keep_copy(target.read_bytes())
