"""Files as tools and people really publish them."""

import json
import re
import zipfile
from xml.etree import ElementTree

import pytest
import xlsxwriter

from regild import InputError, Project
from regild.formats import ReadOptions, read


def question(text, answer, **asked):
    return {"text": text, **asked, "answer": answer, "_input_hash": len(text), "_task_hash": len(repr(asked))}


def span(start, end, label):
    return {"start": start, "end": end, "label": label}


def test_prodigys_questions_about_spans_are_one_sentence(load):
    rows = [
        question("Bo met Ed here", "accept", spans=[span(0, 2, "PER")]),
        question("Bo met Ed here", "accept", spans=[span(7, 9, "LOC")]),
    ]
    file = load("a.jsonl", rows)
    assert file.labels == [["B-PER", "O", "B-LOC", "O"]]
    written = file.records({0: ["B-PER", "O", "B-PER", "O"]})
    assert written[:2] == [rows[0], rows[1] | {"answer": "reject"}]
    assert (written[2]["spans"], written[2]["answer"], "_task_hash" in written[2]) == (
        [span(7, 9, "PER")],
        "accept",
        False,
    )
    assert load("a.jsonl", written).labels == [["B-PER", "O", "B-PER", "O"]]
    assert load("a.jsonl", file.records({0: ["O"] * 4})).labels == [["O"] * 4]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_prodigys_questions_about_labels_never_contradict_each_other(load, name):
    rows = [
        question("one", "accept", label="A"),
        question("one", "reject", label="B"),
        question("three", "reject", label="A"),
    ]
    file = load(name, rows)
    assert (file.task, file.labels) == ("single", ["A", None])
    written = [(row["text"], row["label"], row["answer"]) for row in file.records({0: "B", 1: "B"})]
    assert written == [
        ("one", "A", "reject"),
        ("one", "B", "accept"),
        ("three", "A", "reject"),
        ("three", "B", "accept"),
    ]


def test_nothing_outlives_a_span(load):
    twice = load("a.jsonl", [{"text": "In Rome", "label": [[3, 7, "LOC"]] * 2}])
    assert twice.records({0: ["O", "O"]})[0]["label"] == []
    assert twice.records({0: ["O", "B-ORG"]})[0]["label"] == [[3, 7, "ORG"]] * 2
    relation = {"head_span": span(0, 2, "PER"), "child_span": span(3, 5, "PER"), "label": "knows"}
    related = load(
        "a.jsonl", [question("Bo Ed", "accept", spans=[span(0, 2, "PER"), span(3, 5, "PER")], relations=[relation])]
    )
    assert related.records({0: ["B-PER", "O"]})[0]["relations"] == []
    assert related.records({0: ["B-PER", "B-ORG"]})[0]["relations"] == [relation | {"child_span": span(3, 5, "ORG")}]
    results = [
        {"id": "x", "from_name": "mood", "to_name": "text", "type": "rating", "value": {"start": 0, "end": 2}},
        {
            "id": "x",
            "from_name": "ner",
            "to_name": "text",
            "type": "labels",
            "value": {"start": 0, "end": 2, "labels": ["P"]},
        },
    ]
    studio = load("a.json", [{"data": {"text": "Bo"}, "annotations": [{"result": results}]}])
    assert studio.records({0: ["O"]})[0]["annotations"] == [{"result": []}]


def test_utf16_offsets_are_told_by_word_boundaries_and_hold_for_the_whole_file(load):
    rows = [{"text": "🙂🙂 to Bergen at last", "label": [[8, 14, "LOC"]]}, {"text": "🙂 Bo", "label": []}]
    file = load("a.jsonl", rows)
    assert file.labels[0] == ["O", "O", "O", "B-LOC", "O", "O"]
    assert file.records({1: ["O", "B-PER"]})[1]["label"] == [[3, 5, "PER"]]
    assert load("a.jsonl", [rows[0] | {"label": [[6, 12, "LOC"]]}]).labels[0] == file.labels[0]


