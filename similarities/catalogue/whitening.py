"""Shrinking the directions in which the records of a class differ among themselves."""

from dataclasses import dataclass

import numpy as np

from simlab.similarities.encoding import class_codes
from simlab.similarities.engine.resources import in_threads

SHRINKAGES = (0.01, 0.1, 1.0, np.inf)
MARGIN = 1.5  # The standard errors by which another shrinkage must beat the first.
MOST_RECORDS = 1000


@dataclass(frozen=True)
class Whitening:
    """Scales each axis of the scatter within classes by √(λ / (λ + its scatter)). λ is shrinkage × the mean scatter."""

    axes: np.ndarray
    factors: np.ndarray
    shrinkage: float

    @classmethod
    def learn(cls, points: np.ndarray, labels: np.ndarray, shrinkage: float | None = None) -> "Whitening | None":
        """None if no class varies, or if leaving the points alone does best."""
        some = np.sort(np.random.RandomState(0).permutation(len(points))[:MOST_RECORDS])
        points, classes = points[some], class_codes(np.asarray(labels)[some])
        means = np.array([points[classes == each].mean(axis=0) for each in range(classes.max() + 1)])
        residuals = points - means[classes]
        scatter, eigenvectors = np.linalg.eigh(residuals @ residuals.T)
        real = scatter > 1e-10 * max(scatter[-1], 1)
        if not real.any():
            return None
        scatter, axes = scatter[real], (eigenvectors[:, real] / np.sqrt(scatter[real])).T @ residuals
        if shrinkage is None:
            left_out = LeftOut(points, classes, axes, scatter)
            shrinkage = _chosen(np.array([_correct(left_out.squares(each), classes) for each in SHRINKAGES]))
        if shrinkage == np.inf:
            return None
        return cls(axes, (1 + scatter / (shrinkage * scatter.mean())) ** -0.5, shrinkage)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        out = points.copy()

        def fill(part: slice) -> None:
            # A matrix product rounds a row by its place, and copies must stay at exactly 0 from each other.
            along = np.einsum("ij,kj->ik", points[part], self.axes)
            out[part] += np.einsum("ik,kj->ij", along * (self.factors - 1), self.axes)

        in_threads(fill, len(points), 32)
        return out


class LeftOut:
    """Each point's distances to the others, under the whitening that would have been learned without it.

    Whitening draws the points that it learned from to their own class, so on them the hardest always looks best.
    Leaving one out takes a term of rank one from the scatter, which the Sherman–Morrison formula undoes exactly.
    """

    def __init__(self, points: np.ndarray, classes: np.ndarray, axes: np.ndarray, scatter: np.ndarray) -> None:
        self.products, self.along, self.scatter = points @ points.T, points @ axes.T, scatter
        same = classes[:, None] == classes
        sizes = same.sum(axis=1, keepdims=True)
        self.terms = (self.along - same @ self.along / sizes) * np.sqrt(sizes / np.maximum(sizes - 1, 1))

    def squares(self, shrinkage: float) -> np.ndarray:
        """Row i has the squared distances from point i."""
        ridge = shrinkage * self.scatter.mean()
        inverse = 1 / (ridge + self.scatter)
        products = self.products - (self.along * self.scatter * inverse) @ self.along.T
        pulls = (self.terms * inverse) @ self.along.T
        gains = (ridge if ridge < np.inf else 0) / (1 - np.square(self.terms) @ inverse)
        undone = gains[:, None] * np.square(pulls.diagonal()[:, None] - pulls)
        return np.asarray(products.diagonal()[:, None] + products.diagonal() - 2 * products + undone)


def _correct(squares: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """1 for each point whose nearest other point is of its class."""
    np.fill_diagonal(squares, np.inf)
    return np.asarray(classes[squares.argmin(axis=1)] == classes, dtype=float)


def _chosen(correct: np.ndarray) -> float:
    """The first shrinkage, unless another clearly gets more points right. A few points' votes are mostly noise."""
    changes = correct - correct[0]
    return SHRINKAGES[np.argmax(changes.sum(axis=1) - MARGIN * np.linalg.norm(changes, axis=1))]
