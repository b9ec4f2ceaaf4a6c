"""The L^p distances. Zero is a number like any other, and a gap takes the training mean."""

from typing import ClassVar, Self

import numpy as np

from simlab.data.kinds.kind import Records
from simlab.lib import InputError
from simlab.similarities.engine import kernels
from simlab.similarities.shapes import Geometric, Norm

TUNED_SCALES = ("standard", "range", "rank")


class Euclidean(Geometric, Norm):
    """√Σ (a − b)²"""

    title = "Euclidean distance"
    formula = r"\sqrt{\sum_i (a_i - b_i)^2}"
    p = 2
    kinds = (*Geometric.kinds, "sparse")
    citation = "deza2009"
    param_grid: ClassVar = {"scale": TUNED_SCALES}


class SquaredEuclidean(Geometric):
    """Σ (a − b)²"""

    title = "squared Euclidean distance"
    formula = r"\sum_i (a_i - b_i)^2"
    citation = "deza2009"
    orders_like = "euclidean"

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        distances = kernels.minkowski(a, b, 2)
        distances *= distances
        return distances


class StandardisedEuclidean(Geometric, Norm):
    """√Σ (a − b)² / variance

    It is `euclidean:scale=standard` times a constant, since the variance divides by n − 1, as SciPy's does.
    """

    title = "standardised Euclidean distance"
    formula = r"\sqrt{\frac{N - 1}{N} \sum_i (a_i - b_i)^2}"
    _legend = (
        "Here $N$ counts the fitting records. The factor turns the variances that standardise the numbers into "
        "sample variances."
    )
    p = 2
    kinds = ("tables", "vectors")
    citation = "deza2009"
    orders_like = "euclidean"

    def __init__(self) -> None:
        super().__init__("standard")

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        self.factor_ = float(np.sqrt(1 - 1 / max(len(records), 2)))
        return super().fit(records, labels)

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        if self.encoding_ is None:
            raise ValueError(f"{self!r} learns each column's variance first. Call its fit(records).")
        return np.asarray(points * self.factor_)


class Manhattan(Geometric, Norm):
    """Σ |a − b|"""

    title = "Manhattan distance"
    formula = r"\sum_i |a_i - b_i|"
    p = 1
    kinds = (*Geometric.kinds, "sparse")
    citation = "deza2009"
    param_grid: ClassVar = {"scale": TUNED_SCALES}


class Chebyshev(Geometric, Norm):
    """max |a − b|"""

    title = "Chebyshev distance"
    formula = r"\max_i |a_i - b_i|"
    for_auto = False
    p = np.inf
    citation = "deza2009"


class L0(Geometric, Norm):
    """The number of coordinates that differ

    A differing category is two of them.
    """

    title = "L0 distance"
    formula = r"|\{ i : a_i \ne b_i \}|"
    for_auto = False
    p = 0
    citation = "deza2009"


class Minkowski(Geometric, Norm):
    """(Σ |a − b|^p)^(1/p)

    Below p = 1 it breaks the triangle inequality.
    """

    title = "Minkowski distance"
    formula = r"\Big( \sum_i |a_i - b_i|^p \Big)^{1/p}"
    for_auto = False
    citation = "deza2009"
    orders_like = "euclidean"  # Until p is given or tuned.
    param_grid: ClassVar = {"p": (2, 1, 0.5, 4), "scale": TUNED_SCALES}

    def __init__(self, p: float = 2, scale: str | None = None) -> None:
        if isinstance(p, bool) or not (isinstance(p, int | float) and p > 0):
            raise InputError(f"minkowski needs a number p above 0, not {p!r}. For p = 0, use l0.")
        super().__init__(scale)
        self.p = p
