from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, balanced_accuracy_score, roc_auc_score

from simlab import InputError, Space, get_measure
from simlab.evaluation import score_name
from simlab.evaluation.score import Predictions, get_score, score_title
from simlab.similarities.engine.resources import Resources


def retrieval(name, rows, truth, columns=None, voters=None):
    space = Space(get_measure("manhattan"), np.array(rows, float), columns)
    truth = np.array(truth)
    return get_score(name).observe(Predictions(truth, truth, None, space, truth if voters is None else voters))


@pytest.mark.filterwarnings("ignore:y_pred contains")
def test_balanced_accuracy_is_over_the_classes_present():
    rng = np.random.default_rng(0)
    truth, predicted = rng.choice([0, 2, 2, 2, 3], 80), rng.integers(4, size=80)
    found = get_score("balanced-accuracy").contributions(truth == predicted, truth)
    assert found.mean() == pytest.approx(balanced_accuracy_score(truth, predicted))


@pytest.mark.parametrize("present", [[0, 1, 2, 3], [0, 3, 3]])
def test_auc_is_the_mean_of_each_present_class_against_the_rest(present):
    rng = np.random.default_rng(1)
    truth, shares = rng.choice(present, 90), rng.multinomial(5, [0.25] * 4, 90) / 5
    expected = np.mean([roc_auc_score(truth == each, shares[:, each]) for each in set(present)])
    assert get_score("auc").contributions(shares, truth).mean() == pytest.approx(expected)


def test_auc_has_delongs_standard_error():
    rng = np.random.default_rng(2)
    truth = (rng.random(70) < 0.2).astype(int)
    votes = rng.binomial(5, 0.3 + 0.3 * truth) / 5
    wins = (np.sign(votes[truth == 1, None] - votes[truth == 0]) + 1) / 2
    variance = wins.mean(axis=1).var(ddof=1) / wins.shape[0] + wins.mean(axis=0).var(ddof=1) / wins.shape[1]
    found = get_score("auc").contributions(np.c_[1 - votes, votes], truth)
    assert found.var(ddof=1) / 70 == pytest.approx(variance)


@pytest.mark.parametrize("memory", [2**30, 2**14])
@pytest.mark.parametrize("square", [True, False])
def test_average_precision_agrees_with_scikit_learn_among_ties(square, memory):
    rng = np.random.default_rng(3)
    rows, truth = rng.integers(3, size=(40, 2)).astype(float), rng.integers(3, size=40)
    with Resources(1, memory).applied():
        found = retrieval("map", rows, truth, None if square else rows)
    for i in range(40):
        others = (np.arange(40) != i) | (not square)
        nearness = -np.abs(rows - rows[i]).sum(axis=1)
        assert found[i] == pytest.approx(average_precision_score(truth[others] == truth[i], nearness[others]))


def test_precision_shares_the_last_places_and_leaves_out_the_query():
    found = retrieval("precision@2", [[0], [1], [2], [2]], [0, 0, 0, 1])
    assert found == pytest.approx([3 / 4, 2 / 3, 1 / 2, 0])


@pytest.mark.parametrize("name", ["map", "precision@2", "precision@9"])
def test_a_guess_is_the_mean_over_all_rankings(name):
    voters, truth, line = np.array([0, 0, 0, 1, 2]), np.arange(4), np.arange(1.0, 6)[:, None]
    every = [retrieval(name, [[0]] * 4, truth, line, np.array(order)) for order in permutations(voters)]
    assert get_score(name).guess(voters, truth, 4) == pytest.approx(np.mean(every, axis=0))


@pytest.mark.parametrize(("name", "chance"), [("accuracy", 0.6), ("balanced-accuracy", 1 / 3), ("auc", 0.5)])
def test_a_guess_scores_at_chance(name, chance):
    truth, score = np.array([0, 0, 0, 1, 2]), get_score(name)
    assert score.contributions(score.guess(truth, truth, 3), truth).mean() == pytest.approx(chance)


def test_typed_names_are_normalised():
    typed = ["mAP", "Balanced_accuracy", "Precision@10"]
    assert list(map(score_name, typed)) == ["map", "balanced-accuracy", "precision@10"]
    assert score_title("precision@10") == "precision@10"


@pytest.mark.parametrize("text", ["precision", "precision@K", "precision@0", "precision@1.5", "auc@3", "f2"])
def test_other_names_are_refused(text):
    with pytest.raises(InputError, match="precision@K"):
        score_name(text)
