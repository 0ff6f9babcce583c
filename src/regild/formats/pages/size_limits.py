"""Bounds on what a packed file may cost to read."""

from typing import IO

from regild.errors import InputError
from regild.formats import limits

PASSED_BYTES = 2_000_000_000  # room to pass over oversized pages, on top of the limit on unpacking
_LINE_BYTES = 100_000


class Allowance:
    """How many more bytes one file may unpack to."""

    def __init__(self, name: str, packed: int) -> None:
        self.name = name
        self.left = limits.unpacked_bytes(packed)
        self.furthest = self.left + PASSED_BYTES

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise limits.too_packed(self.name)


class BoundedStream:
    """For parsers that trust a file's headers: a read or a jump past the allowance is refused before it starts."""

    def __init__(self, stream: IO[bytes], allowance: Allowance) -> None:
        self._stream, self._allowance = stream, allowance
        self.tell = stream.tell

    def read(self, size: int) -> bytes:
        if size > limits.EXPANSION_ALLOWANCE:
            raise InputError(f"{self._allowance.name} has a header of {size:,} bytes, so it is damaged. Pack it again.")
        return self._stream.read(size)

    def readline(self, size: int = _LINE_BYTES) -> bytes:
        line = self._stream.readline(min(size, _LINE_BYTES))
        self._allowance.spend(len(line) + _LINE_BYTES // 1000)  # a flood of empty lines is slow too
        return line

    def seek(self, position: int, _whence: int = 0) -> int:
        if position > self._allowance.furthest:
            raise limits.too_packed(self._allowance.name)
        return self._stream.seek(position)

    def seekable(self) -> bool:
        return True
