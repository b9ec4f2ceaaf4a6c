import copy
import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_regressor
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import simlab
from simlab import KNN, InputError, Norm, Space, Tuned, get_measure
from simlab.evaluation import search, validation
from simlab.evaluation.score import get_score
from simlab.evaluation.search import Tuning, tune_k
from simlab.lib import Skip
from simlab.report.sensitivity import curves
from simlab.similarities.lookup import grid_of
from simlab.similarities.user.symmetrised import Symmetrised


def blobs(n, seed=0):
    rng = np.random.default_rng(seed)
    labels = np.arange(n) % 2
    return rng.normal(size=(n, 4)) + 0.8 * labels[:, None], labels


def tune(measure, X, y, groups=None, **settings):
    """The winner's validation, with its parameters and its score."""
    choice = search.tune(measure, X, y, Tuning(**settings), groups)
    best = choice.validated
    return SimpleNamespace(params=choice.params, k=best.k, value=best.scores[best.k], shares=best.estimates)


def test_the_choice_is_grid_searchs():
    X, y = blobs(40)
    grid = {"p": [1, 2], "n_neighbors": [1, 3, 7]}
    peer = GridSearchCV(KNeighborsClassifier(), grid, cv=LeaveOneOut()).fit(X, y)
    choice = tune(get_measure("minkowski"), X, y, grid={"p": [1, 2]}, ks=[1, 3, 7])
    place = peer.cv_results_["params"].index(choice.params | {"n_neighbors": choice.k})
    assert choice.value == pytest.approx(peer.best_score_)
    assert peer.cv_results_["mean_test_score"][place] == pytest.approx(peer.best_score_)
    kept = Tuned("minkowski", k=[1, 3, 7], grid={"p": [1, 2]}).fit(X, y).candidates_
    assert np.transpose([each.scores for each in kept]).ravel() == pytest.approx(peer.cv_results_["mean_test_score"])


@pytest.mark.parametrize("k", [1, 2, 5])
def test_groups_vote_as_if_each_were_left_out_even_among_ties(k):
    rng = np.random.default_rng(1)
    X, y, groups = rng.integers(4, size=(60, 2)).astype(float), rng.integers(3, size=60), rng.integers(8, size=60)
    knn = KNN(k, metric="manhattan")
    expected = cross_val_predict(knn, X, y, groups=groups, cv=LeaveOneGroupOut(), method="predict_proba")
    choice = tune(get_measure("manhattan"), X, y, grid={}, ks=[k], groups=groups)
    assert np.array_equal(choice.shares, expected)


def test_a_query_does_not_retrieve_its_group():
    (X, y), groups = blobs(24), np.arange(24) // 4
    choice = tune(get_measure("manhattan"), X, y, grid={}, score=get_score("map"), groups=groups)
    apart, far = groups[:, None] != groups, np.abs(X[:, None] - X).sum(axis=2)
    expected = [average_precision_score(y[apart[i]] == y[i], -far[i, apart[i]]) for i in range(24)]
    assert choice.value == pytest.approx(np.mean(expected))


@pytest.mark.parametrize("name", ["euclidean", "target-manhattan"])
def test_copies_win_unless_they_are_grouped(name):
    rng, groups = np.random.default_rng(2), np.arange(400) // 4
    X, y = pd.DataFrame(rng.normal(size=(100, 3))[groups]), rng.integers(2, size=100)[groups]
    assert tune(get_measure(name), X, y, grid={}, ks=[1]).value > 0.95
    assert tune(get_measure(name), X, y, grid={}, ks=[1], groups=groups).value < 0.65


@pytest.mark.parametrize("name", ["minkowski:p=1,2,scale=range", "target-manhattan"])
def test_tuning_gains_nothing_on_shuffled_labels(name):
    held_out, inner = [], []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame({"x": rng.normal(size=300), "code": rng.integers(60, size=300).astype(str)})
        y = rng.permutation(np.arange(300) % 2)
        held_out.append(Tuned(name).fit(X[:100], y[:100]).score(X[100:], y[100:]))
        inner.append(tune(get_measure(name), X[:100], y[:100], grid={}).value)
    assert np.mean(held_out) == pytest.approx(0.5, abs=0.035)  # Three standard errors.
    assert np.mean(inner) < 0.62


def test_a_large_dataset_is_scored_on_some_queries_against_all_other_records(monkeypatch):
    X, y = blobs(60)
    whole = tune(Norm(), X, y, grid={}, ks=[3])
    monkeypatch.setattr(validation, "MOST_QUERIES", 20)
    part = tune(Norm(), X, y, grid={}, ks=[3])
    queries = validation.Validation(y).queries
    assert len(queries) == 20
    assert np.array_equal(part.shares, whole.shares[queries])


def test_the_brier_score_breaks_a_tie():
    # Both are wrong only about the record at 4. Its squared error is 2 with k = 1, and 8/9 with k = 3.
    rows = np.array([0, 0.1, 0.2, 1, 1.1, 4, 7.5, 8, 8.1, 8.2])[:, None]
    assert tune_k(Space(Norm(), rows), np.array([0] * 5 + [1] * 5), Tuning(ks=[1, 3])) == 3


