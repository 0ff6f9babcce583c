"""Document labels that differ only by letter case or surrounding spaces."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from regild.corpus.item import Item
from regild.corpus.labels import variant_key
from regild.corpus.tasks import names_in


def merge_variants(items: Sequence[Item], established: Iterable[str]) -> dict[str, str]:
    """Give each label one spelling in `items`, and return the variants that changed, with what they became.

    An established spelling always stays. Otherwise the commonest wins.
    """
    counts = Counter(name for item in items for label in (item.label, *(item.votes or ())) for name in names_in(label))
    kept = dict.fromkeys(established)
    spelling: dict[str, str] = {}
    for name in (*kept, *(name.strip() for name, _ in counts.most_common())):
        spelling.setdefault(variant_key(name), name)
    merged = {
        name: spelling[variant_key(name)] for name in counts if name not in kept and spelling[variant_key(name)] != name
    }
    for item in items if merged else ():
        item.label = _respell(item.label, merged)
        item.votes = item.votes and [_respell(vote, merged) for vote in item.votes]
    return merged


def _respell(label: Any, merged: dict[str, str]) -> Any:
    if isinstance(label, list):
        return list(dict.fromkeys(merged.get(name, name) for name in label))
    return merged.get(label, label)
