import warnings

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import ArpackNoConvergence
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn import decomposition, manifold
from sklearn.datasets import make_blobs, make_circles, make_swiss_roll
from sklearn.metrics import adjusted_rand_score

from simlab import KNN, NMDS, Diffusion, Isomap, KMedoids, PCoA, RandomProjection, Space, get_measure
from simlab.lib import Skip
from simlab.model.graph import connected_graph, shortest_paths
from simlab.similarities.engine.resources import Resources


def assert_same_axes(ours, theirs, train, new):
    fitted, expected = ours.fit_transform(train), theirs.fit_transform(train)
    signs = np.sign((fitted * expected).sum(axis=0))
    np.testing.assert_allclose(fitted * signs, expected, atol=1e-6)
    np.testing.assert_allclose(ours.transform(new) * signs, theirs.transform(new), atol=1e-6)


@pytest.mark.parametrize(("n", "memory"), [(40, 1e9), (500, 1e9), (500, 1e6)])
def test_pcoa_of_euclidean_distances_is_pca(rng, n, memory):
    x = rng.normal(size=(n + 20, 6)) * np.arange(1, 7)
    pcoa, pca = PCoA(3), decomposition.PCA(3)
    with Resources(memory=memory).applied():
        assert_same_axes(pcoa, pca, x[:n], x[n:])
    np.testing.assert_allclose(pcoa.shares_, pca.explained_variance_ratio_)
    assert pcoa.approximation_ is None


def test_pcoa_of_other_distances_is_kernel_pca(rng):
    x = rng.normal(size=(420, 6)) * np.arange(1, 7)
    kernel = decomposition.KernelPCA(4, kernel=lambda a, b: -0.5 * np.abs(a - b).sum() ** 2)
    assert_same_axes(PCoA(4, metric="manhattan"), kernel, x[:400], x[400:])


@pytest.mark.parametrize(
    "x", [make_swiss_roll(420, random_state=0)[0], make_blobs(220, 3, centers=5, random_state=0)[0]]
)
def test_isomap_equals_scikit_learns_even_on_a_graph_in_pieces(x):
    with warnings.catch_warnings(action="ignore"):
        assert_same_axes(Isomap(2, 5), manifold.Isomap(n_neighbors=5), x[20:], x[:20])


@pytest.mark.parametrize("spans", [(6, 6, 6), (10_000, 2, 2)], ids=["duplicates", "chain"])
def test_shortest_paths_equal_dijkstras(rng, spans):
    graph = connected_graph(Space(get_measure("manhattan"), rng.integers(spans, size=(400, 3)).astype(float)), 2)
    sources, paths = shortest_paths(graph, np.arange(0, 400, 3))
    assert sorted(sources) == list(range(0, 400, 3))
    np.testing.assert_allclose(paths.T, dijkstra(graph, indices=sources))
    assert np.isfinite(paths).all()


def test_isomap_keeps_duplicates_together():
    x = np.array([[0.0], [0], [0], [1], [2], [3]])
    np.testing.assert_allclose(pdist(Isomap(1, 2).fit_transform(x)), pdist(x), atol=1e-8)


@pytest.mark.parametrize("kind", [PCoA, Isomap])
@pytest.mark.parametrize("n", [5, 400])
def test_components_beyond_the_positive_eigenvalues_are_zero(rng, kind, n):
    x = np.arange(n)[:, None] + rng.random((n, 1)) / 9
    embedding = kind(10).fit_transform(x)
    assert embedding.shape == (n, 10)
    assert not embedding[:, 1:].any()
    np.testing.assert_allclose(pdist(embedding), pdist(x), atol=1e-5)


@pytest.mark.parametrize("kind", [PCoA, Isomap, Diffusion, NMDS])
@pytest.mark.parametrize("n", [2, 30])
def test_identical_records_are_ordinary_input(kind, n):
    assert np.isfinite(kind().fit_transform(np.ones((n, 3)))).all()


@pytest.mark.parametrize("kind", [PCoA, Isomap])
def test_landmarks_come_close_and_say_so(kind):
    x = make_swiss_roll(900, random_state=0)[0]
    exact = kind(2, metric="manhattan").fit(x[100:])
    with Resources(memory=8e6).applied():
        rough = kind(2, metric="manhattan").fit(x[100:])
        placed = rough.transform(x[:100])
    assert rough.approximation_ == "156 landmarks for 800 records"
    assert (
        np.corrcoef(cdist(placed, rough.embedding_).ravel(), cdist(exact.transform(x[:100]), exact.embedding_).ravel())[
            0, 1
        ]
        > 0.95
    )


def test_diffusion_equals_the_dense_walk(rng):
    x = rng.normal(size=(60, 2))
    d = cdist(x, x) + np.diag(np.full(60, np.inf))
    scales = np.sort(d)[:, :30].mean(axis=1)
    ranks = 1 + (d / np.sqrt(np.outer(scales, scales))).argsort().argsort()
    w = (ranks <= 10) / ranks
    w = (w + w.T) / 2
    walk = np.linalg.matrix_power((np.eye(60) + w / np.sqrt(np.outer(w.sum(1), w.sum(1)))) / 2, 32)
    embedding = Diffusion().fit_transform(x)
    expected = 1 - walk / np.sqrt(np.outer(np.diag(walk), np.diag(walk)))
    np.testing.assert_allclose(cdist(embedding, embedding, "sqeuclidean") / 2, expected, atol=1e-4)


def test_diffusion_follows_shapes_and_places_new_records():
    x, y = make_circles(500, noise=0.03, factor=0.4, random_state=0)
    diffusion = Diffusion().fit(x[:400])
    assert KNN().fit(diffusion.embedding_, y[:400]).score(diffusion.transform(x[400:]), y[400:]) == 1
    assert np.abs(diffusion.embedding_[y[:400] == 0] @ diffusion.embedding_[y[:400] == 1].T).max() < 1e-3


def test_diffusion_keeps_more_pieces_apart_than_it_has_eigenvectors():
    groups = np.repeat(np.arange(40), 12)
    embedding = Diffusion().fit_transform(groups[:, None] * 10.0)
    assert adjusted_rand_score(groups, KMedoids(40).fit_predict(embedding)) == 1


def test_nmds_recovers_the_order_but_places_nothing(rng):
    x = rng.normal(size=(40, 2))
    nmds = NMDS(2, metric=lambda a, b: np.linalg.norm(a - b) ** 2).fit(x)
    assert spearmanr(pdist(nmds.embedding_), pdist(x)).statistic > 0.99
    with pytest.raises(Skip, match="cannot place"):
        nmds.transform(x)


def test_random_projection_is_linear_and_needs_vectors(rng):
    x = rng.normal(size=(30, 5))
    assert subspace_angles(x, RandomProjection(2).fit_transform(x)).max() < 1e-9
    with pytest.raises(Skip, match="no Euclidean geometry"):
        RandomProjection(metric="manhattan").fit(x)


def test_pcoa_gives_the_same_axes_where_the_iterative_solver_gives_up(rng, monkeypatch):
    def give_up(*arguments, **options):
        raise ArpackNoConvergence("No convergence", [], [])

    monkeypatch.setattr("simlab.model.coordinates.eigsh", give_up)
    x = rng.normal(size=(420, 6)) * np.arange(1, 7)
    assert_same_axes(PCoA(3), decomposition.PCA(3), x[:400], x[400:])
