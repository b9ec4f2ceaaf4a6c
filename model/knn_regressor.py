"""k nearest neighbours for a continuous target."""

from collections.abc import Sequence

import numpy as np

from simlab.model.knn import check_k
from simlab.model.model import Regressor
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class KNNRegressor(Regressor):
    """The mean target of the k nearest training records. Those tied for the last places share the weight left.

    Parameters:
        k: The number of neighbours.
        metric: The measure: a name such as "gower", a function of two records, or a Measure.

    Examples:
        >>> from simlab import KNNRegressor
        >>> KNNRegressor(k=2).fit([[0], [1], [9]], [10, 20, 90]).predict([[2]]).tolist()
        [15.0]
    """

    title = "KNN"

    def __init__(self, k: int = 5, metric: Metric = "euclidean"):
        self.k = k
        self.metric = metric

    def learn(self, space: Space) -> None:
        check_k(self.k, len(space))

    def estimate(self, space: Space) -> np.ndarray:
        return np.asarray(means_by_k(space, self.targets_, [int(self.k)])[0])


def means_by_k(space: Space, targets: np.ndarray, ks: Sequence[int]) -> np.ndarray:
    """Each row's estimate for each k, in shape (len(ks), rows). In a square space a row leaves itself out."""
    distances, indices = space.nearest(max(ks) + 1)
    edges = distances.T[np.subtract(ks, 1)]
    means = np.array([_mean(distances, targets[indices], edge, k) for edge, k in zip(edges, ks, strict=True)])
    again = np.flatnonzero(edges.max(axis=0) == distances[:, -1])  # A tie may run past the list.
    for part, block in space.blocks(again):
        rows = again[part]
        if space.square:
            block = np.where(rows[:, None] == np.arange(len(targets)), np.inf, block)
        means[:, rows] = [_mean(block, targets, edge[rows], k) for edge, k in zip(edges, ks, strict=True)]
    return means


def _mean(distances: np.ndarray, targets: np.ndarray, edges: np.ndarray, k: int) -> np.ndarray:
    inside, tied = distances < edges[:, None], distances == edges[:, None]
    weights = inside + tied * ((k - inside.sum(axis=1)) / tied.sum(axis=1))[:, None]
    return np.asarray((weights * targets).sum(axis=1) / k)
