"""Gaussian random projection."""

import warnings

import numpy as np
from sklearn.exceptions import DataDimensionalityWarning
from sklearn.random_projection import GaussianRandomProjection

from simlab.model.model import Transformer
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class RandomProjection(Transformer):
    """Vectors times a random matrix, which roughly keeps their distances (Johnson and Lindenstrauss, 1984).

    Parameters:
        n_components: The number of coordinates.
        metric: The measure, which must be Euclidean.
        random_state: The seed of the matrix.

    Examples:
        >>> from simlab import RandomProjection
        >>> RandomProjection(2).fit_transform([[0, 0, 0, 0], [1, 2, 3, 4], [4, 3, 2, 1]]).shape
        (3, 2)
    """

    title = "Random-Projection"

    def __init__(self, n_components: int = 10, metric: Metric = "euclidean", random_state: int | None = 0):
        self.n_components = n_components
        self.metric = metric
        self.random_state = random_state

    def embed(self, space: Space) -> np.ndarray:
        self.projection_ = GaussianRandomProjection(self.n_components, random_state=self.random_state)
        with warnings.catch_warnings(action="ignore", category=DataDimensionalityWarning):
            return np.asarray(self.projection_.fit_transform(space.vectors))

    def place(self, space: Space) -> np.ndarray:
        return np.asarray(self.projection_.transform(space.vectors))