def test_spans_that_do_not_fit_are_all_named_and_kept(load):
    rows = [{"text": "In Rome", "label": [[3, 8 + n, "LOC"]]} for n in range(7)]
    file = load("a.jsonl", rows)
    assert file.labels == [["O", "B-LOC"]] * 7 and "Lines 1, 2, 3, 4, 5, 6, 7: a span does not fit" in file.notes
    assert file.records({0: ["O", "B-X"]})[0]["label"] == [[3, 8, "X"]]


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ("NaN 1.0 2.0", [None, "1.0", "2.0"]),
        ("NA 0 1", [None, "0", "1"]),
        ("NA EU", ["NA", "EU"]),
        ("- yes #N/A", [None, "yes", None]),
        ("- +", ["-", "+"]),
        ("-1 0 1", ["-1", "0", "1"]),
        ("-1 0 1 2", [None, "0", "1", "2"]),
        ("-1 -1", [None, None]),
    ],
)
def test_a_mark_for_no_label_is_not_a_class(load, values, labels):
    file = load("a.csv", "text,label\n" + "".join(f"t,{value}\n" for value in values.split()))
    assert file.labels == labels
    assert ("was read as no label" in file.notes) == (None in labels)


def test_a_missing_tag_stays_as_it_was_written_and_punctuation_is_a_tag(load):
    file = load("a.jsonl", [{"tokens": ["a", "b", "c"], "tags": ["-", "O", "U-X"]}])
    assert file.labels == [[None, "O", "U-X"]]
    assert file.records({0: [None, "O", "O"]})[0]["tags"] == ["-", "O", "O"]
    assert load("a.jsonl", [{"tokens": ["a", "-"], "tags": ["DET", "-"]}]).labels == [["DET", "-"]]


def test_only_a_long_run_of_empty_lists_is_unopened(load):
    def labels(pattern):
        rows = [{"text": "Bo", "label": [[0, 2, "PER"]] * (mark == "x"), "Comments": []} for mark in pattern]
        return "".join(
            "?" if label is None else "." if label == ["O"] else "x" for label in load("a.jsonl", rows).labels
        )

    assert labels("xx.x..xxx.xx" + "." * 30) == "xx.x..xxx.xx" + "?" * 30
    assert labels("x" * 20 + "." * 20 + "x" + "." * 3) == "x" * 20 + "?" * 20 + "x" + "?" * 3
    sparse = ("x" + "." * 12) * 8
    assert labels(sparse) == sparse


@pytest.mark.parametrize(
    ("name", "content", "labels", "note"),
    [
        (
            "a.jsonl",
            '{"text": "a", "label": "x"}\n{"text": "b\n{"text": "c", "label": "y"}\n{"te',
            ["x", "y"],
            "Lines 2, 4",
        ),
        ("a.jsonl", '{"text": "a", "label": "x"}\n{"body": "b"}\n', ["x", None], "Line 2: this record has 'body'"),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["O"]}\n{"tokens": ["a", "b"], "tags": ["O"]}', [["O"], None], "Line 2"),
        ("a.json", '[{"id": 5, "text": "a", "label": "x"}, {"id": 9, "text": ["b"]}]', ["x", None], "Record 2 (id 9)"),
        ("a.csv", "text,label\nok,x\nwell, then,z\nfine,y\n", ["x", "y"], "Line 3: not read"),
        ("a.conll", "a O\nb\nc B-X\n", [["O", None, "B-X"]], "Line 2: fewer than 2"),
    ],
)
def test_one_bad_record_is_named_and_kept_while_the_rest_load(load, name, content, labels, note):
    file = load(name, content)
    assert (file.labels, note in file.notes, file.text({})) == (labels, True, content)


def test_an_unread_line_outlives_its_removed_neighbours(load):
    file = load("a.jsonl", '{"text": "a"}\n{oops\n{"text": "b"}\n{"text": "c"}\n')
    assert file.text({0: None}) == '{oops\n{"text": "b"}\n{"text": "c"}\n'
    assert file.text({1: None, 2: None}) == '{"text": "a"}\n{oops\n'


def test_a_row_that_is_too_wide_never_fills_a_new_column(load):
    file = load("a.csv", "id,text\n1,Fine\n2,Well, then\n3,Good\n")
    assert load("a.csv", file.text({0: "a"})).rows == [("1", "Fine", "a"), ("3", "Good", None)]


def test_words_that_hold_white_space_and_columns_beyond_the_tenth(load):
    content = "To O\n\t O\nNew York B-LOC\nnow O\nplease O\n"
    file = load("a.conll", content)
    assert file.items[0].tokens == ["To", "\t", "New York", "now", "please"]
    assert file.text({0: ["O", "B-X", "B-Y", "O", "O"]}) == content.replace("\t O", "\t B-X").replace("LOC", "Y")
    content = "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\tgo.01\tV\n\n"
    assert load("a.conllu", content).text({0: ["X"]}) == content.replace("VERB", "X")


