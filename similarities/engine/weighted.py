"""Sparse vectors that are held as counts. A value then takes one byte, where a float takes eight."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.resources import in_threads


class Weighted(NamedTuple):
    """The rows of a CSR matrix. A value is its count, times its term's weight, times its row's scale."""

    counts: np.ndarray
    terms: np.ndarray
    starts: np.ndarray
    """Both are unsigned, which spares a loop the test for a negative index."""
    weights: np.ndarray
    scales: np.ndarray

    @classmethod
    def plain(cls, matrix: csr_array) -> "Weighted":
        terms, (n, width) = matrix.indices.astype(np.int32, copy=False).view(np.uint32), matrix.shape
        return cls(matrix.data, terms, matrix.indptr.astype(np.uint64), np.ones(width), np.ones(n))

    @classmethod
    def unit(cls, counts: csr_array, weights: np.ndarray) -> "Weighted":
        """Each row that is not empty has length 1."""
        rows = cls.plain(counts)._replace(weights=weights)
        return rows._replace(scales=_inverse_lengths(rows))

    @property
    def size(self) -> int:
        return len(self.scales)

    def paired(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The dot product of each pair of rows. It is quickest if the pairs of one first row are together."""
        out = np.empty(len(first))
        in_threads(lambda part: _paired(self, first[part], second[part], out[part]), len(first), 100_000)
        return out


@compiled
def _inverse_lengths(rows: Weighted) -> np.ndarray:
    out = np.ones(len(rows.scales))
    for i in range(len(out)):
        total = 0.0
        for entry in range(rows.starts[i], rows.starts[i + 1]):
            total += (rows.counts[entry] * rows.weights[rows.terms[entry]]) ** 2
        out[i] = 1 / np.sqrt(total) if total else 1
    return out


@compiled
def spread(rows: Weighted, i: int, weights: np.ndarray, dense: np.ndarray) -> None:
    """Write a row's values into a vector of zeros, times the weights of the rows that `dot` will multiply it by."""
    for entry in range(rows.starts[i], rows.starts[i + 1]):
        term = rows.terms[entry]
        dense[term] = rows.counts[entry] * rows.weights[term] * rows.scales[i] * weights[term]


@compiled
def clear(rows: Weighted, i: int, dense: np.ndarray) -> None:
    for entry in range(rows.starts[i], rows.starts[i + 1]):
        dense[rows.terms[entry]] = 0


@compiled
def dot(dense: np.ndarray, rows: Weighted, chosen: np.ndarray, out: np.ndarray) -> None:
    """The products of a row that was `spread` and some others."""
    counts, terms, starts, _, scales = rows
    for place, i in enumerate(chosen):
        total = 0.0
        for entry in range(starts[i], starts[i + 1]):
            total += dense[terms[entry]] * counts[entry]
        out[place] = total * scales[i]


@compiled
def _paired(rows: Weighted, first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    dense, start = np.zeros(len(rows.weights)), 0
    for stop in range(1, len(first) + 1):
        if stop == len(first) or first[stop] != first[start]:
            spread(rows, first[start], rows.weights, dense)
            dot(dense, rows, second[start:stop], out[start:stop])
            clear(rows, first[start], dense)
            start = stop
