"""Sentence encoders: ONNX Runtime on a CPU, and sentence-transformers for GPUs and models without ONNX weights."""

import json
import os
import shutil
import threading
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from regild.arrays import Floats, Ints
from regild.defaults import DEFAULT_ENCODER
from regild.errors import InputError, RegildError, import_extra
from regild.features.batches import Batcher
from regild.features.projection import unit_length

# Each library reads its switch when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

_DEFAULT_FOR_TORCH = "sentence-transformers/all-MiniLM-L6-v2"  # the model that the default was exported from
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")  # best first
_SETTINGS = ["tokenizer.json", "modules.json", "sentence_bert_config.json", "*Pooling/config.json"]
_LAYERS = {"Transformer", "Pooling", "Normalize"}  # what the ONNX path can reproduce
_POOLINGS = {"mean_tokens": "mean", "mean_sqrt_len_tokens": "mean", "cls_token": "cls", "max_tokens": "max"}
_USUAL_TOKENS = 256
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 512, 32_768  # on a CPU, small batches stay in its cache
_PROBES = ["Short.", "A longer text, with Capitals, 2 digits (42) and an accent: café."]
_WAY_OUT = "To work on n-grams alone, pass --encoder none (encoder=None in Python)."
_loading = threading.Lock()


class Encoder(Protocol):
    def __call__(self, texts: Sequence[str]) -> Floats: ...


def encode(name: str, texts: Sequence[str]) -> Floats:
    """Unit vectors for one shard of texts, in whichever process this runs."""
    with _loading:
        encoder = load_encoder(name)
    return unit_length(encoder([text.encode(errors="replace").decode() for text in texts]))


@cache
def load_encoder(name: str) -> Encoder:
    """`name` is a folder or a hub model, which is downloaded once."""
    if not has_gpu():
        weights = _find_weights(name)
        if weights and _pooling(weights[0]):
            return OnnxEncoder(*weights)
    return TorchEncoder(_DEFAULT_FOR_TORCH if name == DEFAULT_ENCODER else name)


@cache
def has_gpu() -> bool:
    # Importing PyTorch takes seconds, so look for the driver first.
    if not (shutil.which("nvidia-smi") and find_spec("sentence_transformers")):
        return False
    return bool(import_extra("torch", "torch").cuda.is_available())


