"""k-means."""

import warnings

import numpy as np
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning

from simlab.model.model import Clusterer
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class KMeans(Clusterer):
    """scikit-learn's k-means, best of ten starts. Means need vectors, so the measure must be Euclidean.

    Parameters:
        n_clusters: The number of groups.
        metric: The measure, which must be Euclidean.
        random_state: The seed of the starts.

    Examples:
        >>> from simlab import KMeans
        >>> labels = KMeans(2).fit_predict([[0], [1], [8], [9]])
        >>> (labels == labels[0]).tolist()
        [True, True, False, False]
    """

    title = "K-Means"

    def __init__(self, n_clusters: int = 2, metric: Metric = "euclidean", random_state: int | None = 0):
        self.n_clusters = n_clusters
        self.metric = metric
        self.random_state = random_state

    def cluster(self, space: Space) -> np.ndarray:
        means = cluster.KMeans(self.n_clusters, n_init=10, random_state=self.random_state)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Fewer points than clusters.
            return np.asarray(means.fit_predict(space.vectors))
