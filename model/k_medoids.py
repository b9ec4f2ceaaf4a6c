"""k-medoids."""

import math
import warnings
from collections.abc import Callable

import kmedoids
import numpy as np

from simlab.lib import InputError, unknown
from simlab.model.model import Clusterer
from simlab.similarities.engine.resources import resources
from simlab.similarities.engine.space import MATRIX_SHARE, Space
from simlab.similarities.lookup import Metric

LARGEST_SAMPLE = 3000


def _fasterpam(matrix: np.ndarray, k: int, seed: int) -> np.ndarray:
    # On more than one core, its answer for tied distances depends on how many. It reads down columns,
    # which is three times as fast in the transpose.
    return np.asarray(kmedoids.fasterpam(matrix.T, k, random_state=seed, n_cpu=1).medoids)


def _start(matrix: np.ndarray, k: int) -> np.ndarray:
    """The most central records or, since copies would never part, PAM's greedy choice if they hold any."""
    central = np.argpartition(matrix.sum(axis=1), k - 1)[:k]
    distinct = np.count_nonzero(matrix[np.ix_(central, central)]) == k * (k - 1)
    return central if distinct else np.asarray(kmedoids.pam_build(matrix, k).medoids)


def _alternating(matrix: np.ndarray, k: int, seed: int) -> np.ndarray:
    return np.asarray(kmedoids.alternating(matrix, _start(matrix, k), max_iter=300).medoids)


def _sklearn_extra(matrix: np.ndarray, k: int, seed: int) -> np.ndarray:
    try:
        from sklearn_extra import cluster
    except (ImportError, ValueError) as error:  # ValueError is how it fails under numpy 2.
        raise InputError(
            "The engine sklearn-extra is not installed. In a virtual environment of its own, "
            "run: pip install '.[sklearn-extra]'"
        ) from error
    with warnings.catch_warnings(action="ignore"):  # It calls deprecated parts of scikit-learn.
        central = np.argpartition(matrix.sum(axis=1), k - 1)[:k]
        init = "heuristic" if np.array_equal(_start(matrix, k), central) else "build"
        return np.asarray(cluster.KMedoids(k, metric="precomputed", init=init).fit(matrix).medoid_indices_)


ENGINES: dict[str, Callable[[np.ndarray, int, int], np.ndarray]] = {
    "fasterpam": _fasterpam,
    "alternating": _alternating,
    "sklearn-extra": _sklearn_extra,
}


class KMedoids(Clusterer):
    """Picks the records that leave the least total distance from every record to its nearest pick.

    FasterPAM (Schubert and Rousseeuw, 2021) finds the better optimum, and keeps the best of `n_init`
    starts. The other two engines alternate from the most central records, as the original study did.
    Where the matrix does not fit in memory, each start works on a sample and is judged on all records.

    Parameters:
        n_clusters: The number of groups.
        engine: "fasterpam", "alternating" or "sklearn-extra".
        n_init: The number of starts.
        metric: The measure: a name such as "gower", a function of two records, or a Measure.
        random_state: The seed of the starts.

    Examples:
        >>> from simlab import KMedoids
        >>> model = KMedoids(2, metric="manhattan").fit([[0], [1], [2], [7], [8], [9]])
        >>> sorted(model.medoid_indices_.tolist())
        [1, 4]
    """

    title = "K-Medoids"

    def __init__(
        self,
        n_clusters: int = 2,
        engine: str = "fasterpam",
        n_init: int = 5,
        metric: Metric = "euclidean",
        random_state: int | None = 0,
    ):
        self.n_clusters = n_clusters
        self.engine = engine
        self.n_init = n_init
        self.metric = metric
        self.random_state = random_state

    def cluster(self, space: Space) -> np.ndarray:
        if self.engine not in ENGINES:
            raise unknown("engine", self.engine, ENGINES)
        engine, k, rows = ENGINES[self.engine], int(self.n_clusters), np.arange(len(space))
        rng = np.random.default_rng(self.random_state)

        def start() -> np.ndarray:
            seed = int(rng.integers(2**31))
            if space.fits:
                return engine(space.matrix, k, seed)
            size = max(k, min(LARGEST_SAMPLE, math.isqrt(int(MATRIX_SHARE * resources().memory / 8))))
            self.approximation_ = f"medoids from samples of {size:,} of {len(space):,} records"
            sample = rng.choice(rows, size, replace=False)
            return np.asarray(sample[engine(space.between(sample, sample), k, seed)])

        starts = self.n_init if engine is _fasterpam or not space.fits else 1
        self.medoid_indices_ = min(
            (start() for _ in range(starts)), key=lambda medoids: space.between(medoids, rows).min(axis=0).sum()
        )
        return np.asarray(space.between(self.medoid_indices_, rows).argmin(axis=0))
