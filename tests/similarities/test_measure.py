"""A measure as a scikit-learn estimator."""

import pickle
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score

from simlab import KNN, InputError, KNNRegressor, Measure, Norm, Space, distances, get_measure, run_study
from simlab.lib import Skip
from simlab.similarities.lookup import grid_of

X, y = load_wine(return_X_y=True)
SMALL = {"transforms": "none", "algorithms": "knn", "repeats": 1}


def power(a, b, p=2):
    return (np.abs(a - b) ** p).sum()


class Unconventional(Measure):
    def __init__(self, column=0, *rest, **options):
        self.chosen = [int(column)]

    def pairwise(self, a, b):
        return cdist(a[:, self.chosen], b[:, self.chosen])


@dataclass(frozen=True)
class Frozen(Measure):
    column: int = 0

    def pairwise(self, a, b):
        return cdist(a[:, [self.column]], b[:, [self.column]])


@dataclass
class Unhashable(Measure):
    column: int = 0
    pairwise = Frozen.pairwise


@pytest.mark.parametrize(
    ("metric", "key", "values", "built"),
    [
        ("minkowski", "p", [0.5, 3], lambda p: f"minkowski:p={p}"),
        (power, "p", [0.5, 3], lambda p: partial(power, p=p)),
        (Unconventional(), "column", [0, 6], Unconventional),
        (Frozen(), "column", [0, 6], Frozen),
    ],
)
def test_a_grid_search_reaches_a_measures_parameters(metric, key, values, built):
    search = GridSearchCV(KNN(metric=metric), {f"metric__{key}": values}, cv=2, error_score="raise").fit(X[::2], y[::2])
    expected = [cross_val_score(KNN(metric=built(value)), X[::2], y[::2], cv=2).mean() for value in values]
    assert search.cv_results_["mean_test_score"].tolist() == expected
    assert expected[0] != expected[1]


def test_a_clone_has_the_same_parameters_and_changes_alone():
    first = Unconventional(3, unused=1)
    second = clone(first).set_params(column=4)
    assert (first.chosen, second.chosen, second.get_params()) == ([3], [4], {"column": 4, "unused": 1})
    with pytest.raises(InputError, match="has no option q"):
        get_measure("minkowski").set_params(q=1)


