"""spaCy's .spacy files and Doc objects, read and written by spaCy itself."""

import importlib
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from regild.corpus import iob
from regild.corpus.tasks import names_in
from regild.errors import InputError, RegildError
from regild.formats import limits
from regild.formats.base import Original, OutputRow, ReadOptions, Record, model_marks
from regild.formats.containers.base import Patches, Table
from regild.formats.names import quoted
from regild.formats.protocol import Format, Output
from regild.formats.schemas.content import find_id
from regild.formats.schemas.label_fields import LabelColumn
from regild.formats.schemas.label_syntax import LabelSyntax
from regild.formats.schemas.profile import LABEL_FLAG, TableProfile
from regild.formats.schemas.schema import Schema
from regild.formats.streams import open_raw

_TOKEN_ATTRIBUTES = ("tag", "pos", "dep")
_LABEL_COLUMNS = ("ents", "cats", *_TOKEN_ATTRIBUTES)
_OWN_COLUMNS = ("text", "tokens", *_LABEL_COLUMNS)


def _spacy() -> Any:
    try:
        return importlib.import_module("spacy")
    except ImportError as error:
        raise RegildError("spaCy's format needs spaCy. Install it with: pip install 'regild[spacy]'") from error


def pack_docs(docs: Any) -> bytes:
    """Doc objects, or a DocBin, as a .spacy file."""
    if not hasattr(docs, "get_docs"):
        docs = _spacy().tokens.DocBin(docs=docs, store_user_data=True)
    return bytes(docs.to_bytes())


