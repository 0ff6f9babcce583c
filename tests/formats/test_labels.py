import csv
import io
import json

import pytest

from regild import InputError


def table(header, rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def column(cells, name="label"):
    return table(["text", name], [(f"text {number}", cell) for number, cell in enumerate(cells)])


@pytest.mark.parametrize(
    ("both", "one", "written"),
    [
        ('["a", "b c"]', '["a"]', '["a", "d"]'),
        ("['a', 'b c']", "['a']", "['a', 'd']"),
        ("['a' 'b c']", "['a']", "['a', 'd']"),
        ("('a', 'b c')", "('a',)", "['a', 'd']"),
        ("[np.str_('a'), np.str_('b c')]", "[np.str_('a')]", "['a', 'd']"),
        ("[a, b c]", "[a]", '["a", "d"]'),
        ("a;b c", "a", "a;d"),
        ("a | b c", "a", "a | d"),
        ("a, b c", "a", "a, d"),
    ],
)
def test_several_labels_as_people_write_them(load, both, one, written):
    file = load("a.csv", column([both, one, "", "[]"]))
    assert (file.task, file.labels) == ("multi", [["a", "b c"], ["a"], None, []])
    assert file.text({0: ["d", "a"], 1: []}) == column([written, "[]", "", "[]"])


@pytest.mark.parametrize(
    "cells",
    [
        ["Arts, Culture", "Sport", "Arts, Culture"],
        ["Food, fresh", "Food, frozen", "Tools"],
        ["Yes, surely", "No, surely", "Yes, maybe", "No, maybe"],
        ["Arts, Culture", "Sport", "News", "Sport, News", "Arts, Culture, Sport"],
    ],
)
def test_a_comma_that_could_be_part_of_a_label_is_a_question(load, cells):
    with pytest.raises(InputError, match=r"--label-separator.*--task single"):
        load("a.csv", column(cells))
    assert load("a.csv", column(cells), task="single").labels == cells
    assert load("a.csv", column(cells), label_separator=",").labels == [cell.split(", ") for cell in cells]


@pytest.mark.parametrize(
    "cells",
    [["very good", "good", "very bad", "bad"], ["C#", "C", "F#"], ["FOOD#PRICE", "FOOD#TASTE"], ["[POS]", "Sci/Tech"]],
)
def test_marks_inside_single_labels(load, cells):
    file = load("a.csv", column(cells))
    assert (file.task, file.labels) == ("single", cells)


@pytest.mark.parametrize("mark", "# ")
def test_doccano_and_space_separated_labels(load, mark):
    sets = [["a"], ["b"], ["c"], ["a", "b"], ["b", "c"], ["a", "c"]]
    assert load("a.csv", column(map(mark.join, sets))).labels == sets


def test_one_column_for_each_label(load):
    file = load("a.csv", "id,text,toxic,rude,length\n1,x y,1,0,3\n2,z w,0,0,3\n3,v u,,,3\n")
    assert (file.task, file.labels, file.reading.labels) == ("multi", [["toxic"], [], None], ["toxic", "rude"])
    assert file.text({0: ["rude"], 2: []}) == "id,text,toxic,rude,length\n1,x y,0,1,3\n2,z w,0,0,3\n3,v u,0,0,3\n"
    assert file.text({1: ["new"]}).splitlines()[:3] == [
        "id,text,toxic,rude,length,new",
        "1,x y,1,0,3,0",
        "2,z w,0,0,3,1",
    ]


def test_a_zero_one_column_may_have_a_label_columns_name(load):
    file = load("a.csv", "text,joy,sentiment,anger\nx y,1,0,0\nz w,0,1,1\n")
    assert file.labels == ["0", "1"]
    assert "joy" in file.notes


def test_crosses_and_objects_of_flags(load):
    assert load("a.csv", "text,label_a,label_b\none,x,\ntwo,,x\nnone,,\n").labels == [["a"], ["b"], []]
    file = load("a.jsonl", [{"text": "t", "cats": {"A": 1.0, "B": 0.0}}])
    assert file.records({0: ["B"]}) == [{"text": "t", "cats": {"A": 0.0, "B": 1.0}}]


def test_a_column_for_each_annotator(load):
    content = "text,Annotator 1,Annotator 2,Annotator 3\none,a,b,b\ntwo,a,,c\n"
    file = load("a.csv", content)
    assert [(item.label, item.votes) for item in file.items] == [("b", ["a", "b", "b"]), ("a", ["a", "c"])]
    again = load("a.csv", file.text({0: "a"}))
    assert [(item.label, item.votes) for item in again.items] == [("a", ["a", "b", "b"]), ("a", ["a", "c"])]


def test_a_row_for_each_annotator(load):
    content = "id,text,label,annotator\n1,one,a,p\n2,two,b,p\n1,one,b,q\n1,one,b,r\n"
    file = load("a.csv", content)
    assert [(item.label, item.votes) for item in file.items] == [("b", ["a", "b", "b"]), ("b", None)]
    assert file.text({0: None}) == "id,text,label,annotator\n2,two,b,p\n"


def test_most_annotators_decide_each_of_several_labels(load):
    [item] = load("a.jsonl", [{"text": "t", "rater1": ["a", "b"], "rater2": ["a"], "rater3": ["a", "c", "b"]}]).items
    assert item.label == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", [{"tokens": ["Ana", "has", "left"], "ner_tags": ["B-PER", "O", "O"], "pos_tags": ["N", "V", "V"]}]),
        ("a.jsonl", [{"text": ["Ana", "has", "left"], "gold": ["B-PER", "O", "O"]}]),
        ("a.jsonl", [{"text": "Ana has left", "words": ["Ana", "has", "left"], "labels": ["B-PER", "O", "O"]}]),
        ("a.csv", "tokens,tags\n\"['Ana', 'has', 'left']\",\"['B-PER', 'O', 'O']\"\n"),
        ("a.csv", "word,tag\nAna,B-PER\nhas,O\nleft,O\n"),
        ("a.csv", "sentence,tags\nAna has left,B-PER O O\n"),
        ("a.csv", "Sentence #,Word,POS,Tag\nSentence: 1,Ana,N,B-PER\n,has,V,O\n,left,V,O\n"),
    ],
)
def test_token_tags_in_tables(load, name, content):
    file = load(name, content)
    assert (file.task, file.items[0].tokens, file.labels) == ("tokens", ["Ana", "has", "left"], [["B-PER", "O", "O"]])
    assert file.text({0: ["B-LOC", "O", "O"]}) == file.text({}).replace("B-PER", "B-LOC")


