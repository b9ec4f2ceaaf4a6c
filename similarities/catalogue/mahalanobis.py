"""The Euclidean distance after undoing the columns' correlations."""

from typing import Self

import numpy as np
from sklearn.covariance import ledoit_wolf_shrinkage

from simlab.data.kinds.kind import Records, as_records
from simlab.lib import InputError
from simlab.similarities.shapes import Geometric, Norm


class Mahalanobis(Geometric, Norm):
    """√((a − b)ᵀ C⁻¹ (a − b)), where C is the training covariance, shrunk

    C is (1 − shrinkage) × the sample covariance + shrinkage × its mean variance × I, so it has an inverse on wide
    tables and one-hot columns too. Ledoit and Wolf's rule chooses the shrinkage unless it is given. At 0 this is
    SciPy's distance, and directions in which no training record varies are ignored. A gap takes the training mean.
    """

    p = 2
    citation = "mahalanobis1936"

    def __init__(self, shrinkage: float | None = None, scale: str | None = None) -> None:
        if shrinkage is not None and not (isinstance(shrinkage, int | float) and 0 <= shrinkage <= 1):
            raise InputError(f"mahalanobis needs a shrinkage from 0 to 1, not {shrinkage!r}.")
        super().__init__(scale)
        self.shrinkage = shrinkage

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        records = as_records(records)
        super().fit(records, labels)
        points = self._points(records)
        self.mean_ = points.mean(axis=0)
        points = points - self.mean_
        _, spreads, self.axes_ = np.linalg.svd(points, full_matrices=False)
        variances = spreads**2 / max(len(points) - 1, 1)
        shrinkage = self.shrinkage
        if shrinkage is None:
            shrinkage = max(ledoit_wolf_shrinkage(points, assume_centered=True), 0) if len(points) > 2 else 1
        # The last entry serves the directions that the axes of a wide table do not span.
        shrunk = (1 - shrinkage) * np.append(variances, 0) + shrinkage * (variances.sum() / points.shape[1] or 1)
        negligible = shrunk.max() * (max(points.shape) * np.finfo(float).eps) ** 2
        self.weights_ = np.where(shrunk > negligible, shrunk, np.inf) ** -0.5
        return self

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        if not hasattr(self, "weights_"):
            raise ValueError(f"{self!r} learns the covariance first. Call its fit(records).")
        # A matrix product rounds a row by its place, and copies must stay at exactly 0 from each other.
        centred = points - self.mean_
        along = np.einsum("ij,kj->ik", centred, self.axes_)
        if len(self.axes_) == points.shape[1]:
            return np.asarray(along * self.weights_[:-1])
        rest = self.weights_[-1]
        return np.asarray(centred * rest + np.einsum("ik,kj->ij", along * (self.weights_[:-1] - rest), self.axes_))
