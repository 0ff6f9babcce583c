import pytest
from support import require_module

from regild import InputError

TREEBANK = """\
# newdoc id = d1
# sent_id = s1
# text = Dilo.
1-2	Dilo	_	_	_	_	_	_	_	SpaceAfter=No
1	Di	decir	VERB	v	Mood=Imp	0	root	_	_
2	lo	él	PRON	p	_	1	obj	_	_
2.1	va	ir	VERB	v	_	_	_	1:conj	_
3	#	#	PUNCT	f	_	1	punct	_	_

# sent_id = s2
1	10 000	10 000	NUM	_	_	0	root	_	_
2	_	_	_	_	_	1	dep	_	_

"""
NEWS = """\
-DOCSTART- -X- -X- O

Ana NNP I-NP I-PER
Ruiz  NNP I-NP I-PER
# # I-NP O

left VBD I-VP O
"""


@pytest.mark.parametrize(
    "content",
    [TREEBANK, TREEBANK.replace("\n", "\r\n"), "\ufeff" + TREEBANK, TREEBANK.rstrip(), "\n" + TREEBANK + " \n\n"],
)
def test_a_treebank_differs_only_in_the_corrected_cell(load, content):
    file = load("a.conllu", content)
    assert file.rows == [("s1", "Di lo #", ["VERB", "PRON", "PUNCT"]), ("s2", "10 000 _", ["NUM", None])]
    assert file.text({}) == content
    assert file.text({0: ["VERB", "DET", "PUNCT"], 1: ["X", None]}) == content.replace("PRON", "DET").replace(
        "NUM", "X"
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("comments", [True, False])
def test_a_sentence_starts_where_the_numbers_do(load, monkeypatch, line_end, comments):
    monkeypatch.setattr("regild.formats.limits.SENTENCE_TOKENS", 12)  # the limit is not on the whole file
    lines = [line for line in TREEBANK.splitlines() if comments or not line.startswith("#")]
    first, second = (part.replace("\n", line_end) + line_end for part in "\n".join(lines).strip().split("\n\n"))
    lone = "1\tHi\thi\tINTJ\t_\t_\t0\troot\t_\t_" + line_end
    parts = [lone, lone, second, first, second, first, lone]
    file = load("a.conllu", "\ufeff" + "".join(parts))
    assert file.rows == load("a.conllu", line_end.join(parts)).rows and len(file.rows) == 7
    parts[3:5] = [first.replace("PRON", "DET")]
    assert file.text({3: ["VERB", "DET", "PUNCT"], 4: None}) == "\ufeff" + "".join(parts)


@pytest.mark.parametrize(
    ("numbers", "texts"),
    [
        ("123123", ["a b c", "d e f"]),
        ("121456", ["a b c d e f"]),
        ("111111", ["a b c d e f"]),
        ("012345", ["a b c d e f"]),
    ],
)
def test_numbered_columns_are_cut_only_where_they_count_words_anew(load, numbers, texts):
    content = "".join(f"{number} {word} O\n" for number, word in zip(numbers, "abcdef", strict=True))
    assert [item.text for item in load("a.conll", content).items] == texts


def test_a_stray_line_leaves_a_comment_with_its_sentence(load):
    file = load("a.conllu", TREEBANK.replace("\n\n# sent_id = s2", "\n# sent_id = s2\nstray"))
    assert file.rows == load("a.conllu", TREEBANK).rows


def test_words_agree_with_an_independent_parser(load):
    sentences = require_module("conllu").parse(TREEBANK)
    words = [[word for word in sentence if isinstance(word["id"], int)] for sentence in sentences]
    file = load("a.conllu", TREEBANK, label_column="deprel")
    assert [item.tokens for item in file.items] == [[word["form"] for word in sentence] for sentence in words]
    assert file.labels == [[word["deprel"] for word in sentence] for sentence in words]


def test_any_column_can_hold_the_tags(load):
    assert load("a.conllu", TREEBANK, label_column="XPOS").labels == [["v", "p", "f"], None]
    assert load("a.conllu", TREEBANK, label_column="feats").labels[0] == ["Mood=Imp", "_", "_"]
    assert load("a.conll", NEWS, label_column="2").labels == [["NNP", "NNP", "#"], ["VBD"]]


def test_a_removed_sentence_leaves_its_document_mark(load):
    assert load("a.conllu", TREEBANK).text({0: None}) == "# newdoc id = d1\n" + TREEBANK.partition("\n\n")[2]


@pytest.mark.parametrize("name", ["a.conll", "train.txt", "eng.testa", "a.tsv"])
def test_columns_under_any_name(load, name):
    file = load(name, NEWS)
    assert file.rows == [(None, "Ana Ruiz #", ["I-PER", "I-PER", "O"]), (None, "left", ["O"])]
    assert file.text({0: ["I-PER", "O", "O"]}) == NEWS.replace("I-PER\n#", "O\n#")


def test_label_studios_columns_and_a_header(load):
    assert load("a.conll", "-DOCSTART- -X- O\nAna -X- _ B-PER\nleft -X- _ O\n").labels == [["B-PER", "O"]]
    assert load("a.tsv", "token\ttag\nAna\tB-PER\nleft\tO\n\nSo\tO\n").labels == [["B-PER", "O"], ["O"]]


def test_a_models_tags_are_marked_in_a_comment(load):
    text = load("a.conllu", TREEBANK).text({1: ["NUM", "X"]}, {1: 0.5})
    assert "# sent_id = s2\n# label_source = model\n# label_confidence = 0.5\n1\t" in text
    with pytest.raises(InputError, match="cannot mark"):
        load("a.conll", NEWS).text({1: ["O"]}, {1: 0.5})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\tHi\tX\n\n" * 5, "line 1: 5 lines lack some of the 10 columns"),
        (TREEBANK.replace("# ", "") * 3, "lines do not start with a word's number"),
    ],
)
def test_bad_lines_are_named(load, content, message):
    with pytest.raises(InputError, match=message):
        load("a.conllu", content)


def test_entities_are_found_before_the_last_column(load):
    assert load("a.iob2", "# sent_id = a\n1\tAna\tB-PER\t-\n2\tleft\tO\t-\n").rows == [
        ("a", "Ana left", ["B-PER", "O"])
    ]


@pytest.mark.parametrize(
    "rows", ["pos great/neg awful//pos nice/neg bad", "天气很好 天气/火车晚点 交通//明天下雨 天气/地铁很挤 交通"]
)
def test_a_table_with_a_blank_row_is_not_taken_for_sentences(load, rows):
    assert load("a.tsv", rows.replace(" ", "\t").replace("/", "\n"), text_column="1").reading.format == "tsv"


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("2\tlo", "two\tlo", "Line 6: the first column"),
        ("# text", "text", "neither a numbered word"),
        ("1-2", "01-Feb", "neither"),
    ],
)
def test_a_line_with_a_bad_number_is_named_and_kept(load, old, new, note):
    clean, file = load("a.conllu", TREEBANK), load("a.conllu", TREEBANK.replace(old, new, 1))
    assert (file.rows, note in file.notes) == (clean.rows, True)
    edits = {0: ["X"] * len(clean.labels[0])}
    assert file.text(edits) == clean.text(edits).replace(old, new, 1)
