"""Encoders: ONNX Runtime on a CPU, and sentence-transformers for GPUs and for models that it alone can run."""

import os
import shutil
import threading
from collections.abc import Sequence
from functools import cache, cached_property, partial
from importlib.util import find_spec
from typing import Any, Protocol

import numpy as np

from regild.arrays import Floats, Ints
from regild.defaults import ENGLISH_ENCODER
from regild.errors import InputError, RegildError, import_extra
from regild.features.batches import Batcher
from regild.features.bert import converted_bert
from regild.features.conventions import Conventions
from regild.features.middle_layer import MIDDLE, first_half
from regild.features.model_files import SAFETENSORS, WAY_OUT, ModelFiles, find_model, unavailable
from regild.features.projection import unit_length

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library is first imported

PROBES = ["Short.", "A longer text, with Capitals, 2 digits (42) and an accent: café."]
_ENGLISH_FOR_TORCH = "sentence-transformers/all-MiniLM-L6-v2"  # the model that the English default was exported from
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 512, 32_768  # on a CPU, small batches stay in its cache
_INPUTS = {"input_ids", "attention_mask", "token_type_ids", "position_ids"}
_INPUT_TYPES = {"tensor(int32)": np.int32, "tensor(float)": np.float32, "tensor(bool)": np.bool_}
_loading = threading.Lock()


class Encoder(Protocol):
    def __call__(self, texts: Sequence[str]) -> Floats: ...

    def words(self, sentences: Sequence[Sequence[str]]) -> Floats: ...


def encode(name: str, texts: Sequence[str], revision: str | None = None) -> Floats:
    """Unit vectors for one shard of texts, in whichever process this runs."""
    return unit_length(load_encoder(name, revision)([_valid(text) for text in texts]))


def encode_words(name: str, sentences: Sequence[Sequence[str]], revision: str | None = None) -> Floats:
    """A half-precision vector for each word of one shard of sentences."""
    vectors = load_encoder(name, revision).words([[_valid(word) for word in words] for words in sentences])
    largest = np.finfo(np.float16).max
    return vectors.clip(-largest, largest).astype(np.float16)


def load_encoder(name: str, revision: str | None = None) -> Encoder:
    """With a `revision`, the model must be that one, because its vectors are to join others."""
    with _loading:
        files = find_model(name)
        if revision not in (None, files.revision):
            raise InputError(
                f"The encoder {name} changed during the work, or differs between the cluster's machines. "
                "Give each the same copy, and run the command again."
            )
        return _load(files)


@cache
def _load(files: ModelFiles) -> Encoder:
    if files.weights and not has_gpu() and (encoder := OnnxEncoder(files)).is_usable:
        return encoder
    return TorchEncoder(_ENGLISH_FOR_TORCH if files.name == ENGLISH_ENCODER else files.name)


@cache
def has_gpu() -> bool:
    # Importing PyTorch takes seconds, so look for the driver first.
    if not (shutil.which("nvidia-smi") and find_spec("sentence_transformers")):
        return False
    return bool(import_extra("torch", "torch").cuda.is_available())


class OnnxEncoder:
    """Runs on one thread, because shards already keep every core busy."""

    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, normalizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._name, self._conventions = files.name, Conventions.read(files)
        try:
            graph = converted_bert(files) if files.weights == SAFETENSORS else files.folder / str(files.weights)
            self._open = partial(onnxruntime.InferenceSession, sess_options=options, providers=["CPUExecutionProvider"])
            self._graph, self._session = graph, self._open(str(graph))
            tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        except Exception as error:  # these libraries have no base class for their errors
            raise InputError(
                f"The encoder in {files.folder} cannot be loaded ({error}). Replace it. {WAY_OUT}"
            ) from error
        if self._conventions.lower_case:
            own = [] if tokenizer.normalizer is None else [tokenizer.normalizer]
            tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), *own])
        text_tokens, prompt = self._conventions.text_tokens, self._conventions.prompt
        self._batcher = Batcher(tokenizer, text_tokens, _CPU_BATCH_TOKENS, prompt=prompt)
        self._inputs = {entry.name: _INPUT_TYPES.get(entry.type, np.int64) for entry in self._session.get_inputs()}
        ranks = {entry.name: len(entry.shape) for entry in self._session.get_outputs()}
        states = [name for name in ("token_embeddings", "last_hidden_state") if name in ranks]
        states += [name for name, rank in ranks.items() if rank != 2 and name != "sentence_embedding"]
        self._states = states[0] if states else None
        self._pooled = "sentence_embedding" if "sentence_embedding" in ranks else None if states else next(iter(ranks))
        self.is_usable = self._inputs.keys() <= _INPUTS and bool(self._pooled or self._conventions.is_plain)

    def __call__(self, texts: Sequence[str]) -> Floats:
        return self._batcher.map(partial(self._run, self._pooled) if self._pooled else self._pool, texts)

    def words(self, sentences: Sequence[Sequence[str]]) -> Floats:
        with _loading:
            half = self._first_half
        if half is not None:
            return self._batcher.map_words(partial(self._run, MIDDLE, session=half), sentences)
        if self._states is None:
            raise _pools_only(self._name)
        return self._batcher.map_words(partial(self._run, self._states), sentences)

    @cached_property
    def _first_half(self) -> Any:
        graph = first_half(self._graph)
        return graph and self._open(graph)

    def _pool(self, ids: Ints, mask: Ints) -> Floats:
        skipped = 0 if self._conventions.pools_prompt else self._batcher.prompt_tokens
        return self._conventions.pool(self._run(self._states, ids, mask), mask * (np.arange(ids.shape[1]) >= skipped))

    def _run(self, output: str | None, ids: Ints, mask: Ints, session: Any = None) -> Floats:
        zeros = np.zeros_like(ids)
        positions = zeros + np.arange(ids.shape[1]) + self._conventions.first_position
        known: dict[str, Any] = {"input_ids": ids, "attention_mask": mask, "position_ids": positions}
        feed = {name: known.get(name, zeros).astype(kind, copy=False) for name, kind in self._inputs.items()}
        try:
            return np.asarray((session or self._session).run([output], feed)[0], np.float32)
        except Exception as error:
            raise InputError(f"The encoder {self._name} failed ({error}). Choose another. {WAY_OUT}") from error