@pytest.mark.parametrize("name", ["euclidean", "target-manhattan"])
@pytest.mark.parametrize("scoring", ["accuracy", "balanced-accuracy", "auc", "map", "precision@10"])
def test_tiny_samples_and_lone_records_work(name, scoring):
    for labels in "a", "ab", "aab", "aabbc":
        X = pd.DataFrame({"x": np.arange(len(labels)) ** 2.0})
        for groups in None, [0] * len(labels):
            tuned = Tuned(name, scoring=scoring).fit(X, list(labels), groups)
            assert tuned.k_ <= max(len(labels) - 1, 1)
            assert tuned.predict(X)[0] == "a"


class Picky(Norm):
    def __init__(self, works=False):
        super().__init__()
        self.works = works

    def fit(self, records, labels=None):
        if not self.works:
            raise Skip("It does not suit.")
        return self


def test_values_that_do_not_suit_are_passed_over():
    assert Tuned(Picky, grid={"works": [False, True]}).fit(*blobs(20)).best_params_ == {"works": True}
    with pytest.raises(Skip, match="does not suit"):
        Tuned(Picky).fit(*blobs(20))


def test_typed_lists_stay_with_the_measure():
    measure = get_measure("minkowski:p=0.5,1,2,scale=none")
    assert measure.p == 0.5
    twins = pickle.loads(pickle.dumps(measure)), copy.deepcopy(measure).set_params(p=1), Symmetrised(measure, "min")
    assert [grid_of(twin) for twin in twins] == [{"p": [0.5, 1, 2]}] * 3
    assert list(grid_of(get_measure("minkowski:p=2"))) == ["scale"]
    with pytest.raises(InputError, match="above 0"):
        get_measure("minkowski:p=1,-1")


def test_a_function_is_tuned_by_its_typed_or_declared_grid(tmp_path):
    path = tmp_path / "one.py"
    path.write_text("def one(a, b, at=0):\n    return abs(a[at] - b[at])\n\none.param_grid = {'at': [0, 1]}\n")
    X, y = blobs(30)
    X[:, 1:3] += 20 * y[:, None]
    assert Tuned(f"{path}:one").fit(X, y).best_params_ == {"at": 1}
    assert Tuned(f"{path}:one:at=0,2").fit(X, y).best_params_ == {"at": 2}


@pytest.mark.parametrize("options", [{"k": []}, {"k": 0}, {"grid": {"p": 2}}, {"grid": {"q": [1]}}, {"scoring": "ari"}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        Tuned("minkowski", **options).fit(*blobs(10))


def test_scored_by_its_error_it_is_the_regressor_that_grid_search_finds():
    X, _ = blobs(60)
    y = X[:, 0] + X[:, 1] ** 2
    grid = {"n_neighbors": [1, 3, 7]}
    peer = GridSearchCV(KNeighborsRegressor(), grid, cv=LeaveOneOut(), scoring="neg_mean_absolute_error").fit(X, y)
    tuned = Tuned("euclidean:scale=none", k=[1, 3, 7], scoring="mae").fit(X, y)
    assert (is_regressor(tuned), tuned.k_) == (True, peer.best_params_["n_neighbors"])
    np.testing.assert_allclose(tuned.predict(X + 0.1), peer.predict(X + 0.1))


REASONS = {
    "check_estimators_nan_inf": "Every scale that it may choose fills a gap with the training mean.",
    "check_fit1d": "A flat list is one value a record.",
    "check_dtype_object": "The measure decides which objects are records, and refuses others with a ValueError.",
}


@parametrize_with_checks([Tuned()], expected_failed_checks=lambda _: REASONS)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["k", "weighting"])
def test_a_parameter_keeps_its_own_values_whatever_it_is_called(rng, name):
    def mine(a, b, **given):
        return abs(a[0] - b[0]) + given.get(name, 0) * abs(a[1] - b[1])

    mine.param_grid, classes = {name: [99, 0]}, np.arange(60) % 2
    x = np.c_[classes + rng.normal(size=60) / 9, rng.normal(size=60)]
    results = simlab.run_study(x, classes, measures=[mine], rivals="none", tune=True, k=[3, 7], scale="none", repeats=1)
    shown = "its own k" if name == "k" else name
    assert f"most often chose {shown} = 0, k = " in " ".join(results.summary().split())
    assert list(curves(results, ["DATA"], "mine")) == [shown, "k"]
    assert list(results.results["DATA_KNN_None"]["mine"].chosen) == [shown, "k"]


def test_a_list_for_an_argument_called_measure_is_refused(rng):
    def mine(a, b, measure=1):
        return measure * abs(a[0] - b[0])

    mine.param_grid = {"measure": [1, 2]}
    given = rng.normal(size=(40, 2)), np.arange(40) % 2
    assert simlab.run_study(*given, measures=[mine], rivals="none", repeats=1).answers["DATA"].measures == ["mine"]
    with pytest.raises(InputError, match="Rename that argument"):
        simlab.run_study(*given, measures=[mine], rivals="none", tune=True)