@pytest.mark.parametrize("copied", [lambda it: it, clone, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_parameter_that_was_assigned_stays(copied):
    measure = get_measure("minkowski")
    measure.p = 1
    assert list(grid_of(copied(measure))) == ["scale"]
    assert get_measure(copied(measure), scale="none")([0, 0], [3, 4]) == 7
    assert copied(measure).set_params(scale="rank").get_params() == {"p": 1, "scale": "rank"}
    assert copied(measure).set_params(p=3).set_params(scale="none").p == 3


def test_other_settings_that_were_assigned_stay_and_what_was_worked_out_does_not():
    class Doubled(Norm):
        def __init__(self, size=1, weights=(1, 1), **options):
            self.size, self.weights, self.toll, self.table = 2 * size, np.array(weights), 0.5, None
            vars(self).update(options)

    measure = Doubled(3, extra=1)
    assert measure.set_params(weights=(1, 2)).size == 6
    measure.p, measure.toll, measure.extra, measure.citation, measure.weights = 1, 2, 5, "mine", np.array([4, 4])
    measure.table, measure.mean_ = [6], 0.0
    measure.set_params(size=4)
    assert (measure.size, measure.p, measure.toll, measure.citation) == (8, 1, 2, "mine")
    assert (measure.get_params()["extra"], measure.weights.tolist()) == (5, [4, 4])
    assert (measure.table, hasattr(measure, "mean_")) == (None, False)


def test_a_function_and_a_wrapper_follow_what_was_assigned_or_set():
    function = get_measure(power)
    function.options = {"p": 1}
    assert clone(function)([0, 0], [3, 4]) == 7
    wrapper = get_measure("patterns", symmetrise="min")
    wrapper.citation = "mine"
    wrapper.set_params(labels=True)
    assert (wrapper.uses_labels, wrapper.needs_classes, wrapper.citation) == (True, True, "mine")


def test_a_function_learns_only_the_scale_that_it_is_given():
    function, table = get_measure(power), load_wine(as_frame=True).data
    assert (function._learns(table), function._takes_scale(table)) == (False, True)
    assert get_measure(power, scale="rank")._learns(table)
    assert (function._learns(X), get_measure(power, scale="rank")._learns(X)) == (False, True)
    assert get_measure(power, similarity=True)._learns(X)


def test_a_regressor_gives_its_measure_the_numbers_unless_that_needs_classes():
    class Learner(Norm):
        uses_labels = True

        def fit(self, records, labels=None):
            self.seen_ = labels.tolist()
            return self

    assert KNNRegressor(1, Learner()).fit([[0], [1]], [0.5, 7]).measure_.seen_ == [0.5, 7]
    with pytest.raises(Skip, match="needs classes"):
        KNNRegressor(1, "log-odds").fit([[0], [1]], [0.5, 7])


def test_variants_are_named_by_the_parameters_in_which_they_differ():
    measures = [Unhashable(0), Unhashable(6), partial(power, p=1), partial(power, p=3), Frozen(2), "Gower", "cosine"]
    facts = run_study(X, y, measures=measures, scale="none", **SMALL).datasets["DATA"]
    assert list(facts.measures)[:5] == [
        "Unhashable:column=0",
        "Unhashable:column=6",
        "power:p=1",
        "power:p=3",
        "Frozen",
    ]
    assert facts.baseline == "Gower"


def test_the_baseline_is_found_in_any_letter_case():
    assert run_study(X, y, measures=["cosine", "Gower"], **SMALL).datasets["DATA"].baseline == "Gower"


@pytest.mark.parametrize("name", ["distance", "Mine"])
def test_a_model_with_a_measure_from_a_file_loads_in_another_process(folder, spawn, name):
    Path("mine.py").write_text(
        "import simlab\ndef distance(a, b): return abs(a[6] - b[6])\n"
        "class Mine(simlab.Norm):\n    def encode(self, records): return records[:, [6]]\n"
    )
    model = KNN(metric=f"mine.py:{name}").fit(X[::2], y[::2])
    Path("model").write_bytes(pickle.dumps((model, X[1::20])))
    Path("mine.py").unlink()
    script = "import pickle; model, new = pickle.load(open('model', 'rb')); print(model.predict(new))"
    assert spawn("-c", script).communicate()[0].strip() == str(model.predict(X[1::20]))


def test_a_norm_that_overrides_pairwise_gets_small_blocks():
    class Broadcast(Norm):
        def pairwise(self, a, b):
            assert len(a) * b.nbytes < 100e6
            return np.ones((len(a), len(b)))

    assert Space(Broadcast(), np.zeros((600, 784))).matrix.sum() == 600 * 599


def test_distances_encodes_the_records_and_pairwise_warns_of_raw_ones():
    gower = get_measure("gower").fit(X)
    expected = cdist(X, X, "cityblock", w=1 / np.ptp(X, axis=0)) / 13
    np.testing.assert_allclose(distances(X, measure="gower"), expected, rtol=1e-9)
    np.testing.assert_allclose(distances(X[:2], X, "gower"), expected[:2], rtol=1e-9)
    np.testing.assert_allclose(distances(X[:2], X[:3], gower), expected[:2, :3], rtol=1e-9)
    with pytest.warns(UserWarning, match="simlab.distances"):
        gower.pairwise(X[:1], X[1:2])


@pytest.mark.parametrize("use", [distances, lambda x: KNN(1).fit(x, [0, 1, 0])])
def test_ragged_records_are_refused_by_name(use):
    with pytest.raises(InputError, match="record 2 has 3"):
        use([[1, 2], [3, 4], [5, 6, 7]])
