import pytest
from support import read_jsonl, topic_rows, write_jsonl

import regild
from regild import InputError, Project
from regild.project.imports import labels


def create(source, **options):
    return Project.create(None, source, encoder=None, **options)


def notes(project):
    return " ".join(project.last_import.notes)


def rows(*names):
    return [{"text": f"text number {number}", "label": label} for number, label in enumerate(names)]


def test_label_variants_are_one_label_and_untouched_rows_export_as_they_came(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", rows("Sport", "Sport", "sport ", "SPORT", "money"))
    project = create(source)
    assert project.status().labels == {"Sport": 4, "money": 1}
    assert notes(project).count("differ only by case") == 1
    project.answer(project.case("3"), "Sport")
    project.export(tmp_path / "out.jsonl")
    assert read_jsonl(tmp_path / "out.jsonl") == read_jsonl(source)


def test_label_variants_can_be_kept_apart():
    assert create(rows("Sport", "sport"), keep_label_variants=True).labels == ["Sport", "sport"]
    assert create(rows("US", "us", "Us"), labels=["US", "us"]).status().labels == {"US": 2, "us": 1}


def test_a_later_file_takes_the_established_spelling():
    project = create(rows("Sport"))
    project.add([{"text": "more", "label": "sport"}, {"text": "again", "label": "sport"}])
    assert project.status().labels == {"Sport": 3}


def test_token_tags_keep_their_case():
    assert create([{"tokens": ["a", "b"], "tags": ["X", "x"]}]).labels == ["X", "x"]


def test_small_classes_and_blank_texts_are_kept_and_named():
    project = create([*topic_rows(30)[0], {"id": "x", "text": " ", "label": "rare"}])
    assert "'rare'" in notes(project)
    assert "1 item with a blank text" in notes(project)
    assert project.status().small_classes == ["rare"]
    assert len(project.next(50)) == 31


def test_a_declared_label_needs_no_item():
    assert create(rows("a", None), labels=["a", "b"]).status().labels == {"a": 1, "b": 0}


def test_too_many_labels_are_refused_with_the_limit(monkeypatch):
    monkeypatch.setattr(labels, "MAX_LABELS", 3)
    with pytest.raises(InputError, match="limit is 3"):
        create(rows(*"abcd"))


def test_the_same_file_twice_changes_nothing(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", rows("a", "b"))
    project = create([source, source])
    before = project.status()
    assert (project.add(source).unchanged, before.items) == (2, 2)
    assert project.status() == before


def test_a_grown_file_adds_only_its_new_rows_and_keeps_answers():
    all_rows = topic_rows(12)[0]
    project = create(all_rows[:9])
    project.answer(project.case("d0"), "kept")
    report = project.add(all_rows)
    assert (report.added, report.unchanged, project.case("d0").label) == (3, 9, "kept")


def test_a_grown_file_without_ids_adds_only_its_new_rows(tmp_path):
    project = create(write_jsonl(tmp_path / "in.jsonl", rows("a", "b")))
    project.answer(project.case("1"), "kept")
    report = project.add(write_jsonl(tmp_path / "in.jsonl", rows("a", "b", "a")))
    assert (report.added, report.unchanged, project.status().labels) == (1, 2, {"a": 1, "b": 1, "kept": 1})


def test_one_id_with_two_texts_is_reported_and_both_are_kept(tmp_path):
    twice = [{"id": "7", "text": text, "label": "a"} for text in ("one", "two")]
    project = create(write_jsonl(tmp_path / "in.jsonl", twice))
    assert "Conflict in in.jsonl" in notes(project)
    assert "line 1 and line 2" in notes(project)
    assert [project.case(name).text for name in ("7", "7#2")] == ["one", "two"]


@pytest.mark.parametrize("together", [True, False])
def test_files_that_both_count_from_one_hold_different_items(tmp_path, together):
    train, test = (
        write_jsonl(tmp_path / f"{name}.jsonl", [{"id": 1, "text": name, "label": "a"}]) for name in ("train", "test")
    )
    project = create([train, test] if together else train)
    project.add(test)
    assert [project.case(name).text for name in ("1", "test.jsonl:1")] == ["train", "test"]


def test_a_new_snapshot_keeps_its_label_and_is_rechecked_if_it_changed_much():
    words = "one two three four five six seven eight nine ten"
    project = create([{"id": name, "text": f"{name} {words}"} for name in ("small", "large")], labels=["a"])
    for case in project.next(2, mode="learn"):
        project.answer(case, "a")
    report = project.add([{"id": "small", "text": f"small {words} eleven"}, {"id": "large", "text": "all new"}])
    assert (report.updated, project.status().items, project.status().unlabelled) == (2, 2, 0)
    (case,) = project.next(1, mode="recheck")
    assert (case.id, case.text, case.label) == ("large", "all new", "a")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([], {}, "empty"),
        (rows("a"), {"colour": 1}, "no option 'colour'"),
        (rows("a"), {"task": "many"}, "no task 'many'"),
        (rows(["a", "b"]), {"task": "single"}, "multi"),
        ([{"tokens": ["a", "b"], "tags": ["X"]}], {}, "2 tokens"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(tmp_path, source, options, message):
    with pytest.raises(InputError, match=message):
        Project.create(tmp_path / "p", source, encoder=None, **options)
    assert list(tmp_path.iterdir()) == []


def test_a_label_edited_in_the_file_after_an_answer_gets_a_second_look():
    first = [{"id": name, "text": f"text {name}", "label": "a"} for name in "xyz"]
    project = create(first)
    for name in "xy":
        project.answer(project.case(name), "b")
    project.add([row | {"label": label} for row, label in zip(first, "bcc", strict=True)])
    assert [project.case(name).label for name in "xyz"] == ["b", "b", "c"]
    assert project.next(1, mode="recheck")[0].id == "y"


def test_token_answers_follow_a_sentence_while_its_tokens_line_up():
    first = [{"id": name, "tokens": [name, "b", "c"], "tags": ["X", "X", "X"]} for name in ("same", "longer")]
    project = create(first)
    for name in ("same", "longer"):
        project.answer(project.case(name, [2]), ["Z"])
    project.add([first[0] | {"tags": ["Y", "X", "X"]}, {"id": "longer", "tokens": list("abcd"), "tags": list("XXXX")}])
    assert (project.case("same").label, project.case("longer").label) == (list("YXZ"), list("XXXX"))
    assert "'longer', so the answers about them no longer fit" in notes(project)


def test_a_repeated_row_is_recognised_each_time_it_comes_again():
    twice = [{"id": "x", "text": "one text", "label": label} for label in "ab"]
    project = create(twice)
    report = project.add([*twice, {"id": "y", "text": "other", "label": "a"}])
    assert (report.added, report.updated, report.unchanged) == (1, 0, 2)


def test_later_pages_are_cleaned_as_the_first_were():
    project = create([{"id": "a", "html": "<p>First PAGE 1</p>"}], clean=True)
    project.add([{"id": "b", "html": "<p>Second PAGE 2</p>"}])
    assert [project.case(name).text for name in "ab"] == ["first page", "second page"]


def test_a_new_file_is_read_with_the_columns_that_were_named_before(tmp_path):
    def batch(name, numbers, **more):
        rows = [
            {"key": f"k{n}", "left": f"a {n}", "right": f"b {n}", "kind": "xy"[n % 2], "who": "kim"} for n in numbers
        ]
        return write_jsonl(tmp_path / name, [row | {"label": "other"} | more for row in rows])

    columns = {"id_column": "key", "text_column": "left,right", "label_column": "kind", "annotator_column": "who"}
    project = Project.create(None, batch("a.jsonl", range(4), llm="y"), encoder=None, opinion_column="llm", **columns)
    project.add(batch("b.jsonl", [4]))
    project.add(batch("c.jsonl", [6], llm="y"))
    project.add(batch("d.jsonl", [8], llm="y"), label_column="llm")
    cases = [project.case(f"k{n}") for n in (4, 6, 8)]
    assert [(case.label, case.annotator, list(case.fields)) for case in cases] == [
        (label, "kim", ["left", "right"]) for label in "xxy"
    ]
    assert [case.other_labels for case in cases] == [{}, {"llm": "y"}, {}]
    assert regild.check(batch("e.jsonl", [10]), against=project).of_kind("unknown_label") == []


def test_a_pair_under_other_names_joins_the_projects_fields_and_a_note_names_its_file(tmp_path):
    first = write_jsonl(tmp_path / "a.jsonl", [{"premise": "It rains", "hypothesis": "It is wet", "label": "yes"}])
    second = write_jsonl(tmp_path / "b.jsonl", [{"sentence1": "It snows", "sentence2": "It is hot", "label": "no"}])
    project = Project.create(None, [first, second], encoder=None)
    assert project.case("b.jsonl:1").fields == {"premise": "It snows", "hypothesis": "It is hot"}
    assert project.last_import.notes[0].startswith("b.jsonl: The fields sentence1, sentence2 were read as premise")
    project.export(tmp_path / "out")
    assert (tmp_path / "out/b.jsonl").read_text() == second.read_text()
