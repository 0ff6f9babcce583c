import pytest
from web.corpora import NOUNS, entities, multi_label, parts_of_speech, project_of, topics

from regild import InputError
from regild.project.review.answers import answer_alike
from regild.project.review.history import disputed_by
from regild.project.review.pattern_scope import Pattern
from regild.project.review.patterns import pattern_screen, weigh_pattern

IS = Pattern("VERB", "AUX", words=("is",))


@pytest.fixture
def tagged():
    with project_of(parts_of_speech()) as project:
        yield project


def correct(project, *nouns, tag="AUX"):
    return [project.answer(project.case(noun, [2]), [tag]) for noun in nouns][-1]


def test_a_repeated_correction_of_a_word_is_offered(tagged):
    assert tagged.patterns(correct(tagged, "cat")) == []
    (offer,) = tagged.patterns(correct(tagged, "dog"))
    assert (offer.pattern, offer.size, offer.agreeing, offer.against) == (IS, 10, 2, 0)
    assert tagged.patterns() == [offer]


def test_answers_against_a_pattern_withdraw_the_offer(tagged):
    correct(tagged, "cat", "dog")
    correct(tagged, "bird", "fox", tag="VERB")
    assert tagged.patterns() == []


def test_only_the_ticked_members_change_and_one_undo_restores_them(tagged):
    members = tagged.pattern_members(IS, 5)
    tagged.apply_pattern(IS, members[:3], unticked=members[3:])
    assert {change["id"] for change in tagged.changes()} == {member.id for member in members[:3]}
    assert tagged.status().reviewed == 3
    assert {case.id for case in tagged.pattern_members(IS)} == set(NOUNS) - {member.id for member in members}
    tagged.undo()
    assert tagged.changes() == []
    assert weigh_pattern(tagged.workspace, IS).size == len(NOUNS)


def test_two_reviewers_get_different_members(tagged):
    first, second = ({case.id for case in tagged.pattern_members(IS, 7, reviewer=name)} for name in ("al", "bo"))
    assert (len(first), len(second), first & second) == (7, 5, set())


def test_a_member_that_someone_answered_meanwhile_is_disputed_not_overwritten(tagged):
    members = tagged.pattern_members(IS, 2, reviewer="al")
    tagged.answer(members[0], ["VERB"], reviewer="bo")
    assert disputed_by(tagged.workspace, tagged.apply_pattern(IS, members)) == 1


def test_entities_change_whole_and_stay_valid():
    longer = {"id": "times", "tokens": ["New", "York", "Times"], "tags": ["B-PER", "I-PER", "I-PER"]}
    with project_of([*entities(), longer]) as project:
        for noun in ("cat", "dog"):
            action = project.retag(project.case(noun, [6, 7]), [(6, 8, "LOC")])
        (offer,) = project.patterns(action)
        assert (offer.pattern, offer.size) == (Pattern("PER", "LOC", words=("new", "york")), 10)
        project.apply_pattern(offer.pattern, project.pattern_members(offer.pattern))
        assert project.case("seal").tags == ["B-PER", "I-PER", "O", "O", "O", "O", "B-LOC", "I-LOC"]
        assert project.case("times").tags == longer["tags"]


def test_a_missed_entity_is_offered_where_its_words_recur():
    with project_of(entities()) as project:
        for noun in ("cat", "dog"):
            action = project.retag(project.case(noun, [2]), [(2, 4, "LOC")])
        pattern = project.patterns(action)[0].pattern
        assert pattern == Pattern("O", "LOC", words=("saw", "a"))
        project.apply_pattern(pattern, project.pattern_members(pattern))
        assert project.case("seal").tags[1:5] == ["I-PER", "B-LOC", "I-LOC", "O"]


def test_very_similar_texts_with_the_same_label_are_offered_once():
    alike = [
        {"id": f"s{n}", "text": f"Your parcel could not be delivered, please call depot {n}", "label": label}
        for n, label in enumerate(["sport"] * 5 + ["science"])
    ]
    with project_of([*topics(), *alike]) as project:
        project.answer(project.case("s0"), "money")
        project.answer(project.case("s1"), "money")
        (offer,) = project.patterns()
        assert offer.pattern.kind == "similar"
        assert {case.id for case in project.pattern_members(offer.pattern)} == {"s2", "s3", "s4"}


