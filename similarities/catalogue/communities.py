"""Ecology's measures between sites, from the amounts of their species (Legendre and Gallagher, 2001)."""

from typing import Self

import numpy as np

from simlab.data.kinds.kind import Records, as_records
from simlab.similarities.catalogue.shares import Shares
from simlab.similarities.shapes import Norm

ECOLOGY = "bray-curtis", "jaccard:presence=true", "hellinger", "chord", "profile-chi-square", "aitchison"


class Chord(Shares, Norm):
    """‖a / ‖a‖ − b / ‖b‖‖, on amounts in their own units"""

    title = "chord distance"
    formula = r"\sqrt{\sum_i \left( \frac{a_i}{\|a\|} - \frac{b_i}{\|b\|} \right)^2}"
    _legend = r"Here $\|a\| = \sqrt{\sum_i a_i^2}$."
    p = 2
    citation = "legendre2001"
    in_all = False

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        shares = super()._prepared(points)
        return np.asarray(shares / np.linalg.norm(shares, axis=1, keepdims=True))


class ProfileChiSquare(Shares, Norm):
    """√Σ (p − q)² / c, on each record's shares, where c is a column's share of the training total

    It is the distance of correspondence analysis. A column that training never saw counts for nothing.
    """

    title = "chi-square distance"
    formula = r"\sqrt{\sum_i \frac{(p_i - q_i)^2}{c_i}}"
    _legend = (
        "Here $c_i$ is the total of column $i$ divided by the total of all columns, over the fitting records. A "
        "column whose total is 0 adds nothing."
    )
    p = 2
    citation = "legendre2001"
    in_all = False
    weights_: np.ndarray | None = None

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        super().fit(records := as_records(records), labels)
        self.weights_ = _weights(self._points(records))
        return self

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(super()._prepared(points) * (_weights(points) if self.weights_ is None else self.weights_))


def _weights(points: np.ndarray) -> np.ndarray:
    totals = np.asarray(points).sum(axis=0)
    return np.asarray(np.sqrt(totals.sum() / np.where(totals > 0, totals, np.inf)))
