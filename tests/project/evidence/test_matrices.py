"""The user's own probabilities and embeddings are stored, and bound to their labels once."""

import numpy as np
import pytest
from support import TOPICS, require_module, topic_rows, write_jsonl

from regild import InputError, Project

ROWS, GOLD = topic_rows(150)
SORTED = sorted(TOPICS)


def chances(rows, order=SORTED, label=lambda row: GOLD[row["id"]]):
    return np.array([[0.8 if name == label(row) else 0.1 for name in order] for row in rows], np.float32)


def pool_of(project):
    with project.workspace.synced():
        return project.workspace.pool


def likeliest(project):
    """By the opinion that the default ranking gets."""
    return [project.case(hit.case.id).other_labels.get("probabilities") for hit in project.search(limit=200).hits]


@pytest.fixture
def create(tmp_path):
    return lambda rows, **options: Project.create(tmp_path / "p", rows, encoder=None, prepare=False, **options)


def test_both_survive_reopening(create, db, tmp_path):
    vectors = np.eye(4, dtype=np.float32)[np.arange(12) % 4]
    create(ROWS[:12], db=db, probabilities=chances(ROWS[:12]), embeddings=vectors).close()
    with Project.open(tmp_path / "p") as project:
        pool = pool_of(project)
        assert pool.probabilities.tolist() == chances(ROWS[:12], pool.space.names).tolist()
        assert pool.features.dense == pytest.approx(vectors)
        assert likeliest(project) == [GOLD[row["id"]] for row in ROWS[:12]]


def test_renames_merges_and_their_undoing_never_swap_columns(create):
    given = chances(ROWS[:6])
    with create(ROWS[:6], probabilities=given) as project:
        project.rename_label("money", "wealth")
        merge = project.rename_label("sport", "science")
    with Project.open(project.folder, probabilities=given) as project:  # as programs did before they were stored
        assert likeliest(project) == ["science", "wealth", "science"] * 2
        assert pool_of(project).probabilities.max(axis=1) == pytest.approx([0.9, 0.8, 0.9] * 2)
        project.undo(merge)
        assert likeliest(project) == ["sport", "wealth", "science"] * 2


@pytest.mark.parametrize("method", [None, "confident-learning"])
def test_a_new_label_and_added_items_do_not_break_the_queue(create, method):
    with create(ROWS[:30], probabilities=chances(ROWS[:30]), embeddings=chances(ROWS[:30])) as project:
        project.answer(project.next(method=method)[0], "art")
        assert project.next(method=method)
        notes = " ".join(project.add(ROWS[30:36]).notes)
        assert "embeddings do not cover 6 items" in notes
        assert "probabilities do not cover 6 items" in notes
        assert project.next(method=method)
        assert likeliest(project)[29:31] == ["science", None]
        assert (pool_of(project).probabilities, pool_of(project).features.own_embeddings) == (None, False)


def test_added_items_bring_their_own_rows(create):
    with create(ROWS[:6], probabilities=chances(ROWS[:6]), embeddings=np.eye(9)[:6]) as project:
        project.rename_label("money", "wealth")
        columns = ["science", "sport", "money"]  # sorted, as they are named now
        added = [{"id": row["id"], "text": row["text"]} for row in ROWS[6:9]]
        report = project.add(added, probabilities=chances(added, columns), embeddings=np.eye(9)[6:], prepare=False)
        assert "do not cover" not in " ".join(report.notes)
        assert likeliest(project) == ["sport", "wealth", "science"] * 3
        assert pool_of(project).features.dense == pytest.approx(np.eye(9))


