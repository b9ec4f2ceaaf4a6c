"""Measures for counts and other amounts, which are never negative. A record's total matters to them."""

from typing import Self

import numpy as np

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.lib import InputError
from simlab.similarities.engine.kernels import lesser
from simlab.similarities.shapes import Geometric, Summed

NEGATIVE = "It needs values of 0 or more, and {} negative ones."
CURE = " Its option scale=range shifts each column to start at 0."


class NonNegative(Geometric):
    """A measure on points with no negative coordinate.

    Numbers are taken as they are, whatever scale a study gives to other measures. With `scale="range"` or `"rank"`
    any numbers will do, and one below the training range counts as the lowest. Categories are one-hot encoded.
    """

    for_auto = False
    citation = "cha2007"

    def __init__(self, scale: str = "none") -> None:
        super().__init__(scale)
        if scale in ("standard", None):
            raise InputError("Standardising makes negative values, which this measure cannot take. Use scale=range.")

    def unsuited(self, records: Records) -> str | None:
        return super().unsuited(records) or self._negatives(records)

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        if reason := self._negatives(as_records(records)):
            raise InputError(reason)
        return super().fit(records, labels)

    def _learns(self, records: Records) -> bool:
        return self._overrides_fit(NonNegative.fit) or self._learns_encoding(records)

    def _negatives(self, records: Records) -> str | None:
        kind = kind_of(records)
        if self.scale != "none" and kind.scale:
            return None
        if not kind.has_columns:
            given = np.asarray(records)  # Vectors of images would be a large copy.
            found = (kind.vectors(records) if given.dtype == object else given).min(initial=0) < 0
            return NEGATIVE.format("these records have") + (CURE if kind.scale else "") if found else None
        for name, values in kind.columns(records).items():
            if values.dtype != object and (values < 0).any():
                return NEGATIVE.format(f"the column {name} has") + CURE
        return None

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        if self.scale != "none" and self.encoding_:
            return np.asarray(np.maximum(points, 0))
        if (points < 0).any():
            raise InputError(NEGATIVE.format("these records have"))
        return points


class BrayCurtis(NonNegative, Summed):
    """Σ |a − b| / Σ (a + b)

    Also named after Sørensen and Czekanowski. Two records of zeros are at 0. A gap takes the training mean.
    """

    title = "Bray–Curtis dissimilarity"
    formula = r"\frac{\sum_i |a_i - b_i|}{\sum_i (a_i + b_i)}"
    for_auto = True
    citation = "bray1957"

    @staticmethod
    def term(x: float, y: float) -> tuple[float, float]:
        return abs(x - y), x + y


class Soergel(BrayCurtis):
    """Σ |a − b| / Σ max(a, b)

    Also the weighted Jaccard, Ruzicka or Tanimoto distance. Unlike `bray-curtis` it keeps the triangle inequality.
    Two records of zeros are at 0. A gap takes the training mean.
    """

    title = "Soergel distance"
    formula = r"\frac{\sum_i |a_i - b_i|}{\sum_i \max(a_i, b_i)}"
    citation = "cha2007"
    orders_like = "bray-curtis"

    def finish(self, total: np.ndarray, divisor: np.ndarray | None = None) -> np.ndarray:
        ratio = super().finish(total, divisor)
        return np.asarray(2 * ratio / (1 + ratio))  # Since 2 max(a, b) = a + b + |a − b|.


class Clark(NonNegative, Summed):
    """√Σ ((a − b) / (a + b))²

    Two zeros add 0, and a zero against anything else adds 1. A gap takes the training mean.
    """

    title = "Clark distance"
    formula = r"\sqrt{\sum_i \left( \frac{a_i - b_i}{a_i + b_i} \right)^2}"
    _legend = "Two zeros add 0."

    @staticmethod
    def term(x: float, y: float) -> float:
        ratio = (x - y) / (x + y) if x != y else 0.0
        return ratio * ratio

    def finish(self, total: np.ndarray, divisor: np.ndarray | None = None) -> np.ndarray:
        return np.asarray(np.sqrt(total))


class WaveHedges(NonNegative, Summed):
    """Σ |a − b| / max(a, b)

    Two zeros add 0, and a zero against anything else adds 1. A gap takes the training mean.
    """

    title = "Wave Hedges distance"
    formula = r"\sum_i \frac{|a_i - b_i|}{\max(a_i, b_i)}"
    _legend = "Two zeros add 0."

    @staticmethod
    def term(x: float, y: float) -> float:
        return abs(x - y) / -lesser(-x, -y) if x != y else 0.0


class ChiSquare(NonNegative, Summed):
    """Σ (a − b)² / (a + b)

    This is the symmetric form, with no factor ½. Two zeros add 0. A gap takes the training mean.
    """

    title = "symmetric chi-square distance"
    formula = r"\sum_i \frac{(a_i - b_i)^2}{a_i + b_i}"
    _legend = "Two zeros add 0."

    @staticmethod
    def term(x: float, y: float) -> float:
        return (x - y) / (x + y) * (x - y) if x != y else 0.0


class SquaredChord(NonNegative, Summed):
    """Σ (√a − √b)²

    Zeros need no rule. A gap takes the training mean.
    """

    title = "squared-chord distance"
    formula = r"\sum_i \left( \sqrt{a_i} - \sqrt{b_i} \right)^2"

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(np.sqrt(super()._prepared(points)))

    @staticmethod
    def term(x: float, y: float) -> float:
        return (x - y) * (x - y)


class KumarHassebrook(NonNegative, Summed):
    """1 − a·b / (‖a‖² + ‖b‖² − a·b)

    On 0s and 1s it is Jaccard's distance. Two records of zeros are at 0. A gap takes the training mean.
    """

    title = "Kumar–Hassebrook distance"
    formula = r"1 - \frac{a \cdot b}{\|a\|^2 + \|b\|^2 - a \cdot b}"
    _legend = "Two records of zeros are at 0."

    @staticmethod
    def term(x: float, y: float) -> tuple[float, float]:
        square = (x - y) * (x - y)
        return square, square + x * y
