"""Measures that weigh a match or a mismatch of categories by how common they are.

Each is 1 − the similarity as Boriah, Chandola and Kumar (2008) define it. Of N training records, f have a category,
and p = f / N.
"""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Records
from simlab.similarities.encoding import Coder, Encoding, fingerprints, numbered_bins, observed, table_columns
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.resources import in_threads
from simlab.similarities.shapes import ByColumn

BINS = 5


@dataclass(frozen=True)
class WeightedCategories:
    """Two numbers for each value: its category's and that category's weight. The last weight serves the unseen."""

    category: Coder
    seen: pd.Index
    weights: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        categories = np.fmax(self.category(values), -1)  # A gap's NaN becomes −1.
        return np.column_stack([categories, self.weights[self.seen.get_indexer(pd.Index(categories))]])


class ByFrequency(ByColumn):
    """The mean of a cost for each column. It suits tables that have a category, or a column of just two numbers.

    Numbers are cut at their training quintiles, unless they take five values or fewer. "Missing" is a category of its
    own, and an unseen category counts as seen once.
    """

    _notation = (
        "Of $N$ fitting records, $f_i(x)$ have the category $x$ in column $i$ of $m$, and an unseen category counts "
        "as seen once. For these counts, a missing value is a category, and numbers with more than five values are "
        "cut at their quintiles."
    )
    for_auto = False

    @abstractmethod
    def _weights(self, f: np.ndarray, n: int) -> np.ndarray:
        """A number for each category of a column, from their counts among n records. The last stands for the unseen."""

    @abstractmethod
    def _cost(self, same: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """What a column adds, from whether two categories are the same and from their weights."""

    def unsuited(self, records: Records) -> str | None:
        if reason := super().unsuited(records):
            return reason
        if any(each.dtype == object or len(pd.unique(observed(each))) == 2 for each in table_columns(records).values()):
            return None
        return "It is for categories, and every column holds numbers."

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        def weighted(values: np.ndarray, category: Coder = fingerprints) -> WeightedCategories:
            seen, counts = np.unique(np.fmax(category(values), -1), return_counts=True)
            return WeightedCategories(category, pd.Index(seen), self._weights(np.r_[counts, 1.0], len(values)))

        def number(values: np.ndarray) -> WeightedCategories:
            distinct = np.unique(observed(values))
            if len(distinct) <= BINS:
                return weighted(values, numbered_bins(distinct[:-1] / 2 + distinct[1:] / 2))
            return weighted(values, numbered_bins(np.quantile(observed(values), np.arange(1, BINS) / BINS)))

        self.encoding_ = Encoding.learn(records, number, weighted)
        return self

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        # A cost is worked out once for each category that a has, and not for each of its rows.
        found = [np.unique(column, return_index=True, return_inverse=True) for column in a[:, ::2].T]
        sizes = [len(categories) for categories, _, _ in found]
        rows, columns = np.concatenate([first for _, first, _ in found]), np.repeat(2 * np.arange(len(sizes)), sizes)
        places = np.column_stack([inverse for _, _, inverse in found]) + np.cumsum([0, *sizes[:-1]])
        categories, weights, out = a[rows, columns, None], a[rows, columns + 1, None], np.empty((len(a), len(b)))

        def fill(part: slice) -> None:
            theirs = b[part].T
            costs = self._cost(categories == theirs[columns], weights, theirs[columns + 1])
            _mean_rows(np.ascontiguousarray(costs), places, out, part.start)

        in_threads(fill, len(b), 256)
        return out


@compiled
def _mean_rows(costs: np.ndarray, places: np.ndarray, out: np.ndarray, start: int) -> None:
    """out[i, start:] begins with the mean of the rows costs[places[i]]."""
    columns, width = places.shape[1], costs.shape[1]
    total = np.empty(width)
    for i in range(len(places)):
        total[:] = 0
        at = places[i]
        for f in range(0, columns - 3, 4):
            c0, c1, c2, c3 = costs[at[f]], costs[at[f + 1]], costs[at[f + 2]], costs[at[f + 3]]
            for j in range(width):
                total[j] = total[j] + c0[j] + c1[j] + c2[j] + c3[j]
        for f in range(columns - columns % 4, columns):
            row = costs[at[f]]
            for j in range(width):
                total[j] += row[j]
        target = out[i, start : start + width]
        for j in range(width):
            target[j] = total[j] / columns


class Eskin(ByFrequency):
    """The mean of 2 / (n² + 2) for each mismatch, in a column of n categories"""

    title = "Eskin distance"
    formula = r"\frac{1}{m} \sum_{i : a_i \ne b_i} \frac{2}{n_i^2 + 2}"
    _legend = "Here $n_i$ counts the categories of column $i$."
    citation = "eskin2002"

    def _weights(self, f: np.ndarray, n: int) -> np.ndarray:
        return np.full(len(f), 2 / ((len(f) - 1) ** 2 + 2))

    def _cost(self, same: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.where(same, 0.0, a)


class InverseOccurrenceFrequency(ByFrequency):
    """The mean of 1 − 1 / (1 + ln f(a) ln f(b)) for each mismatch, where f counts a category

    Common categories are far apart. One that was seen once, or never, is at 0 from all others.
    """

    title = "inverse occurrence frequency distance"
    formula = r"\frac{1}{m} \sum_{i : a_i \ne b_i} \left( 1 - \frac{1}{1 + \ln f_i(a_i) \ln f_i(b_i)} \right)"
    citation = "boriah2008"

    def _weights(self, f: np.ndarray, n: int) -> np.ndarray:
        return np.asarray(np.log(f))

    def _cost(self, same: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.where(same, 0.0, 1 - 1 / (1 + a * b))


class OccurrenceFrequency(InverseOccurrenceFrequency):
    """The mean of 1 − 1 / (1 + ln p(a) ln p(b)) for each mismatch, where p is a category's share

    Rare categories are far apart.
    """

    title = "occurrence frequency distance"
    formula = (
        r"\frac{1}{m} \sum_{i : a_i \ne b_i} \left( 1 - \frac{1}{1 + \ln \frac{N}{f_i(a_i)} \ln \frac{N}{f_i(b_i)}} "
        r"\right)"
    )

    def _weights(self, f: np.ndarray, n: int) -> np.ndarray:
        return np.asarray(np.log(n / f))


class Lin(ByFrequency):
    """1 − Σ 2 ln p(a or b) / Σ (ln p(a) + ln p(b)), where p is a category's share"""

    title = "Lin distance"
    formula = r"1 - \frac{2 \sum_i \ln s_i}{\sum_i \left( \ln \frac{f_i(a_i)}{N} + \ln \frac{f_i(b_i)}{N} \right)}"
    _legend = r"Here $s_i$ is $f_i(a_i) / N$ if $a_i = b_i$, and otherwise $\min(1, (f_i(a_i) + f_i(b_i)) / N)$."
    citation = "lin1998"

    def _weights(self, f: np.ndarray, n: int) -> np.ndarray:
        return np.asarray(f / n)

    def _cost(self, same: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        # The information that a mismatch loses. An unseen category's share can take a sum past 1.
        return np.where(same, 0.0, np.log(np.minimum(a + b, 1) ** 2 / (a * b)))

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        lost = super()._kernel(a, b)
        mine, theirs = (np.finfo(float).tiny - np.log(rows[:, 1::2]).mean(axis=1) for rows in (a, b))
        for row, information in zip(lost, mine, strict=True):
            row /= information + theirs
        return lost


class Goodall(ByFrequency):
    """The mean of 1 for a mismatch, and for a match the chance of one on a category as rare or rarer

    This is Boriah's Goodall1. By it a record is nearest to its copies but not at 0 from them, so they are put there.
    """

    title = "Goodall distance"
    formula = r"\frac{1}{m} \sum_i \delta_i"
    _legend = (
        r"Here $\delta_i$ is 1 if $a_i \ne b_i$. Otherwise it is the sum of $f (f - 1) / (N (N - 1))$ over the "
        "categories of column $i$ whose count $f$ is at most $f_i(a_i)$. Records that agree in every column are at "
        "0."
    )
    citation = "goodall1966"

    def _weights(self, f: np.ndarray, n: int) -> np.ndarray:
        ordered = np.sort(f)
        chances = np.cumsum(ordered * (ordered - 1)) / max(n * (n - 1), 1)
        return np.asarray(chances[np.searchsorted(ordered, f, side="right") - 1])

    def _cost(self, same: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.where(same, a, 1.0)

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        out = super()._kernel(a, b)
        keys, _ = pd.factorize(np.array([row.tobytes() for row in np.vstack([a, b])[:, ::2]], object))
        out[keys[: len(a), None] == keys[len(a) :]] = 0
        return out