@pytest.mark.parametrize(
    ("content", "tags"),
    [
        ("Uni B-ORG O\nUlm I-ORG B-LOC\n\nUlm B-LOC O\n", ["B-ORG", "I-ORG"]),
        ("Uni B-ORG O\nUlm I-ORG O\n", ["B-ORG", "I-ORG"]),
        ("to TO B-PP O\nUlm NNP B-NP B-LOC\n", ["O", "B-LOC"]),
        ("to TO B-PP O\nit PRP B-NP O\n", ["O", "O"]),
    ],
)
def test_outer_entities_come_before_nested_ones_and_chunks(load, content, tags):
    assert load("a.conll", content).labels[0] == tags


@pytest.mark.parametrize(("name", "head", "gap"), [("a.csv", "Word,Tag\n", ","), ("a.txt", "", "\t")])
def test_tokens_with_no_blank_lines_are_cut_at_final_punctuation(load, name, head, gap):
    content = head + "Go O\nBo B-PER\n! O\n! O\nNo O\n. O\nYes O\n".replace(" ", gap)
    file = load(name, content)
    assert [item.text for item in file.items] == ["Go Bo ! !", "No .", "Yes"] and "final punctuation" in file.notes
    assert file.text({1: ["B-X", "O"]}) == content.replace(f"No{gap}O", f"No{gap}B-X")


def test_sentences_of_one_word(load):
    assert len(load("a.txt", "Yes\tO\n\nNo\tO\n\nBo\tNAME\n\nWell\tO\n").items) == 4


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "text,label\nIt was\rlate,a\nFine,b\n"), ("a.txt", "__label__a It was\rlate\n__label__b Fine\n")],
)
def test_a_carriage_return_in_a_text_does_not_end_its_row(load, name, content):
    file = load(name, content)
    assert (file.labels, file.items[0].text.split()) == (["a", "b"], ["It", "was", "late"])
    assert file.text({1: "c"}) == content.replace(",b", ",c").replace("__b", "__c")


def test_a_first_row_that_is_like_the_rest_is_an_item(load):
    assert load("a.csv", "Too slow.,3\nIt broke.,1\nLove it!,1\nNot bad.,2\n").labels == ["3", "1", "1", "2"]


def test_doccanos_quoted_fasttext_lines(load):
    content = '__label__a plain \n"__label__b one, ""two""\nthree "\n'
    file = load("a.txt", content)
    assert file.rows == [(None, "plain", "a"), (None, 'one, "two"\nthree', "b")]
    assert file.text({1: "a"}) == content.replace("__b", "__a")


def test_label_studio_tasks_that_hold_only_an_address_are_refused(load):
    with pytest.raises(InputError, match="addresses of uploaded files"):
        load("a.json", [{"data": {"text": "/data/upload/1/a.txt"}, "annotations": []}])


@pytest.mark.parametrize("wrap", [list, lambda pairs: {"classes": ["X"], "annotations": pairs}])
def test_spacys_pairs_of_text_and_annotations(load, wrap):
    file = load("a.json", json.dumps(wrap([["Bergen", {"entities": [[0, 6, "X"]]}]])))
    assert file.labels == [["B-X"]]
    assert json.loads(file.text({0: ["B-Y"]})) == wrap([["Bergen", {"entities": [[0, 6, "Y"]]}]])
    assert load("a.json", json.dumps(wrap([["Too slow", {"cats": {"a": 1.0, "b": 0.0}}]]))).labels == [["a"]]


def test_a_whole_table_in_a_markdown_fence(load):
    content = '```json\n[["Too slow by far", "a"], ["Fine by me", "b"]]\n```\n'
    assert load("a.json", content).text({0: "b"}) == content.replace('"a"', '"b"')


def test_dataturks_ends_are_inclusive(load):
    def record(start, end, text, label):
        return {
            "content": "Bo met Ed",
            "annotation": [{"label": [label], "points": [{"start": start, "end": end, "text": text}]}],
        }

    file = load("a.json", json.dumps(record(0, 1, "Bo", "PER")))
    assert file.labels == [["B-PER", "O", "O"]]
    assert file.records({0: ["O", "O", "B-X"]}) == [record(7, 8, "Ed", "X")]


