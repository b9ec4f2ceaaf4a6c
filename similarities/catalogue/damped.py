"""Sums that damp large differences, so that no one column decides. They take any numbers."""

import numpy as np
from scipy.sparse import csr_array

from simlab.similarities.engine.kernels import lesser
from simlab.similarities.engine.terms import log
from simlab.similarities.shapes import Summed

MANY_CATEGORIES = 300


class Canberra(Summed):
    """Σ |a − b| / (|a| + |b|)

    Two zeros add 0, and a zero against anything else adds 1. A column's unit cancels and its origin matters, so
    numbers are taken as they are, unless it or the study is given a scale. A gap takes the training mean.
    """

    title = "Canberra distance"
    formula = r"\sum_i \frac{|a_i - b_i|}{|a_i| + |b_i|}"
    _legend = "Two zeros add 0."
    for_auto = False
    citation = "lance1966"
    usual_scale = "none"

    @staticmethod
    def term(x: float, y: float) -> float:
        return abs(x - y) / (abs(x) + abs(y)) if x != y else 0.0

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """On one-hot columns the term is |a − b|, so a sparse product sums it over any number of categories."""
        one_hot = self.encoding_.one_hot_places if self.encoding_ else np.zeros(0, bool)
        if one_hot.sum() < MANY_CATEGORIES or type(self).term is not Canberra.term:
            return super()._kernel(a, b)
        ours, theirs = csr_array(a[:, one_hot]), csr_array(b[:, one_hot])
        differing = ours.sum(axis=1)[:, None] + theirs.sum(axis=1) - 2 * (ours @ theirs.T).toarray()
        return np.asarray(differing if one_hot.all() else differing + super()._kernel(a[:, ~one_hot], b[:, ~one_hot]))


class Lorentzian(Summed):
    """Σ ln(1 + |a − b|)

    Zero is a number like any other. A gap takes the training mean.
    """

    title = "Lorentzian distance"
    formula = r"\sum_i \ln(1 + |a_i - b_i|)"
    for_auto = False
    citation = "cha2007"

    @staticmethod
    def term(x: float, y: float) -> float:
        gap = abs(x - y)
        rounded = 1 + gap
        return log(rounded) + (gap - (rounded - 1)) / rounded  # The second part restores what rounding lost.


class Hassanat(Summed):
    """Σ |a − b| / (1 + max(a, b) − min(a, b, 0))

    Each column adds less than 1, and zeros need no rule. A gap takes the training mean.
    """

    title = "Hassanat distance"
    formula = r"\sum_i \frac{|a_i - b_i|}{1 + \max(a_i, b_i) - \min(a_i, b_i, 0)}"
    citation = "hassanat2014"

    @staticmethod
    def term(x: float, y: float) -> float:
        return abs(x - y) / (1 - lesser(-x, -y) - lesser(lesser(x, y), 0.0))
