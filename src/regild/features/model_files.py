"""Where an encoder's files are: in a folder, or in the hub's cache after one download."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import file_digest
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from xxhash import xxh3_64, xxh3_64_hexdigest

from regild.defaults import ENGLISH_ENCODER
from regild.errors import InputError

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when the library is first imported

WAY_OUT = "To work on n-grams alone, pass --encoder none (encoder=None in Python)."
SAFETENSORS = "model.safetensors"
_ONNX = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")  # best first
_TORCH = (SAFETENSORS, "pytorch_model.bin", "model.safetensors.index.json")
_CONVENTIONS = [
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "*Pooling/config.json",
]
_SETTINGS = ["config.json", "tokenizer.json", "tokenizer_config.json", *_CONVENTIONS]
_MODEL_ENDINGS = {".json", ".txt", ".model", ".safetensors", ".bin", ".onnx", ".onnx_data", ".data"}


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    weights: str | None  # the file that ONNX Runtime can run, as it is or converted
    revision: str  # changes when the model does
    conventions: Path  # the folder that says how to pool: this one, or that of the model that it was exported from


def find_model(name: str) -> ModelFiles:
    """`name` is a folder, or a hub model, which is downloaded on first use."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return _hub_model(name)
    paths = [*folder.glob("*"), *folder.glob("onnx/*"), *folder.glob("[0-9]_*/*")]
    parts = sorted(path for path in paths if path.suffix in _MODEL_ENDINGS and path.is_file())
    digests = [_digest(path, path.stat().st_size, path.stat().st_ctime_ns, path.stat().st_mtime_ns) for path in parts]
    return ModelFiles(name, folder, _weights_in(folder), xxh3_64_hexdigest("".join(digests).encode()), folder)


def read_settings(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"The encoder's file {path} is not valid JSON ({error}). Replace it. {WAY_OUT}") from error


def unavailable(name: str, error: Exception) -> InputError:
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return InputError(
        f"The encoder {name} is not a model's folder and could not be downloaded ({cause}). "
        f"Check the name and the connection. {WAY_OUT}"
    )


@cache
def _digest(path: Path, *_stamps: int) -> str:
    with path.open("rb") as file:
        return file_digest(file, xxh3_64).hexdigest()


@cache
def _hub_model(name: str) -> ModelFiles:
    folder = None
    try:
        folder = _cached_folder(name, "tokenizer.json") or _cached_folder(name, "modules.json")
        if not (folder and _is_whole(name, folder)):
            folder = _download(name)
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        if not (folder and _weights_in(folder)):
            raise unavailable(name, error) from error
    weights, origin = _weights_in(folder), _origin(name, folder)
    conventions = (origin and _cached_folder(origin, "modules.json")) or folder
    revision = xxh3_64_hexdigest(repr((folder.name, weights, conventions.name)).encode())  # folders are named by commit
    return ModelFiles(name, folder, weights, revision, conventions)


def _cached_folder(name: str, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, file)
    return Path(found).parent if isinstance(found, str) else None


def _is_whole(name: str, folder: Path) -> bool:
    if _weights_in(folder):
        return name == ENGLISH_ENCODER or (folder / "config.json").is_file()
    return bool(find_spec("sentence_transformers")) and any((folder / file).is_file() for file in _TORCH)


def _download(name: str) -> Path:
    import huggingface_hub as hub

    offered = hub.list_repo_files(name)
    folder = Path(hub.snapshot_download(name, allow_patterns=_SETTINGS))
    if origin := _origin(name, folder):
        with suppress(hub.errors.HfHubHTTPError):  # it may have been a folder on the exporter's machine
            hub.snapshot_download(origin, allow_patterns=_CONVENTIONS)
    if best := next((file for file in _runnable(folder) if file in offered), None):
        # The weights come last, so that having them means having everything.
        for file in (*(file for file in offered if file.startswith(best) and file != best), best):
            hub.hf_hub_download(name, file)
    return folder


def _origin(name: str, folder: Path) -> str | None:
    """The hub model that a bare ONNX export came from."""
    if name == ENGLISH_ENCODER or (folder / "modules.json").is_file():
        return None
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    origin = str(read_settings(folder / "config.json").get("_name_or_path"))
    with suppress(ValueError):
        validate_repo_id(origin)
        # A model that was fine-tuned from another names it too, under a name of its own.
        if origin != name and origin.partition("/")[2] and origin.partition("/")[2].lower() in name.lower():
            return origin
    return None


def _runnable(folder: Path) -> tuple[str, ...]:
    """The files of weights that would run without PyTorch, best first."""
    if not (folder / "tokenizer.json").is_file():
        return ()
    config = read_settings(folder / "config.json")
    design = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    is_plain_bert = design == ("bert", "gelu", "absolute") and not (config.get("auto_map") or config.get("is_decoder"))
    return (*_ONNX, SAFETENSORS) if is_plain_bert else _ONNX


def _weights_in(folder: Path) -> str | None:
    return next((file for file in _runnable(folder) if (folder / file).is_file()), None)
