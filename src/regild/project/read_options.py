"""The options for reading a source, checked."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from regild.corpus.item import TaskName
from regild.errors import InputError
from regild.formats.base import ReadOptions


def checked_read_options(
    options: dict[str, Any], task: TaskName | None = None, labels: Iterable[str] = (), field_names: Iterable[str] = ()
) -> ReadOptions:
    """The user's options, with what the project already knows."""
    known = [option.name for option in fields(ReadOptions) if not option.name.startswith("known_")]
    if unknown := sorted(options.keys() - {*known, "known_columns", "known_fields"}):
        raise InputError(f"There is no option {unknown[0]!r}. The options for reading are: {', '.join(known)}.")
    return replace(ReadOptions(task=task, known_labels=tuple(labels), known_fields=tuple(field_names)), **options)
