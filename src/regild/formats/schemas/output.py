"""Parts of the records that are written to a new file."""

from collections.abc import Iterator
from itertools import accumulate

from regild.corpus import iob
from regild.formats.base import OutputRow, Record, model_marks
from regild.formats.schemas.spans import CharSpan


def with_extras(own: Record, entry: OutputRow) -> Record:
    extras = {f"source_{name}" if name in own else name: value for name, value in entry.extras.items()}
    return own | extras | ({} if entry.confidence is None else model_marks(entry.confidence))


def token_starts(tokens: list[str]) -> Iterator[int]:
    return accumulate((len(token) + 1 for token in tokens), initial=0)


def char_spans(entry: OutputRow) -> list[CharSpan] | None:
    """A sentence's entities by character. A tag outside any IOB scheme is a span of one token."""
    item = entry.item
    if item.tokens is None or item.label is None:
        return None
    offsets = entry.spans
    if offsets is None:
        starts = list(token_starts(item.tokens))
        tags = [tag if tag in (None, iob.OUTSIDE) or iob.split_tag(tag)[1] else f"B-{tag}" for tag in item.label]
        offsets = [(starts[span.start], starts[span.stop] - 1, span.kind) for span in iob.spans(tags)]
    return [CharSpan(start, end, kind, item.text[start:end]) for start, end, kind in offsets]


def span_objects(entry: OutputRow) -> list[Record] | None:
    spans = char_spans(entry)
    return None if spans is None else [{"start": span.start, "end": span.end, "label": span.kind} for span in spans]
