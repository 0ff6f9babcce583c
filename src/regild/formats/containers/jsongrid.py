"""One JSON value that is a whole table. It is read in one piece."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from regild.errors import InputError
from regild.formats import limits, names
from regild.formats.base import ReadOptions, Record
from regild.formats.containers.base import Patches, Table
from regild.formats.containers.jsonfile import write
from regild.formats.containers.jsontext import DECODER, Style
from regild.formats.containers.orients import all_are, body_of, is_grid, orient_of, wrapper_of
from regild.formats.protocol import Format
from regild.formats.streams import create_text, inspect_text, open_text


class JsonGrid(Table):
    unit = "record"

    def other_format(self) -> str | None:
        return None if is_grid(self.name, self.original) else "json"

    def inspect(self, options: ReadOptions) -> None:
        encoding = inspect_text(self.name, self.original, options.encoding, self.notes)
        self.settings = {"encoding": encoding}
        try:
            value = self._value
        except ValueError:
            value = None
        orient = self.settings["orient"] = orient_of(value)
        if orient is None:
            raise InputError(f"{self.name} is not a table in JSON when read as {encoding}. Name its --encoding.")
        if orient == "values":
            self.settings["wrapper"] = wrapper_of(value)
            value = list(filter(None, self._grid)) or [[]]
            titled = all_are(str, value[0]) and bool(names.matching(value[0], names.TEXT + names.TOKENS))
            width = max(map(len, value))
            limits.check_columns(self.name, width)
            titles = value[0] if titled and len(set(value[0])) == width else []
            self.settings |= {"header": 0 if titles else -1, "titles": titles or list(map(str, range(1, width + 1)))}
        columns = self.settings.get("titles") or list(dict.fromkeys(chain.from_iterable(self._records.values())))
        limits.check_columns(self.name, len(columns))
        numbered = all(str(key) == str(number) for number, key in enumerate(self._records))
        keyed = orient in ("columns", "index") and not numbered and not names.matching(columns, names.ID[:1])
        self.settings |= {"keyed": keyed, "columns": ["id", *columns] if keyed else columns}

    @cached_property
    def _text(self) -> str:
        with open_text(self.name, self.original, self.settings["encoding"]) as file:
            return file.read()

    @cached_property
    def _value(self) -> Any:
        return DECODER.decode(body_of(self._text))

    @property
    def _grid(self) -> list[Any]:
        return list(self._value[wrapper] if (wrapper := self.settings.get("wrapper")) else self._value)

    @cached_property
    def _records(self) -> dict[Any, Record]:
        """By their key, or else their number."""
        value, orient = self._value, self.settings["orient"]
        if orient == "index":
            return dict(value)
        if orient == "columns":
            return {key: {name: cells[key] for name, cells in value.items()} for key in next(iter(value.values()))}
        if orient == "lists":
            titles, grid = list(value), list(zip(*value.values(), strict=True))
        elif orient == "split":
            titles, grid = value["columns"], value["data"]
        else:
            titles, grid = self.settings["titles"], self._grid[self.settings["header"] + 1 :]
        return {number: dict(zip(titles, row, strict=False)) for number, row in enumerate(grid) if row is not None}

    def rows(self, only: Collection[str] | None = None) -> Iterator[tuple[int, Record]]:
        for place, (key, record) in enumerate(self._records.items(), 1):
            yield place, {"id": key} | record if self.settings["keyed"] else record

    def rewrite(self, patches: Patches, target: Path) -> None:
        patched = ((key, record, patches.get(row, {})) for row, (key, record) in enumerate(self._records.items()))
        kept = {key: record | patch for key, record, patch in patched if patch is not None}
        body = body_of(self._text)
        before, _, after = self._text.partition(body)
        style = Style(body, body.isascii() or not self.settings["encoding"].startswith("utf"))
        columns = self.columns[self.settings["keyed"] :] + self.added_columns(patches)
        with create_text(target, self.settings["encoding"]) as file:
            file.write(before + style.splice(body, self._value, self._arranged(kept, columns)) + after)

    def _arranged(self, records: dict[Any, Record], columns: list[str]) -> Any:
        """Records in the file's own orientation."""
        value, orient = self._value, self.settings["orient"]
        if orient == "index":
            return records
        if orient == "columns":
            return {name: {key: record.get(name) for key, record in records.items()} for name in columns}
        if orient == "lists":
            return {name: [record.get(name) for record in records.values()] for name in columns}
        grid = [[record.get(name) for name in columns] for record in records.values()]
        if orient == "values":  # a short row stays short, unless it gains a cell
            rows = zip(grid, records.values(), strict=True)
            grid = [list(record.values()) if list(record) == columns[: len(record)] else row for row, record in rows]
            titled: list[Any] = [columns, *grid] if self.settings["header"] == 0 else grid
            return value | {wrapper: titled} if (wrapper := self.settings.get("wrapper")) else titled
        index = value.get("index")
        index = (
            {"index": [index[row] for row in records]}
            if isinstance(index, list) and len(index) == len(value["data"])
            else {}
        )
        return value | index | {"columns": columns, "data": grid}


FORMAT = Format(JsonGrid, write_records=write)
