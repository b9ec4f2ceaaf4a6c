import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from simlab import KNN, Isomap, KMedoids, PCoA, distances, run_study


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
