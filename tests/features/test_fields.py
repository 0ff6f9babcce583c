import random

import numpy as np
import pytest
from support import TOPICS, ListContent, write_jsonl
from tiny_encoders import TABLE, states, tiny_encoder

from regild import Classifier, Project
from regild.corpus.item import Item
from regild.errors import InputError
from regild.features import Features, Featuriser
from regild.features.projection import unit_length


def features_of(rows, encoder=None, cache=None):
    items = [Item(None, "\n\n".join(row), fields={f"f{at}": text for at, text in enumerate(row)}) for row in rows]
    return Features(ListContent(items), encoder, cache)


def pairs(size, seed=0):
    """Neither field alone says anything about the label."""
    rng, topics = random.Random(seed), [words.split() for words in TOPICS.values()]
    for number in range(size):
        first, other = rng.sample(topics, 2)
        left, right = (" ".join(rng.sample(words, 7)) for words in (first, first if number % 2 else other))
        yield {"left": left, "right": right, "label": "same" if number % 2 else "different"}


def test_each_field_is_encoded_apart(tmp_path):
    first, second = features_of([["cat", "dog"], ["dog", "sat"]], tiny_encoder(tmp_path)).field_vectors
    expected = unit_length([states("[CLS]", word, "[SEP]").mean(axis=0) for word in ("cat", "dog", "sat")])
    assert first == pytest.approx(expected[:2], abs=1e-6) and second == pytest.approx(expected[1:], abs=1e-6)


def test_a_word_counts_in_its_own_field():
    sparse = features_of([["cat", "dog"], ["dog", "cat"], ["cat", "pig"]]).sparse
    _, swapped, half_same = (sparse @ sparse.T).toarray()[0]
    assert half_same > swapped + 0.2


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.parametrize("count", [2, 3, 40])
def test_rows_are_bounded_and_a_saved_featuriser_repeats_them(count, encoded, tmp_path):
    rng = random.Random(0)
    rows = [[rng.choice(["cat sat", "the dog", "ran", ""]) for _ in range(count)] for _ in range(30)] + [[""] * count]
    features = features_of(rows, tiny_encoder(tmp_path / "model") if encoded else None, tmp_path)
    assert features.dense.shape[1] < 1100 and features.sparse.shape[1] == len(features.vocabulary.buckets)
    assert np.linalg.norm(features.dense, axis=1) == pytest.approx(1, abs=1e-5)
    dense, sparse = Featuriser.from_arrays(features.featuriser.to_arrays()).transform(rows[-5:])
    assert dense == pytest.approx(features.dense[-5:], abs=1e-4)
    assert sparse.toarray() == pytest.approx(features.sparse[-5:].toarray(), abs=1e-6)


def test_a_classifier_learns_how_fields_relate_and_asks_for_them(tmp_path):
    with Project.create(None, list(pairs(120)), text_column="left,right", encoder=None) as project:
        project.classifier().save(tmp_path / "pairs.npz")
    classifier, new = Classifier.load(tmp_path / "pairs.npz"), list(pairs(20, seed=1))
    unlabelled = [{"right": row["right"], "left": row["left"]} for row in new]
    for source in (unlabelled, write_jsonl(tmp_path / "new.jsonl", unlabelled)):
        assert [found.label for found in classifier.predict(source)] == [row["label"] for row in new]
    with pytest.raises(InputError, match="fields left, right"):
        classifier.predict(["goal cup"])


def test_a_saved_classifier_refuses_a_replaced_model(tmp_path):
    rows = [{"text": f"{word} {number}", "label": word} for word in ("cat", "dog") for number in range(5)]
    with Project.create(None, rows, encoder=tiny_encoder(tmp_path / "model")) as project:
        project.classifier().save(tmp_path / "pets.npz")
    tiny_encoder(tmp_path / "model", table=TABLE * np.float32(1.001))  # as in another precision
    assert Classifier.load(tmp_path / "pets.npz").predict(["the dog"])[0].label == "dog"
    tiny_encoder(tmp_path / "model", table=-TABLE)
    with pytest.raises(InputError, match="no longer the model"):
        Classifier.load(tmp_path / "pets.npz").predict(["the dog"])
