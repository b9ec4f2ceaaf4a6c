"""HDBSCAN."""

from sklearn import cluster

from simlab.model.wrapped import WrappedClusterer
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class HDBSCAN(WrappedClusterer):
    """scikit-learn's HDBSCAN: dense groups of at least `min_cluster_size` records, however many there are."""

    title = "HDBSCAN"

    def __init__(self, min_cluster_size: int = 5, metric: Metric = "euclidean"):
        self.min_cluster_size = min_cluster_size
        self.metric = metric

    @property
    def estimator(self) -> cluster.HDBSCAN:
        return cluster.HDBSCAN(self.min_cluster_size, copy=False)

    def prepared(self, space: Space) -> cluster.HDBSCAN:
        self._require_records(space, self.min_cluster_size)
        return super().prepared(space)
