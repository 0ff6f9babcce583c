"""Arrow arrays and tables from Python values."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

from arro3.core import Array, ChunkedArray, DataType, Field, Table, list_array, struct_array

from regild.formats.cells import as_text

_INTEGERS = range(-(2**63), 2**63)


def array_of(values: Sequence[Any]) -> Array:
    """An array of the narrowest type that holds every value. Where types are mixed, that is text."""
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    nulls = Array([value is None for value in values], DataType.bool())
    if list in kinds:
        lists = [value if isinstance(value, list) else [] if value is None else [value] for value in values]
        offsets = Array(list(accumulate(map(len, lists), initial=0)), DataType.int32())
        return list_array(offsets, array_of([member for members in lists for member in members]), mask=nulls)
    if kinds == {dict} and (keys := list(dict.fromkeys(key for value in present for key in value))):
        members = [array_of([value.get(key) if value else None for value in values]) for key in keys]
        fields = [Field(str(key), member.type) for key, member in zip(keys, members, strict=True)]
        return struct_array(members, fields=fields, mask=nulls)
    if kinds == {int} and min(present) in _INTEGERS and max(present) in _INTEGERS:
        return Array(values, DataType.int64())
    if float in kinds and kinds <= {int, float}:
        return Array(values, DataType.float64())
    if kinds in ({bool}, {bytes}):
        return Array(values, DataType.bool() if bool in kinds else DataType.binary())
    return Array([None if value is None else as_text(value) for value in values], DataType.string())


def array_like(values: Sequence[Any], kind: DataType) -> Array:
    """The same, but in the given type if that changes no value."""
    array = array_of(values)
    with suppress(Exception):  # the library has no narrower class for a cast that it cannot make
        cast = array.cast(kind)
        if cast.to_pylist() == array.to_pylist():
            return cast
    return array


def in_chunks(array: Array, lengths: Sequence[int]) -> ChunkedArray:
    """A table's columns must all be cut at the same rows."""
    return ChunkedArray([array.slice(*chunk) for chunk in zip(accumulate(lengths, initial=0), lengths, strict=False)])


def joined(arrays: Sequence[Array]) -> ChunkedArray:
    """One column. Where its parts differ in type, it gets the one that holds them all."""
    if arrays and all(array.type == arrays[0].type for array in arrays):
        return ChunkedArray(arrays)
    whole = array_of([value for array in arrays for value in array.to_pylist()])
    return in_chunks(whole, list(map(len, arrays)) or [0])


def table_of(columns: Mapping[str, Sequence[Any]], whole_numbers: Sequence[str]) -> Table:
    """Some columns are named as whole numbers, so that they have that type even when they are empty."""
    typed = {name: Array(columns[name], DataType.int64()) for name in whole_numbers}
    return Table.from_pydict({name: typed[name] if name in typed else array_of(columns[name]) for name in columns})
