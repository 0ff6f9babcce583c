"""The short cuts that large corpora take, on small ones."""

import numpy as np
import pytest
from support import topic_rows

from regild import Project
from regild.methods.reannotation import learner, prior
from regild.methods.reannotation.document_setup import DocumentSetup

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
