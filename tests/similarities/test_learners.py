"""Learning from answers, against scikit-learn and on distances whose best threshold is known."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from simlab.data.answers.known import NOTHING, Known
from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.data.pairs import pair_rows
from simlab.similarities import learners
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.learners import ThresholdLearner

N = 2000


def learner(transform=lambda it: it):
    """Record i is at a distance of i from its one candidate in a second table."""
    collection = Collection(data=Data.of(np.zeros((2 * N, 1))), ids=[range(N), range(N)])
    return ThresholdLearner(
        collection, Neighbours(transform(np.arange(N, dtype=float))[:, None], np.arange(N)[:, None])
    )


def taken_after(found, matches, answers, wrong=0):
    known, rng = NOTHING, np.random.default_rng(0)
    slips = rng.permutation(answers) < wrong
    for _ in range(answers):
        pairs = np.r_[known.pairs, found.questions(known, known.pairs, 1, rng)]
        known = Known(pairs, (pair_rows(pairs)[:, 0] < matches) ^ slips[: len(pairs)])
    taught = found.taught(known)
    return int((taught.found.distances <= taught.threshold).sum())


@pytest.mark.parametrize("matches", [20, 300, 1900])
def test_a_few_answers_find_the_threshold_however_far_the_start_is(matches):
    assert taken_after(learner(), matches, 0) == 0.8 * N
    assert taken_after(learner(), matches, 40) == pytest.approx(matches, rel=0.15)
    assert taken_after(learner(), matches, 60, wrong=6) == pytest.approx(matches, rel=0.25)


def test_the_scale_of_the_distances_is_of_no_account():
    assert taken_after(learner(), 300, 10) == taken_after(learner(lambda it: np.log1p(it) - 50), 300, 10)


def test_with_no_slips_and_no_start_it_is_a_penalised_logistic_regression(monkeypatch, rng):
    monkeypatch.setattr(learners, "SLIPS", 0)
    found, table = learner(), rng.normal(size=(N, 4))
    found.start, found.features = np.zeros(N), table.__getitem__
    same = table[:50, 0] + rng.normal(size=50) > 0
    model = LogisticRegression(fit_intercept=False, tol=1e-8)
    model.fit(table[:50], same, sample_weight=np.full(50, 1 / learners.PENALTY))
    assert found.weights(Known(found.pairs[:50], same)) == pytest.approx(model.coef_[0], abs=1e-3)