def test_tokens_beside_a_documents_label_do_not_make_it_a_sentence(load):
    assert load("a.jsonl", [{"text": "a b", "tokens": ["a", "b"], "label": "x"}]).task == "single"
    assert load("a.csv", "text,label\nwhere is it,not yet sent\n").task == "single"
    assert load("a.csv", "text,tokens,label\na b,2,x\n").task == "single"
    assert load("a.jsonl", [{"tokens": ["a", "b"]}]).task == "tokens"
    assert load("a.jsonl", [{"tokens": ["a", "b"], "label": "x"}]).rows == [(None, "a b", "x")]
    assert load("a.csv", 'text,label\n"[1, 2]",x\nplain,y\nwords,x\n').task == "single"


def test_known_labels_tell_a_pools_other_columns_from_its_labels(load):
    content = "text,team,mood\na b,x,p\nc d,x,q\ne f,y,q\n"
    assert load("a.csv", content, known_labels=("q", "r")).labels == ["p", "q", "q"]
    assert load("a.csv", content, known_labels=("r",)).task is None


def test_numbered_columns_are_several_labels_unless_they_agree(load):
    file = load("a.csv", "text,label1,label2\none,a,b\ntwo,c,\nthree,,\n")
    assert (file.task, file.labels) == ("multi", [["a", "b"], ["c"], None])
    assert file.text({0: ["b"], 1: ["c", "a", "b"]}) == "text,label1,label2,label3\none,b,,\ntwo,c,a,b\nthree,,,\n"
    assert load("a.csv", "text,label1,label2\none,a,a\ntwo,c,a\n").items[1].votes == ["c", "a"]


def test_zero_one_columns_beside_another_candidate_are_a_question(load):
    with pytest.raises(InputError, match="'kind', or in the 0/1 columns 'train', 'seen'"):
        load("a.csv", "text,kind,train,seen\none,a,0,1\ntwo,b,1,1\nthree,a,0,0\n")


@pytest.mark.parametrize("listed", [["x", "y", "x"], [{"by": n, "label": name} for n, name in enumerate("xyx")]])
def test_a_list_of_annotations(load, listed):
    [item] = load("a.jsonl", [{"text": "t", "annotations": listed}]).items
    assert (item.label, item.votes) == ("x", ["x", "y", "x"])


@pytest.mark.parametrize("kind", [int, float, bool])
def test_multi_hot_lists(load, kind):
    file = load("a.jsonl", [{"text": "t", "labels": list(map(kind, marks))} for marks in ([1, 0, 1], [0, 0, 0])])
    assert (file.task, file.labels, file.reading.labels) == ("multi", [["0", "2"], []], ["0", "1", "2"])
    assert json.dumps(file.records({1: ["1"]})[1]["labels"]) == json.dumps(list(map(kind, [0, 1, 0])))
    with pytest.raises(InputError, match="no place for 'new'"):
        file.edited({1: ["new"]})


@pytest.mark.parametrize("cells", [["[1, 0]", "[0, 1]"], ["[1 0]", "[0 1]"], ["[1. 0.]", "[0. 1.]"]])
def test_multi_hot_lists_in_a_cell(load, cells):
    file = load("a.csv", "text,labels\n" + "".join(f't,"{cell}"\n' for cell in cells) + "u,\n")
    assert file.labels == [["0"], ["1"], None]
    assert file.text({2: ["0", "1"]}).endswith('u,"[1, 1]"\n')


def test_lists_of_class_numbers_are_not_multi_hot(load):
    assert load("a.jsonl", [{"text": "t", "labels": numbers} for numbers in ([0, 1], [1])]).labels == [
        ["0", "1"],
        ["1"],
    ]
