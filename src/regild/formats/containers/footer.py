"""The size that a Parquet file's footer declares. The reader does not tell it, and unpacks a page of any size."""

import io
from typing import IO, Any

# Types in Thrift's compact protocol, and fields in Parquet's FileMetaData and RowGroup.
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _STRUCT = *range(1, 11), 12
_ROW_GROUPS, _TOTAL_BYTE_SIZE = 4, 2
_END = 8  # bytes: the footer's length, and "PAR1"


def unpacked_size(file: IO[bytes]) -> int:
    """0 if the footer is damaged, which the reader then reports."""
    try:
        end = file.seek(-_END, io.SEEK_END)
        length = int.from_bytes(file.read(4), "little")
        file.seek(max(0, end - length))
        metadata = _value(io.BytesIO(file.read(min(length, end))), _STRUCT)
        return sum(int(group[_TOTAL_BYTE_SIZE]) for group in metadata[_ROW_GROUPS])
    except (LookupError, TypeError, ValueError, OverflowError, OSError, RecursionError):
        return 0


def _value(stream: IO[bytes], kind: int) -> Any:
    if kind in (_I16, _I32, _I64):
        zigzag = _varint(stream)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind in (_LIST, _SET):
        count, inner = divmod(stream.read(1)[0], 16)
        return [_value(stream, inner) for _ in range(_varint(stream) if count == 15 else count)]
    if kind == _STRUCT:
        fields, number = {}, 0
        while header := stream.read(1)[0]:
            step, inner = divmod(header, 16)
            number = number + step if step else _value(stream, _I16)
            fields[number] = inner == _TRUE if inner in (_TRUE, _FALSE) else _value(stream, inner)
        return fields
    size = _varint(stream) if kind == _BINARY else {_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8}[kind]
    if len(stream.read(size)) < size:
        raise ValueError("the footer ends too soon")
    return None  # nothing that is needed has these types


def _varint(stream: IO[bytes]) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number
