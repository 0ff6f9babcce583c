"""Writing a file so that readers see all of it or none of it."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic_path(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a path to write. It replaces `target` only if the block ends without an error.

    It keeps the target's owner and permissions. A `durable` file waits for the disk, and so outlives a power cut.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    # The name keeps its ending, because some writers choose their format by it.
    draft = target.with_name(f".draft-{uuid.uuid4().hex[:8]}-{target.name}")
    try:
        if target.is_file():
            draft.touch(mode=0o600)  # no one else may read it meanwhile
        yield draft
        if durable:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            _copy_access(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _copy_access(target: Path, draft: Path) -> None:
    old = target.stat()
    if hasattr(os, "chown"):
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(draft, owner, group)
    with suppress(PermissionError):  # some shared drives have no permissions to set
        shutil.copystat(target, draft)  # with access control lists, but also with the times
        os.utime(draft)
