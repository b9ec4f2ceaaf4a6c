"""Measures for histograms. Each record is divided by its total, and p and q are the shares of two records."""

import numpy as np

from simlab.data.kinds.kind import Records, kind_of
from simlab.similarities.catalogue.counts import NonNegative
from simlab.similarities.engine import kernels
from simlab.similarities.engine.terms import log
from simlab.similarities.shapes import Norm, Summed


class Shares(NonNegative):
    """A measure on each record's shares of its total. A record of zeros has equal shares."""

    _notation = r"The shares of $a$ and $b$ are $p_i = a_i / \sum_j a_j$ and $q_i = b_i / \sum_j b_j$."

    def unsuited(self, records: Records) -> str | None:
        return super().unsuited(records) or self._too_narrow(records)

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        points = super()._prepared(points)
        points = np.where(points.any(axis=1, keepdims=True), points, 1.0)
        return np.asarray(points / points.sum(axis=1, keepdims=True))


class TotalVariation(Shares, Norm):
    """½ Σ |p − q|, on each record's shares

    It is 1 − the histograms' intersection. A record of zeros has equal shares. A gap takes the training mean.
    """

    title = "total variation distance"
    formula = r"\frac{1}{2} \sum_i |p_i - q_i|"
    p = 1

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(super()._prepared(points) / 2)


class Hellinger(Shares, Norm):
    """√(½ Σ (√p − √q)²), on each record's shares

    It runs from 0 to 1. A record of zeros has equal shares. A gap takes the training mean.
    """

    title = "Hellinger distance"
    formula = r"\sqrt{\frac{1}{2} \sum_i \left( \sqrt{p_i} - \sqrt{q_i} \right)^2}"
    for_auto = True
    p = 2
    citation = "hellinger1909"

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(np.sqrt(super()._prepared(points) / 2))


class Bhattacharyya(Shares):
    """−ln Σ √(p q), on each record's shares

    The sum counts as at least 1e-12, so records with nothing in common are at 27.6 and not at infinity.
    A record of zeros has equal shares. A gap takes the training mean.
    """

    title = "Bhattacharyya distance"
    formula = r"-\ln \max \Big( \sum_i \sqrt{p_i q_i}, \, 10^{-12} \Big)"
    citation = "bhattacharyya1943"
    orders_like = "hellinger"

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(np.sqrt(super()._prepared(points)))

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(-np.log1p(-np.minimum(kernels.minkowski(a, b, 2) ** 2 / 2, 1 - 1e-12)))


class JensenShannon(Shares, Summed):
    """√(½ Σ p ln(p / m) + q ln(q / m)), where m = (p + q) / 2, on each record's shares

    This is the root of the divergence, as in SciPy. 0 ln 0 is 0, and a record of zeros has equal shares.
    A gap takes the training mean.
    """

    title = "Jensen–Shannon distance"
    formula = (
        r"\sqrt{\frac{1}{2} \sum_i \left( p_i \ln \frac{2 p_i}{p_i + q_i} + q_i \ln \frac{2 q_i}{p_i + q_i} \right)}"
    )
    _legend = r"Here $0 \ln 0$ counts as 0."
    citation = "lin1991"

    @staticmethod
    def term(x: float, y: float) -> float:
        mean = (x + y) / 2
        return x * log(x / mean) + y * log(y / mean) if mean > 0 else 0.0  # This log is finite at 0.

    def finish(self, total: np.ndarray, divisor: np.ndarray | None = None) -> np.ndarray:
        return np.asarray(np.sqrt(np.maximum(total, 0) / 2))


class Wasserstein(Shares, Norm):
    """Σ |P − Q|, where P and Q are the running totals of each record's shares

    The earth mover's distance, with the columns as bins in order, 1 apart. A record of zeros has equal shares.
    A gap takes the training mean.
    """

    title = "Wasserstein distance"
    formula = r"\sum_i \Big| \sum_{j \le i} (p_j - q_j) \Big|"
    _legend = "The columns are the bins of a histogram, in order and 1 apart."
    p = 1
    kinds = ("tables", "vectors")
    citation = "rubner2000"

    def unsuited(self, records: Records) -> str | None:
        if reason := super().unsuited(records):
            return reason
        kind = kind_of(records)
        if kind.has_columns and any(values.dtype == object for values in kind.columns(records).values()):
            return "It takes the columns as a histogram's bins, in order, and some of these are categories."
        return None

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        return super()._prepared(points).cumsum(axis=1)
