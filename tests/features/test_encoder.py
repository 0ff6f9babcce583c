import os
import subprocess
import sys

import numpy as np
import pytest
from support import require_module

from regild.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from regild.features import encoder, forget_texts, vectors

TEXTS = [
    "Shares fell sharply after the bank cut its profit forecast.",
    "A late goal won the cup.",
    "",
    "Où est la bibliothèque ? 图书馆在哪里",
    "The telescope found water on a distant planet. " * 80,
]


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach a stand-in encoder, which fails on the word 'stop'."""
    seen = []

    def encode(_name, texts, revision):
        if "stop" in texts:
            raise KeyboardInterrupt
        seen.extend(texts)
        return np.array([[len(text), 1] for text in texts], np.float32)

    monkeypatch.setattr(vectors, "encode", encode)
    monkeypatch.setattr(vectors, "_CPU_SHARD", 2)
    monkeypatch.setattr(vectors, "has_gpu", lambda: False)
    return seen


def lengths(texts, cache):
    return vectors.embed("model", lambda: texts, cache, "first")[:, 0].tolist()


@pytest.mark.parametrize(
    ("name", "original"),
    [(ENGLISH_ENCODER, "sentence-transformers/all-MiniLM-L6-v2"), (MULTILINGUAL_ENCODER, MULTILINGUAL_ENCODER)],
)
def test_the_defaults_in_int8_agree_with_sentence_transformers_in_full_precision(name, original):
    quick = encoder.encode(name, TEXTS)
    exact = require_module("sentence_transformers").SentenceTransformer(original).encode(TEXTS)
    assert (encoder.unit_length(exact) * quick).sum(axis=1).min() > 0.97


def offline(code, **environment):
    command = [sys.executable, "-c", f"from regild.features.encoder import encode\n{code}"]
    environment = os.environ | {"HF_HUB_OFFLINE": "1"} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_a_downloaded_model_works_offline():
    encoder.encode(ENGLISH_ENCODER, ["a"])
    assert offline(f"print(encode({ENGLISH_ENCODER!r}, ['a']).shape)").stdout.strip() == "(1, 384)"


def test_a_failed_download_names_the_way_out(tmp_path):
    assert "--encoder none" in offline(f"encode({ENGLISH_ENCODER!r}, ['a'])", HF_HUB_CACHE=str(tmp_path)).stderr


def test_each_text_is_encoded_once(encoded, tmp_path):
    assert lengths(["a", "bb", "a"], tmp_path) == [1, 2, 1]
    assert lengths(["ccc", "bb", "ccc", "a"], tmp_path) == [3, 2, 3, 1]
    assert encoded == ["a", "bb", "ccc"]


def test_an_interrupted_run_resumes(encoded, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        lengths(["a", "bb", "ccc", "stop"], tmp_path)
    assert lengths(["a", "bb", "ccc", "dddd"], tmp_path) == [1, 2, 3, 4]
    assert encoded == ["a", "bb", "ccc", "dddd"]


def test_only_a_damaged_chunk_is_encoded_again(encoded, tmp_path):
    texts = ["a", "bb", "ccc", "dddd"]
    lengths(texts, tmp_path)
    next(tmp_path.rglob("*.arrays")).write_bytes(b"damaged")
    assert lengths(texts, tmp_path) == [1, 2, 3, 4]
    assert len(encoded) == 6


def test_forgetting_a_text_keeps_the_others(encoded, tmp_path):
    lengths(["a", "bb", "ccc"], tmp_path)
    forget_texts(tmp_path, ["bb", "ccc"])
    encoded.clear()
    assert lengths(["a", "bb", "ccc"], tmp_path) == [1, 2, 3]
    assert encoded == ["bb", "ccc"]
