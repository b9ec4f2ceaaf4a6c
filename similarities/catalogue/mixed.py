"""Measures for tables of numbers and categories."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Self

import numpy as np

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.similarities.encoding import (
    Encoding,
    Lookup,
    Rescale,
    class_codes,
    class_counts,
    deviation,
    fingerprints,
    observed,
)
from simlab.similarities.engine import kernels
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.resources import in_threads
from simlab.similarities.shapes import ByColumn, Norm


class Hamming(Norm):
    """The number of columns whose values differ. "Missing" is a value like any other."""

    title = "Hamming distance"
    formula = r"|\{ i : a_i \ne b_i \}|"
    _legend = "A category is one value, and a missing value counts as a value of its own."
    p = 0
    citation = "hamming1950"
    kinds = ("tables", "images", "vectors")

    def encode(self, records: Records) -> np.ndarray:
        records = as_records(records)
        if not (kind := kind_of(records)).scale:  # Its coordinates are never missing.
            return kind.vectors(records)
        encoding = Encoding.learn(records, lambda _: fingerprints, lambda _: fingerprints)
        return np.asarray(np.fmax(encoding(records), -1))  # A missing category's NaN becomes −1.


class Gower(ByColumn):
    """The mean, over the columns that both records have, of |a − b| / range or of a category mismatch.

    An ordered category counts as its rank among the levels, from 0 to 1.
    """

    title = "Gower distance"
    formula = r"\frac{1}{|I|} \sum_{i \in I} \delta_i"
    _legend = (
        r"Here $I$ holds the columns in which both records have a value. For numbers, $\delta_i$ is $|a_i - b_i|$ "
        "divided by the column's range in the fitting records. For categories, it is 1 if they differ and 0 if not. "
        "If a column is declared as ordered, its categories count as equally spaced numbers from 0 to 1."
    )
    citation = "gower1971"

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        records = as_records(records)
        self.encoding_ = Encoding.learn(records, _by_range, lambda _: fingerprints)
        ranks = {name: _ranks(levels) for name, levels in kind_of(records).levels(records).items()}
        self.encoding_ = replace(self.encoding_, coders={**self.encoding_.coders, **ranks})
        self.caps_ = _caps(self.encoding_)
        return self

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return kernels.gower(a, b, self.caps_)


def _by_range(values: np.ndarray) -> Rescale:
    return Rescale(np.nan, observed(values).min(), np.ptp(observed(values)))


def _caps(encoding: Encoding) -> np.ndarray:
    """Fingerprints of different categories are at least 1 apart, so a cap of 1 makes that a mismatch."""
    return np.array([1.0 if coder is fingerprints else np.inf for coder in encoding.coders.values()])


def _ranks(levels: list[Hashable]) -> Lookup:
    return Lookup({level: i for i, level in enumerate(levels)}, np.r_[np.linspace(0, 1, len(levels)), np.nan])


class Heterogeneous(ByColumn):
    """√Σ d² over the columns, where a gap is at 1 from any value.

    Wilson and Martinez put two gaps at 1 too. Here they are at 0, so that a record is at 0 from itself.
    """

    citation = "wilson1997"
    caps_: np.ndarray
    """The most that each coordinate's square can add."""
    gaps_: np.ndarray
    """What each coordinate adds when just one record lacks it."""

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        plain = np.isinf(self.caps_) & ~np.isnan(a).any(axis=0) & ~np.isnan(b).any(axis=0)
        out = kernels.minkowski(a[:, plain], b[:, plain], 2) if plain.any() else np.zeros((len(a), len(b)))
        if not plain.all():
            a, tiles = kernels.floats(a[:, ~plain]), kernels.tiled(kernels.floats(b[:, ~plain]))
            caps, gaps = self.caps_[~plain], self.gaps_[~plain]
            in_threads(lambda part: _add_squares(a[part], tiles, caps, gaps, out[part]), len(a), 32)
        return out


