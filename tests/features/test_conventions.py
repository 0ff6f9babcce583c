import shutil
import sys

import huggingface_hub
import pytest
from support import require_module
from tiny_encoders import PIECES, states, tiny_encoder, tiny_tokenizer, write_settings

from regild.errors import InputError, RegildError
from regild.features.encoder import encode, encode_words, unit_length

TEXTS = ["the cat sat", "The doggy ran , the cats sat", "dog " * 30]
CAT = states("[CLS]", "cat", "[SEP]")
PROMPT = {"config_sentence_transformers.json": {"prompts": {"query": "query: "}, "default_prompt_name": "query"}}


def modules(*layers):
    paths = ["", *(f"{number}_{layer}" for number, layer in enumerate(layers, 1))]
    return [
        {"idx": at, "name": str(at), "path": paths[at], "type": f"sentence_transformers.models.{layer}"}
        for at, layer in enumerate(["Transformer", *layers])
    ]


def pooled_by(**settings):
    return {"modules.json": modules("Pooling"), "1_Pooling/config.json": {"word_embedding_dimension": 32, **settings}}


def same(vector):
    return pytest.approx(unit_length([vector])[0], abs=1e-5)


def tiny_transformer(folder, kind="Bert"):
    transformers = require_module("transformers")
    transformers.set_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = getattr(transformers, f"{kind}Config")(vocab_size=len(PIECES), initializer_range=0.1, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer = {"tokenizer_object": tiny_tokenizer(), "pad_token": "[PAD]", "sep_token": "[SEP]"}
    transformers.PreTrainedTokenizerFast(**tokenizer, model_max_length=20).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        *(pooled_by(pooling_mode=mode) for mode in ("cls", "max", "weightedmean", "lasttoken")),
        pooled_by(pooling_mode=["mean_sqrt_len_tokens", "cls"]),
        pooled_by(pooling_mode_mean_tokens=True, pooling_mode_cls_token=True),
        pooled_by(pooling_mode="mean") | PROMPT,
        pooled_by(pooling_mode="mean", include_prompt=False) | PROMPT,
        pooled_by(pooling_mode="mean") | {"sentence_bert_config.json": {"max_seq_length": 6, "do_lower_case": True}},
    ],
)
def test_vectors_are_those_of_sentence_transformers(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    library, folder = require_module("sentence_transformers"), tiny_transformer(tmp_path / "model")
    write_settings(tmp_path / "model", settings)
    expected = unit_length(library.SentenceTransformer(folder).encode(TEXTS))
    assert (encode(folder, TEXTS) * expected).sum(axis=1).min() > 0.999


def test_another_design_runs_through_sentence_transformers(tmp_path):
    library, folder = require_module("sentence_transformers"), tiny_transformer(tmp_path, "RoFormer")
    write_settings(tmp_path, pooled_by(pooling_mode="mean") | PROMPT)
    model = library.SentenceTransformer(folder)
    assert encode(folder, TEXTS) == pytest.approx(unit_length(model.encode(TEXTS)), abs=1e-4)
    layers = model[0].auto_model(**model.tokenizer("the cats", return_tensors="pt"), output_hidden_states=True)
    pieces = layers.hidden_states[len(layers.hidden_states) // 2][0].detach().numpy()
    assert encode_words(folder, [["the", "cats"]])[1] == pytest.approx(pieces[2:4].mean(axis=0), abs=0.01)


def test_a_graphs_own_sentence_embedding_is_taken_with_its_further_layers(tmp_path):
    settings = {"modules.json": modules("Pooling", "Dense")}
    name = tiny_encoder(tmp_path, settings, outputs=["token_embeddings", "sentence_embedding"])
    assert encode(name, ["cat"])[0] == same(CAT.max(axis=0))


def test_a_pooler_is_not_taken_for_the_sentence_embedding(tmp_path):
    name = tiny_encoder(tmp_path, outputs=["pooler_output", "last_hidden_state"])
    assert encode(name, ["cat"])[0] == same(CAT.mean(axis=0))


def test_layers_that_the_graph_lacks_are_never_left_out(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(RegildError, match="'torch' extra"):
        encode(tiny_encoder(tmp_path, {"modules.json": modules("Pooling", "Dense")}), ["cat"])


@pytest.mark.parametrize(("config", "middle"), [({}, 1), ({"model_type": "roberta", "pad_token_id": 1}, 3)])
def test_positions_are_given_as_the_model_counts_them(config, middle, tmp_path):
    name = tiny_encoder(tmp_path, {"config.json": config}, positions=True)
    assert encode(name, ["cat"])[0] == same(CAT.mean(axis=0) + middle)


def test_a_language_model_without_a_pooling_file_gives_its_last_token(tmp_path):
    name = tiny_encoder(tmp_path, {"config.json": {"architectures": ["Qwen3ForCausalLM"]}}, positions=True)
    assert encode(name, ["cat", "the dog ran"])[0] == same(CAT[2] + 2)


def test_a_limit_on_the_tokenizer_is_reached(tmp_path):
    name = tiny_encoder(tmp_path, {"tokenizer_config.json": {"model_max_length": 402}})
    expected = states("[CLS]", *["cat"] * 300, *["dog"] * 100, "[SEP]").mean(axis=0)
    assert encode(name, ["cat " * 300 + "dog " * 300])[0] == same(expected)


def test_damaged_settings_are_named(tmp_path):
    name = tiny_encoder(tmp_path)
    (tmp_path / "config.json").write_text("{")
    with pytest.raises(InputError, match=r"config\.json is not valid JSON"):
        encode(name, ["cat"])


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A folder of models that stands in for the hub. Downloads are laid out as in its cache, with links to blobs."""
    remote, cache = tmp_path / "remote", tmp_path / "cache"

    def files(name):
        return [str(path.relative_to(remote / name)) for path in (remote / name).rglob("*") if path.is_file()]

    def snapshot(name):
        return cache / f"models--{name.replace('/', '--')}" / "snapshots" / ("0" * 40)

    def download(name, file):
        link, repository = snapshot(name) / file, snapshot(name).parents[1]
        for folder in (link.parent, repository / "blobs", repository / "refs"):
            folder.mkdir(parents=True, exist_ok=True)
        (repository / "refs/main").write_text(snapshot(name).name)
        link.symlink_to(shutil.copy(remote / name / file, repository / "blobs" / file.encode().hex()))

    def download_some(name, allow_patterns):
        for file in huggingface_hub.utils.filter_repo_objects(files(name), allow_patterns=allow_patterns):
            download(name, file)
        return snapshot(name)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(cache))
    monkeypatch.setattr(huggingface_hub, "list_repo_files", files)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download_some)
    return remote


@pytest.mark.parametrize("data", ["model.onnx.data", "model.onnx_data"])
def test_weights_in_a_second_file_are_downloaded(hub, data):
    tiny_encoder(hub / "maker" / data, data=data)
    assert encode(f"maker/{data}", ["cat"])[0] == same(CAT.mean(axis=0))


def test_a_bare_export_pools_as_the_model_that_it_came_from(hub):
    write_settings(hub / "maker/first", pooled_by(pooling_mode="cls"))
    tiny_encoder(hub / "exporter/first", {"config.json": {"_name_or_path": "maker/first"}})
    assert encode("exporter/first", ["cat"])[0] == same(CAT[0])
