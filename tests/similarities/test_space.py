from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import simlab
from simlab import Measure, Space, get_measure
from simlab.lib import Skip
from simlab.similarities.engine.kept import Keeping
from simlab.similarities.engine.resources import Resources
from simlab.similarities.engine.space import encoded, fitted_copy

STREAMING = Resources(memory=2e6)


@pytest.mark.parametrize(("name", "scipy"), [("manhattan", "cityblock"), ("euclidean",) * 2, ("chebyshev",) * 2])
@given(st.sampled_from([3, 14, 40]), st.sampled_from([0, 1.7e9]), st.sampled_from([0, 1, 9]), st.integers(1, 12))
def test_streamed_neighbours_are_exact(name, scipy, features, offset, decimals, k):
    rng = np.random.default_rng(k)
    x = rng.normal(size=(300, features)).round(decimals) + offset
    x[:20], x[-1] = x[20], 0
    expected = cdist(x, x, scipy)
    with STREAMING.applied():
        cross, square = Space(get_measure(name), x[:150], x), Space(get_measure(name), x)
        assert not cross.fits
        for space, truth in (cross, expected[:150]), (square, expected + np.diag(np.full(300, np.inf))):
            distances, indices = space.nearest(k)
            np.testing.assert_allclose(distances, np.sort(truth)[:, :k], rtol=1e-9)
            np.testing.assert_allclose(distances, np.take_along_axis(truth, indices, 1), rtol=1e-9)


@pytest.mark.parametrize("name", ["l0", "minkowski:p=0.5", "manhattan", "euclidean", "minkowski:p=3", "chebyshev"])
@pytest.mark.parametrize("spread", [2, 1000])
def test_passing_over_far_tiles_loses_no_neighbour_and_keeps_the_earlier_of_a_tie(rng, name, spread):
    x = rng.integers(-spread, spread, size=(2100, 3)) / 4
    measure = get_measure(name)
    with STREAMING.applied():
        found = Space(measure, x[:300], x).nearest(9)
    np.testing.assert_array_equal(found.indices, measure.pairwise(x[:300], x).argsort(kind="stable")[:, :9])


def test_features_that_hardly_vary_still_decide_between_neighbours(rng):
    x = np.c_[rng.normal(size=(5, 30)).repeat(120, axis=0), rng.normal(size=(600, 10)) / 100]
    with STREAMING.applied():
        found = Space(get_measure("euclidean"), x[::3], x).nearest(5)
    np.testing.assert_array_equal(found.indices, cdist(x[::3], x).argsort()[:, :5])


def test_the_matrix_is_symmetric_and_the_same_on_any_number_of_threads(rng):
    x = rng.normal(size=(700, 60))
    matrices = []
    for threads in 1, 3:
        with Resources(threads).applied():
            matrices.append(Space(get_measure("euclidean"), x).matrix)
    np.testing.assert_array_equal(matrices[0], matrices[1].T)
    np.testing.assert_allclose(matrices[0], cdist(x, x), rtol=1e-9)


def test_distances_that_differ_by_rounding_alone_tie():
    matrix = Space(get_measure("manhattan"), np.array([[0, 0], [0.1, 0.2], [0.3, 0]])).matrix
    assert matrix[0, 1] == matrix[0, 2]


def test_a_matrix_past_the_budget_says_what_it_needs():
    with STREAMING.applied(), pytest.raises(Skip, match=r"budget of 0\.064 GB"):
        _ = Space(get_measure("manhattan"), np.zeros((1000, 1))).matrix


def test_a_broadcasting_measure_gets_small_blocks():
    sizes = []

    class Broadcast(Measure):
        def pairwise(self, a, b):
            sizes.append(len(a) * b.size)
            return np.ones((len(a), len(b)))

    assert Space(Broadcast(), np.zeros((600, 784))).matrix.sum() == 600 * 599
    assert max(sizes) * 8 < 100e6


@pytest.mark.parametrize("value", [np.nan, -np.nan, np.inf, -np.inf, -1e-6, -5])
def test_what_is_not_a_distance_is_refused_but_rounding_below_zero_is_not(value):
    assert Space(get_measure(lambda a, b: -1e-16), np.eye(2)).matrix.tolist() == [[0, 0], [0, 0]]
    with pytest.raises(ValueError, match=f"gave {value:g}"):
        _ = Space(get_measure(lambda a, b: value), np.eye(2)).matrix


def test_what_is_kept_of_one_fit_is_not_given_to_another(monkeypatch):
    class Centred(simlab.Norm):
        def fit(self, records, labels=None):
            self.mean_ = records.mean()
            return self

        def encode(self, records):
            return records - self.mean_

    monkeypatch.setattr("simlab.similarities.engine.kept.SLOW_SECONDS", -1)
    records, store = np.array([[0.0], [2], [10]]), {}
    with Keeping(SimpleNamespace(read=store.get, write=store.__setitem__), "context").applied():
        found = [encoded(fitted_copy(Centred(), records[:n]), records)[0, 0] for n in (3, 2, 3)]
    assert (found, len(store)) == ([-4, -1, -4], 2)