class OnnxEncoder:
    """Runs on one thread, because shards already keep every core busy."""

    def __init__(self, folder: Path, weights: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self.session = onnxruntime.InferenceSession(str(folder / weights), options, ["CPUExecutionProvider"])
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # neither library has a base class for its errors
            raise InputError(f"The encoder in {folder} cannot be loaded ({error}). Replace it. {_WAY_OUT}") from error
        self.inputs = [entry.name for entry in self.session.get_inputs()]
        self.pooling = _pooling(folder)
        text_tokens = _settings(folder / "sentence_bert_config.json").get("max_seq_length") or _USUAL_TOKENS
        self.batcher = Batcher(self.tokenizer, text_tokens, _CPU_BATCH_TOKENS)

    def __call__(self, texts: Sequence[str]) -> Floats:
        return self.batcher.map(self._run, texts)

    def _run(self, ids: Ints, mask: Ints) -> Floats:
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states: Floats = self.session.run(None, {name: feed[name] for name in self.inputs})[0]
        if states.ndim == 2:  # the export includes its pooling
            return states
        if self.pooling == "cls":
            return states[:, 0]
        if self.pooling == "max":
            return np.asarray(states.max(axis=1, where=mask[:, :, None] > 0, initial=-np.inf))
        return (mask[:, None, :].astype(np.float32) @ states)[:, 0]  # a sum, as length is normalised later


class TorchEncoder:
    def __init__(self, name: str) -> None:
        try:
            library = import_extra("sentence_transformers", "torch")
        except RegildError as error:
            raise RegildError(f"The encoder {name} has no ONNX weights that regild can run. {error}") from error
        try:
            try:
                self.model = library.SentenceTransformer(name, local_files_only=True)
            except (OSError, ValueError):
                self.model = library.SentenceTransformer(name)
        except (OSError, ValueError) as error:
            raise _unavailable(name, error) from error
        self._torch = import_extra("torch", "torch")
        self._busy = threading.Lock()  # PyTorch already uses every core
        on_gpu = self.model.device.type == "cuda"
        self.model.eval()
        self.batcher = self._own_batcher(_GPU_BATCH_TOKENS if on_gpu else _CPU_BATCH_TOKENS)
        # Some models overflow in half precision.
        if on_gpu and self.batcher:
            self.model.half()
            if not np.isfinite(self(_PROBES)).all():
                self.model.float()

    def __call__(self, texts: Sequence[str]) -> Floats:
        if self.batcher:
            return self.batcher.map(self._run, texts)
        with self._busy:
            return np.asarray(self.model.encode(list(texts), show_progress_bar=False), np.float32)

    def _own_batcher(self, batch_tokens: int) -> Batcher | None:
        """The library's batching is slower than a GPU. Ours replaces it where it gives the same vectors."""
        from tokenizers import Tokenizer

        try:
            theirs = self.model.tokenizer
            tokenizer = Tokenizer.from_str(theirs.backend_tokenizer.to_str())
            batcher = Batcher(tokenizer, self.model.max_seq_length, batch_tokens, theirs.pad_token_id or 0)
            own = batcher.map(self._run, _PROBES)
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):  # not a plain transformer
            return None
        expected = self.model.encode(_PROBES, show_progress_bar=False)
        return batcher if own.shape == expected.shape and np.allclose(own, expected, atol=1e-4) else None

    def _run(self, ids: Ints, mask: Ints) -> Floats:
        with self._busy, self._torch.inference_mode():
            feed = {"input_ids": ids, "attention_mask": mask}
            tensors = {name: self._torch.from_numpy(array).to(self.model.device) for name, array in feed.items()}
            return np.asarray(self.model(tensors)["sentence_embedding"].float().cpu())


def _find_weights(name: str) -> tuple[Path, str] | None:
    """(folder, file) of a model's ONNX weights, or None if it has none. The hub is asked only on first use."""
    if Path(name).expanduser().is_dir():
        return _weights_in(Path(name).expanduser())
    import huggingface_hub as hub

    try:
        for file in (*_WEIGHTS, "model.safetensors", "pytorch_model.bin"):
            found = hub.try_to_load_from_cache(name, file)
            if isinstance(found, str):
                folder = Path(found).parents[file.count("/")]
                if file in _WEIGHTS and (weights := _weights_in(folder)):
                    return weights
                if file not in _WEIGHTS and find_spec("sentence_transformers"):
                    return None
        offered = set(hub.list_repo_files(name))
        best = next((file for file in _WEIGHTS if file in offered), None)
        if best is None:
            return None
        # The weights come last, so that having them means having everything.
        hub.snapshot_download(name, allow_patterns=[*_SETTINGS, f"{best}_data"])
        return _weights_in(Path(hub.hf_hub_download(name, best)).parents[best.count("/")])
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        raise _unavailable(name, error) from error


def _weights_in(folder: Path) -> tuple[Path, str] | None:
    found = [file for file in _WEIGHTS if (folder / file).is_file()]
    return (folder, found[0]) if found and (folder / "tokenizer.json").is_file() else None


def _pooling(folder: Path) -> str | None:
    """How token states become one vector, or None if the model needs more than the ONNX path can do."""
    layers = {layer["type"].rpartition(".")[2]: layer["path"] for layer in _settings(folder / "modules.json")}
    settings = _settings(folder / layers.get("Pooling", "1_Pooling") / "config.json")
    modes = [key.removeprefix("pooling_mode_") for key, on in settings.items() if "pooling_mode_" in key and on]
    mode = str(settings.get("pooling_mode") or "+".join(modes) or "mean")
    mode = _POOLINGS.get(mode, mode)
    return mode if mode in _POOLINGS.values() and layers.keys() <= _LAYERS else None


def _settings(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _unavailable(name: str, error: Exception) -> InputError:
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return InputError(
        f"The encoder {name} is not a model's folder and could not be downloaded ({cause}). "
        f"Check the name and the connection. {_WAY_OUT}"
    )
