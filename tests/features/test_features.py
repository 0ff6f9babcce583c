import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from support import ListContent, topic_rows

from regild.corpus.item import Item
from regild.features import Features, Featuriser, bundle, counts, vocabulary
from regild.features.cache import load_arrays, save_arrays
from regild.features.ngrams import document_grams, word_grams
from regild.features.windows import COLUMNS, window_hashes

TEXTS = [row["text"] for row in topic_rows(60)[0]]
SENTENCES = [["The", "cat", "sat"], [], ["the", "dog", "sat", "."]]


def features_of(texts, cache=None):
    items = [Item(None, text) if isinstance(text, str) else Item(None, " ".join(text), tokens=text) for text in texts]
    return Features(ListContent(items), None, cache)


def similarities(texts):
    sparse = features_of(texts).sparse
    return (sparse @ sparse.T).toarray()


def test_similarities_match_scikit_learns_tf_idf():
    def words(text):
        found = text.split()
        return found + list(zip(["^", *found], found, strict=False))

    def characters(text):
        return [f" {w} "[at : at + n] for w in text.split() for n in (3, 4, 5) for at in range(len(w) + 3 - n)]

    views = [
        TfidfVectorizer(analyzer=lambda text, cut=cut: list(map(str, cut(text))), sublinear_tf=True).fit_transform(
            TEXTS
        )
        for cut in (words, characters)
    ]
    assert similarities(TEXTS) == pytest.approx(sum(view @ view.T for view in views).toarray() / 2, abs=0.01)


@given(st.lists(st.text("ab1é,! \n", max_size=30), min_size=1, max_size=5))
def test_words_are_runs_of_letters_and_single_symbols(texts):
    rows, _ = word_grams(texts)
    expected = {row: 2 * len(re.findall(r"\w+|\S", text)) for row, text in enumerate(texts)}
    assert Counter(rows.tolist()) == +Counter(expected)


@given(st.lists(st.text(max_size=30), min_size=2, max_size=4))
def test_a_texts_features_do_not_depend_on_its_neighbours(texts):
    for (rows, buckets), (_, alone) in zip(
        document_grams([*texts, "long " * 500]), document_grams(texts[1:2]), strict=True
    ):
        assert sorted(buckets[rows == 1]) == sorted(alone)


@pytest.mark.parametrize(
    "texts",
    [
        ["今天股票市场上涨", "股票市场明天下跌", "球队赢得了比赛"],
        ["ตลาดหุ้นขึ้นวันนี้", "พรุ่งนี้ตลาดหุ้นลง", "ฝนตกมาก"],
        ["STRASSE ﬁnden", "straße finden", "weg suchen"],
    ],
)
def test_shared_words_are_seen_in_any_script_or_case(texts):
    found = similarities(texts)
    assert found[0, 1] > 0.2 > found[0, 2]


@pytest.mark.parametrize("texts", [[""], ["", "  "], ["a"], ["x\ud800", "\x02"], SENTENCES])
def test_odd_corpora_get_unit_vectors(texts):
    features = features_of(texts)
    assert len(features.dense) == features.sparse.shape[0] > 0
    assert np.linalg.norm(features.dense, axis=1) == pytest.approx(1, abs=1e-5)


def test_windows_stop_at_the_sentences_edge():
    hashes = window_hashes(SENTENCES)

    def same(name, first, second):
        return hashes[first, COLUMNS[name]] == hashes[second, COLUMNS[name]]

    assert same("word", 0, 3) and not same("form", 0, 3) and not same("shape", 0, 3)
    assert same("previous", 0, 3) and same("next", 2, 6) and not same("next", 2, 5)


@pytest.mark.parametrize("texts", [TEXTS, SENTENCES])
def test_a_saved_featuriser_repeats_the_corpus_rows(texts, tmp_path):
    features = features_of(texts)
    np.savez(tmp_path / "state.npz", **features.featuriser.to_arrays())
    with np.load(tmp_path / "state.npz", allow_pickle=False) as state:
        dense, sparse = Featuriser.from_arrays(state).transform(texts[:1])
    assert sparse.toarray() == pytest.approx(features.sparse[: len(dense)].toarray())
    assert dense == pytest.approx(features.dense[: len(dense)], abs=1e-6)


def test_a_large_corpus_stays_within_the_budget_of_entries(monkeypatch):
    monkeypatch.setattr(vocabulary, "_MOST_ENTRIES", 1000)
    assert 500 < features_of(TEXTS).sparse.nnz <= 1000


@pytest.mark.parametrize("texts", [[*TEXTS, "", "long " * 500] * 20, SENTENCES * 400])
def test_rows_depend_on_neither_the_shards_nor_the_kept_counts(texts, monkeypatch):
    expected = features_of(texts).sparse
    monkeypatch.setattr(bundle, "_MOST_KEPT_COUNTS", 0)
    monkeypatch.setattr(counts, "_SHARD_DOCUMENTS", 2000)  # keys of 64 bits
    monkeypatch.setattr(counts, "_SHARD_CHARACTERS", 10**9)
    monkeypatch.setattr(counts, "_SHARD_TOKENS", 100)  # keys of 32 bits
    assert (features_of(texts).sparse != expected).nnz == 0


def test_any_damage_to_a_cache_file_is_noticed(tmp_path):
    path, arrays = (
        tmp_path / "a",
        {"grid": np.arange(6.0).reshape(2, 3), "empty": np.zeros((0, 2)), "flag": np.array(True)},
    )
    save_arrays(path, arrays)
    assert all(np.array_equal(array, arrays[name]) for name, array in load_arrays(path).items())
    sound = path.read_bytes()
    flipped = [sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in range(0, len(sound), 7)]
    for damaged in [b"", sound[:5], sound[:-1], *flipped]:
        path.write_bytes(damaged)
        assert load_arrays(path) is None


def test_damaged_features_are_rebuilt_and_stale_ones_removed(tmp_path):
    expected = features_of(TEXTS, tmp_path).dense.copy()
    for path in tmp_path.rglob("*.arrays"):
        path.write_bytes(b"damaged")
    assert np.array_equal(features_of(TEXTS, tmp_path).dense, expected)
    assert features_of(TEXTS[:5], tmp_path).sparse.shape[0] == 5
    assert len(list((tmp_path / "features").iterdir())) == 1
