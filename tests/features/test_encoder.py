import json
import os
import subprocess
import sys

import numpy as np
import pytest
from support import require, require_module

from regild.defaults import DEFAULT_ENCODER
from regild.errors import InputError
from regild.features import encoder, forget_texts, vectors

TEXTS = [
    "Shares fell sharply after the bank cut its profit forecast.",
    "A late goal won the cup.",
    "",
    "Où est la bibliothèque ? 图书馆在哪里",
    "The telescope found water on a distant planet. " * 80,
]


@pytest.fixture(scope="module")
def model_folder():
    try:
        return encoder._find_weights(DEFAULT_ENCODER)[0]
    except InputError as error:
        require(False, str(error))


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach a stand-in encoder, which fails on the word 'stop'."""
    seen = []

    def encode(_name, texts):
        if "stop" in texts:
            raise KeyboardInterrupt
        seen.extend(texts)
        return np.array([[len(text), 1] for text in texts], np.float32)

    monkeypatch.setattr(vectors, "encode", encode)
    monkeypatch.setattr(vectors, "_CPU_SHARD", 2)
    monkeypatch.setattr(vectors, "has_gpu", lambda: False)
    return seen


def lengths(texts, cache):
    return vectors.embed("model", lambda: texts, cache)[:, 0].tolist()


def test_int8_on_this_cpu_agrees_with_sentence_transformers_in_full_precision(model_folder):
    require_module("sentence_transformers")
    exact = encoder.unit_length(encoder.TorchEncoder(encoder._DEFAULT_FOR_TORCH)(TEXTS))
    quick = encoder.unit_length(encoder.OnnxEncoder(model_folder, "onnx/model_quantized.onnx")(TEXTS))
    assert (exact * quick).sum(axis=1).min() > 0.97


def local_model(folder, source, pooling):
    (folder / "1_Pooling").mkdir(parents=True)
    (folder / "model.onnx").symlink_to(source / "onnx/model_quantized.onnx")
    (folder / "tokenizer.json").symlink_to(source / "tokenizer.json")
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    return encoder.OnnxEncoder(*encoder._find_weights(str(folder)))


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda states: states[0]),
        ({"pooling_mode": "max"}, lambda states: states.max(axis=0)),
        ({"pooling_mode_mean_tokens": True}, lambda states: states.mean(axis=0)),
    ],
)
def test_a_local_models_pooling_is_honoured_despite_padding(model_folder, tmp_path, pooling, pool):
    model = local_model(tmp_path, model_folder, pooling)
    ids = np.array([model.tokenizer.encode(TEXTS[1]).ids])
    states = model.session.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})[0][0]
    expected, found = encoder.unit_length([pool(states), model(TEXTS[:2])[1]])
    assert expected @ found > 0.99


def test_layers_that_onnx_weights_lack_are_left_to_sentence_transformers(tmp_path):
    (tmp_path / "modules.json").write_text(json.dumps([{"type": "models.Dense", "path": "2_Dense"}]))
    assert encoder._pooling(tmp_path) is None


def offline(code, **environment):
    command = [sys.executable, "-c", f"from regild.features.encoder import encode\n{code}"]
    environment = os.environ | {"HF_HUB_OFFLINE": "1"} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_a_downloaded_model_works_offline(model_folder):
    assert offline(f"print(encode({DEFAULT_ENCODER!r}, ['a']).shape)").stdout.strip() == "(1, 384)"


def test_a_failed_download_names_the_way_out(tmp_path):
    assert "--encoder none" in offline(f"encode({DEFAULT_ENCODER!r}, ['a'])", HF_HUB_CACHE=str(tmp_path)).stderr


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
