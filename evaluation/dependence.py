"""Finding from their distances that records depend on one another: near copies, and rows in time order."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from simlab.similarities.engine.neighbours import Neighbours

MOST_COPIES = 30
DEPTH = 2 * MOST_COPIES
"""The neighbours of each record that are looked at."""
NEARER, CHANCE = 0.5, 1e-3
"""Copies are at most this share of the distance to the next record, and so near by at most this chance."""
WITHIN = 2
"""Rows this close are adjacent."""


def copy_counts(distances: np.ndarray) -> np.ndarray:
    """For each row of sorted distances, how many of the first stand apart from the rest, as copies would.

    Among records that are spread evenly in m dimensions, (d[j] / d[j + 1]) to the power m·j is uniform. m is estimated
    from the farther neighbours (Levina and Bickel, 2004).
    """
    most = distances.shape[1] // 2
    with np.errstate(divide="ignore", invalid="ignore"):
        growth = np.log(distances[:, -1] / distances[:, most - 1])
        dimensions = np.log(distances.shape[1] / most) / np.median(np.nan_to_num(growth, nan=0, posinf=10))
        ratios = np.nan_to_num(distances[:, :most] / distances[:, 1 : most + 1], nan=1)
        apart = (ratios < NEARER) & (ratios ** (min(dimensions, 50) * np.arange(1, most + 1)) < CHANCE)
    # Of several steps, the steepest is the edge of the copies, unless it only ends the exact ones.
    steepest = np.where(apart, np.where(ratios > 0, ratios, NEARER), 1).argmin(axis=1)
    return np.where(apart.any(axis=1), steepest + 1, 0)


def copies(found: Neighbours) -> np.ndarray:
    """For each record, a number that it shares with its copies. Two records are copies if each is among the other's."""
    n, among = len(found.indices), np.arange(found.indices.shape[1]) < copy_counts(found.distances)[:, None]
    links = coo_array((np.ones(among.sum()), (np.nonzero(among)[0], found.indices[among])), (n, n)).tocsr()
    return np.asarray(connected_components(links.multiply(links.T), directed=False)[1])


def copies_leak(found: Neighbours, groups: np.ndarray, labels: np.ndarray, continuous: bool) -> bool:
    """Whether a record's copies are clearly more like it in their labels than the nearest other record is."""
    inside = groups[found.indices] == groups[:, None]
    rows = np.flatnonzero(inside.any(axis=1) & ~inside.all(axis=1))
    near = [labels[found.indices[rows, side[rows].argmax(axis=1)]] for side in (inside, ~inside)]
    errors = [np.abs(it - labels[rows]) if continuous else (it != labels[rows]).astype(float) for it in near]
    gains = np.bincount(groups[rows], errors[1] - errors[0], minlength=1)
    return bool(gains.sum() > 1.645 * np.linalg.norm(gains))


def adjacency(matrix: np.ndarray, groups: np.ndarray, strata: np.ndarray) -> float:
    """The share of consecutive records whose nearest, outside their group, is an adjacent row.

    It is counted beyond the share that shuffling each class would give, so a file that is sorted by class has about 0.
    """
    n = len(matrix)
    allowed = np.where((groups[:, None] != groups) & (matrix > 0), matrix, np.inf)
    least = allowed.min(axis=1)
    rows, nearest = np.nonzero((allowed == least[:, None]) & np.isfinite(least)[:, None])
    weights = 1 / np.bincount(rows, minlength=n)[rows]  # Ties share.
    around = rows[:, None] + np.array([step for step in range(-WITHIN, WITHIN + 1) if step])
    inside, around = (around >= 0) & (around < n), around.clip(0, n - 1)
    alike = inside & (strata[around] == strata[nearest, None]) & (groups[around] != groups[rows, None])
    others = np.bincount(strata)[strata[nearest]] - (strata[nearest] == strata[rows])
    found, by_chance = weights @ (np.abs(rows - nearest) <= WITHIN), weights @ (alike.sum(axis=1) / others)
    excess = found - by_chance
    return float(excess / (n - by_chance)) if excess > 5 * np.sqrt(by_chance + 1) else 0.0
