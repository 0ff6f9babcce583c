import numpy as np
import pytest
from support import ListContent, require_module
from tiny_encoders import TABLE, states, tiny_encoder

from regild.corpus.item import Item
from regild.defaults import ENGLISH_ENCODER
from regild.features import Features, vectors
from regild.features.projection import unit_length

SENTENCES = [["the", "cats", "sat"], [], ["doggy", ""], ["ran"]]
EXPECTED = [states(*pieces.split()).mean(axis=0) for pieces in ("the", "cat ##s", "sat", "dog ##gy", "-", "ran")]


def features_of(sentences, encoder, cache=None):
    return Features(ListContent([Item(None, " ".join(words), tokens=words) for words in sentences]), encoder, cache)


@pytest.fixture
def model(tmp_path):
    return tiny_encoder(tmp_path / "model")


def test_a_word_is_the_mean_of_its_pieces(model):
    found = features_of(SENTENCES, model).contextual
    assert found.dtype == np.float16
    assert found == pytest.approx(np.array(EXPECTED), abs=0.01)


@pytest.mark.parametrize("length", [125, 126, 127, 238, 1000])
def test_each_word_of_a_long_sentence_is_read_once_with_words_on_both_sides(length, tmp_path):
    words = np.random.default_rng(0).choice(["cat", "dog", "sat"], length).tolist()
    places = features_of([words], tiny_encoder(tmp_path, positions=True)).contextual - states(*words)
    assert places.std(axis=1).max() < 0.05  # each is its own word's state, plus a position
    assert np.all((places[15:-15] > 14) & (places[15:-15] < 113))


def test_the_same_word_differs_by_its_sentence():
    sentences = ["the river bank was muddy", "we fished from the bank", "the bank raised its rates"]
    found = features_of([text.split() for text in sentences], ENGLISH_ENCODER).contextual.astype(float)
    assert np.linalg.norm(found[2] - found[9]) < np.linalg.norm(found[2] - found[11])


def test_an_interrupted_run_resumes_and_damage_is_mended(model, tmp_path, monkeypatch):
    seen, encode_words, stop = [], vectors.encode_words, [["ran"]]

    def spy(name, sentences, revision):
        if sentences == stop:
            raise KeyboardInterrupt
        seen.extend(sentences)
        return encode_words(name, sentences, revision)

    def reopened():
        return features_of(SENTENCES, model, tmp_path)

    monkeypatch.setattr(vectors, "encode_words", spy)
    monkeypatch.setattr(vectors, "_WORDS_A_TEXT", 1)
    monkeypatch.setattr(vectors, "_shard_size", lambda: 2)
    with pytest.raises(KeyboardInterrupt):
        _ = reopened().contextual
    assert not reopened().contextual_is_ready
    stop.clear()
    assert reopened().contextual == pytest.approx(np.array(EXPECTED), abs=0.01)
    assert sorted(seen) == sorted(SENTENCES) and reopened().contextual_is_ready
    for damage in (lambda sound: sound[:-2], lambda sound: bytes(len(sound))):
        (file,) = tmp_path.glob("features/*/contextual*.vectors")
        file.write_bytes(damage(file.read_bytes()))
        assert reopened().contextual == pytest.approx(np.array(EXPECTED), abs=0.01)


def test_tokens_go_on_without_an_encoder_that_cannot_give_their_vectors(tmp_path, caplog):
    assert features_of(SENTENCES, None).contextual is None
    assert features_of(SENTENCES, tiny_encoder(tmp_path, outputs=["sentence_embedding"])).contextual is None
    assert "not for their words" in caplog.text


def test_a_replaced_model_shares_nothing_with_the_old_one(model, tmp_path):
    def views():
        documents = Features(ListContent([Item(None, "cat"), Item(None, "dog")]), model, tmp_path / "documents")
        return documents.identity, documents.dense, features_of(SENTENCES, model, tmp_path / "tokens").contextual

    identity, dense, contextual = views()
    assert views()[0] == identity
    tiny_encoder(tmp_path / "model", table=-TABLE)
    new_identity, new_dense, new_contextual = views()
    assert new_identity != identity
    assert np.array_equal(new_dense, -dense) and np.array_equal(new_contextual, -contextual)


def test_words_are_read_at_the_encoders_middle_layer():
    transformers, words = require_module("transformers"), ["the", "bank", "raised", "its", "rates"]
    name = "sentence-transformers/all-MiniLM-L6-v2"
    pieces = transformers.AutoTokenizer.from_pretrained(name)(" ".join(words), return_tensors="pt")
    layers = transformers.AutoModel.from_pretrained(name)(**pieces, output_hidden_states=True).hidden_states
    found = unit_length(features_of([words], ENGLISH_ENCODER).contextual)
    cosines = [(found * unit_length(layer[0, 1:-1].detach().numpy())).sum(axis=1).mean() for layer in layers]
    assert np.argmax(cosines) == 3 and max(cosines) > 0.98
