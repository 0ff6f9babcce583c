"""Character spans, and their way onto tokens and back."""

import json
import re
from bisect import bisect_left, bisect_right
from codecs import utf_16_le_encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, count, islice, pairwise
from typing import Any, NamedTuple

from regild.corpus import iob
from regild.formats import limits
from regild.formats.base import Record
from regild.formats.cells import BadRecordError, as_text, assign, cell, decoded, is_blank
from regild.formats.schemas.label_fields import LabelField
from regild.formats.schemas.label_syntax import LabelSyntax
from regild.formats.schemas.stored import stored_as

# Punctuation, symbols, emoji and Han characters are tokens alone. Words are defined by what they are not, because
# `\w` leaves out the vowel signs of Indic scripts.
_ALONE = (
    r"!-/:-@\[-`{-~¡-©«-±»¿،؛؟।॥\u2010-\u2027\u2030-\u205e\u20a0-\u20cf\u2190-\u2bff\u3001-\u303f\u3400-\u9fff"
    r"\uff01-\uff0f\uff1a-\uff20\U0001f000-\U0001faff"
)
_TOKEN = re.compile(rf"([^\s{_ALONE}]+|\S(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d\S)*)")
_KEYS = (
    ("start", "start_offset", "start_char", "begin"),
    ("end", "end_offset", "end_char"),
    ("label", "labels", "type", "entity", "entity_group", "tag"),
)


class CharSpan(NamedTuple):
    start: int
    end: int
    kind: str
    quote: str | None = None  # the words that the source says it covers
    raw: Any = None  # as the source wrote it; None for a new span


def span_keys(value: Any) -> list[Any] | None:
    """The keys, or positions, of a span's start, end and label; None if this is not a span."""
    if isinstance(value, dict):
        return _keys_among(tuple(value))
    if not isinstance(value, (list, tuple)) or len(value) != 3:
        return None
    if type(value[0]) is type(value[1]) is int:
        return [0, 1, 2]
    is_named = isinstance(value[2], str) and _offset(value[2]) is None
    return [0, 1, 2] if is_named and None not in map(_offset, value[:2]) else None


def _offset(value: Any) -> int | None:
    """Data frames write 3 as 3.0, and NumPy and web forms as "3"."""
    if type(value) is int:
        return value
    return int(text) if len(text := as_text(value)) < 19 and text.isdecimal() else None


@lru_cache(maxsize=256)
def _keys_among(present: tuple[str, ...]) -> list[Any] | None:
    keys = [next((key for key in choices if key in present), None) for choices in _KEYS]
    return None if None in keys else keys


def read_span(value: Any, raw: Any) -> CharSpan:
    keys = span_keys(value)
    start, end, kind = (value[keys[0]], value[keys[1]], value[keys[2]]) if keys else (None, None, None)
    if type(kind) is not str:
        kind = kind[0] if isinstance(kind, list) and kind else kind
        kind = "" if isinstance(kind, (list, dict)) else as_text(kind)
    if type(start) is not int or type(end) is not int:
        start, end = _offset(start), _offset(end)
    if start is None or end is None or not kind.strip():
        raise BadRecordError(f"{as_text(value)[:80]} is not a span with a start, an end and a label. Mend it.")
    quote = value.get("text") if isinstance(value, dict) else None
    return CharSpan(start, end, kind, quote if isinstance(quote, str) else None, raw)


def relabelled(value: Any, kind: str) -> Any:
    """A span as it was written, under another label."""
    if read_span(value, None).kind == kind:
        return value
    if not isinstance(value, dict):
        return [*value[:2], _like(value[2], kind)]
    key = next(key for key in _KEYS[2] if key in value)
    return value | {key: _like(value[key], kind)}


def _like(old: Any, kind: str) -> Any:
    """A span's label in the type of the one that was there: a name, a number, or the first of a list."""
    if isinstance(old, list):
        return [kind, *old[1:]]
    return LabelSyntax(value_type="int").typed(kind) if type(old) is int else kind


