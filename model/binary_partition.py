"""Average-linkage hierarchical clustering."""

import fastcluster
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from simlab.model.model import Clusterer
from simlab.similarities.engine.resources import require_memory
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class BinaryPartition(Clusterer):
    """Merges the two groups with the least mean distance between them, until `n_clusters` are left.

    It gives the partition of scikit-learn's AgglomerativeClustering without holding the whole matrix.

    Parameters:
        n_clusters: The number of groups.
        metric: The measure: a name such as "gower", a function of two records, or a Measure.

    Examples:
        >>> from simlab import BinaryPartition
        >>> BinaryPartition(2, metric="manhattan").fit_predict([[0], [1], [8], [9]]).tolist()
        [0, 0, 1, 1]
    """

    title = "Binary-Partition"

    def __init__(self, n_clusters: int = 2, metric: Metric = "euclidean"):
        self.n_clusters = n_clusters
        self.metric = metric

    def cluster(self, space: Space) -> np.ndarray:
        n = len(space)
        require_memory(4 * n * n, f"Average linkage on {n:,} records", "lower --n-test")
        # fastcluster.linkage copies its input even when told not to, so this calls the function beneath it.
        tree = np.empty((n - 1, 4))
        if n > 1:
            fastcluster.linkage_wrap(n, space.condensed(), tree, fastcluster.mthidx["average"])
        # The tree is cut by a count of merges. Cutting at a height gives too few clusters on ties.
        merges = tree[: n - self.n_clusters]
        children, parents = merges[:, :2].astype(int).ravel(), np.repeat(n + np.arange(len(merges)), 2)
        forest = coo_array((np.ones(len(children)), (children, parents)), (n + len(merges),) * 2)
        return np.asarray(connected_components(forest, directed=False)[1][:n])
