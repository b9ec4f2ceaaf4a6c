"""Isomap."""

import numpy as np

from simlab.model.coordinates import PrincipalAxes, choose_landmarks
from simlab.model.graph import connected_graph, paths_through, shortest_paths
from simlab.model.model import Transformer
from simlab.similarities.engine.resources import slices
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class Isomap(Transformer):
    """PCoA on the lengths of paths through the neighbour graph (Tenenbaum, de Silva and Langford, 2000).

    It gives scikit-learn's embedding, sooner. Where the matrix does not fit in memory, it keeps only
    the paths to landmarks.

    Parameters:
        n_components: The number of coordinates.
        n_neighbors: The number of nearest records that each is joined to.
        metric: The measure: a name such as "gower", a function of two records, or a Measure.
        random_state: The seed that picks the landmarks.

    Examples:
        >>> from simlab import Isomap
        >>> corner = [[0, 0], [1, 0], [1, 2], [1, 5]]
        >>> Isomap(1, n_neighbors=1).fit_transform(corner).round(2).tolist()
        [[-2.5], [-1.5], [0.5], [3.5]]
    """

    title = "Isomap"

    def __init__(
        self, n_components: int = 10, n_neighbors: int = 9, metric: Metric = "euclidean", random_state: int | None = 0
    ):
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.random_state = random_state

    def embed(self, space: Space) -> np.ndarray:
        self._require_records(space, 2)
        landmarks, self.approximation_ = choose_landmarks(space, self.random_state)
        landmarks, self.paths_ = shortest_paths(connected_graph(space, self.n_neighbors), landmarks)
        among = self.paths_[landmarks]
        self.scaling_ = PrincipalAxes.fit(np.square(among, out=among), self.n_components)
        return np.vstack([self.scaling_.place(self.paths_[part]) for part in slices(len(space), 128)])

    def place(self, space: Space) -> np.ndarray:
        lengths, neighbours = map(np.ascontiguousarray, space.nearest(self.n_neighbors))
        blocks = (paths_through(lengths[part], neighbours[part], self.paths_) for part in slices(len(space), 128))
        return np.vstack([self.scaling_.place(block) for block in blocks])