@compiled
def _square(a: float, b: float, cap: float, gap: float) -> float:
    square = kernels.lesser((a - b) * (a - b), cap)
    missing = gap if (a == a) | (b == b) else 0.0
    return square if square == square else missing


@compiled
def _add_squares(a: np.ndarray, tiles: np.ndarray, caps: np.ndarray, gaps: np.ndarray, out: np.ndarray) -> None:
    """Extend Euclidean distances by coordinates that have a cap or gaps."""
    width = tiles.shape[2]
    totals = np.empty(width)
    for t in range(len(tiles)):
        for i in range(len(a)):
            totals[:] = 0
            x, tile = a[i], tiles[t]
            for f in range(0, len(caps), 2):  # Two a pass, since the loop is bound by its stores.
                g = min(f + 1, len(caps) - 1)
                x0, t0, cap0, gap0 = x[f], tile[f], caps[f], gaps[f]
                x1, t1, cap1, gap1 = x[g], tile[g], caps[g] if g > f else 0.0, gaps[g] if g > f else 0.0
                for j in range(width):
                    totals[j] = totals[j] + _square(x0, t0[j], cap0, gap0) + _square(x1, t1[j], cap1, gap1)
            row = out[i, t * width : (t + 1) * width]
            for j in range(len(row)):
                row[j] = np.sqrt(row[j] * row[j] + totals[j])


class HEOM(Heterogeneous):
    """√Σ d², where d is |a − b| / range for numbers, and 1 for a category mismatch or a gap

    An unseen category differs from all others.
    """

    title = "heterogeneous Euclidean-overlap metric"
    formula = r"\sqrt{\sum_i \delta_i^2}"
    _legend = (
        r"For numbers, $\delta_i$ is $|a_i - b_i|$ divided by the column's range in the fitting records. For "
        "categories, it is 1 if they differ and 0 if not. It is 1 if one value is missing, and 0 if both are."
    )
    for_auto = False

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        self.encoding_ = Encoding.learn(records, _by_range, lambda _: fingerprints)
        self.caps_ = _caps(self.encoding_)
        self.gaps_ = np.ones(len(self.caps_))
        return self


class HVDM(Heterogeneous):
    """√Σ d², where d is |a − b| / 4σ for numbers, L2 between class shares for categories, and 1 if missing

    An unseen category has a share of 0 in every class.
    """

    title = "heterogeneous value difference metric"
    formula = r"\sqrt{\sum_i \delta_i^2}"
    _legend = (
        r"For numbers, $\delta_i = |a_i - b_i| / (4 \sigma_i)$, where $\sigma_i$ is the column's standard deviation "
        r"in the fitting records. For categories, $\delta_i^2 = \sum_c (P(c \mid a_i) - P(c \mid b_i))^2$, where $P(c "
        r"\mid x)$ is the share of class $c$ among the fitting records with category $x$, or 0 if there are none. If "
        r"one value is missing, $\delta_i$ is 1, and if both are, it is 0."
    )
    uses_labels = needs_classes = True

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        classes = class_codes(labels)

        def number(values: np.ndarray) -> Rescale:
            values = observed(values)
            return Rescale(np.nan, values.mean(), 4 * deviation(values) if np.ptp(values) else 1)

        def category(values: np.ndarray) -> Lookup:
            counts = class_counts(values, classes)
            shares = counts.rows / np.maximum(counts.rows.sum(axis=1, keepdims=True), 1)
            return Lookup({**counts.places, "": -2}, np.insert(shares, -1, np.nan, axis=0))

        self.encoding_ = Encoding.learn(records, number, category)
        widths = np.array(
            [classes.max() + 1 if it in self.encoding_.categorical else 1 for it in self.encoding_.coders]
        )
        self.caps_, self.gaps_ = np.full(widths.sum(), np.inf), np.repeat(1 / widths, widths)
        return self
