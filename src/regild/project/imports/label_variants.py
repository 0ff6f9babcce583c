"""Document labels that differ only by letter case or surrounding spaces."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from regild.corpus.item import Item
from regild.corpus.labels import variant_key
from regild.corpus.tasks import names_in
from regild.wording import listing

_ACRONYM_LETTERS = 3


def merge_variants(items: Sequence[Item], established: Iterable[str], notes: list[str]) -> dict[str, str]:
    """Give each label one spelling in `items`, and return the variants that changed, with what they became.

    An established spelling always stays. Otherwise the commonest wins.
    """
    counts = Counter(name for item in items for label in (item.label, *(item.votes or ())) for name in names_in(label))
    kept = dict.fromkeys(established)
    spelling: dict[str, str] = {}
    for name in (*kept, *(name.strip() for name, _ in counts.most_common())):
        spelling.setdefault(variant_key(name), name)
    usual = {name: spelling[variant_key(name)] for name in counts if name not in kept}
    apart = {name: other for name, other in usual.items() if _may_be_two_words(name.strip(), other)}
    merged = {name: other for name, other in (usual | {name: name.strip() for name in apart}).items() if name != other}
    for item in items if merged else ():
        item.label = _respell(item.label, merged)
        item.votes = item.votes and [_respell(vote, merged) for vote in item.votes]
    if merged:
        notes.append(
            "Labels that differ only by case or spaces count as one: "
            f"{listing(f'{variant!r} as {name!r}' for variant, name in merged.items())}. "
            "To keep them apart, use --keep-label-variants (keep_label_variants=True)."
        )
    if apart:
        notes.append(
            "These labels stay apart, since one may be an acronym: "
            f"{listing(f'{name!r} and {other!r}' for name, other in apart.items())}. "
            "To merge two, use `regild labels --rename`."
        )
    return merged


def _may_be_two_words(first: str, second: str) -> bool:
    """As US and us are, or WHO and who."""
    upper, lower = sorted((first, second))
    return len(upper) <= _ACRONYM_LETTERS and upper.isupper() and lower.islower()


def _respell(label: Any, merged: dict[str, str]) -> Any:
    if isinstance(label, list):
        return list(dict.fromkeys(merged.get(name, name) for name in label))
    return merged.get(label, label)