def test_an_item_whose_label_is_edited_keeps_its_rows(create, tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", ROWS[:6])
    with create(path, embeddings=np.eye(6)) as project:
        assert project.add(write_jsonl(path, [ROWS[0] | {"label": "art"}, *ROWS[1:6]]), prepare=False).updated == 1
        assert pool_of(project).features.dense[6] == pytest.approx(np.eye(6)[0])


def test_another_process_sees_them_come_and_go(create):
    with create(ROWS[:6]) as project, Project.open(project.folder) as other:
        before = pool_of(other).evidence.fingerprint
        project.attach(probabilities=chances(ROWS[:6]), embeddings=np.eye(6))
        assert (likeliest(other)[0], pool_of(other).features.own_embeddings) == ("sport", True)
        assert pool_of(other).evidence.fingerprint != before
        project.detach("probabilities")
        project.detach("embeddings")
        assert (likeliest(other)[0], pool_of(other).features.own_embeddings) == (None, False)


def test_purge_takes_an_items_vector(create):
    vectors = np.random.default_rng(0).random((6, 8), np.float32)

    def stored(row):
        return any(vectors[row].tobytes() in path.read_bytes() for path in project.folder.rglob("*") if path.is_file())

    with create(ROWS[:6], embeddings=vectors) as project:
        project.purge("d2")
        project.attach(embeddings=vectors)
        assert (stored(1), stored(2), pool_of(project).features.own_embeddings) == (True, False, True)


def test_misordered_columns_are_refused_unless_they_are_named(create, caplog, tmp_path):
    swapped = chances(ROWS, ["sport", "science", "money"])
    with pytest.raises(InputError, match=r"misordered: the one for 'money' fits 'sport', 'sport' fits 'money'"):
        create(ROWS, probabilities=swapped)
    assert not list(tmp_path.iterdir())
    create(ROWS, probabilities=require_module("pandas").DataFrame(swapped, columns=SORTED)).close()
    assert "misordered" in caplog.text


@pytest.mark.parametrize("seed", range(5))
def test_useless_probabilities_are_neither_misordered_nor_in_sample(create, caplog, seed):
    rows = [row | {"label": f"class {number % 50}"} for number, row in enumerate(ROWS)]
    create(rows, probabilities=np.random.default_rng(seed).dirichlet(np.ones(50), 150)).close()
    assert "probabilities" not in caplog.text


def test_probabilities_that_repeat_the_labels_look_in_sample(create, caplog):
    with create(ROWS, probabilities=chances(ROWS)) as project:
        assert "in-sample" not in caplog.text
        project.attach(probabilities=chances(ROWS, label=lambda row: row["label"]))
        assert "in-sample: they agree with 100.0% of the labels" in caplog.text


def test_columns_follow_a_class_labels_order(create):
    datasets, order = require_module("datasets"), ["sport", "money", "science"]
    rows = datasets.Dataset.from_list(ROWS[:30]).cast_column("label", datasets.ClassLabel(names=order))
    with create(rows, probabilities=chances(ROWS[:30], order)) as project:
        assert likeliest(project) == order * 10


def test_each_token_has_a_row():
    rows = [{"tokens": ["a", "b"], "tags": ["X", "Y"]}, {"tokens": ["c"], "tags": ["X"]}]
    with Project.create(None, rows, encoder=None, probabilities=[[0.1, 0.9], [0.3, 0.7], [0.6, 0.4]]) as project:
        assert [project.case(one).other_labels["probabilities"] for one in "12"] == [["Y", "Y"], ["X"]]


def test_init_and_add_take_them(cli, tmp_path):
    for name, rows in (("a", ROWS[:6]), ("b", ROWS[6:9])):
        write_jsonl(tmp_path / f"{name}.jsonl", rows)
        np.save(tmp_path / f"{name}.npy", chances(rows))
    folder = tmp_path / "p"
    assert (
        cli("init", folder, tmp_path / "a.jsonl", "--encoder", "none", "--probabilities", tmp_path / "a.npy").code == 0
    )
    assert cli("add", folder, tmp_path / "b.jsonl", "--probabilities", tmp_path / "b.npy").code == 0
    with Project.open(folder) as project:
        assert likeliest(project) == ["sport", "money", "science"] * 3


@pytest.mark.parametrize("edit", ["reversed", "shorter", "retyped"])
def test_rows_follow_the_file_as_it_now_is(tmp_path, edit):
    rows, gold = topic_rows(30, noise=0.3)
    project = Project.create(None, write_jsonl(tmp_path / "a.jsonl", rows), encoder=None)
    rows = {"reversed": rows[::-1], "shorter": rows[1:], "retyped": [rows[0] | {"text": "a new text"}, *rows[1:]]}[edit]
    chances = [[0.8 if name == gold[row["id"]] else 0.1 for name in project.labels] for row in rows]
    project.add(write_jsonl(tmp_path / "a.jsonl", rows), probabilities=np.array(chances))
    assert all(project.case(row["id"]).other_labels == {"probabilities": gold[row["id"]]} for row in rows)
