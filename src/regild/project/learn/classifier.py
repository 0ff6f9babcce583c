"""A trained classifier that stands alone, and its predictions."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np
import orjson

from regild.arrays import Floats
from regild.corpus import iob
from regild.corpus.item import Item, Label, TaskName
from regild.errors import InputError
from regild.files import atomic_path
from regild.parallel import map_shards
from regild.progress import step
from regild.project.learn.inputs import incoming_items, with_pages_extracted

# The models load SciPy, which opening a project does not need.
if TYPE_CHECKING:
    from regild.features import Featuriser
    from regild.models.choice import Fitted
    from regild.models.classifier.model import LabelModel
    from regild.models.classifier.probabilities import Judgements

_FILE_VERSION = 1
_NETWORK_ARRAYS = ("first", "second", "bias")
_SHARD = 256  # items; fixed, because an encoder's vector depends slightly on the others in its batch


@dataclass(frozen=True, slots=True)
class Prediction:
    """`label` is None when the classifier abstains. A sentence has a tag for each token, and None where it abstains."""

    id: str
    label: Label | None
    confidence: float  # the chance that the best guess is right; for a sentence, that of its least sure tag
    confidences: list[float] | None = None  # for a sentence, by token
    # Every label's, by name; for a sentence, a dict for each token. They sum to one, except for sets of labels.
    probabilities: dict[str, float] | list[dict[str, float]] | None = field(default=None, repr=False, hash=False)


@dataclass(frozen=True, repr=False)
class Classifier:
    """Get one from `Project.classifier()` or `Classifier.load(path)`. Later answers do not change it."""

    task: TaskName
    labels: list[str]
    scheme: iob.Scheme | None
    featuriser: Featuriser
    model: LabelModel | Fitted
    clean: bool = False  # it learnt from cleaned pages, so it cleans those that it reads
    pages: bool = False  # it learnt from web pages, so it takes the text out of any HTML that it is given

    def predict(self, source: Any, *, min_confidence: float = 0.0, **read_options: Any) -> list[Prediction]:
        """Label a list of texts (or of token lists), or any source that `Project.add` takes.

        The classifier abstains where its confidence is below `min_confidence`.
        """
        return [prediction for _, prediction in self.stream(source, min_confidence=min_confidence, **read_options)]

    def stream(
        self, source: Any, *, min_confidence: float = 0.0, **read_options: Any
    ) -> Iterator[tuple[Item, Prediction]]:
        """Each item with its prediction, in order, with only a few thousand in memory at once."""
        check_confidence(min_confidence)
        names, sent, items = self.featuriser.field_names, deque[list[Item]](), self.read(source, read_options)

        def shards() -> Iterator[list[Any]]:
            while shard := [item for _, item in zip(range(_SHARD), items, strict=False)]:
                sent.append(shard)
                yield [content_of(item, self.task, names) for item in shard]

        with step("Predicting", len(source) if isinstance(source, list) and _are_texts(source) else None) as advance:
            for decisions in map_shards(self.judge, shards()):
                shard = sent.popleft()
                yield from zip(shard, self.predictions(shard, decisions, min_confidence), strict=True)
                advance(len(shard))

    def read(self, source: Any, read_options: dict[str, Any]) -> Iterator[Item]:
        """The items, with texts of the kind that it learnt from."""
        options = {"clean": self.clean} | read_options
        items = incoming_items(source, self.task, options, self.featuriser.field_names)
        return with_pages_extracted(items, options["clean"]) if self.pages else items

    def judge(self, contents: Sequence[Any], dense: Floats | None = None) -> Judgements:
        """For each text, or each token of each sentence. `dense` stands in for the encoder's vectors."""
        from regild.models.classifier.model import LabelModel, blocks
        from regild.models.classifier.probabilities import Judgements

        sparse = None
        if dense is None:
            dense, sparse = self.featuriser.transform(contents)
        if not isinstance(self.model, LabelModel):
            return Judgements.of_probabilities(self.model.probabilities(dense), self.task == "multi")
        sparse = self.featuriser.vocabulary.transform(contents) if sparse is None else sparse
        scores = (self.model.scores(dense[rows], sparse[rows]) for rows in blocks(len(dense)))
        return Judgements.joined([Judgements.of_scores(self.model.calibration, part) for part in scores])

    def predictions(
        self, items: Sequence[Item], decisions: Judgements, min_confidence: float, *, brief: bool = False
    ) -> list[Prediction]:
        """The decisions on these items' units, in words. `brief` leaves out the probabilities, which take room."""
        confidences = decisions.confidences.tolist()
        names: list[Any]
        tables: list[Any] = [None] * len(confidences)
        if not brief:
            tables = [dict(zip(self.labels, row, strict=True)) for row in decisions.probabilities.tolist()]
        if self.task == "multi":
            names = [sorted(self.labels[column] for column in np.flatnonzero(row)) for row in decisions.labels]
        else:
            names = [self.labels[column] for column in decisions.labels.tolist()]
        if self.task != "tokens":
            return [
                Prediction(str(item.id), name if confidence >= min_confidence else None, confidence, None, table)
                for item, name, confidence, table in zip(items, names, confidences, tables, strict=True)
            ]
        found, stop = [], 0
        for item in items:
            start, stop = stop, stop + len(content_of(item, self.task))
            tags, chances = names[start:stop], confidences[start:stop]
            if self.scheme:
                tags = iob.write_spans(iob.spans(tags), len(tags), self.scheme)
            kept = [tag if chance >= min_confidence else None for tag, chance in zip(tags, chances, strict=True)]
            label = kept if any(kept) or not kept else None
            found.append(
                Prediction(
                    str(item.id), label, min(chances, default=1.0), chances, None if brief else tables[start:stop]
                )
            )
        return found

    def save(self, path: str | os.PathLike[str]) -> None:
        """One NumPy archive, with no pickle and no text but the names of labels and fields."""
        from regild.models.classifier.model import LabelModel
        from regild.models.network import FittedNetwork

        if isinstance(self.model, LabelModel):
            arrays = self.model.to_arrays()
        elif isinstance(self.model, FittedNetwork):
            arrays = {f"network.{name}": getattr(self.model, name) for name in _NETWORK_ARRAYS}
        else:
            raise InputError("A scikit-learn model cannot be saved without pickle. Use the default model or 'network'.")
        header = {"regild": _FILE_VERSION, "task": self.task, "labels": self.labels, "scheme": self.scheme}
        header |= {"clean": self.clean, "pages": self.pages}
        arrays |= self.featuriser.to_arrays() | {"header": np.frombuffer(orjson.dumps(header), np.uint8)}
        with atomic_path(Path(path).expanduser()) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Classifier:
        from regild.features import Featuriser
        from regild.models.classifier.model import LabelModel
        from regild.models.network import FittedNetwork

        try:
            with Path(path).expanduser().open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as saved:
                arrays = dict(saved)
            header = orjson.loads(arrays["header"].tobytes())
            if header["regild"] != _FILE_VERSION:
                raise ValueError("another version of regild saved it")
            model: LabelModel | Fitted
            if "network.bias" in arrays:
                first, second, bias = (arrays[f"network.{name}"] for name in _NETWORK_ARRAYS)
                model = FittedNetwork(first, second, bias, header["task"] == "multi")
            else:
                model = LabelModel.from_arrays(arrays)
            featuriser = Featuriser.from_arrays(arrays)
            pages = header.get("pages", header["task"] != "tokens")  # the first files do not say
            return cls(header["task"], header["labels"], header["scheme"], featuriser, model, header["clean"], pages)
        except OSError as error:
            raise InputError(f"Cannot read the classifier {path}: {error.strerror or error}.") from error
        except (BadZipFile, ValueError, KeyError, TypeError, EOFError) as error:
            raise InputError(
                f"{path} is not a regild classifier, or is damaged ({error}). "
                "Make one with `regild save-classifier PROJECT -o FILE`."
            ) from error

    def __repr__(self) -> str:
        return f"<regild.Classifier, task {self.task!r}, {len(self.labels)} labels>"


def content_of(item: Item, task: TaskName, field_names: Sequence[str] = ()) -> Any:
    """A document's text or its fields' texts, or a sentence's tokens."""
    if field_names:
        if (item.fields or {}).keys().isdisjoint(field_names):
            raise InputError(
                f"The classifier learnt from the fields {', '.join(field_names)}, and item {item.id} does not have "
                f"them. Give rows with those columns, or dicts such as {dict.fromkeys(field_names, '...')}."
            )
        return item.field_texts(field_names)
    if task != "tokens":
        return item.text
    return item.text.split() if item.tokens is None else item.tokens


def check_confidence(min_confidence: float) -> None:
    if not 0 <= min_confidence <= 1:
        raise InputError(f"The least confidence is a share from 0 to 1, such as 0.8, not {min_confidence}.")


def _are_texts(members: Iterable[Any]) -> bool:
    return all(isinstance(member, str) for member in members)