def test_a_label_that_keeps_becoming_another_is_offered():
    rows = [row | {"label": "sport" if row["label"] == "money" else row["label"]} for row in topics()]
    with project_of(rows) as project:
        for row in [row for row in rows if row["label"] == "sport"][:8]:
            project.answer(project.case(row["id"]), "money")
        assert Pattern("sport", "money") in [offer.pattern for offer in project.patterns()]


def test_one_label_is_added_or_removed_and_the_others_stay():
    rows = multi_label()
    goals = {row["id"] for row in rows if "goal" in row["text"]}
    with project_of(rows) as project:
        add, remove = Pattern(None, "sport", words=("goal",)), Pattern("news", None)
        members = project.pattern_members(add)
        assert {case.id for case in members} == goals
        project.apply_pattern(add, members)
        assert {tuple(project.case(item).label) for item in goals} == {("news", "sport")}
        project.apply_pattern(remove, project.pattern_members(remove))
        for row in rows:
            assert project.case(row["id"]).label == (["sport"] if row["id"] in goals else row["labels"][:1])


def test_a_label_is_added_to_the_labels_as_they_are_when_it_is_applied():
    with project_of(multi_label()) as project:
        pattern = Pattern(None, "sport", words=("goal",))
        member, *_ = project.pattern_members(pattern)
        project.answer(member, ["local"])
        project.apply_pattern(pattern, [member])
        assert project.case(member.id).label == ["local", "sport"]


@pytest.mark.parametrize(
    "pattern",
    [Pattern("VERB", "VERB"), Pattern("VERB", None), Pattern("VERB", "AUX", like=0), Pattern("VERB", "AUX", "is")],
)
def test_a_pattern_that_cannot_apply_is_refused(tagged, pattern):
    with pytest.raises(InputError):
        tagged.pattern_members(pattern)


def test_one_word_is_no_evidence_about_its_whole_label():
    rows = [{"id": noun, "tokens": ["up", noun], "tags": ["ADV", "ADV"]} for noun in NOUNS]
    with project_of(rows) as project:
        for noun in NOUNS:
            project.answer(project.case(noun, [0]), ["ADP"])
        assert project.patterns() == []
        for noun in NOUNS[:7]:
            project.answer(project.case(noun, [1]), ["ADP"])
        assert [offer.pattern for offer in project.patterns()] == [Pattern("ADV", "ADP")]


def test_undoing_a_group_keeps_its_unticks(tagged):
    members = pattern_screen(tagged.workspace, IS, 5).members
    tagged.undo(tagged.apply_pattern(IS, members[:3], unticked=members[3:]))
    screen = pattern_screen(tagged.workspace, IS, 5)
    assert [case.id for case in screen.members] == [case.id for case in members]
    assert screen.unticked == [False, False, False, True, True]


def test_an_unticked_member_stays_declined_after_a_rename(tagged):
    first, second = tagged.pattern_members(IS, 2)
    tagged.apply_pattern(IS, [first], unticked=[second])
    tagged.rename_label("AUX", "COP")
    left = tagged.pattern_members(Pattern("VERB", "COP", words=("is",)))
    assert {case.id for case in left} == set(NOUNS) - {first.id, second.id}


def test_an_unticked_member_is_served_last_and_without_that_suggestion():
    with project_of(topics()) as project:
        (top,) = project.next()
        assert top.suggestion != top.label
        project.apply_pattern(Pattern(top.label, top.suggestion), [], unticked=[top])
        last = project.next(45)[-1]
        assert (last.id, last.suggestion) == (top.id, top.label)
        project.undo()
        assert project.next() == [top]


def test_an_open_group_leaves_an_answer_from_another_tab(tagged):
    first, second = tagged.pattern_members(IS, 2)
    tagged.answer(tagged.case(first.id, [2]), ["NOUN"])
    with pytest.raises(InputError, match="since the group was opened"):
        tagged.apply_pattern(IS, [first])
    with pytest.raises(InputError, match="since the group was opened"):
        answer_alike(tagged.workspace, [first], ["AUX"], None)
    action = tagged.apply_pattern(IS, [first, second], key="once")
    assert tagged.apply_pattern(IS, [first, second], key="once") == action
    assert [tagged.case(case.id).tags[2] for case in (first, second)] == ["NOUN", "AUX"]
