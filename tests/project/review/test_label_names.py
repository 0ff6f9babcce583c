import pytest
from web.corpora import entities, multi_label, project_of, topics

from regild.project.review.labels import rename_label
from regild.project.review.pattern_scope import Pattern


def test_a_name_from_before_a_rename_lands_on_the_present_one():
    with project_of(topics()) as project:
        early = project.case("d1")
        project.rename_label("sport", "games")
        project.answer(early, "sport")
        project.answer(project.case("d2"), "sport")  # from a list of labels that is out of date
        assert (project.case("d1").label, project.case("d2").label) == ("games", "games")
        assert "sport" not in project.labels
        project.define_label("sport")
        project.answer(project.case("d2"), "sport")
        assert project.case("d2").label == "sport"


def test_swapped_names_and_an_undone_rename_are_followed():
    with project_of(topics()) as project:
        early = project.case("d2")
        for old, new in [("sport", "x"), ("money", "sport"), ("x", "money")]:
            project.rename_label(old, new)
        project.answer(early, "sport")
        assert project.case("d2").label == "money"
        rename = project.rename_label("science", "nature")
        during = project.case("d1")
        project.undo(rename)
        project.answer(during, "nature")
        assert project.case("d1").label == "science"


def test_a_set_of_labels_is_followed_through_a_merge():
    with project_of(multi_label()) as project:
        early = project.case("d1")
        project.rename_label("money", "news")
        project.answer(early, ["money", "news", "sport"])
        assert project.case("d1").label == ["news", "sport"]


@pytest.mark.parametrize(("typed", "kind"), [("B-LOC", "LOC"), ("I-ORG", "ORG"), ("E-MAIL", "E-MAIL"), ("PER", "NAME")])
def test_a_typed_tag_or_an_old_kind_means_the_entity_kind(typed, kind):
    with project_of(entities()) as project:
        early = project.case("cat", [0, 1])
        project.rename_label("PER", "NAME")
        project.retag(early, [(6, 8, typed)])
        assert project.case("cat").tags == ["B-NAME", "I-NAME", *"OOOO", f"B-{kind}", f"I-{kind}"]
        pattern = Pattern("LOC", typed.replace("LOC", "GPE"))
        project.apply_pattern(pattern, project.pattern_members(pattern))
        assert project.case("paris").tags[0] == f"B-{kind.replace('LOC', 'GPE')}"


@pytest.mark.parametrize(("typed", "kept"), [(None, "Cash"), (" ", "Cash"), ("Both", "Both")])
def test_a_merge_keeps_the_other_definition_and_one_undo_restores_both(typed, kept):
    with project_of(topics()) as project:

        def definitions():
            return {label.name: label.definition for label in project.label_table() if label.definition}

        project.define_label("sport", "Balls")
        project.define_label("money", "Cash")
        rename_label(project.workspace, "sport", "money", None, None, typed)
        assert definitions() == {"money": kept}
        assert project.history()[0].changes[0].merge
        project.undo()
        assert definitions() == {"sport": "Balls", "money": "Cash"}
