"""Which items are duplicates of one another."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np

from regild.arrays import Ints
from regild.progress import step
from regild.project.state.follower import StoredCorpus
from regild.store.pages import pages

DuplicateKind: TypeAlias = Literal["bytes", "text", "tree", "near"]
# A tag tree that more of the corpus shares is a site's layout. As one family it would leave nothing to split.
LAYOUT_SHARE, LAYOUT_PAGES = 0.05, 3


def families(corpus: StoredCorpus) -> Ints:
    """For each item, a number that its duplicates and its other snapshots share."""
    from regild.features.minhash import join_groups  # slow to import

    index = corpus.index
    rows, trees = np.arange(len(index)), keys(corpus, "tree")
    is_layout = np.bincount(trees)[trees] > max(LAYOUT_PAGES, LAYOUT_SHARE * len(index))
    snapshots = rows.copy()
    snapshots[~index.live] = [index.latest(row) for row in rows[~index.live].tolist()]
    return join_groups(keys(corpus, "near"), np.where(is_layout, -1 - rows, trees), snapshots)


def keys(corpus: StoredCorpus, kind: DuplicateKind) -> Ints:
    """For each item, a number from zero that its duplicates of this kind share."""
    if kind == "text":
        return corpus.index.copies
    if kind == "near":
        return corpus.cached(_near_keys)
    return corpus.cached(_page_keys)[kind]


def _page_keys(corpus: StoredCorpus) -> dict[str, Ints]:
    """Equal pages share the row of the first of them. Any other item has its own."""
    size = len(corpus.index)
    by_bytes, by_tree = np.arange(size), np.arange(size)
    first: dict[tuple[str, str], int] = {}
    with corpus.database.read() as connection:
        for row, page in pages(connection, size):
            by_bytes[row] = first.setdefault(("bytes", page.bytes_key), row)
            by_tree[row] = first.setdefault(("tree", page.tree_key), row)
    return {"bytes": by_bytes, "tree": by_tree}


def _near_keys(corpus: StoredCorpus) -> Ints:
    from regild.features.cache import Arrays, cached_arrays  # slow to import
    from regild.features.minhash import near_groups, signatures
    from regild.features.view_cache import ViewCache

    copies, content = corpus.index.copies, corpus.content

    def sign(done: int) -> Iterator[tuple[int, Arrays]]:
        with step("Finding near duplicates", len(content) - done) as advance:
            yield len(content) - done, {"signatures": signatures(content.texts(done), advance)}

    def compute() -> Arrays:
        signed = ViewCache(corpus.edition_folders("signatures"), len(content)).grown("minhash", "1", sign)["signatures"]
        firsts = np.sort(np.unique(copies, return_index=True)[1])
        by_copy = np.empty(len(firsts), np.int32)
        by_copy[copies[firsts]] = near_groups(signed[firsts])
        return {"groups": by_copy[copies]}

    return cached_arrays(corpus.derived_path("near.arrays"), compute)["groups"]
