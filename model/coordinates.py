"""Classical scaling: the coordinates whose distances best match a matrix. PCoA and Isomap end in it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.blas import dsymv
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from simlab.similarities.engine.resources import resources
from simlab.similarities.engine.space import MATRIX_SHARE, Space

MOST_LANDMARKS = 1000


def choose_landmarks(space: Space, seed: int | None) -> tuple[np.ndarray, str | None]:
    """All rows where their matrix fits the memory budget. Otherwise a random few, and a note that says so."""
    if space.fits:
        return np.arange(len(space)), None
    room = int(MATRIX_SHARE * resources().memory // (8 * len(space)))
    size = min(len(space), MOST_LANDMARKS, max(room, 20))
    chosen = np.random.default_rng(seed).choice(len(space), size, replace=False)
    return np.sort(chosen), f"{size:,} landmarks for {len(space):,} records"


@dataclass(frozen=True)
class PrincipalAxes:
    """This is scikit-learn's KernelPCA on −½·D², except where that raises.

    Distances that are not Euclidean may have fewer positive eigenvalues than the components asked
    for. The components left over are then 0.
    """

    means: np.ndarray
    axes: np.ndarray
    shares: np.ndarray
    """Each component's share of the total squared distance."""

    @classmethod
    def fit(cls, squares: np.ndarray, components: int) -> Self:
        """Fit to a matrix of squared distances."""
        n, means = len(squares), squares.mean(axis=0)
        total = means.sum() / 2
        values, axes = np.zeros(components), np.zeros((n, components))
        if total > 0:
            found, vectors = _leading(squares, total, min(components, n))
            keep = np.flatnonzero(found > 1e-9 * total)
            signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(found))])
            values[keep], axes[:, keep] = found[keep], (vectors * signs)[:, keep] / np.sqrt(found[keep])
        return cls(means, axes - axes.mean(axis=0), values / (total or 1))

    def place(self, distances: np.ndarray) -> np.ndarray:
        """Gower's formula: coordinates from the distances to the fitted rows."""
        return np.asarray((self.means @ self.axes - distances**2 @ self.axes) / 2)


def double_centred(squares: np.ndarray) -> np.ndarray:
    means = squares.mean(axis=0)
    return np.asarray((means + means[:, None] - means.mean() - squares) / 2)


def _leading(squares: np.ndarray, total: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of the double-centred matrix, from the top, and their vectors."""
    n = len(squares)
    if n > max(300, 4 * count):
        with suppress(ArpackNoConvergence):  # It cannot part eigenvalues that are nearly equal.
            return _iterated(squares, total, count)
    values, vectors = eigh(double_centred(squares))
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _iterated(squares: np.ndarray, total: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    n = len(squares)

    def multiply(vector: np.ndarray) -> np.ndarray:
        # The symmetric product reads half the matrix. Adding the identity makes ARPACK's relative
        # tolerance an absolute one, or it would labour over eigenvalues that are only rounding noise.
        product = dsymv(-0.5 / total, squares.T, vector - vector.mean())
        return np.asarray(product - product.mean() + vector)

    def top(count: int, apart_from: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
        def deflated(vector: np.ndarray) -> np.ndarray:
            product = multiply(vector)
            return np.asarray(product - apart_from @ (apart_from.T @ product))

        operator = LinearOperator((n, n), deflated, dtype=float)
        values, vectors = eigsh(operator, count, which="LA", v0=rng.standard_normal(n), tol=tolerance, maxiter=300)
        return values, vectors

    rng = np.random.default_rng(0)
    values, vectors = top(count, np.empty((n, 0)), 1e-11)
    # ARPACK can miss repeats of an eigenvalue, so look for any outside the span of those that it found.
    while top(1, vectors, 1e-3)[0][0] > values[0] + 1e-9:
        value, vector = top(1, vectors, 1e-11)
        best = np.argsort(np.r_[values, value])[1:]
        values, vectors = np.r_[values, value][best], np.hstack([vectors, vector])[:, best]
    return (values[::-1] - 1) * total, vectors[:, ::-1]
