"""A tagged sentence as a reviewer sees it: runs of tokens with one label each, and no IOB prefixes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from regild.corpus.iob import OUTSIDE, Scheme, Span, Tags, spans, split_tag, write_spans
from regild.errors import InputError


class Segment(NamedTuple):
    """Tokens `start` to `stop`, without `stop`. Under a scheme, `label` is an entity kind or "O"."""

    start: int
    stop: int
    label: str | None


def plain_name(tag: str, scheme: Scheme | None) -> str:
    """A tag without its prefix."""
    return (split_tag(tag)[1] or tag) if scheme else tag


def lone_tag(name: str, scheme: Scheme | None) -> str:
    """The tag of a one-token segment."""
    return write_spans([Span(0, 1, name)], 1, scheme)[0] if scheme and name != OUTSIDE else name


def segments(tags: Tags, scheme: Scheme | None) -> list[Segment]:
    """Each entity, and each other token, in order."""
    entities = [Segment(*span) for span in spans(tags)] if scheme else []
    inside = {position for entity in entities for position in range(entity.start, entity.stop)}
    others = [Segment(position, position + 1, tag) for position, tag in enumerate(tags) if position not in inside]
    return sorted([*entities, *others], key=lambda segment: segment.start)


def runs(positions: Iterable[int]) -> list[list[int]]:
    """Positions, grouped where they follow one another."""
    found: list[list[int]] = []
    for position in sorted(positions):
        if found and found[-1][-1] == position - 1:
            found[-1].append(position)
        else:
            found.append([position])
    return found


def retagged(
    tags: Tags, edits: Sequence[Segment], scheme: Scheme | None, confirmed: Iterable[int] = ()
) -> dict[int, str]:
    """The tags to record for the edited and confirmed positions, and for neighbours whose prefix must follow.

    A later edit overrides an earlier one. What an edit leaves of an entity stays an entity.
    """
    new, touched = list(tags), set(confirmed)
    for start, stop, label in edits:
        if not 0 <= start < stop <= len(tags) or not label or not label.strip():
            raise InputError(f"Tokens {start} to {stop} of a sentence of {len(tags)} cannot be labelled {label!r}.")
        new[start:stop] = [label] * (stop - start)
        touched.update(range(start, stop))
    if any(new[position] is None for position in touched):
        raise InputError("A token of this case has no tag yet. Give it one, or skip the case.")
    if scheme:
        before = entities = spans(tags)
        for edit in edits:
            entities = _overwritten(entities, edit)
        edited = {at for edit in edits for at in range(edit.start, edit.stop)}
        new = [
            # A tag that is foreign to the scheme stays until someone labels its token.
            tag if at in edited or split_tag(tags[at])[1] else tags[at]
            for at, tag in enumerate(write_spans(entities, len(tags), scheme))
        ]
        # Invalid tags elsewhere in the sentence are left alone, since no one has looked at them.
        untouched = write_spans(before, len(tags), scheme)
        reach = {at for span in before if touched.intersection(range(*span[:2])) for at in range(*span[:2])}
        touched.update(at for at, tag in enumerate(new) if tag != tags[at] and (at in reach or tag != untouched[at]))
    return {position: str(new[position]) for position in sorted(touched)}


def _overwritten(entities: list[Span], edit: Segment) -> list[Span]:
    pieces = [
        Span(start, stop, span.kind)
        for span in entities
        for start, stop in ((span.start, min(span.stop, edit.start)), (max(span.start, edit.stop), span.stop))
        if start < stop
    ]
    return pieces if edit.label == OUTSIDE else [*pieces, Span(edit.start, edit.stop, str(edit.label))]
