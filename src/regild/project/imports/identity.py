"""Which of a source's records are items that it had before, and which ids the others get."""

import re
from collections import Counter
from collections.abc import Callable, Container, Hashable, Mapping, Sequence

from regild.corpus.item import Item, Label
from regild.project.imports.batch import Batch
from regild.project.sources.matching import NO_MATCH, SAME_TEXT_OVERLAP, Matching, is_mended, word_overlap
from regild.wording import listing

_CONFLICT_MARK = re.compile(r"#\d+$")
_NUMBER = re.compile(r"(\d+)'*$")


def is_capture(item: Item) -> bool:
    """A page that is known by its address, and so can be captured more than once."""
    return item.page is not None and item.page.url is not None and item.id == item.page.url


def match(
    records: Sequence[Item],
    old: Sequence[Item],
    labels: Sequence[Label | None],
    prefix: str,
    *,
    present: int,
    edited: bool,
) -> list[int]:
    """Each record's place in `old`, or NO_MATCH. A matched record takes the id that the project gave its item.

    The first `present` of the old items were in the file, with these `labels`. The others had left it.
    Only in an `edited` file do a record's neighbours tell which item a changed text was.
    """
    numbered = not any(record.id for record in records)
    old_ids = [_bare((item.id or "").removeprefix(prefix)) for item in old]
    new_ids = [record.id and _bare(record.id.removeprefix(prefix)) for record in records]
    matching = Matching(len(old), len(records))

    def pair(key: Callable[[str | None, Item, Label | None], Hashable], among: int) -> None:
        matching.by_key(
            lambda place: key(old_ids[place], old[place], labels[place]) if place < among else None,
            lambda place: key(new_ids[place], records[place], records[place].label),
        )

    for among in sorted({present, len(old)}):
        if not numbered:
            pair(lambda name, item, label: (name, item.text, str(label)), among)
            pair(lambda name, item, _: (name, item.text), among)
    for among in sorted({present, len(old)}):
        # Ids that count the rows shift when one is deleted, so a text counts for more than an id.
        pair(lambda _, item, label: None if item.page and not numbered else (item.text, str(label)), among)
        pair(lambda _, item, __: None if item.page and not numbered else item.text, among)
    # Where spans cut words, the tokens change with them.
    pair(lambda _, item, __: "".join(item.tokens or ()) or None, present)
    if numbered and edited:
        matching.by_neighbours(
            lambda first, second: first < present and is_mended(old[first].text, records[second].text)
        )
    elif not numbered:
        pair(lambda name, *_: name, present)
        # A number that is used again for another text is no return of the item that had it.
        pair(lambda name, *_: None if (name or "").isdecimal() else name, len(old))

    for record, name, place in zip(records, new_ids, matching.old_of, strict=True):
        if place != NO_MATCH and name in (None, old_ids[place]):
            record.id = old[place].id
        elif place != NO_MATCH and (old[place].id or "").startswith(prefix):
            record.id = f"{prefix}{record.id}"
    return matching.old_of


def _bare(item_id: str) -> str:
    return _CONFLICT_MARK.sub("", item_id) if "#" in item_id else item_id


def separate_conflicts(batch: Batch, fresh: Sequence[int], notes: list[str]) -> None:
    """Keep both texts of an id that one file uses twice, and report it. Only the `fresh` records change."""
    taken, chosen = {item.id for item in batch.items}, set(fresh)
    first = {item.id: record for record, item in enumerate(batch.items) if record not in chosen}
    uses: Counter[str] = Counter()
    conflicts = []
    for record in fresh:
        item = batch.items[record]
        if not item.id or is_capture(item):
            continue
        original, earlier = item.id, first.setdefault(item.id, record)
        if batch.items[earlier].text != item.text:
            while item.id in taken:
                uses[original] += 1
                item.id = f"{original}#{uses[original] + 1}"
            taken.add(item.id)
            place = batch.reading.place
            conflicts.append(f"{original!r} ({place(earlier)} and {place(record)}, now {item.id!r})")
    if conflicts:
        notes.append(
            f"Conflict in {batch.reading.name}: one id has different texts: {listing(conflicts, 5)}. "
            "Each is kept as an item of its own. If the wrong column was taken for the ids, use --id-column."
        )


def ids_name_same_items(
    records: Sequence[Item], others: Mapping[str, tuple[int, Item]], first_row: int, *, known_name: bool
) -> bool:
    """False when a file only happens to count its rows, or name its pages, as another did."""
    differing = alike = 0
    for item in records:
        if item.id and item.id in others and not is_capture(item):
            row, known = others[item.id]
            local_id = item.id.isdecimal() or (item.page is not None and not known_name)
            if known.text == item.text:
                alike += 1
            elif row >= first_row and item.page is None:
                return False  # files given together are parts of a corpus, not versions of it
            elif local_id and word_overlap(known.text, item.text) < SAME_TEXT_OVERLAP:
                differing += 1
            else:
                alike += 1
    return differing <= alike


def numbers(records: Sequence[Item], prefix: str, old: Sequence[Item]) -> dict[int, str]:
    """An id for each record that has none: its number in a new source, and otherwise the next that is unused."""
    missing = [place for place, record in enumerate(records) if not record.id]
    if not old or not missing:
        return {place: f"{prefix}{place + 1}" for place in missing}
    found = (_NUMBER.search(item.id or "") for item in old)
    last = max((int(number[1][-18:]) for number in found if number), default=0)
    return {place: f"{prefix}{number}" for number, place in enumerate(missing, last + 1)}


def unused(item_id: str, *taken: Container[str | None]) -> str:
    while any(item_id in ids for ids in taken):
        item_id += "'"
    return item_id
