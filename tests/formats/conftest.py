import json
from itertools import count
from types import SimpleNamespace

import pytest

from regild.formats import ReadOptions, read, rewrite


@pytest.fixture
def load(tmp_path):
    """Save content under a name and read it. The result can rewrite itself with edits."""
    numbers = count()

    def load(name, content, **options):
        path = tmp_path / str(next(numbers)) / name
        path.parent.mkdir()
        if isinstance(content, list):
            content = json.dumps(content) if name.endswith(".json") else "".join(json.dumps(r) + "\n" for r in content)
        if callable(content):
            content(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        [reading] = read(path, ReadOptions(**options))
        items = list(reading.items)
        target = path.with_name(f"new-{name}")

        def edited(edits, predicted=None):
            rewrite(reading.original, json.loads(json.dumps(reading.layout)), edits, target, predicted)
            return target.read_bytes()

        return SimpleNamespace(
            reading=reading,
            task=reading.task,
            items=items,
            rows=[(item.id, item.text, item.label) for item in items],
            labels=[item.label for item in items],
            notes=" ".join(reading.notes),
            edited=edited,
            text=lambda *arguments: edited(*arguments).decode(),
            records=lambda *arguments: _records(edited(*arguments)),
            target=target,
        )

    return load


def _records(data):
    return json.loads(data) if data.startswith(b"[") else [json.loads(line) for line in data.splitlines()]
