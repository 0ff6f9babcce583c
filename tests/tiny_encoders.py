"""Encoders small enough to work out by hand: a token's state is its row of TABLE, plus its position if asked."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers, processors

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "-", "query", ":", "cat", "dog", "sat", "ran", "the", "##s", "##gy"]
TABLE = np.random.default_rng(0).normal(size=(len(PIECES), 16)).astype(np.float32)


def states(*pieces):
    return TABLE[[PIECES.index(piece) for piece in pieces]]


def tiny_tokenizer():
    tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(PIECES)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return tokenizer


def write_settings(folder, settings):
    for name, value in settings.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(value))


def tiny_encoder(folder, settings=(), *, table=TABLE, outputs=("last_hidden_state",), positions=False, data=None):
    """`data` names a file for the weights. Each pooled output is the greatest state."""
    write_settings(folder, {"config.json": {}, **dict(settings)})
    tiny_tokenizer().save(str(folder / "tokenizer.json"))
    inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT32, ["batch", "tokens"])]
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["words" if positions else "states"])]
    constants = [numpy_helper.from_array(table, "table")]
    if positions:
        inputs.append(helper.make_tensor_value_info("position_ids", TensorProto.INT64, ["batch", "tokens"]))
        constants.append(numpy_helper.from_array(np.arange(600, dtype=np.float32)[:, None], "places"))
        nodes.append(helper.make_node("Gather", ["places", "position_ids"], ["place"]))
        nodes.append(helper.make_node("Add", ["words", "place"], ["states"]))
    found = []
    for name in outputs:
        if name in ("sentence_embedding", "pooler_output"):
            nodes.append(helper.make_node("ReduceMax", ["states"], [name], axes=[1], keepdims=0))
            found.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", 16]))
        else:
            nodes.append(helper.make_node("Identity", ["states"], [name]))
            found.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", "tokens", 16]))
    graph = helper.make_graph(nodes, "tiny", inputs, found, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "model.onnx", save_as_external_data=bool(data), location=data, size_threshold=0)
    return str(folder)
