"""Named arrays in one checksummed file, memory-mapped when read. A missing or damaged file reads as None.

NumPy's archives cannot be mapped, and its single files and safetensors have no checksum.
"""

import json
import mmap
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from regild.files import atomic_path

Arrays: TypeAlias = dict[str, NDArray[Any]]

_ALIGNMENT, _CHECKSUM_BYTES = 64, 8


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """The file is a line of JSON that describes the arrays, their bytes, and a checksum of all that."""
    header = json.dumps([(name, array.dtype.str, array.shape) for name, array in arrays.items()]).encode() + b"\n"
    checksum = xxh3_64()
    with atomic_path(path, durable=False) as draft, draft.open("wb") as file:
        for part in (np.frombuffer(header, np.uint8), *arrays.values()):
            raw = np.ascontiguousarray(part).reshape(-1).view(np.uint8)
            for piece in (raw.data, memoryview(bytes(-len(raw) % _ALIGNMENT))):
                file.write(piece)
                checksum.update(piece)
        file.write(checksum.digest())


def load_arrays(path: Path) -> Arrays | None:
    """Read-only views of what `save_arrays` wrote."""
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):  # an empty file cannot be mapped
        return None
    if xxh3_64(memoryview(mapped)[:-_CHECKSUM_BYTES]).digest() != mapped[-_CHECKSUM_BYTES:]:
        return None
    arrays, header = {}, mapped.readline()
    offset = len(header)
    for name, dtype, shape in json.loads(header):
        offset += -offset % _ALIGNMENT
        arrays[name] = np.ndarray(shape, dtype, mapped, offset)
        offset += arrays[name].nbytes
    return arrays


def cached_arrays(path: Path | None, compute: Callable[[], Arrays]) -> Arrays:
    """The arrays at `path`, computed and saved first if they are not there. Without a path nothing is kept."""
    arrays = load_arrays(path) if path else None
    if arrays is None:
        arrays = compute()
        if path:
            with suppress(OSError):  # a cache that cannot be written costs only time
                save_arrays(path, arrays)
    return arrays
