"""Entity spans under the IOB family of schemes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise, product
from typing import Literal, NamedTuple, TypeAlias

Scheme: TypeAlias = Literal["IOB1", "IOB2", "IOE2", "IOBES", "BILOU", "BMES", "BMEWO"]
Tags: TypeAlias = Sequence[str | None]

OUTSIDE = "O"
_OPENS, _CLOSES = frozenset("BSUW"), frozenset("ELSUW")
# The prefixes of an entity's first, middle and last token, and of one that is a single token.
_PREFIXES: dict[Scheme, str] = {
    "IOB1": "BIIB",
    "IOB2": "BIIB",
    "IOE2": "IIEE",
    "IOBES": "BIES",
    "BILOU": "BILU",
    "BMES": "BMES",
    "BMEWO": "BMEW",
}


class Span(NamedTuple):
    start: int
    stop: int
    kind: str


def split_tag(tag: str | None) -> tuple[str, str]:
    """(prefix, entity kind). Anything that is not an entity tag is ("O", "")."""
    if tag and len(tag) > 2 and tag[1] == "-" and tag[0] in "BIESLUMW":
        return tag[0], tag[2:]
    return OUTSIDE, ""


def spans(tags: Tags) -> list[Span]:
    """The entities in a sentence. A stray I- tag starts one."""
    found: list[Span] = []
    open_kind = ""
    for position, tag in enumerate(tags):
        prefix, kind = split_tag(tag)
        if kind and kind == open_kind and prefix not in _OPENS:
            found[-1] = Span(found[-1].start, position + 1, kind)
        elif kind:
            found.append(Span(position, position + 1, kind))
        open_kind = "" if prefix in _CLOSES else kind
    return found


def write_spans(entities: Iterable[Span], length: int, scheme: Scheme) -> list[str]:
    """Valid tags for a sentence whose entities do not overlap."""
    tags, previous = [OUTSIDE] * length, None
    for span in sorted(entities):
        first, middle, last, only = list(_PREFIXES[scheme])
        size = span.stop - span.start
        prefixes = [only] if size == 1 else [first, *[middle] * (size - 2), last]
        if scheme == "IOB1" and not (previous and (previous.stop, previous.kind) == (span.start, span.kind)):
            prefixes[0] = "I"
        tags[span.start : span.stop] = [f"{prefix}-{span.kind}" for prefix in prefixes]
        previous = span
    return tags


def invalid_positions(tags: Tags, scheme: Scheme) -> list[int]:
    """Positions whose tag the scheme forbids there. Untagged tokens, and those just after one, are not judged."""
    valid = write_spans(spans(tags), len(tags), scheme)
    return [
        position
        for position, tag in enumerate(tags)
        if tag is not None and tag != valid[position] and (position == 0 or tags[position - 1] is not None)
    ]


def detect_scheme(sentences: Iterable[Tags]) -> Scheme | None:
    """The scheme that most entities follow, or None when most tags are not entity tags.

    It goes by majority, because the tags that break the scheme are among the errors to be found.
    """
    tagged = list(sentences)
    prefixes: Counter[str] = Counter()
    for tag, count in Counter(chain.from_iterable(tagged)).items():
        if tag not in (None, OUTSIDE):
            prefixes[split_tag(tag)[0]] += count
    if 2 * prefixes[OUTSIDE] >= prefixes.total():
        return None
    starts = Counter(split_tag(tags[span.start])[0] for tags in tagged for span in spans(tags))
    if 2 * sum(prefixes[prefix] for prefix in _CLOSES) > starts.total():
        closing: tuple[Scheme, ...] = ("IOE2", "IOBES", "BILOU", "BMES", "BMEWO")
        return max(closing, key=lambda scheme: sum(prefixes[prefix] for prefix in set(_PREFIXES[scheme])))
    return "IOB1" if starts["I"] > starts["B"] else "IOB2"


def transitions(tags: Sequence[str | None], scheme: Scheme) -> list[list[bool]]:
    """Whether each tag may be followed by each other. The edge of a sentence counts as OUTSIDE."""
    allowed = {(OUTSIDE, OUTSIDE, True)}
    for sizes, gap, kind in product(product((1, 2, 4), repeat=3), (0, 1), "XY"):
        first, second, third = accumulate(sizes)
        entities = [
            Span(1, 1 + first, "X"),
            Span(1 + first, 1 + second, "X"),
            Span(1 + second + gap, 1 + third + gap, kind),
        ]
        written = write_spans(entities, third + gap + 2, scheme)
        allowed |= {(a, b, x == y) for (a, x), (b, y) in pairwise(map(split_tag, written))}
    parts = [split_tag(tag) for tag in tags]
    return [[(a, b, x == y) in allowed for b, y in parts] for a, x in parts]
