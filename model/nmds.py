"""Non-metric multidimensional scaling."""

import numpy as np
from sklearn.manifold import MDS

from simlab.lib import Skip
from simlab.model.coordinates import PrincipalAxes
from simlab.model.model import Transformer
from simlab.similarities.engine.resources import require_memory
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class NMDS(Transformer):
    """Coordinates that keep the order of the distances (Kruskal, 1964), starting from PCoA's.

    Parameters:
        n_components: The number of coordinates.
        metric: The measure: a name such as "gower", a function of two records, or a Measure.

    Examples:
        >>> from simlab import NMDS
        >>> NMDS(1).fit_transform([[0], [1], [3], [9]]).ravel().argsort().tolist()
        [0, 1, 2, 3]
    """

    title = "NMDS"
    places_new_records = False

    def __init__(self, n_components: int = 10, metric: Metric = "euclidean"):
        self.n_components = n_components
        self.metric = metric

    def embed(self, space: Space) -> np.ndarray:
        require_memory(80 * len(space) ** 2, f"NMDS on {len(space):,} records", "use pcoa")
        start = PrincipalAxes.fit(space.matrix**2, self.n_components).place(space.matrix)
        if not start.any():
            return start
        # scikit-learn takes a distance of 0 for a missing one. Adding a constant keeps the order.
        distances = space.matrix + space.matrix.mean() * (1 - np.eye(len(space)))
        mds = MDS(self.n_components, metric_mds=False, metric="precomputed", init="random", n_init=1)
        return np.asarray(mds.fit_transform(distances, init=start))

    def place(self, space: Space) -> np.ndarray:
        raise Skip("NMDS cannot place new records in its embedding. Use pcoa or isomap.")
