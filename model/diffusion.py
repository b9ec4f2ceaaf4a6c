"""A diffusion map on the locally scaled neighbour graph."""

import numpy as np
from scipy.linalg import eigh, qr
from scipy.sparse import csr_array, diags_array, eye_array
from sklearn.preprocessing import normalize

from simlab.model.graph import links
from simlab.model.model import Transformer
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class Diffusion(Transformer):
    """Records are close when random walks from them end up in the same places (Coifman and Lafon, 2006).

    The coordinates are the leading eigenvectors of `steps` steps of a lazy walk, with each row scaled
    to unit length, and turned so that the first columns spread the most. A new record goes to the
    weighted mean of its neighbours.

    Parameters:
        n_links: The number of near records that each links to.
        steps: The length of the walk. A longer one merges finer groups.
        n_eigenvectors: The number of coordinates, at most one a record.
        metric: The measure: a name such as "gower", a function of two records, or a Measure.
        random_state: The seed of the eigensolver.

    Examples:
        >>> from simlab import Diffusion
        >>> points = Diffusion(n_eigenvectors=2).fit_transform([[0], [1], [2], [50], [51], [52]])
        >>> abs(points @ points[0]).round(2).tolist()  # Each group meets in one point, at right angles to the other.
        [1.0, 1.0, 1.0, 0.0, 0.0, 0.0]
    """

    title = "Diffusion"

    def __init__(
        self,
        n_links: int = 10,
        steps: int = 32,
        n_eigenvectors: int = 24,
        metric: Metric = "euclidean",
        random_state: int | None = 0,
    ):
        self.n_links = n_links
        self.steps = steps
        self.n_eigenvectors = n_eigenvectors
        self.metric = metric
        self.random_state = random_state

    def embed(self, space: Space) -> np.ndarray:
        self._require_records(space, 2)
        # Ten links each would join everything to everything in a tiny sample.
        self.n_links_ = min(self.n_links, max(2, len(space) // 5))
        self.scales_ = space.nearest(3 * self.n_links_).distances.mean(axis=1)
        positive = self.scales_[self.scales_ > 0]
        self.scales_[self.scales_ == 0] = positive.min() if len(positive) else 1  # Among many duplicates.
        weights = self._links(space)
        weights = weights + weights.T
        balance = diags_array(weights.sum(axis=1) ** -0.5)
        values, vectors = self._leading(((eye_array(len(space)) + balance @ weights @ balance) / 2).tocsr())
        points = normalize(vectors * np.maximum(values, 0) ** (self.steps / 2))
        turn = eigh(np.atleast_2d(np.cov(points.T)))[1][:, ::-1]
        return np.asarray(points @ turn)

    def place(self, space: Space) -> np.ndarray:
        return np.asarray(normalize(self._links(space) @ self.embedding_))

    def _links(self, space: Space) -> csr_array:
        """Link each row, with weight 1 / rank, to its nearest under d(i, j) / √(sᵢ·sⱼ).

        A scale s is a row's mean distance to its plain nearest, three times as many as it has links.
        A row's own scale sᵢ cannot change its ranking, and the winners are sought among those.
        """
        distances, indices = space.nearest(3 * self.n_links_)
        best = np.argsort(distances / np.sqrt(self.scales_[indices]), axis=1, kind="stable")[:, : self.n_links_]
        return links(np.take_along_axis(indices, best, 1), 1 / np.arange(1, best.shape[1] + 1), len(self.scales_))

    def _leading(self, walk: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """The top eigenpairs, by subspace iteration.

        Each piece of a disconnected graph adds an eigenvalue of 1. ARPACK can miss such repeats, and
        leave whole pieces at the origin; a random block reaches every piece.
        """
        n = walk.shape[0]
        basis = np.random.default_rng(self.random_state).standard_normal((n, min(n, self.n_eigenvectors + 8)))
        cut = 0.5
        for _ in range(5):
            # A Chebyshev polynomial of the walk damps the eigenvalues in [0, cut], far sooner than its powers.
            shifted = 4 / cut * walk - 2 * eye_array(n)
            older, basis = basis, shifted @ basis / 2
            for _ in range(10):
                older, basis = basis, shifted @ basis - older
            basis = qr(basis, mode="economic")[0]
            values, turn = eigh(basis.T @ (walk @ basis))
            cut = np.clip(values[0], 0.5, 0.99)
        return values[-self.n_eigenvectors :], basis @ turn[:, -self.n_eigenvectors :]