@stored_as("SpanList")
@dataclass
class SpanList(LabelField):
    """A column of spans: triples as doccano writes them, or objects."""

    example: Any = None  # one of the source's spans, without its words, for new ones to look like

    spans = True

    @property
    def consulted(self) -> list[str]:
        return [self.column, "tokens", "relations"]

    def _listed(self, record: Record) -> list[Any] | None:
        value = cell(record, self.column)
        if isinstance(value, list) or isinstance(value := decoded(value), list):
            return value
        if is_blank(value):
            return None
        raise BadRecordError(f"{self.column!r} holds {as_text(value)[:60]!r}, which is not a list of spans. Mend it.")

    def own(self, record: Record) -> list[Any] | None:
        listed = self._listed(record)
        return None if listed is None else [read_span(value, value) for value in listed if not _refused(value)]

    def write(self, record: Record, label: Any) -> Record:
        values = [self._new(span, record) if span.raw is None else relabelled(span.raw, span.kind) for span in label]
        before = listed if isinstance(listed := decoded(cell(record, self.column)), list) else []
        values += filter(_refused, before)
        patch = _tend_ids(record, before, values) or _tend_relations(record, label)
        return patch | assign(
            record, self.column, values if self.holds_lists else json.dumps(values, ensure_ascii=False)
        )

    def _new(self, span: CharSpan, record: Record) -> Any:
        example = self.example or {"start": 0, "end": 0, "label": ""}
        if isinstance(example, list):
            return [span.start, span.end, _like(example[2], span.kind)]
        keys = span_keys(example)
        assert keys is not None  # only a span becomes the example
        start, end, kind = keys
        known: dict[Any, Any] = {start: span.start, end: span.end, "text": span.quote}
        known[kind] = _like(example[kind], span.kind)
        if offsets := token_offsets(record):
            known["token_start"] = max(0, bisect_right([first for first, _ in offsets], span.start) - 1)
            known["token_end"] = min(len(offsets) - 1, bisect_left([last for _, last in offsets], span.end))
        return {key: known[key] for key in example if key in known}


def _tend_ids(record: Record, before: list[Any], after: list[Any]) -> Record:
    """Where spans are numbered, as in doccano: number the new ones, and drop the relations of those that are gone."""
    old = {span["id"] for span in before if isinstance(span, dict) and type(span.get("id")) is int}
    if not old:
        return {}
    numbers = count(max(old) + 1)
    after[:] = [{"id": next(numbers)} | span if isinstance(span, dict) and "id" not in span else span for span in after]
    gone = [number for number in old if all(span.get("id") != number for span in after if isinstance(span, dict))]
    if not gone or not isinstance(relations := record.get("relations"), list):
        return {}
    broken = [
        one for one in relations if isinstance(one, dict) and (one.get("from_id") in gone or one.get("to_id") in gone)
    ]
    return {"relations": [relation for relation in relations if relation not in broken]}


def _tend_relations(record: Record, spans: list[CharSpan]) -> Record:
    """Prodigy's relations repeat the spans that they join, so they follow them, or go with them."""
    relations, kinds = record.get("relations"), dict[Any, str]((span[:2], span.kind) for span in spans)
    if not isinstance(relations, list):
        return {}
    kept = []
    for relation in relations:
        ends = {key: relation.get(key) for key in ("head_span", "child_span") if isinstance(relation, dict)}
        ends = {key: end for key, end in ends.items() if isinstance(end, dict) and end.get("label")}
        found = {key: kinds.get((_offset(end.get("start")), _offset(end.get("end")))) for key, end in ends.items()}  # type: ignore[union-attr]
        if None not in found.values():
            kept.append(relation | {key: relation[key] | {"label": found[key]} for key in ends} if ends else relation)
    return {} if kept == relations else {"relations": kept}


def _refused(value: Any) -> bool:
    return isinstance(value, dict) and value.get("answer", "accept") != "accept"


def token_offsets(record: Record) -> list[tuple[int, int]]:
    """The record's own tokens, where it lists them with offsets as Prodigy does."""
    tokens = record.get("tokens")
    if not isinstance(tokens, list) or not all(isinstance(token, dict) for token in tokens):
        return []
    offsets: list[Any] = [(_offset(token.get("start")), _offset(token.get("end"))) for token in tokens]
    return [] if None in chain.from_iterable(offsets) else offsets


