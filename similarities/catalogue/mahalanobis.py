"""The Euclidean distance after undoing the columns' correlations."""

from typing import Self

import numpy as np
from sklearn.covariance import ledoit_wolf_shrinkage

from simlab.data.kinds.kind import Records, as_records
from simlab.data.kinds.vectors import Vectors
from simlab.lib import InputError
from simlab.similarities.shapes import Geometric, Norm

WIDE = 1000


class Mahalanobis(Geometric, Norm):
    """√((a − b)ᵀ C⁻¹ (a − b)), where C is the training covariance, shrunk

    C is (1 − shrinkage) × the sample covariance + shrinkage × its mean variance × I, so it has an inverse on wide
    tables and one-hot columns too. Ledoit and Wolf's rule chooses the shrinkage unless it is given. At 0 this is
    SciPy's distance, and directions in which no training record varies are ignored. A gap takes the training mean.
    """

    title = "Mahalanobis distance"
    formula = r"\sqrt{(a - b)^\top C^{-1} (a - b)}"
    _legend = (
        r"Here $C = (1 - s) S + s \bar{v} I$, where $S$ is the sample covariance of the fitting records and $\bar{v}$ "
        "is the mean of its diagonal. By default, the shrinkage $s$ follows Ledoit and Wolf's rule."
    )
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
        if points.shape[1] > max(WIDE, len(points)):
            spreads, self.axes_, chosen = _from_products(points)
        else:
            _, spreads, self.axes_ = np.linalg.svd(points, full_matrices=False)
            chosen = (
                ledoit_wolf_shrinkage(points, assume_centered=True) if self.shrinkage is None and len(points) > 2 else 1
            )
        variances = spreads**2 / max(len(points) - 1, 1)
        shrinkage = max(chosen, 0) if self.shrinkage is None else self.shrinkage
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
        if points.shape[1] > WIDE:  # There the product is worth it, and so copies go through it once.
            _, firsts, copy_of = np.unique(Vectors().hashes(points), return_index=True, return_inverse=True)
            distinct, rest = centred[firsts], self.weights_[-1] if len(self.axes_) < points.shape[1] else 0
            return np.asarray(distinct * rest + (distinct @ self.axes_.T * (self.weights_[:-1] - rest)) @ self.axes_)[
                copy_of
            ]
        along = np.einsum("ij,kj->ik", centred, self.axes_)
        if len(self.axes_) == points.shape[1]:
            return np.asarray(along * self.weights_[:-1])
        rest = self.weights_[-1]
        return np.asarray(centred * rest + np.einsum("ik,kj->ij", along * (self.weights_[:-1] - rest), self.axes_))


def _from_products(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The singular values, their axes and Ledoit and Wolf's shrinkage, from the products of few wide records."""
    (n, width), products = points.shape, points @ points.T
    squares, left = np.linalg.eigh(products)
    kept = squares > 1e-10 * squares[-1]
    covariance_squares = np.square(products).sum() / n**2
    spread = covariance_squares - np.trace(products) ** 2 / n**2 / width
    noise = (np.square(np.diag(products)).sum() / n - covariance_squares) / n
    spreads = np.sqrt(squares[kept])
    return spreads, (left[:, kept] / spreads).T @ points, float(min(noise / spread, 1)) if spread > 0 and n > 2 else 1.0