def load_docs(name: str, original: Original, vocab: Any = None) -> list[Any]:
    spacy = _spacy()
    with open_raw(original) as file:
        data = file.read()
    try:
        unpacker, size = zlib.decompressobj(), 0
        piece = unpacker.decompress(data, 1 << 22)
        while piece:
            limits.check_whole(name, len(data), size := size + len(piece))
            piece = unpacker.decompress(unpacker.unconsumed_tail, 1 << 22)
        return list(spacy.tokens.DocBin().from_bytes(data).get_docs(spacy.vocab.Vocab() if vocab is None else vocab))
    except (zlib.error, ValueError, LookupError, TypeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{name} cannot be read as spaCy's DocBin ({str(error)[:200]}). Save it again.") from error


class DocBin(Table):
    unit = "doc"

    @cached_property
    def _docs(self) -> list[Any]:
        return load_docs(self.name, self.original)

    @cached_property
    def _records(self) -> list[Record]:
        return list(map(_record, self._docs))

    def inspect(self, options: ReadOptions) -> None:
        self.settings = {"columns": list(dict.fromkeys(column for record in self._records for column in record))}
        if groups := {key for doc in self._docs for key, spans in doc.spans.items() if spans}:
            self.notes.append(f"The span groups {quoted(sorted(groups))} are not reviewed, and export as they came.")

    def rows(self, only: Collection[str] | None = None) -> Iterator[tuple[int, Record]]:
        return enumerate(self._records, 1)

    def rewrite(self, patches: Patches, target: Path) -> None:
        docs = self._docs
        known = dict.fromkeys((name for doc in docs for name in doc.cats), 0.0)
        new = {
            name: 0.0 for patch in patches.values() for name in names_in((patch or {}).get("cats")) if name not in known
        }
        for row, doc in enumerate(docs):
            doc.cats = doc.cats and doc.cats | new
            for column, value in (patches.get(row) or {}).items():
                _annotate(doc, column, value, doc.cats or known | new)
        target.write_bytes(pack_docs(doc for row, doc in enumerate(docs) if patches.get(row, {}) is not None))


def _record(doc: Any) -> Record:
    record = {key: value for key, value in doc.user_data.items() if isinstance(key, str) and key not in _OWN_COLUMNS}
    record |= {"text": doc.text, "tokens": [token.text for token in doc]}
    if doc.has_annotation("ENT_IOB"):
        tags = (f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type_ else token.ent_iob_ for token in doc)
        record["ents"] = [None if tag in ("", "B") else tag for tag in tags]  # missing, or blocked
    if doc.cats:
        record["cats"] = [name for name, score in doc.cats.items() if score >= 0.5]
    present = (name for name in _TOKEN_ATTRIBUTES if doc.has_annotation(name.upper()))
    return record | {name: [getattr(token, f"{name}_") or None for token in doc] for name in present}


def _annotate(doc: Any, column: str, value: Any, cats: Iterable[str]) -> None:
    if column == "cats":
        chosen = names_in(value)
        doc.cats = {} if value is None else {name: float(name in chosen) for name in [*cats, *chosen]}
    elif column == "ents":
        tags = [
            tag if tag in (None, iob.OUTSIDE) or iob.split_tag(tag)[1] else f"I-{tag}"
            for tag in value or [None] * len(doc)
        ]
        old = {(span.start, span.end, span.label_): span for span in doc.ents}  # these keep their links
        spans = [old.get(span) or _spacy().tokens.Span(doc, *span) for span in iob.spans(tags)]
        untagged = [at for at, tag in enumerate(tags) if tag is None]
        blocked = {at for at in untagged if doc[at].ent_iob_ == "B" and not doc[at].ent_type_}
        missing = [doc[at : at + 1] for at in untagged if at not in blocked]
        doc.set_ents(spans, missing=missing, blocked=[doc[at : at + 1] for at in blocked])
    elif column in _TOKEN_ATTRIBUTES:
        for token, tag in zip(doc, value or [None] * len(doc), strict=True):
            try:
                setattr(token, f"{column}_", tag or "")
            except ValueError:
                raise InputError(f"spaCy allows no {column} {tag!r}. Export to .jsonl instead.") from None
    else:
        doc.user_data[column] = value


def _find_schema(profile: TableProfile) -> Schema | None:
    if not isinstance(profile.table, DocBin):
        return None
    task, asked = profile.options.task, profile.options.label_column
    fitting = [name for name in _LABEL_COLUMNS if task is None or (name == "cats") != (task == "tokens")]
    present = [name for name in fitting if any(set(value) - {iob.OUTSIDE, None} for value in profile.examples(name))]
    if asked and asked not in fitting:
        raise profile.error(
            f"spaCy's documents have no labels in {asked!r}. Give {LABEL_FLAG} one of: {quoted(fitting)}."
        )
    column = asked or next(iter(present), "ents" if task == "tokens" else "cats")
    if not asked and len(present) > 1:
        profile.note(f"The labels were taken from {column!r}. For {quoted(present[1:])}, use {LABEL_FLAG}.")
    profile.taken.update(_OWN_COLUMNS)
    labels = LabelColumn(column, syntax=LabelSyntax("list"))
    if column != "cats":
        return Schema(labels, "tokens", find_id(profile), tokens_column="tokens")
    counts = {len(value) for value in profile.values(column) if value is not None}
    return Schema(
        labels, task or (None if not counts else "single" if counts == {1} else "multi"), find_id(profile), ["text"]
    )


def _write(entries: Iterable[OutputRow], output: Output) -> None:
    spacy, entries = _spacy(), list(entries)
    nlp = spacy.blank("xx")
    nlp.max_length = limits.RECORD_CHARACTERS
    labels = sorted({name for entry in entries for name in names_in(entry.item.label)})
    are_entities = any(iob.split_tag(name)[1] for name in labels) or labels == [iob.OUTSIDE]
    column = (
        "ents"
        if are_entities
        else "pos"
        if output.label_column.lower() in ("upos", "pos") and set(labels) <= spacy.parts_of_speech.IDS.keys()
        else "tag"
    )

    def docs() -> Iterator[Any]:
        for entry in entries:
            item = entry.item
            if item.tokens is None:
                doc = nlp.make_doc(item.text)
                _annotate(doc, "cats", item.label, labels)
            else:
                words, spaces, tags = _words(entry)
                doc = spacy.tokens.Doc(nlp.vocab, words, spaces)
                _annotate(doc, column, tags, ())
            doc.user_data |= {"id": item.id} | ({} if entry.confidence is None else model_marks(entry.confidence))
            yield doc

    output.path.write_bytes(pack_docs(docs()))


def _words(entry: OutputRow) -> tuple[list[str], list[bool], list[str | None]]:
    """An item's words, whether a space follows each, and their tags. In spaCy, any other white space is a word."""
    item, at = entry.item, 0
    words, spaces, tags = list[str](), list[bool](), list[str | None]()
    for token, tag in zip([*(item.tokens or ()), None], chain(item.label or (), repeat(None)), strict=False):
        start = len(item.text) if token is None else item.text.index(token, at)
        gap = item.text[at:start]
        if words and gap.startswith(" ") and not spaces[-1]:
            spaces[-1], gap = True, gap[1:]
        inside = tag if iob.split_tag(tag)[0] == "I" else iob.OUTSIDE if entry.by_spans and item.label else None
        for word, its_tag in ((gap, inside), (token, tag)):
            if word:
                words.append(word)
                spaces.append(False)
                tags.append(its_tag)
        at = start + len(token or "")
    return words, spaces, tags


FORMAT = Format(DocBin, find_schema=_find_schema, write_items=_write)
