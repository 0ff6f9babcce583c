"""Encoded texts, kept by content in small files, so that no text is encoded twice and an interrupted run resumes."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import blake2b
from itertools import islice
from pathlib import Path

import numpy as np

from regild.arrays import Floats
from regild.defaults import DEFAULT_ENCODER
from regild.errors import InputError
from regild.features.cache import Arrays, load_arrays, save_arrays
from regild.features.default_encoder import rank_encoders
from regild.features.encoder import encode, encode_words, has_gpu
from regild.features.model_files import find_model
from regild.parallel import map_shards
from regild.progress import step

_CPU_SHARD, _GPU_SHARD = 256, 4096  # texts; a text's int8 vector depends slightly on the others in its batch
_WORDS_A_TEXT = 32  # so that a shard of sentences is about as much work as one of texts
_KEY_BYTES = 16


def revision_of(encoder: str, cache: Path | None) -> str:
    """The model's revision. Where the model is out of reach, that of its cached vectors, which are still of use."""
    try:
        return find_model(encoder).revision
    except InputError:
        for folder in _folders(cache, encoder):
            return folder.suffix[1:]
        raise


def embed(
    encoder: str,
    texts: Callable[[], Iterable[str]],
    cache: Path | None = None,
    revision: str | None = None,
    *,
    search: bool = True,
) -> Floats:
    """One unit vector for each text. `texts` is called more than once, so that they need not all be in memory.

    Without `search`, the cache is only written.
    """
    if encoder == DEFAULT_ENCODER:
        encoder = rank_encoders(list(texts()))[1][0]
    revision = revision_of(encoder, cache) if revision is None else revision
    first_rows: dict[bytes, int] = {}
    sources = np.fromiter((first_rows.setdefault(_key(text), row) for row, text in enumerate(texts())), np.int64)
    folder = cache and cache / "vectors" / f"{_key(encoder).hex()}.{revision}".rstrip(".")
    for replaced in set(_folders(cache, encoder)) - {folder}:
        shutil.rmtree(replaced, ignore_errors=True)
    missing = sources == np.arange(len(sources))
    vectors = np.zeros((0, 1), np.float32)

    def place(keys: list[bytes], found: Floats) -> None:
        nonlocal vectors
        if not len(vectors):
            vectors = np.empty((len(sources), found.shape[1]), np.float32)
        rows = np.array([first_rows.get(key, -1) for key in keys])
        vectors[rows[rows >= 0]] = found[rows >= 0]
        missing[rows[rows >= 0]] = False

    for _, keys, found in _chunks(folder.glob("*.arrays") if folder and search else ()):
        place(keys, found)
    if missing.any():
        wanted = (text for text, needed in zip(texts(), missing.tolist(), strict=False) if needed)
        with step("Encoding texts", int(missing.sum())) as advance:
            for keys, found in _encode_shards(encoder, revision, wanted):
                if folder:
                    _save_chunk(folder, keys, found)
                place(keys, found)
                advance(len(keys))
    copies = np.flatnonzero(sources != np.arange(len(sources)))
    vectors[copies] = vectors[sources[copies]]
    return vectors


def forget_vectors(cache: Path, texts: Iterable[str]) -> None:
    """Delete every encoder's vectors of these texts, and keep the rest."""
    unwanted = {_key(text) for text in texts}
    for draft in cache.glob("vectors/*/.draft-*"):  # left by a run that was killed
        draft.unlink(missing_ok=True)
    for path, keys, vectors in _chunks(cache.glob("vectors/*/*.arrays")):
        kept = [row for row, key in enumerate(keys) if key not in unwanted]
        if len(kept) < len(keys):
            if kept:
                _save_chunk(path.parent, [keys[row] for row in kept], vectors[kept])
            path.unlink()


def word_vectors(
    encoder: str, revision: str, sentences: Iterator[list[str]], size: int
) -> Iterator[tuple[int, Arrays]]:
    """(sentences, their words' vectors) for each shard of `size` sentences."""
    sent: deque[int] = deque()

    def shards() -> Iterator[list[list[str]]]:
        shard, words, most = [], 0, _WORDS_A_TEXT * _shard_size()
        for number, sentence in enumerate(sentences, 1):
            shard.append(sentence)
            words += len(sentence)
            if words >= most or number == size:
                sent.append(len(shard))
                yield shard
                shard, words = [], 0

    with step("Encoding sentences", size) as advance:
        for vectors in map_shards(partial(encode_words, encoder, revision=revision), shards()):
            advance(sent[0])
            yield sent.popleft(), {"vectors": vectors}


def _folders(cache: Path | None, encoder: str) -> list[Path]:
    return sorted(cache.glob(f"vectors/{_key(encoder).hex()}*")) if cache else []


def _shard_size() -> int:
    return _GPU_SHARD if has_gpu() else _CPU_SHARD


def _encode_shards(encoder: str, revision: str, texts: Iterator[str]) -> Iterator[tuple[list[bytes], Floats]]:
    size = _shard_size()
    sent: deque[list[bytes]] = deque()

    def shards() -> Iterator[list[str]]:
        while shard := list(islice(texts, size)):
            sent.append([_key(text) for text in shard])
            yield shard

    for vectors in map_shards(partial(encode, encoder, revision=revision), shards()):
        yield sent.popleft(), vectors


def _chunks(paths: Iterable[Path]) -> Iterator[tuple[Path, list[bytes], Floats]]:
    """(file, keys, vectors) of each sound file. Damaged ones are deleted."""
    for path in sorted(path for path in paths if not path.name.startswith(".")):
        arrays = load_arrays(path)
        if arrays is None:
            path.unlink(missing_ok=True)
            continue
        keys, vectors = arrays["keys"].tolist(), arrays["vectors"].copy()
        del arrays  # Windows cannot delete a file that is mapped
        yield path, keys, vectors


def _save_chunk(folder: Path, keys: list[bytes], vectors: Floats) -> None:
    joined = b"".join(keys)
    name = blake2b(joined, digest_size=_KEY_BYTES).hexdigest()
    save_arrays(folder / f"{name}.arrays", {"keys": np.frombuffer(joined, f"V{_KEY_BYTES}"), "vectors": vectors})


def _key(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=_KEY_BYTES).digest()