@pytest.mark.parametrize("row", [["Too slow by far", "a"], {"text": "Too slow by far", "label": "a"}])
def test_each_split_in_one_json_object_is_a_source(tmp_path, row):
    (tmp_path / "a.json").write_text(json.dumps({"version": 1, "train": [row] * 2, "test": [row]}))
    found = [[(item.split, item.label) for item in reading.items] for reading in read(tmp_path / "a.json")]
    assert found == [[("train", "a")] * 2, [("test", "a")]]


def test_files_whose_lines_go_together(tmp_path):
    for name, content in {"seq.in": "to ulm\nhi\n", "seq.out": "O B-city\nO\n", "label": "fly\ngreet\n"}.items():
        (tmp_path / name).write_text(content)

    def labels(**options):
        return [item.label for reading in read(tmp_path, ReadOptions(**options)) for item in reading.items]

    assert (labels(), labels(label_column="label")) == ([["O", "B-city"], ["O"]], ["fly", "greet"])
    (tmp_path / "label").write_text("fly\n")
    with pytest.raises(InputError, match="label has 1"):
        labels()


def test_integer_tags_get_the_names_that_the_user_lists(load):
    file = load("a.jsonl", [{"tokens": ["In", "Ulm"], "ner_tags": [0, 2]}], label_names=["O", "B-PER", "B-LOC"])
    assert (file.labels, file.reading.labels) == ([["O", "B-LOC"]], ["O", "B-PER", "B-LOC"])
    assert file.records({0: ["O", "B-PER"]})[0]["ner_tags"] == [0, 1]
    with pytest.raises(InputError, match="'B-ORG' has none"):
        file.records({0: ["O", "B-ORG"]})


def test_a_projects_labels_name_the_integer_tags_of_later_sources_too():
    with Project.create(None, [{"tokens": ["Ulm"], "tags": [1]}], encoder=None, labels=["O", "B-LOC"]) as project:
        project.add([{"id": "new", "tokens": ["In", "Bonn"], "tags": [0, 1]}])
        assert sorted(project.labels) == ["B-LOC", "O"]


def test_workbook_labels_that_show_but_read_as_empty_are_named(load):
    def save(path):
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["text", "one", "two", "three", "four"])
            sheet.write(0, 1, "label")
            sheet.merge_range("B2:B3", "a")
            sheet.write_formula("B4", "=NA()", value="#N/A")
            sheet.write_formula("B5", "=B2", value="")

    file = load("a.xlsx", save)
    assert file.labels == ["a", None, None, None]
    for note in (
        "Row 3: the label is part of a merged",
        "Row 4: the label is an error",
        "Row 5: the label is a formula",
    ):
        assert note in file.notes
    assert load("a.xlsx", file.edited({1: "b"})).labels == ["a", "b", None, None]
    with zipfile.ZipFile(file.target) as archive:
        assert b"mergeCell" not in archive.read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("calculation", [b"", b'<calcPr calcId="1" fullCalcOnLoad="0"/>'])
def test_a_corrected_workbook_is_recalculated_on_opening(load, tmp_path, calculation):
    with xlsxwriter.Workbook(tmp_path / "made.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", "one"])
        book.worksheets()[0].write_column(0, 1, ["label", "a"])
        book.add_worksheet().write_formula("A1", '=COUNTIF(Sheet1!B:B,"a")')

    def save(path):
        with zipfile.ZipFile(tmp_path / "made.xlsx") as made, zipfile.ZipFile(path, "w") as copy:
            for name in made.namelist():
                copy.writestr(name, re.sub(rb"<calcPr[^>]*>", calculation, made.read(name)))

    file = load("a.xlsx", save)
    file.edited({0: "b"})
    with zipfile.ZipFile(file.target) as archive:
        [found] = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall("{*}calcPr")
    assert found.get("fullCalcOnLoad") == "1"


@pytest.mark.parametrize("label", ["a:b", "what?", "NUL", "con.txt", "end."])
def test_a_new_class_folder_has_a_name_that_windows_allows(tmp_path, label):
    rows = [{"id": "x|y", "text": "one", "label": "fine"}, {"id": "2", "text": "two", "label": label}]
    with Project.create(None, rows, encoder=None) as project:
        with pytest.raises(InputError, match="cannot be a folder's name"):
            project.export(tmp_path / "out", format="folders")
        project.answer(project.case("2"), "fine")
        project.export(tmp_path / "out", format="folders")
    assert sorted(path.name for path in (tmp_path / "out" / "fine").iterdir()) == ["2.txt", "x_y.txt"]
