"""Finding records that were made from two others, as SMOTE makes them to fill up a small class."""

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.leaks.giveaway import standardised

FEWEST_COLUMNS, MOST_COLUMNS, FEWEST_VALUES, FEWEST_RECORDS = 3, 50, 20, 30
QUERIES, MOST_SEARCHED, NEIGHBOURS, MOST_CLASSES = 150, 20_000, 20, 50
COMMON, RARE = 30, 5
"""Percentiles of the bends. An oversampled class's COMMON one is under half of another class's RARE one."""
STRAIGHT, BENT = 0.001, 0.25
"""Radians. Bends within STRAIGHT are equal. The COMMON one is also under BENT, which allows for rounding."""


def oversampled_classes(data: Data) -> list[str]:
    """Those in which many records lie in line between two neighbours, where another class has next to none."""
    if data.continuous or not data.kind.has_columns or len(data.strata.names) > MOST_CLASSES:
        return []
    numbers = pd.DataFrame(data.records).select_dtypes("number").iloc[:, :MOST_COLUMNS]
    numbers = numbers.loc[:, (numbers.head(5000).nunique() >= FEWEST_VALUES) & numbers.notna().all()]
    if numbers.shape[1] < FEWEST_COLUMNS:
        return []
    points, bends = standardised(numbers), {}
    for code, name in enumerate(data.strata.names):
        own = np.unique(points[data.strata.codes == code][:MOST_SEARCHED], axis=0)
        if len(own) >= FEWEST_RECORDS:
            bends[str(name)] = _bends(own)
    natural = max((np.percentile(each, RARE) for each in bends.values()), default=0)
    return [name for name, each in bends.items() if np.percentile(each, COMMON) < min(BENT, natural / 2 - STRAIGHT)]


def _bends(points: np.ndarray) -> np.ndarray:
    """For some of the points, the angle by which the straightest way through it, between two neighbours, turns."""
    queries = points[:: max(1, len(points) // QUERIES)]
    nearest = np.argpartition(np.square(points).sum(axis=1) - 2 * queries @ points.T, NEIGHBOURS)[:, : NEIGHBOURS + 1]
    ways = points[nearest] - queries[:, None]
    ways /= np.linalg.norm(ways, axis=2, keepdims=True) + 1e-12
    return np.asarray(np.arccos(-(ways @ ways.transpose(0, 2, 1)).min(axis=(1, 2)).clip(-1, 1)))
