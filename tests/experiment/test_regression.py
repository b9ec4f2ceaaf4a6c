import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.metrics import mean_absolute_error
from sklearn.neighbors import KNeighborsRegressor

from simlab import InputError, KNNRegressor, Norm, load_results, run_study

X, y = load_diabetes(return_X_y=True)


def test_knn_regression_equals_scikit_learns():
    ours, theirs = (model(7).fit(X[:300], y[:300]).predict(X[300:]) for model in (KNNRegressor, KNeighborsRegressor))
    np.testing.assert_allclose(ours, theirs)


def test_tied_neighbours_share_the_weight_that_is_left():
    model = KNNRegressor(2).fit([[1], [2], [2], [-2], [-2], [9]], [10, 0, 4, 8, 12, 99])
    assert model.predict([[0]]).tolist() == [(10 + 6) / 2]


def test_a_quantity_is_judged_by_its_error_and_what_needs_classes_is_skipped(tmp_path):
    def noise(a, b):
        return abs(a[1] - b[1])

    algorithms = ["knn", "kmedoids", KNeighborsRegressor()]
    settings = {"transforms": "none", "repeats": 1, "scale": "standard", "algorithms": algorithms}
    results = load_results(run_study(X, y, measures=[noise, "euclidean"], score="mae", **settings).save(tmp_path))
    answer, predicted = results.answers["DATA"], results.predictions()
    assert [(each.measure, each.guessing) for each in answer.ranking] == [("euclidean", False), ("noise", True)]
    assert (answer.verdicts[0].verdict, answer.verdicts[0].low > 0) == ("worse", True)
    assert answer.ranking[0].mean == pytest.approx(mean_absolute_error(y[predicted["record"]], predicted["euclidean"]))
    assert "needs classes" in results.results["DATA_K-Medoids_None"]["euclidean"].reason
    assert results.results["DATA_KNeighborsRegressor_None"]["euclidean"].metrics["mae"].mean < 55
    assert run_study(X, y, measures="euclidean", score="mae", repeats=1).best().score(X, y) > 0.4


def test_k_is_tuned_for_a_quantity_and_measures_that_need_classes_are_left_out():
    results = run_study(X, y, score="mae", k=[1, 21], transforms="none", algorithms="knn", repeats=1)
    assert list(results.datasets["DATA"].measures) == ["gower", "euclidean", "target-manhattan"]
    assert results.results["DATA_KNN_None"]["gower"].chosen == {"k": {"21": 4}}


def test_a_quantity_needs_the_score_and_the_score_needs_a_quantity():
    with pytest.raises(InputError, match="--score mae"):
        run_study(X, y)
    with pytest.raises(InputError, match="must hold numbers"):
        run_study("penguins", score="mae")


@pytest.mark.parametrize("tune", [False, True])
def test_a_measure_that_uses_labels_gets_the_quantity_itself(tune):
    seen = []

    class Learner(Norm):
        uses_labels = True

        def fit(self, records, labels=None):
            seen.append(labels)
            return super().fit(records, labels)

    settings = {"transforms": "none", "algorithms": "knn", "repeats": 1, "jobs": 1, "tune": tune}
    results = run_study(X, y, measures=[Learner, "gower"], score="mae", **settings)
    assert results.results["DATA_KNN_None"]["Learner"].status == "ok"
    assert all(labels.dtype == float and np.isin(labels, y).all() for labels in seen)
    assert len(seen) >= 4
