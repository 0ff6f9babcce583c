"""A BERT model's safetensors weights as an int8 ONNX graph, so that it runs quickly and without PyTorch."""

from pathlib import Path
from typing import Any

import numpy as np

from regild.arrays import Floats
from regild.features.model_files import SAFETENSORS, ModelFiles, read_settings
from regild.files import atomic_path
from regild.progress import step

_VERSION = 2  # raise it when the graph changes
_LARGEST_WEIGHT = 64  # without VNNI, two products of a weight and a byte are summed in 16 bits
_BLOCK = 16_384  # rows of word vectors
_RUNTIME = "com.microsoft"  # ONNX Runtime's own operators


def converted_bert(files: ModelFiles) -> Path:
    """The graph's file, which is made once and kept beside the hub's cache."""
    from huggingface_hub import cached_assets_path, constants

    path = (
        cached_assets_path("regild", "bert", assets_dir=constants.HF_ASSETS_CACHE) / f"{_VERSION}-{files.revision}.onnx"
    )
    if not path.is_file():
        from safetensors import safe_open

        with step("Converting the encoder"), safe_open(files.folder / SAFETENSORS, "numpy") as weights:
            model = _Graph(weights, read_settings(files.folder / "config.json")).model()
            with atomic_path(path) as draft:
                draft.write_bytes(model.SerializeToString())
    return path


def _quantised(rows: Floats, largest: int) -> tuple[Any, Floats]:
    """Whole numbers, and a scale for each row."""
    scales = np.abs(rows).max(axis=1).clip(1e-12) / np.float32(largest)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _Graph:
    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        import onnx  # slow to import, and needed once for each model

        self._onnx, self._weights, self._config = onnx, weights, config
        # A checkpoint with a head has a prefix, and an old one has other names for a norm's parts.
        self._keys = {
            key.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): key
            for key in weights.keys()  # noqa: SIM118 - not a dict
        }
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def model(self) -> Any:
        helper, types = self._onnx.helper, self._onnx.TensorProto
        states = self._embeddings()
        for layer in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{layer}")
        self._nodes.append(helper.make_node("Identity", [states], ["last_hidden_state"]))
        names, shape = ("input_ids", "attention_mask", "position_ids"), ["batch", "tokens"]
        inputs = [helper.make_tensor_value_info(name, types.INT64, shape) for name in names]
        output = helper.make_tensor_value_info("last_hidden_state", types.FLOAT, [*shape, self._config["hidden_size"]])
        graph = helper.make_graph(self._nodes, "bert", inputs, [output], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _embeddings(self) -> str:
        table = self._weights.get_slice(self._keys["embeddings.word_embeddings.weight"])
        size = table.get_shape()[0]
        blocks = [
            _quantised(table[start : min(start + _BLOCK, size)].astype(np.float32), 127)
            for start in range(0, size, _BLOCK)
        ]
        numbers, scales = map(np.concatenate, zip(*blocks, strict=True))
        words = self._node("Cast", self._node("Gather", numbers, "input_ids"), to=self._onnx.TensorProto.FLOAT)
        words = self._node("Mul", words, self._node("Gather", scales[:, None], "input_ids"))
        places = self._read("embeddings.position_embeddings.weight")
        places = places + self._read("embeddings.token_type_embeddings.weight")[0]
        return self._norm(words, self._node("Gather", places, "position_ids"), "embeddings")

    def _layer(self, states: str, name: str) -> str:
        parts = [self._linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        mask = self._node("Cast", "attention_mask", to=self._onnx.TensorProto.INT32)
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *parts, "", mask, domain=_RUNTIME, num_heads=heads)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        states = self._norm(attended, states, f"{name}.attention.output")
        inner = self._node("Gelu", self._linear(states, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._norm(self._linear(inner, f"{name}.output.dense"), states, f"{name}.output")

    def _linear(self, states: str, name: str) -> str:
        numbers, scales = _quantised(self._read(f"{name}.weight"), _LARGEST_WEIGHT)
        bias = self._read(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", states, numbers.T, scales, "", bias, domain=_RUNTIME)

    def _norm(self, states: str, residual: str, name: str) -> str:
        scale, bias = self._read(f"{name}.LayerNorm.weight"), f"{name}.LayerNorm.bias"
        self._constant(self._read(bias), bias)  # under its own name, by which the end of a layer is found
        epsilon = float(self._config.get("layer_norm_eps", 1e-12))
        return self._node("LayerNormalization", self._node("Add", states, residual), scale, bias, epsilon=epsilon)

    def _read(self, name: str) -> Floats:
        return np.asarray(self._weights.get_tensor(self._keys[name]), np.float32)

    def _node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, whose inputs are arrays or names, and return its output's name."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"node{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: Any, name: str | None = None) -> str:
        name = name or f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name
