"""Hashes by which two studies know that they had the same records, in whatever order and with whatever columns."""

import hashlib
from collections.abc import Mapping

import numpy as np
import pandas as pd

from simlab.data.data import Data

MOST_COLUMNS = 16


def signature(data: Data, truth: np.ndarray) -> dict[str, str]:
    """For some columns, each with a hash of every record's `truth`: its hash in any order, and that in this order."""
    kind, found = data.kind, {}
    for cells in kind.columns(data.records).values() if kind.has_columns else [kind.hashes(data.records)]:
        cells = cells if cells.dtype.kind in "fu" else np.array(list(map(repr, cells.tolist())), object)
        values = pd.util.hash_array(pd.util.hash_array(cells) ^ truth)
        found[f"{values.sum():016x}"] = hashlib.sha256(values.tobytes()).hexdigest()[:16]
    return dict(sorted(found.items())[:MOST_COLUMNS])


def same_records(ours: Mapping[str, str], theirs: Mapping[str, str]) -> bool:
    """Most of the columns of the narrower are the other's too."""
    return 2 * len(ours.keys() & theirs.keys()) > min(len(ours), len(theirs))


def same_order(ours: Mapping[str, str], theirs: Mapping[str, str]) -> bool:
    return same_records(ours, theirs) and all(ours[key] == theirs[key] for key in ours.keys() & theirs.keys())
