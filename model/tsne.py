"""t-SNE."""

import numpy as np
from sklearn import manifold
from threadpoolctl import threadpool_limits

from simlab.model.wrapped import WrappedTransformer
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class TSNE(WrappedTransformer):
    """scikit-learn's t-SNE in two dimensions. In a small sample, `perplexity` falls to a third of the other records."""

    title = "t-SNE"

    def __init__(self, perplexity: float = 30.0, metric: Metric = "euclidean", random_state: int | None = 0):
        self.perplexity = perplexity
        self.metric = metric
        self.random_state = random_state

    @property
    def estimator(self) -> manifold.TSNE:
        return manifold.TSNE(2, random_state=self.random_state)

    def prepared(self, space: Space) -> manifold.TSNE:
        self._require_records(space, 2)
        return super().prepared(space).set_params(perplexity=min(self.perplexity, max(1, (len(space) - 1) / 3)))

    def embed(self, space: Space) -> np.ndarray:
        with threadpool_limits(1, "openmp"):  # Its sums would depend on the number of threads.
            return super().embed(space)
