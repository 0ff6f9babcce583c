"""The papers' network against PyTorch, its search, and their features."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, hamming_loss
from support import require_module, topic_rows

from regild import InputError
from regild.features import paper
from regild.models.choice import fit_model
from regild.models.folds import cross_validated
from regild.models.metrics import classification_scores
from regild.models.network import Network, NetworkTraining, label_weights
from regild.models.tuning import tune_network


def test_training_takes_pytorchs_steps(noisy):
    torch = require_module("torch")
    # 38 batches: more than one run, and a short batch at the end.
    training = NetworkTraining(Network(hidden=7, batch_size=4), noisy.vectors, noisy.labels, 4)
    ours = [training.model.first, training.model.second, training.model.bias]
    first, second, bias = theirs = [torch.tensor(layer, requires_grad=True) for layer in ours]
    rows, masks, train, draw = [], [], training._train, training._dropout_masks
    training._train = lambda run: (rows.extend(run), train(run))
    training._dropout_masks = lambda count: masks.append(draw(count)) or masks[-1]
    training.epoch()
    training.epoch()
    assert np.mean(np.vstack(masks) == 0) == pytest.approx(0.2, abs=0.03)
    assert np.mean(np.vstack(masks)) == pytest.approx(1, abs=0.04)
    inputs, targets = torch.tensor(noisy.vectors[rows]).float(), torch.tensor(noisy.marks[rows]).float()
    weights, masks = torch.tensor(label_weights(noisy.marks)), torch.tensor(np.vstack(masks))
    loss = torch.nn.BCEWithLogitsLoss(weights) if noisy.multi else torch.nn.CrossEntropyLoss()
    optimiser = torch.optim.Adam(theirs, lr=5e-3)
    for batch in (batch for epoch in torch.arange(300).split(150) for batch in epoch.split(4)):
        optimiser.zero_grad()
        loss(
            ((inputs[batch] @ first[:-1] + first[-1]) * masks[batch]).tanh() @ second + bias, targets[batch]
        ).backward()
        optimiser.step()
    for layer, expected in zip(ours, theirs, strict=True):
        assert layer == pytest.approx(expected.detach().numpy(), abs=1e-5)


def test_rare_labels_weigh_more():
    labels = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 0], [0, 0, 0]])
    assert label_weights(labels) == pytest.approx(np.array([1, 3, 4]) * 3 / 8)


def test_a_classifier_gives_unseen_labels_no_chance():
    vectors = np.array([[0.0], [0.1], [1.0], [1.1]])
    chances = fit_model(LogisticRegression(), vectors, np.array([0, 0, 2, 2]), 4).probabilities(vectors)
    assert chances[:, [0, 2]] == pytest.approx(LogisticRegression().fit(vectors, [0, 0, 1, 1]).predict_proba(vectors))
    assert not chances[:, [1, 3]].any()


def test_folds_never_show_a_model_a_copy_of_the_item():
    vectors, labels = np.repeat(np.eye(40), 2, axis=0), np.repeat(np.arange(40) % 2, 2)
    chances = cross_validated(vectors, labels, model="logistic", groups=np.arange(80) // 2)
    assert chances[np.arange(80), labels].mean() < 0.51


def test_the_measures_are_scikit_learns(noisy):
    guesses = noisy.probabilities > 0.5 if noisy.multi else np.eye(4, dtype=bool)[noisy.probabilities.argmax(axis=1)]
    assert classification_scores(noisy.marks, guesses, noisy.multi) == pytest.approx(
        {
            "accuracy": 1 - hamming_loss(noisy.marks, guesses) if noisy.multi else accuracy_score(noisy.marks, guesses),
            "micro_f1": f1_score(noisy.marks, guesses, average="micro"),
            "macro_f1": f1_score(noisy.marks, guesses, average="macro"),
        }
    )


def test_the_search_marks_its_pareto_front(noisy):
    require_module("optuna")
    tried = tune_network(noisy.vectors, noisy.labels, trials=4)
    assert len(tried) == 4 and Network() in [each.network for each in tried]
    for each in tried:
        beaten = any(
            other.micro_f1 >= each.micro_f1 and other.macro_f1 >= each.macro_f1 and other[1:3] != each[1:3]
            for other in tried
        )
        assert each.is_best != beaten
    assert tried[0].is_best and tried[0].micro_f1 > 0.6


def test_stemmed_tfidf_by_hand():
    assert paper.stems(["The ponies were running"]) == [["poni", "run"]]
    vectors = paper.stemmed_tfidf(["the ponies were running fast", "a pony runs", "cats"])
    assert (vectors > 0).sum(axis=1).tolist() == [6, 3, 1]  # 1-, 2- and 3-grams
    assert vectors[0] @ vectors[1] > 0.5
    assert paper.stemmed_tfidf(["big cats run", "big cats"], width=2).shape == (2, 2)
    with pytest.raises(InputError, match="stop words"):
        paper.stemmed_tfidf(["the", "of"])


@pytest.mark.parametrize("vectorise", [paper.word2vec, paper.fasttext])
def test_word_vectors_are_repeatable_and_tell_topics_apart(vectorise):
    require_module("gensim")
    rows, _ = topic_rows(300, noise=0)
    texts, labels = [row["text"] for row in rows], [row["label"] for row in rows]
    vectors = vectorise([*texts, "unheard"], width=40)
    assert np.array_equal(vectors, vectorise([*texts, "unheard"], width=40))
    assert not vectors[-1].any()
    scaled = vectors[:-1] / vectors.std()
    assert LogisticRegression().fit(scaled[:200], labels[:200]).score(scaled[200:], labels[200:]) > 0.9


def test_the_pos_window_stays_in_its_sentence():
    sentence, tags = ["Le", "chat", "dort"], ["DET", "NOUN", "VERB"]
    window = paper.pos_window([["Ici"], sentence, ["OUI", "!"], sentence], [["X"], tags, ["X", "X"], [*tags[:2], "X"]])
    assert set(window.sum(axis=1)) == {4 * 11 + 1}
    assert (window[1:4] != window[6:9]).sum(axis=1).tolist() == [0, 0, 2]  # only the last tag differs
    assert set(paper.pos_window([sentence], lemmas=[sentence], spaces_after=[[True] * 3]).sum(axis=1)) == {6 * 11}
    narrow = paper.pos_window([sentence] * 3, [tags] * 3, width=10)
    assert narrow.shape == (9, 10) and len(np.unique(narrow[:, -3:], axis=0)) == 3  # the tags always get columns
