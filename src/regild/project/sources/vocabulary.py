"""What the label names in a file mean, once labels have been renamed."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any

from regild.corpus.item import Item, Label
from regild.corpus.tasks import names_in
from regild.project.state.ledger import Ledger
from regild.project.state.renames import DatedName


class Vocabulary:
    """A file's names mean what they did when it first had them, or when regild last wrote it.

    A stored name has one meaning for good. So a name that has come to mean another label is stored under an alias.
    """

    def __init__(self, ledger: Ledger, declared: Iterable[str]) -> None:
        self.new_aliases: dict[str, DatedName] = {}  # for the log
        self._ledger, self._renames = ledger, ledger.renames
        self._taken = {*ledger.index.space.names, *declared, *self._renames.aliases}
        self._stored: dict[DatedName, str] = {dated: alias for alias, dated in self._renames.aliases.items()}

    def dated(self, name: str, dates: Mapping[str, int]) -> DatedName:
        """`dates` are those of the names that the file is known to use. Any other is read as it would be today."""
        if name in dates or not self._renames.standing:
            return DatedName(name, dates.get(name, 0))
        return DatedName(name, self._renames.date_of(name, is_label=name in self._labels))

    def meaning(self, label: Label | None, dates: Mapping[str, int]) -> frozenset[str] | None:
        """The present names of one unit's label."""
        if label is None:
            return None
        return frozenset(self._renames.follow(*self.dated(name, dates)) for name in names_in(label))

    def names(self, code: int) -> frozenset[str] | None:
        """The same, for one of the ledger's codes."""
        label = self._ledger.space.decode(code)
        return None if label is None else frozenset(names_in(label))

    def dates_in(self, items: Iterable[Item], dates: Mapping[str, int]) -> dict[str, int]:
        """`dates`, with those of the other names that these items use."""
        names = {name for item in items for name in names_in(item.label)}
        return {**dates, **dict(self.dated(name, dates) for name in sorted(names))}

    def stored_item(self, item: Item, dates: Mapping[str, int]) -> Item:
        if not self._renames.standing and not self._renames.undone:
            return item
        return respelled(item, lambda name: self.stored(name, dates))

    def stored(self, name: str, dates: Mapping[str, int]) -> str:
        dated = self.dated(name, dates)
        if dated not in self._stored:
            if dated.since or name in self._renames.aliases or name in self.new_aliases:
                choices = (name if number == 1 else f"{name} ({number})" for number in count(1))
                name = next(choice for choice in choices if choice not in self._taken)
                self.new_aliases[name] = dated
            self._stored[dated] = name
            self._taken.add(name)
        return self._stored[dated]

    def present_name(self, stored: str) -> str:
        dated = self.new_aliases.get(stored)
        return self._renames.follow(*dated) if dated else self._renames.present_name(stored)

    def present_dates(self) -> dict[str, int]:
        """For a file that regild writes now."""
        return {name: self.dated(name, {}).since for name in self._labels}

    @cached_property
    def _labels(self) -> set[str]:
        return {label.name for label in self._ledger.label_table()}


def respelled(item: Item, spell: Callable[[str], str]) -> Item:
    """A copy, with each label name spelled anew."""
    label, votes = respelled_label([item.label, item.votes], spell)
    opinions = item.opinions and {name: respelled_label(opinion, spell) for name, opinion in item.opinions.items()}
    return replace(item, label=label, votes=votes, opinions=opinions)


def respelled_label(label: Any, spell: Callable[[str], str]) -> Any:
    """Also for an opinion, or a list of labels."""
    if isinstance(label, dict):
        return {spell(name): chance for name, chance in label.items()}
    return [respelled_label(part, spell) for part in label] if isinstance(label, list) else label and spell(label)
