"""Principal coordinates analysis."""

import numpy as np
import sklearn

from simlab.model.coordinates import PrincipalAxes, choose_landmarks
from simlab.model.model import Transformer
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class PCoA(Transformer):
    """The coordinates whose Euclidean distances best match the measure's (Gower, 1966).

    `shares_` holds each component's share of the total squared distance. Where the matrix does not fit
    in memory, a Euclidean measure goes through PCA, which is the same thing, and others use landmarks.

    Parameters:
        n_components: The number of coordinates.
        metric: The measure: a name such as "gower", a function of two records, or a Measure.
        random_state: The seed that picks the landmarks.

    Examples:
        >>> from simlab import PCoA
        >>> PCoA(1, metric="manhattan").fit_transform([[0, 0], [1, 1], [5, 5]]).round(2).tolist()
        [[-4.0], [-2.0], [6.0]]
    """

    title = "PCoA"

    def __init__(self, n_components: int = 10, metric: Metric = "euclidean", random_state: int | None = 0):
        self.n_components = n_components
        self.metric = metric
        self.random_state = random_state

    def embed(self, space: Space) -> np.ndarray:
        self.pca_ = None
        if space.is_euclidean and not space.fits and self.n_components <= space.vectors.shape[1] <= 2000:
            self.pca_ = sklearn.decomposition.PCA(self.n_components, svd_solver="covariance_eigh")
            self.pca_.fit(space.vectors - space.vectors[0])
            self.shares_ = self.pca_.explained_variance_ratio_
        else:
            self.landmarks_, self.approximation_ = choose_landmarks(space, self.random_state)
            distances = space.matrix if space.fits else space.between(self.landmarks_, self.landmarks_)
            self.scaling_ = PrincipalAxes.fit(distances**2, self.n_components)
            self.shares_ = self.scaling_.shares
        return self.place(space)

    def place(self, space: Space) -> np.ndarray:
        if self.pca_ is not None:
            return np.asarray(self.pca_.transform(space.vectors - self.rows_[0]))
        blocks = space.blocks(columns=self.landmarks_ if self.approximation_ else None)
        return np.vstack([self.scaling_.place(block) for _, block in blocks])
