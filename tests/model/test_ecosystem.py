import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import cluster, manifold
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from simlab import (
    KNN,
    NMDS,
    BinaryPartition,
    Diffusion,
    InputError,
    Isomap,
    KMeans,
    KMedoids,
    KNNRegressor,
    PCoA,
    RandomProjection,
    Space,
    get_measure,
)
from simlab.model.hdbscan import HDBSCAN
from simlab.model.knn import shares_by_k
from simlab.model.tsne import TSNE
from simlab.model.wrapped import WrappedClusterer, wrap_algorithm, wrap_transformer

REPEATING = ["transformer_general", "transformer_data_not_an_array"]
PLACING = """estimators_dtypes estimators_pickle f_contiguous_array_estimator transformer_preserve_dtypes dict_unchanged
methods_sample_order_invariance methods_subset_invariance fit_idempotent"""


class QuickTSNE(TSNE):
    def prepared(self, space):
        return super().prepared(space).set_params(max_iter=250, method="exact")


def cannot_apply(model):
    reasons = {
        "fit1d": "A flat list is one value a record.",
        "dtype_object": "The measure decides which objects are records, and refuses others with a ValueError.",
    }
    if not getattr(model, "places_new_records", True):
        reasons |= dict.fromkeys(REPEATING + PLACING.split(), "It cannot place new records.")
    if isinstance(model, WrappedClusterer):
        reasons["clustering"] = "It sets n_clusters, which is a parameter of the wrapped estimator, if of any."
    if isinstance(model, Diffusion):
        reasons |= dict.fromkeys(REPEATING, "A record that is placed goes to the mean of its neighbours.")
    return {f"check_{name}": reason for name, reason in reasons.items()}


@parametrize_with_checks(
    [
        *(KNN(), PCoA(), Isomap(), Diffusion(), NMDS(2), RandomProjection(), QuickTSNE()),
        KNNRegressor(),
        *(KMeans(), KMedoids(), BinaryPartition(), HDBSCAN()),
        wrap_algorithm(KNeighborsClassifier),
        wrap_algorithm(cluster.AgglomerativeClustering(3, linkage="average")),
        wrap_transformer(manifold.Isomap(n_neighbors=4, eigen_solver="dense")),
    ],
    expected_failed_checks=cannot_apply,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass(estimator, check):
    check(estimator)


def test_shares_and_neighbours_equal_scikit_learns(rng):
    x, y, new = rng.normal(size=(60, 3)), rng.integers(3, size=60), rng.normal(size=(20, 3))
    peer = KNeighborsClassifier(4).fit(x, y)
    for model in KNN(4), KNN(4, "lowest"), wrap_algorithm(peer):
        np.testing.assert_allclose(model.fit(x, y).predict_proba(new), peer.predict_proba(new))
    np.testing.assert_allclose(KNN(4).fit(x, y).kneighbors(new), peer.kneighbors(new))
    np.testing.assert_allclose(KNN(4).fit(x, y).kneighbors(), peer.kneighbors())


def test_leaving_one_out_equals_refitting_without_it_even_on_ties(rng):
    x, y, ks = rng.integers(3, size=(40, 2)).astype(float), np.arange(40) % 3, [1, 4, 9]
    shares = shares_by_k(Space(get_measure("manhattan"), x), y, ks)
    for k, found in zip(ks, shares, strict=True):
        for i in range(40):
            knn = KNN(k, metric="manhattan").fit(np.delete(x, i, 0), np.delete(y, i))
            np.testing.assert_array_equal(found[i], knn.predict_proba(x[[i]])[0])


def test_a_wrapped_clusterer_sees_the_distances_and_the_studys_number_of_clusters(rng):
    x = rng.normal(size=(30, 3))
    model = wrap_algorithm(cluster.AgglomerativeClustering(linkage="complete")).adapted(n_clusters=4)
    peer = cluster.AgglomerativeClustering(4, metric="precomputed", linkage="complete")
    expected = peer.fit_predict(cdist(x, x, "cityblock"))
    np.testing.assert_array_equal(model.set_params(metric="manhattan").fit_predict(x), expected)
    assert (KNN(3).adapted(k=9).k, KNN().adapted(k=9).k) == (3, 9)


@pytest.mark.parametrize(
    "bad", [cluster.KMeans, SVC(), SVC(kernel="precomputed"), PCA, cluster.AgglomerativeClustering, 3]
)
@pytest.mark.parametrize("wrap", [wrap_algorithm, wrap_transformer])
def test_what_cannot_take_distances_is_refused(wrap, bad):
    with pytest.raises(InputError):
        wrap(bad)


def test_a_pipeline_may_embed_first():
    model = wrap_algorithm(make_pipeline(PCoA(1), SVC())).fit([[0], [1], [8], [9]], list("aabb"))
    assert model.predict([[2], [7]]).tolist() == ["a", "b"]


def test_ragged_records_are_refused():
    with pytest.raises(InputError, match="Give them one length"):
        PCoA().fit([[1, 2], [3]])


def test_a_transformer_can_give_a_data_frame(patients):
    x = patients[["age", "smoker"]][5:]
    points = PCoA(2, "gower").set_output(transform="pandas").fit_transform(x)
    assert (list(points), list(points.index)) == (["pcoa0", "pcoa1"], list(x.index))
