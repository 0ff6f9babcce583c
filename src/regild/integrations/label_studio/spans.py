"""A sentence's tags as character spans, and back."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from regild.corpus import iob
from regild.formats.schemas.spans import CharSpan, Sentence


def to_spans(text: str, tokens: Sequence[str], tags: iob.Tags, scheme: iob.Scheme | None) -> list[CharSpan]:
    """Under a scheme, a span for each entity. Otherwise one for each tagged token."""
    sentence = _sentence(text, tokens)
    runs = iob.spans(tags) if scheme else [iob.Span(at, at + 1, tag) for at, tag in enumerate(tags) if tag]
    places = ((sentence.starts[run.start], sentence.ends[run.stop - 1], run.kind) for run in runs)
    return [CharSpan(start, end, kind, text[start:end]) for start, end, kind in places if start < end]


def to_tags(text: str, tokens: Sequence[str], spans: Sequence[CharSpan], scheme: iob.Scheme | None) -> list[str | None]:
    """A span that covers part of a token covers all of it. Without a scheme, a token outside every span has no tag."""
    sentence, offsets = _sentence(text, tokens), Sentence(text, spans, [])
    widened = []
    # Drawing over a span leaves the old one in place, so of two that are equally long the later wins.
    for span in reversed(spans):
        start, end = offsets.points(span)
        first, stop = bisect_right(sentence.ends, start), bisect_left(sentence.starts, end)
        if first < stop:
            widened.append(CharSpan(sentence.starts[first], sentence.ends[stop - 1], span.kind))
    runs = sentence.place(widened)
    if scheme:
        return list(iob.write_spans(runs, len(tokens), scheme))
    kinds = {position: run.kind for run in runs for position in range(run.start, run.stop)}
    return [kinds.get(position) for position in range(len(tokens))]


def _sentence(text: str, tokens: Sequence[str]) -> Sentence:
    """`text` has the tokens' characters, with any white space."""
    letters = [at for at, letter in enumerate(text) if not letter.isspace()] + [len(text)]
    places, done = [], 0
    for token in tokens:
        length = len("".join(token.split()))
        places.append((letters[done], letters[done + length - 1] + 1 if length else letters[done]))
        done += length
    return Sentence(text, [], places)
