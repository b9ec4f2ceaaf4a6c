import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import simlab
from simlab import KNN, InputError, Isomap, KMedoids, PCoA, distances, run_study


@pytest.mark.parametrize("name", ["gower", "hamming", "euclidean", "target-manhattan"])
def test_integer_categories_with_a_gap_work_as_text_ones_do(name):
    codes = np.arange(60) % 3
    table = pd.DataFrame({"code": pd.Categorical([None, *codes[1:].tolist()], [0, 1, 2])})
    assert KNN(metric=name).fit(table[:30], codes[:30]).score(table[30:], codes[30:]) == 1


def test_gower_ranks_an_ordered_category():
    levels = ["never", "rarely", "sometimes", "often", "always"]
    table = pd.DataFrame({"smokes": pd.Categorical(levels, levels, ordered=True)})
    assert distances(table, measure="gower")[0].tolist() == [0, 0.25, 0.5, 0.75, 1]


def test_alternating_k_medoids_does_not_start_from_copies():
    groups = np.repeat([0, 1, 2], 10)
    assert adjusted_rand_score(groups, KMedoids(3, "alternating").fit_predict(5.0 * groups[:, None])) == 1


@pytest.mark.parametrize("model", [PCoA(10, metric="gower"), Isomap(10, 624, metric="gower")])
def test_repeated_eigenvalues_are_all_found(model):
    table = pd.DataFrame(itertools.product("abcde", repeat=4))
    # Each of the 16 main effects has the same eigenvalue, worked out here from the whole matrix.
    centring = np.eye(625) - 1 / 625
    expected = np.linalg.eigvalsh(-centring @ distances(table, measure="gower") ** 2 @ centring / 2)[-1]
    np.testing.assert_allclose((model.fit_transform(table) ** 2).sum(axis=0), expected)


@pytest.mark.parametrize("unit", [1e-170, 1e160])
def test_a_tables_unit_changes_no_score(rng, unit):
    labels = np.arange(80) % 2
    x = rng.normal(size=(80, 3)) + labels[:, None]
    settings = {"transforms": ["none", "pcoa"], "algorithms": "knn", "repeats": 1}
    measures = ["gower", "euclidean", "cosine", "euclidean:scale=none"]
    plain, scaled = (run_study(x * each, labels, measures=measures, **settings).results for each in (1, unit))
    for key, row in scaled.items():
        assert [row[name] for name in measures[:3]] == [plain[key][name] for name in measures[:3]]
        assert "do not fit a float" in row["euclidean:scale=none"].reason


@pytest.mark.parametrize("model", [simlab.KNN(1, metric="hvdm"), simlab.Tuned("hvdm", k=1)])
def test_many_classes_are_classes_though_they_are_floats(rng, model):
    classes = np.arange(200) % 40
    table = pd.DataFrame({"code": [f"c{each}" for each in classes], "noise": rng.normal(size=200)})
    as_floats, as_integers = (model.fit(table[:120], y[:120]).predict(table[120:]) for y in (classes * 1.0, classes))
    assert as_floats.tolist() == as_integers.tolist()


def test_columns_are_found_by_name_under_any_measure():
    table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [1, 1, 0, 0]})
    assert simlab.KNN(1, metric="hamming").fit(table, [*"xxyy"]).predict(table[["b", "a"]]).tolist() == [*"xxyy"]


class Overlap(simlab.Summed):
    @staticmethod
    def term(x, y):
        return min(x, y)


def test_a_similarity_is_not_taken_for_a_distance():
    with pytest.raises(InputError, match="Pass similarity=True"):
        simlab.distances(np.eye(3), measure=Overlap)
    with pytest.raises(InputError, match=r"get_measure\(yours, similarity=True\)"):
        simlab.KNN(1, metric=np.dot).fit(np.eye(3), [0, 1, 2])
    cured = simlab.KNN(1, metric=simlab.get_measure(np.dot, similarity=True))
    assert cured.fit(np.eye(3), [0, 1, 2]).predict(np.eye(3)).tolist() == [0, 1, 2]


@pytest.mark.parametrize("model", [simlab.PCoA, simlab.KMedoids])
def test_what_needs_symmetry_refuses_a_measure_without_it(model):
    def uphill(a, b):
        return 1e-8 * max(b[0] - a[0], 0)

    with pytest.raises(InputError, match="not symmetric"):
        model(2, metric=uphill).fit([[0], [1], [5]])
    with pytest.raises(InputError, match="needs queries and a collection"):
        model(2, metric="bm25").fit(["red fox", "red hen", "old dog"])