class Sentence:
    """A text cut into tokens, so that every span starts and ends with one."""

    def __init__(
        self, text: str, spans: Sequence[CharSpan], given: list[tuple[int, int]], *, utf16: bool = False
    ) -> None:
        self.text = text
        # Where each code point starts, when the source counts an emoji as two.
        self._units = _utf16_offsets(text) if _counts_utf16(text, spans, usually=utf16) else None
        if given and _are_in_order(given, len(text)):
            self.starts, self.ends = [start for start, _ in given], [end for _, end in given]
            self.tokens = [text[start:end] for start, end in given]
        else:
            # Splitting gives gaps and tokens by turns, so the running length gives starts and ends by turns.
            pieces = _TOKEN.split(text, limits.SENTENCE_TOKENS + 1)
            if len(pieces) // 2 > limits.SENTENCE_TOKENS:
                raise limits.too_many_tokens()
            edges = list(accumulate(map(len, pieces)))
            self.starts, self.ends, self.tokens = edges[:-1:2], edges[1::2], pieces[1::2]
        for span in spans:
            for point in self.points(span):
                token = bisect_left(self.starts, point) - 1
                if token >= 0 and point < self.ends[token]:
                    self._cut(token, point)

    def holds(self, span: CharSpan) -> bool:
        return 0 <= span.start <= span.end <= self._written(len(self.text))

    def _cut(self, token: int, point: int) -> None:
        self.tokens[token : token + 1] = self.text[self.starts[token] : point], self.text[point : self.ends[token]]
        self.starts.insert(token + 1, point)
        self.ends.insert(token, point)

    def points(self, span: CharSpan) -> tuple[int, int]:
        """A span's start and end in code points."""
        if self._units:
            return bisect_left(self._units, span.start), bisect_left(self._units, span.end)
        return span[:2]

    def _written(self, point: int) -> int:
        return self._units[point] if self._units else point

    def misquotes(self, spans: Iterable[CharSpan]) -> bool:
        quoting = [span for span in spans if span.quote is not None]
        return bool(quoting) and not all(_matches(self.text[slice(*self.points(span))], span.quote) for span in quoting)

    def _covered(self, span: CharSpan) -> iob.Span:
        start, end = self.points(span)
        return iob.Span(bisect_left(self.starts, start), bisect_right(self.ends, end), span.kind)

    def place(self, spans: Sequence[CharSpan]) -> dict[iob.Span, CharSpan]:
        """The spans that tags can show. Of two that overlap, the longer is shown."""
        placed, taken = {}, bytearray(len(self.tokens))
        for span in sorted(spans, key=lambda span: span.start - span.end) if len(spans) > 1 else spans:
            first, stop, _ = found = self._covered(span)
            if first < stop and taken.find(1, first, stop) < 0:
                taken[first:stop] = b"\1" * (stop - first)
                placed[found] = span
        return placed

    def tags(self, placed: Iterable[iob.Span]) -> list[str]:
        return iob.write_spans(placed, len(self.tokens), "IOB2")

    def spans_for(self, tags: iob.Tags, before: Sequence[CharSpan]) -> list[CharSpan]:
        """The spans that these tags mean. One that covers the same tokens as before keeps its offsets and place."""
        whole = [tag if tag in (None, "", iob.OUTSIDE) or iob.split_tag(tag)[1] else f"I-{tag}" for tag in tags]
        wanted = {span[:2]: span.kind for span in iob.spans(whole)}
        shown, after = {found: found[:2] for found in self.place(before)}, []
        for span in before:
            found = self._covered(span)  # a span that is listed twice shares its twin's fate
            if found not in shown:
                after.append(span)
            elif shown[found] in wanted:
                after.append(span._replace(kind=wanted[shown[found]]))
        covered = set(map(self._covered, after))
        for (first, stop), kind in wanted.items():
            if iob.Span(first, stop, kind) not in covered:
                start, end = self.starts[first], self.ends[stop - 1]
                after.append(CharSpan(self._written(start), self._written(end), kind, self.text[start:end]))
        in_order = all(left.start <= right.start for left, right in pairwise(before))
        return sorted(after, key=lambda span: span.start) if in_order else after


def _are_in_order(tokens: list[tuple[int, int]], length: int) -> bool:
    edges = [0, *chain.from_iterable(tokens), length]
    return edges == sorted(edges) and all(start < end for start, end in tokens)


def _matches(covered: str, quote: str | None) -> bool:
    # Label Studio writes a line break in a quote as a backslash and an n.
    return quote is None or covered == quote or covered.replace("\\n", " ").split() == quote.replace("\\n", " ").split()


def has_astral(text: str) -> bool:
    """Whether a character, such as an emoji, takes two units of UTF-16."""
    return not text.isascii() and len(utf_16_le_encode(text, "surrogatepass")[0]) > 2 * len(text)


def _utf16_offsets(text: str) -> list[int]:
    return list(accumulate((1 + (letter > "\uffff") for letter in text), initial=0))


def _counts_utf16(text: str, spans: Sequence[CharSpan], *, usually: bool) -> bool:
    """What the spans' quotes and the text's length tell, or else what is usual in the file."""
    if not has_astral(text):
        return False
    by_points = all(span.end <= len(text) and _matches(text[span.start : span.end], span.quote) for span in spans)
    units = _utf16_offsets(text)
    covered = (text[bisect_left(units, span.start) : bisect_left(units, span.end)] for span in spans)
    by_units = all(_matches(words, span.quote) for words, span in zip(covered, spans, strict=True))
    return by_units and (usually or not by_points)


def utf16_gain(text: str, spans: Sequence[CharSpan]) -> int:
    """How many more of the spans start and end with a word when their offsets count UTF-16 units."""
    units, words = _utf16_offsets(text), [word.span() for word in islice(_TOKEN.finditer(text), limits.SENTENCE_TOKENS)]

    def aligned(edges: list[tuple[int, int]]) -> int:
        starts, ends = {start for start, _ in edges}, {end for _, end in edges}
        return sum(span.start in starts and span.end in ends for span in spans)

    return aligned([(units[start], units[end]) for start, end in words]) - aligned(words)
