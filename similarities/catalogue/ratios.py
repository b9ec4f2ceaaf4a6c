"""Measures on the ratios of shares, such as those for compositions. A zero would put them at infinity."""

import math
from typing import Self

import numpy as np

from simlab.data.kinds.kind import Records, as_records
from simlab.similarities.catalogue.shares import Shares
from simlab.similarities.engine.terms import log
from simlab.similarities.shapes import Norm, Summed

LEAST = 1e-50
"""No share counts as less, so that products and powers of shares fit a float."""


class PositiveShares(Shares):
    """A measure on shares in which a zero becomes half the least positive share in training.

    Before `fit`, that is the least among the records in hand. The shares are then rescaled to add up to 1.
    """

    _notation = (
        r"In $\tilde{p}$ and $\tilde{q}$, each share of 0 is replaced by half the smallest positive share in any "
        "fitting record, and the record's shares are then rescaled to add up to 1."
    )
    floor_: float | None = None

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        records = as_records(records)
        super().fit(records, labels)
        self.floor_ = _floor(super()._prepared(self._points(records)))
        return self

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        shares = super()._prepared(points)
        shares = np.maximum(np.where(shares == 0, self.floor_ or _floor(shares), shares), LEAST)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def _floor(shares: np.ndarray) -> float:
    return float(shares.min(where=shares > 0, initial=1) / 2)


class Aitchison(PositiveShares, Norm):
    """√Σ (ln(p / g(p)) − ln(q / g(q)))², where g is the geometric mean of a record's shares

    A zero becomes half the least positive share in training. A gap takes the training mean.
    """

    title = "Aitchison distance"
    formula = (
        r"\sqrt{\sum_i \left( \ln \frac{\tilde{p}_i}{g(\tilde{p})} - \ln \frac{\tilde{q}_i}{g(\tilde{q})} \right)^2}"
    )
    _legend = "Here $g$ is the geometric mean."
    p = 2
    citation = "aitchison1982"

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        logs = np.log(super()._prepared(points))
        return np.asarray(logs - logs.mean(axis=1, keepdims=True))


class Jeffreys(PositiveShares, Summed):
    """Σ (p − q) ln(p / q), on each record's shares

    The Kullback-Leibler divergence, one way plus the other. A zero becomes half the least positive share in
    training. A gap takes the training mean.
    """

    title = "Jeffreys divergence"
    formula = r"\sum_i (\tilde{p}_i - \tilde{q}_i) \ln \frac{\tilde{p}_i}{\tilde{q}_i}"
    citation = "jeffreys1946"

    @staticmethod
    def term(x: float, y: float) -> float:
        return (x - y) * log(x / y)


class Taneja(PositiveShares, Summed):
    """Σ m ln(m / √(p q)), where m = (p + q) / 2, on each record's shares

    A zero becomes half the least positive share in training. A gap takes the training mean.
    """

    title = "Taneja divergence"
    formula = (
        r"\sum_i \frac{\tilde{p}_i + \tilde{q}_i}{2} \ln \frac{\tilde{p}_i + \tilde{q}_i}{2 \sqrt{\tilde{p}_i "
        r"\tilde{q}_i}}"
    )

    @staticmethod
    def term(x: float, y: float) -> float:
        return (x + y) / 4 * log(1 + (x - y) * (x - y) / (4 * x * y))  # This form cannot round to below 0.


class AdditiveChiSquare(PositiveShares, Summed):
    """Σ (p − q)² (p + q) / (p q), on each record's shares

    Pearson's χ² plus Neyman's. A zero becomes half the least positive share in training. A gap takes the training
    mean.
    """

    title = "additive chi-square divergence"
    formula = r"\sum_i \frac{(\tilde{p}_i - \tilde{q}_i)^2 (\tilde{p}_i + \tilde{q}_i)}{\tilde{p}_i \tilde{q}_i}"

    @staticmethod
    def term(x: float, y: float) -> float:
        return (x - y) * (x - y) * (x + y) / (x * y)


class KumarJohnson(PositiveShares, Summed):
    """Σ (p² − q²)² / (2 (p q)^(3/2)), on each record's shares

    A zero becomes half the least positive share in training. A gap takes the training mean.
    """

    title = "Kumar–Johnson divergence"
    formula = r"\sum_i \frac{(\tilde{p}_i^2 - \tilde{q}_i^2)^2}{2 (\tilde{p}_i \tilde{q}_i)^{3/2}}"

    @staticmethod
    def term(x: float, y: float) -> float:
        squares = (x - y) * (x + y)
        return squares * squares / (2 * x * y * math.sqrt(x * y))