class TorchEncoder:
    def __init__(self, name: str) -> None:
        try:
            library = import_extra("sentence_transformers", "torch")
        except RegildError as error:
            raise InputError(f"The encoder {name} has no ONNX weights that regild can run. {error}") from error
        try:
            try:
                self.model = library.SentenceTransformer(name, local_files_only=True)
            except (OSError, ValueError):
                self.model = library.SentenceTransformer(name)
        except (OSError, ValueError) as error:
            raise unavailable(name, error) from error
        self._name, self._torch = name, import_extra("torch", "torch")
        self._busy = threading.Lock()  # PyTorch already uses every core
        on_gpu = self.model.device.type == "cuda"
        self.model.eval()
        self._batcher = self._own_batcher(_GPU_BATCH_TOKENS if on_gpu else _CPU_BATCH_TOKENS)
        # The library's batching is slower than a GPU. Ours replaces it where it gives the same vectors.
        expected = self.model.encode(PROBES, show_progress_bar=False)
        own = self._batcher.map(partial(self._run, "sentence_embedding"), PROBES) if self._batcher else None
        self._agrees = own is not None and own.shape == expected.shape and np.allclose(own, expected, atol=1e-4)
        # Some models overflow in half precision.
        if on_gpu and self._agrees:
            self.model.half()
            if not np.isfinite(self(PROBES)).all():
                self.model.float()

    def __call__(self, texts: Sequence[str]) -> Floats:
        if self._batcher and self._agrees:
            return self._batcher.map(partial(self._run, "sentence_embedding"), texts)
        with self._busy:
            return np.asarray(self.model.encode(list(texts), show_progress_bar=False), np.float32)

    def words(self, sentences: Sequence[Sequence[str]]) -> Floats:
        if self._batcher is None:
            raise _pools_only(self._name)
        return self._batcher.map_words(partial(self._run, MIDDLE), sentences)

    def _own_batcher(self, batch_tokens: int) -> Batcher | None:
        from tokenizers import Tokenizer

        try:
            theirs, prompt = self.model.tokenizer, self.model.prompts.get(self.model.default_prompt_name) or ""
            tokenizer = Tokenizer.from_str(theirs.backend_tokenizer.to_str())
            batcher = Batcher(tokenizer, self.model.max_seq_length, batch_tokens, theirs.pad_token_id or 0, prompt)
            batcher.map_words(partial(self._run, MIDDLE), [PROBES])
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):  # not a plain transformer
            return None
        return batcher

    def _run(self, output: str, ids: Ints, mask: Ints) -> Floats:
        with self._busy, self._torch.inference_mode():
            feed = {"input_ids": ids, "attention_mask": mask}
            tensors = {name: self._torch.from_numpy(array).to(self.model.device) for name, array in feed.items()}
            if output != MIDDLE:
                return np.asarray(self.model(tensors)[output].float().cpu())
            layers = self.model[0].auto_model(**tensors, output_hidden_states=True).hidden_states
            return np.asarray(layers[len(layers) // 2].float().cpu())


def _valid(text: str) -> str:
    """Tokenizers refuse half of a surrogate pair."""
    return text.encode(errors="replace").decode()


def _pools_only(name: str) -> InputError:
    return InputError(f"The encoder {name} gives vectors for whole texts, but not for their words.")
