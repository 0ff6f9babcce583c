from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st
from support import ListContent

from regild.corpus.item import Item
from regild.project.review.word_index import FoldedTexts, fold

LETTERS = "aAbß.*é€ \n"


@given(st.lists(st.text(LETTERS, max_size=8), max_size=6), st.text(LETTERS + "\0\ud800", min_size=1, max_size=3))
def test_joined_texts_find_what_a_search_of_each_would(texts, term):
    content = ListContent([Item(None, text) for text in texts])
    found = FoldedTexts(SimpleNamespace(content=content, derived_path=lambda _: None)).rows_with(fold(term))
    assert found.tolist() == [row for row, text in enumerate(texts) if fold(term) in fold(text)]
