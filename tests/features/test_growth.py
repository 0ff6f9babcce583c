import shutil

import numpy as np
import pytest
from support import ListContent, topic_rows
from tiny_encoders import tiny_encoder

from regild import Project
from regild.corpus.item import Item
from regild.features import Features, growth

TEXTS = [f"{row['text']} cat{'s' * (number % 3)} w{number}" for number, row in enumerate(topic_rows(80)[0])]
KINDS = {
    "texts": [Item(None, text) for text in TEXTS],
    "fields": [Item(None, text, fields={"a": text[:20], "b": text[20:]}) for text in TEXTS],
    "tokens": [Item(None, text, tokens=text.split()) for text in TEXTS],
}


class WatchedContent(ListContent):
    """It notes the first row that is read."""

    first_read = None

    def _read(self, read, start):
        self.first_read = start if self.first_read is None else min(start, self.first_read)
        return read(start)

    def texts(self, start=0):
        return self._read(super().texts, start)

    def fields(self, start=0):
        return self._read(super().fields, start)

    def sentences(self, start=0):
        return self._read(super().sentences, start)


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch):
    monkeypatch.setattr(growth, "LARGE", 50)


def views(features):
    found = [features.dense, features.sparse.toarray(), *features.field_vectors]
    if features.tokenised:
        found += [features.windows, *([] if features.contextual is None else [features.contextual])]
    return [np.array(view) for view in found]


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_added_rows_extend_the_cache_and_equal_a_fresh_run(kind, encoded, tmp_path):
    encoder, items = tiny_encoder(tmp_path / "model") if encoded else None, KINDS[kind]
    first = Features(ListContent(items[:60]), encoder, tmp_path)
    before, earlier = views(first), [(first.content.fingerprint, 60)]
    grown = Features(WatchedContent(items[:70]), encoder, tmp_path, earlier=earlier)
    after = views(grown)
    assert (grown.basis, grown.basis_key, grown.content.first_read) == (60, first.basis_key, 60)
    fresh = views(Features(ListContent(items[:70]), encoder, None, earlier=earlier))
    for old, new, expected in zip(before, after, fresh, strict=True):
        assert np.array_equal(new[: len(old)], old)
        assert new == pytest.approx(expected, abs=1e-4)


def test_a_project_gets_a_new_vocabulary_after_a_fifth_more_or_a_purge(tmp_path):
    def basis():
        with Project.open(tmp_path / "p") as reopened, reopened.workspace.synced():
            return reopened.workspace.pool.features.basis

    rows = topic_rows(80)[0]
    with Project.create(tmp_path / "p", rows[:60], encoder=None) as project:
        project.add(rows[60:72])
        assert basis() == 60
        shutil.rmtree(tmp_path / "p/cache")
        assert basis() == 60
        project.add(rows[72:73])
        project.add(rows[73:])
        assert basis() == 73
        project.purge("d3")
        assert basis() == 80
