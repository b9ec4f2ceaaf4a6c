"""L^1 and L^2 distances between rows of Entries, which are never made dense."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from simlab.data.kinds.sparse import Entries
from simlab.lib import InputError
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.resources import in_threads

CANCELLED = 1e-4
"""A sum below this share of the two rows' own has lost digits, and is worked out again term by term."""


def is_sparse(rows: np.ndarray) -> bool:
    return rows.dtype == object and rows.ndim == 1 and len(rows) > 0 and isinstance(rows[0], Entries)


def stacked(rows: np.ndarray, spare: int = 0) -> csr_array:
    """The rows as one matrix. The axis that `unit` gives to zero vectors is a last column, if `spare` adds one."""
    values, indices, starts = _joined(rows)
    width = rows[0].features + spare
    small = np.int32 if max(width, len(values)) < 2**31 else np.int64  # scikit-learn asks for 32 bits.
    indices = indices.astype(small)
    indices[indices < 0] = width - 1
    return csr_array((values, indices, starts.astype(small)), (len(rows), width))


def unit(rows: np.ndarray) -> np.ndarray:
    """The rows at length 1. Zero vectors get an axis of their own, at right angles to all others."""

    def scaled(row: Entries) -> Entries:
        if not len(row.values):
            return Entries(np.array([-1], np.int64), np.ones(1), row.features)
        values = row.values / np.abs(row.values).max()
        return Entries(row.indices, values / np.sqrt(values @ values), row.features)

    return np.fromiter(map(scaled, rows), object)


def powers(a: np.ndarray, b: np.ndarray, p: float) -> np.ndarray:
    """Σ |a − b|^p for each pair, where p is 1 or 2. The work grows with the coordinates that a pair shares."""
    if a[0].features != b[0].features:
        raise InputError(f"The records have {a[0].features:,} and {b[0].features:,} columns. Give them the same.")
    if len(a) > len(b):
        return np.ascontiguousarray(powers(b, a, p).T)
    left, right = _joined(a), _joined(b)
    # For each coordinate that is in use in a, the rows that have it.
    codes, used = pd.factorize(left[1])
    having = csr_array((left[0], codes, left[2]), (len(a), len(used))).tocsc()
    index = having.data, having.indices.astype(np.int64), having.indptr.astype(np.int64)
    places, out = pd.Index(used).get_indexer(pd.Index(right[1])), np.empty((len(a), len(b)))
    own = np.bincount(np.repeat(np.arange(len(a)), np.diff(left[2])), np.abs(left[0]) ** p, len(a)).astype(float)
    in_threads(lambda part: _fill(left, right, index, places, own, p == 2, part.start, part.stop, out), len(b), 256)
    return out


Joined = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Values, their indices, and where each row's start."""


def _joined(rows: np.ndarray) -> Joined:
    starts = np.cumsum([0, *(len(row.values) for row in rows)])
    return np.concatenate([row.values for row in rows]), np.concatenate([row.indices for row in rows]), starts


@compiled
def _fill(
    a: Joined,
    b: Joined,
    index: Joined,
    places: np.ndarray,
    own: np.ndarray,
    squared: bool,
    start: int,
    stop: int,
    out: np.ndarray,
) -> None:
    values, rows, starts = index
    saved = np.empty(len(own))  # What the shared coordinates take off the two rows' own sums.
    for j in range(start, stop):
        saved[:], theirs = 0.0, 0.0
        for at in range(b[2][j], b[2][j + 1]):
            y, place = b[0][at], places[at]
            theirs += y * y if squared else abs(y)
            if place >= 0:
                for k in range(starts[place], starts[place + 1]):
                    x = values[k]
                    saved[rows[k]] += 2 * x * y if squared else abs(x) + abs(y) - abs(x - y)
        for i in range(len(own)):
            total = own[i] + theirs - saved[i]
            out[i, j] = total if total > CANCELLED * (own[i] + theirs) else _merged(a, i, b, j, squared)


@compiled
def _merged(a: Joined, i: int, b: Joined, j: int, squared: bool) -> float:
    s, t, total = a[2][i], b[2][j], 0.0
    while s < a[2][i + 1] or t < b[2][j + 1]:
        in_a = s < a[2][i + 1] and (t == b[2][j + 1] or a[1][s] <= b[1][t])
        in_b = t < b[2][j + 1] and (s == a[2][i + 1] or b[1][t] <= a[1][s])
        gap = (a[0][s] if in_a else 0.0) - (b[0][t] if in_b else 0.0)
        s, t, total = s + in_a, t + in_b, total + (gap * gap if squared else abs(gap))
    return total
