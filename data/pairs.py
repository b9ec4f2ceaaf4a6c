"""Pairs of a dataset's rows, and the entities that chains of them make."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def pair_numbers(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each pair of a dataset's rows, whichever comes first."""
    return np.asarray(np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second))


def pair_rows(numbers: ArrayLike) -> np.ndarray:
    """The two rows of each pair, with the earlier one first."""
    return np.column_stack(np.divmod(np.asarray(numbers, np.int64), 1 << 32))


def entities_of(n: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each of n records, a number that it shares with all that a chain of these pairs joins it to."""
    return np.asarray(connected_components(coo_array((np.ones(len(first)), (first, second)), (n, n)), False)[1])
