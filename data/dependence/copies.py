"""Keeping the copies of a record on one side of each split."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.pairs import entities_of
from simlab.lib import count

FEWEST_DISTINCT = 30
"""Categories and whole numbers that combine in fewer ways than this recur by their nature."""


def with_copies(data: Data) -> Data:
    """The dataset with its exact copies joined in groups. In time, a copy is fairly in the past."""
    if data.times is not None or not (repeated := len(data) - 1 - data.copies.max()):
        return data
    what = f"{count(repeated, 'record')} of {len(data):,} exactly {'repeats' if repeated == 1 else 'repeat'} another."
    if (groups := groups_with(data, data.copies)) is None:
        said = f"{what} So few differ that new records will repeat them too, and copies are not kept together."
        return data if data.test_start else data.noted(said)
    data = replace(data, groups=groups)
    return data if data.test_start else data.noted(f"{what} Random splits keep copies together.")


def groups_with(data: Data, copies: np.ndarray) -> np.ndarray | None:
    """Groups that also keep these copies together, unless too few or too uneven groups would be left."""
    fewest = max(FEWEST_DISTINCT if _is_coarse(data) else 8, 2 * len(data.strata.names))
    largest = len(data) / 4
    if data.grouped_by and data.groups is not None:
        fewest, largest = (data.groups.max() + 2) // 2, max(largest, 1.5 * np.bincount(data.groups).max())
    elif copies.max() + 1 < fewest:
        return None
    is_usual = np.bincount(copies)[copies] > len(data) / 4  # Such as an empty form, which will come again.
    copies = pd.factorize(np.where(is_usual, -1 - np.arange(len(data)), copies))[0]
    groups = copies if data.groups is None else joined_groups(copies, data.groups)
    sizes = np.bincount(groups)
    return groups if len(sizes) >= fewest and sizes.max() <= largest else None


def _is_coarse(data: Data) -> bool:
    if not data.kind.has_columns:
        return False
    numbers = pd.DataFrame(data.records).select_dtypes("number").head(1000).fillna(0)
    return not (numbers.to_numpy() % 1).any()


def joined_groups(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The finest groups that split neither kind of group."""
    n = len(first)
    return np.asarray(pd.factorize(entities_of(2 * n, first, n + second)[first])[0])
