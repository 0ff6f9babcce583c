"""The short cuts that large corpora take, on small ones."""

import shutil

import numpy as np
import pytest
from support import topic_rows

from regild import Project
from regild.features import growth
from regild.methods.reannotation import learner, prior
from regild.methods.reannotation.document_setup import DocumentSetup
from regild.models.label_noise import document_prior, relations

ROWS, GOLD = topic_rows(600)


@pytest.fixture
def folder(tmp_path):
    with Project.create(tmp_path / "p", ROWS, encoder=None) as project:
        project.answer_all((case, GOLD[case.id]) for case in project.next(20))
    return tmp_path / "p"


def first_cases(folder):
    with Project.open(folder) as project:
        return [(case.id, case.score) for case in project.next(10)]


def test_reopening_without_scoring_everything_again_serves_the_same_cases(folder, monkeypatch):
    expected = first_cases(folder)
    monkeypatch.setattr(DocumentSetup, "scan_size", 200)
    monkeypatch.setattr(learner, "_CHUNK", 64)
    assert [item_id for item_id, _ in first_cases(folder)] == [item_id for item_id, _ in expected]


def test_a_survey_of_a_large_corpus_still_tells_wrong_labels_from_right(folder, monkeypatch):
    monkeypatch.setattr(DocumentSetup, "scan_size", 200)
    with Project.open(folder) as project, project.workspace.synced() as ledger:
        units = np.flatnonzero(~ledger.reviewed)
        scores = project.workspace.method("fix").survey(units)
    wrong = np.array([row["label"] != GOLD[row["id"]] for row in ROWS])[units]
    assert 0 <= scores.min() <= scores[~wrong].mean() < 0.2 < 0.6 < scores[wrong].mean() <= scores.max() <= 1


def test_only_a_rename_that_merges_fits_again(folder, monkeypatch):
    expected, fits, fit = first_cases(folder), [], prior.fit_document_prior
    monkeypatch.setattr(prior, "fit_document_prior", lambda *given: fits.append(1) or fit(*given))
    with Project.open(folder) as project:
        first, second, *_ = project.labels
        project.rename_label(first, "new name")
        assert (first_cases(folder), fits) == (expected, [])
        project.rename_label(second, "new name")
        assert first_cases(folder) != expected
        assert fits == [1]


@pytest.fixture
def linear_fits(monkeypatch):
    """Makes 400 documents a large corpus, and counts the fits of the prior's linear model."""
    for module in (growth, document_prior):
        monkeypatch.setattr(module, "LARGE", 400)
    for name, value in (("EXACT_SIZE", 200), ("_SMALLEST_BLOCK", 100), ("_COMPANY", 200)):
        monkeypatch.setattr(document_prior, name, value)
    fits, fit = [], document_prior._Linear.fit
    monkeypatch.setattr(document_prior._Linear, "fit", lambda *given: fits.append(1) or fit(*given))
    return fits


def prior_of(folder):
    with Project.open(folder) as project, project.workspace.synced():
        return prior.fitted_prior(project.workspace.pool)


def grow(folder, batch):
    with Project.create(folder, ROWS[:540], encoder=None) as project:
        project.add(batch, prepare=False)
    return folder


def test_an_add_keeps_the_earlier_prior_and_gives_the_same_without_a_cache(tmp_path, linear_fits):
    warm = [table.copy() for table in prior_of(grow(tmp_path / "p", ROWS[540:]))]
    assert linear_fits == [1]
    shutil.rmtree(tmp_path / "p" / "cache")
    for kept, fresh in zip(warm, prior_of(tmp_path / "p"), strict=True):
        np.testing.assert_allclose(kept, fresh, atol=1e-4)
    assert linear_fits == [1, 1]


def test_a_mistake_that_runs_through_an_added_batch_is_found(tmp_path, linear_fits):
    first, second, *_ = sorted(set(GOLD.values()))
    batch = [row | {"label": second if GOLD[row["id"]] == first else GOLD[row["id"]]} for row in ROWS[540:]]
    folder = grow(tmp_path / "p", batch)
    with Project.open(folder) as project, project.workspace.synced() as ledger:
        best = [ledger.space.names[column] for column in prior_of(folder).labels[540:, 0]]
    mislabelled = [label for label, row in zip(best, batch, strict=True) if GOLD[row["id"]] == first]
    assert mislabelled.count(first) > 0.8 * len(mislabelled) > 0


@pytest.mark.parametrize(("excluded", "fits"), [(3, [1]), (30, [1, 1])])
def test_the_prior_is_kept_until_many_of_its_items_have_left(tmp_path, linear_fits, excluded, fits):
    with Project.create(tmp_path / "p", ROWS[:540], encoder=None) as project:
        project.exclude([project.case(row["id"]) for row in ROWS[:excluded]])
        project.add([ROWS[540] | {"label": "a new one"}, *ROWS[541:]], prepare=False)
        assert not {row["id"] for row in ROWS[:excluded]} & {
            other.id for case in project.next(600) for other in case.neighbours
        }
    warm = [table.copy() for table in prior_of(tmp_path / "p")]
    assert linear_fits == fits
    assert len(list((tmp_path / "p" / "cache" / "features").glob("*/prior-*"))) == 1
    shutil.rmtree(tmp_path / "p" / "cache")
    for kept, fresh in zip(warm, prior_of(tmp_path / "p"), strict=True):
        np.testing.assert_allclose(kept, fresh, atol=1e-4)


def test_a_test_item_always_leaves_the_prior(tmp_path, linear_fits):
    with Project.create(tmp_path / "p", ROWS[:540], encoder=None) as project:
        (case,) = project.next(mode="holdout")
    assert case.row not in prior_of(tmp_path / "p").neighbours


def test_an_add_compares_only_its_own_fields_and_gives_the_same_without_a_cache(tmp_path, linear_fits, monkeypatch):
    pairs = [
        {"id": row["id"], "premise": row["text"], "hypothesis": other["text"], "label": row["label"]}
        for row, other in zip(ROWS, ROWS[::-1], strict=True)
    ]
    with Project.create(tmp_path / "p", pairs[:540], encoder=None, text_column="premise,hypothesis") as project:
        project.add(pairs[540:], prepare=False)
    sizes, graph = [], relations.neighbour_graph
    monkeypatch.setattr(relations, "neighbour_graph", lambda own, rest: sizes.append(len(own)) or graph(own, rest))
    warm = first_cases(tmp_path / "p")
    assert sizes == [60, 60]
    shutil.rmtree(tmp_path / "p" / "cache")
    assert dict(first_cases(tmp_path / "p")) == pytest.approx(dict(warm), abs=1e-4)
