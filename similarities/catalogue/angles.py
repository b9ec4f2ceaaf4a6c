"""Measures of direction, which ignore a vector's length. A gap takes the training mean."""

from collections.abc import Collection
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from simlab.data.kinds.kind import Records
from simlab.similarities.engine import kernels, sparse
from simlab.similarities.shapes import Geometric


class Cosine(Geometric):
    """1 − a·b / (‖a‖ ‖b‖)

    A zero vector is at 1 from everything but another zero vector. A set is a vector of 0 and 1.
    """

    title = "cosine distance"
    formula = r"1 - \frac{a \cdot b}{\|a\| \, \|b\|}"
    _legend = "The distance is 1 if exactly one of the vectors is zero, and 0 if both are."
    kinds: ClassVar[Collection[str]] = (*Geometric.kinds, "sets", "sparse")
    citation = "deza2009"

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        if sparse.is_sparse(points):
            return sparse.unit(points)
        largest = np.abs(points).max(axis=1, keepdims=True)
        # Zero vectors get an axis of their own, at right angles to all others.
        points = np.hstack([points / np.where(largest == 0, 1, largest), largest == 0])
        return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        # Between unit vectors this is 1 − a·b, without the cancellation.
        if sparse.is_sparse(a):
            return np.asarray(sparse.powers(a, b, 2) / 2)
        chords = kernels.minkowski(a, b, 2)
        chords *= chords
        chords *= 0.5
        return chords


class Angular(Cosine):
    """arccos(a·b / (‖a‖ ‖b‖)) / π

    Unlike `cosine` it keeps the triangle inequality. A zero vector is at ½ from everything but another zero vector.
    """

    title = "angular distance"
    formula = r"\frac{1}{\pi} \arccos \frac{a \cdot b}{\|a\| \, \|b\|}"
    _legend = "The distance is $1/2$ if exactly one of the vectors is zero, and 0 if both are."
    kinds = Geometric.kinds
    orders_like = "cosine"

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(np.arcsin(np.minimum(kernels.minkowski(a, b, 2) / 2, 1)) * (2 / np.pi))


class Correlation(Cosine):
    """1 − Pearson's correlation between the two records' values

    A record whose values are all equal is at 1 from everything but another such record.
    """

    title = "correlation distance"
    formula = r"1 - \frac{(a - \bar{a}) \cdot (b - \bar{b})}{\|a - \bar{a}\| \, \|b - \bar{b}\|}"
    _legend = (
        r"Here $\bar{a}$ is the mean of the values of $a$. The distance is 1 if the values of exactly one record are "
        "all equal, and 0 if that is so of both."
    )
    kinds = Geometric.kinds
    citation = "pearson1895"

    def unsuited(self, records: Records) -> str | None:
        return super().unsuited(records) or self._too_narrow(records)

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        points = points - points[:, :1]  # Equal values become exactly 0, which subtracting their mean may miss.
        return super()._prepared(points - points.mean(axis=1, keepdims=True))


class Spearman(Correlation):
    """1 − the correlation between the ranks of the values within each record

    Equal values share their mean rank. A record of equal values is at 1 from everything but another such record.
    """

    title = "Spearman distance"
    formula = r"1 - \mathrm{corr}(r(a), r(b))"
    _legend = (
        r"Here $r$ ranks the values within a record, equal values share their mean rank, and $\mathrm{corr}$ is "
        "Pearson's correlation."
    )
    for_auto = False
    citation = "spearman1904"

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        from scipy.stats import rankdata

        return super()._prepared(rankdata(points, axis=1))


def cosine_similarity(a: ArrayLike, b: ArrayLike) -> float:
    """The cosine of the angle between two vectors: 0 if just one of them is zero, and 1 if both are.

    Parameters:
        a, b: Vectors of one length.

    Examples:
        >>> import simlab
        >>> round(simlab.cosine_similarity([1, 0], [1, 1]), 3)
        0.707
    """
    return 1 - Cosine()(a, b)
