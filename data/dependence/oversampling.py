"""Finding records that were made from two others, as SMOTE makes them to fill up a small class."""

import numpy as np
import pandas as pd

from simlab.data.data import Data

FEWEST_COLUMNS, MOST_COLUMNS, FEWEST_VALUES, FEWEST_RECORDS = 3, 50, 20, 30
QUERIES, MOST_SEARCHED, NEIGHBOURS = 150, 20_000, 20
BENT, COMMON = 0.06, 0.3
"""Three records are in line if they bend by fewer radians. A class is oversampled if it is so for this share."""


def oversampled_classes(data: Data) -> list[str]:
    """Those in which many records lie in line between two neighbours, where another class has next to none."""
    if data.continuous or not data.kind.has_columns or len(data.strata.names) > MOST_COLUMNS:
        return []
    numbers = pd.DataFrame(data.records).select_dtypes("number").iloc[:, :MOST_COLUMNS]
    numbers = numbers.loc[:, (numbers.head(5000).nunique() >= FEWEST_VALUES) & numbers.notna().all()]
    if numbers.shape[1] < FEWEST_COLUMNS:
        return []
    points, shares = ((numbers - numbers.mean()) / numbers.std()).to_numpy(float), {}
    for code, name in enumerate(data.strata.names):
        own = np.unique(points[data.strata.codes == code][:MOST_SEARCHED], axis=0)
        if len(own) >= FEWEST_RECORDS:
            shares[name] = _share_in_line(own)
    return [str(name) for name, share in shares.items() if share >= COMMON and min(shares.values()) < share / 10]


def _share_in_line(points: np.ndarray) -> float:
    queries = points[:: max(1, len(points) // QUERIES)]
    nearest = np.argpartition(np.square(points).sum(axis=1) - 2 * queries @ points.T, NEIGHBOURS)[:, : NEIGHBOURS + 1]
    ways = points[nearest] - queries[:, None]
    ways /= np.linalg.norm(ways, axis=2, keepdims=True) + 1e-12
    return float(np.mean((ways @ ways.transpose(0, 2, 1)).min(axis=(1, 2)) < -np.cos(BENT)))
