"""The features of Ménard and Mougeot. Each function gives a project's `embeddings`."""

import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from regild.arrays import Floats, Ints, highest
from regild.errors import InputError, RegildError, import_extra
from regild.features.windows import shifted
from regild.progress import step

DOCUMENT_WIDTH, WINDOW_WIDTH, WINDOW_REACH = 1_000, 1_156, 5
_WORD = re.compile(r"\w\w+")
_SUBWORD_BUCKETS = 50_000  # gensim's two million would take 8 GB at this width


def stems(texts: Iterable[str]) -> list[list[str]]:
    """Each text's Porter stems, without English stop words."""
    import snowballstemmer
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    stem = cache(snowballstemmer.stemmer("porter").stemWord)
    found = [[stem(word) for word in _WORD.findall(text.lower()) if word not in ENGLISH_STOP_WORDS] for text in texts]
    if not any(found):
        raise InputError("The texts hold no words but stop words, so the papers' features cannot be made.")
    return found


def stemmed_tfidf(texts: Iterable[str], width: int = DOCUMENT_WIDTH) -> Floats:
    """Tf-idf of the commonest runs of one to three stems."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectoriser = TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 3), max_features=width, dtype=np.float32)
    with step("Counting stems"):
        return np.asarray(vectoriser.fit_transform(map(" ".join, stems(texts))).toarray())


def word2vec(texts: Iterable[str], width: int = DOCUMENT_WIDTH, seed: int = 0) -> Floats:
    """The mean of each text's word2vec vectors, trained on these texts. Needs the extra `vectors`."""
    return _mean_vectors("Word2Vec", texts, vector_size=width, seed=seed)


def fasttext(texts: Iterable[str], width: int = DOCUMENT_WIDTH, seed: int = 0) -> Floats:
    """The mean of each text's fastText vectors, trained on these texts. Needs the extra `vectors`."""
    return _mean_vectors("FastText", texts, vector_size=width, seed=seed, bucket=_SUBWORD_BUCKETS)


def _mean_vectors(kind: str, texts: Iterable[str], **settings: Any) -> Floats:
    if sys.version_info >= (3, 14) and not find_spec("gensim"):
        raise RegildError(f"{kind} needs gensim, which the 'vectors' extra installs only on Python 3.13 or older.")
    model_class, documents = getattr(import_extra("gensim.models", "vectors"), kind), stems(texts)
    with step(f"Training {kind}"):
        try:
            words = model_class(documents, workers=1, **settings).wv  # more workers would not be repeatable
        except RuntimeError as error:
            raise InputError(f"No word occurs five times, so {kind} has nothing to learn. Give more text.") from error
    means = np.zeros((len(documents), words.vector_size), np.float32)
    for row, document in enumerate(documents):
        if known := [words.key_to_index[word] for word in document if word in words.key_to_index]:
            means[row] = words.vectors[known].mean(axis=0)
    return means


def pos_window(
    sentences: Sequence[Sequence[str]],
    tags: Sequence[Sequence[str]] | None = None,
    *,
    lemmas: Sequence[Sequence[str]] | None = None,
    spaces_after: Sequence[Sequence[bool]] | None = None,
    width: int = WINDOW_WIDTH,
) -> Floats:
    """A one-hot row for each token: its silver tag, and the properties of it and of five neighbours on each side.

    The properties are position, form, length and case, with the lemma and following space where they are given.
    Every tag gets a column, and the commonest values fill the rest of `width`.
    """
    forms = [form for sentence in sentences for form in sentence]
    rows = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    positions = (position for sentence in sentences for position in range(len(sentence)))
    properties = [_numbered(values) for values in (positions, forms, map(len, forms), map(_case, forms))]
    properties += [_by_token(given, sentences) for given in (lemmas, spaces_after) if given is not None]
    offsets = range(-WINDOW_REACH, WINDOW_REACH + 1)
    fields = [shifted(values, rows, offset, 0) for values in properties for offset in offsets]
    counts = [np.bincount(field).astype(float) for field in fields]
    if tags is not None:
        fields.append(_by_token(tags, sentences))
        counts.append(np.where(np.bincount(fields[-1]), np.inf, 0))
    everything = np.concatenate(counts)
    kept = np.sort(highest(everything, width, everything > 0))
    column_of = np.full(len(everything), -1)
    column_of[kept] = np.arange(len(kept))
    window = np.zeros((len(forms), len(kept)), np.float32)
    for field, start in zip(fields, np.cumsum([0, *map(len, counts[:-1])]), strict=True):
        columns = column_of[start + field]
        window[columns >= 0, columns[columns >= 0]] = 1
    return window


def _numbered(values: Iterable[object]) -> Ints:
    """From one: zero pads the edges of a sentence."""
    numbers: dict[object, int] = {}
    return np.fromiter((numbers.setdefault(value, len(numbers) + 1) for value in values), np.int32)


def _by_token(values: Sequence[Sequence[object]], sentences: Sequence[Sequence[str]]) -> Ints:
    if [*map(len, values)] != [*map(len, sentences)]:
        raise InputError("Give tags, lemmas and spaces as one list for each sentence, with one value for each token.")
    return _numbered(value for sentence in values for value in sentence)


def _case(form: str) -> str:
    if form.islower() or form.lower() == form.upper():
        return "lower"
    return "capitalised" if form.istitle() else "capitals" if form.isupper() else "mixed"
