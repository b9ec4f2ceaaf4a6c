"""Finding from their distances that records depend on one another: near copies, and rows in time order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from simlab.similarities.engine.neighbours import Neighbours

MOST_COPIES = 30
DEPTH = 2 * MOST_COPIES
"""The neighbours of each record that are looked at."""
WITHIN = 2
"""Rows this close are adjacent."""


@dataclass(frozen=True)
class Nearness:
    """Copies are at most the share `ratio` of the distance to the next record, and so near by at most this chance."""

    ratio: float
    chance: float


LOOSE, TIGHT = Nearness(0.85, 0.1), Nearness(0.5, 1e-3)
LONE = 0.15
"""The `ratio` for a copy that is one of few."""


@dataclass(frozen=True)
class CopySearch:
    """Each record's nearest, and what is known of the records."""

    found: Neighbours
    labels: np.ndarray
    strata: np.ndarray
    groups: np.ndarray
    continuous: bool

    def leaking_sets(self) -> np.ndarray | None:
        """For each record, a number that it shares with its near copies. None if there are none that would leak.

        The less plainly that their distances set them apart, the more plainly their labels must.
        """
        inside, outside, z = self._errors(loose := self._sets(LOOSE))
        chance = self._error(self.labels, np.random.default_rng(0).permutation(self.labels)).mean()
        if z > 3.5 and inside < outside / 2 and outside > chance / 3:
            return loose
        inside, outside, z = self._errors(tight := self._sets(TIGHT))
        share_labels = inside <= outside / 5  # Records that only share their categories are a little more alike too.
        return tight if z > 3.5 or (share_labels and (z > 1.645 or self._has_lone_copies(tight))) else None

    def _sets(self, nearness: Nearness) -> np.ndarray:
        """Two records are copies if each is among the other's. Those that make up most of a class are that class."""
        indices, n = self.found.indices, len(self.labels)
        among = np.arange(indices.shape[1]) < copy_counts(self.found.distances, nearness)[:, None]
        links = coo_array((np.ones(among.sum()), (np.nonzero(among)[0], indices[among])), (n, n)).tocsr()
        sets = connected_components(links.multiply(links.T), directed=False)[1]
        is_class = np.bincount(sets)[sets] > np.bincount(self.strata)[self.strata] / 2
        is_new = pd.Series(self.groups).groupby(sets).transform("nunique").to_numpy() > 1
        return np.asarray(pd.factorize(np.where(is_new & ~is_class, sets, -1 - np.arange(n)))[0])

    def _error(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(a - b) if self.continuous else a != b, float)

    def _errors(self, sets: np.ndarray) -> tuple[float, float, float]:
        """The mean errors of taking a copy's label and of taking the nearest other record's, and their gap's z."""
        indices = self.found.indices
        apart = self.groups[indices] != self.groups[:, None]
        sides = apart & (sets[indices] == sets[:, None]), apart & (sets[indices] != sets[:, None])
        if not len(rows := np.flatnonzero(sides[0].any(axis=1) & sides[1].any(axis=1))):
            return 0, 0, 0
        inside, outside = (
            self._error(self.labels[indices[rows, side[rows].argmax(axis=1)]], self.labels[rows]) for side in sides
        )
        gains = np.bincount(sets[rows], outside - inside)
        return inside.mean(), outside.mean(), gains.sum() / (np.linalg.norm(gains) or 1)

    def _has_lone_copies(self, sets: np.ndarray) -> bool:
        """Whether some records of these sets have a copy that no chance explains in so many, and share its label."""
        sure, nearest = self._sets(Nearness(LONE, TIGHT.chance / len(self.labels))), self.found.indices[:, 0]
        rows = np.flatnonzero((sure == sure[nearest]) & (sets == sets[nearest]) & (self.groups != self.groups[nearest]))
        errors = self._error(self.labels[rows], self.labels[nearest[rows]])
        return bool(len(rows) and (errors <= (LONE * self.labels.std() if self.continuous else 0)).mean() > 0.9)


def copy_counts(distances: np.ndarray, nearness: Nearness = TIGHT) -> np.ndarray:
    """For each row of sorted distances, how many of the first stand apart from the rest, as copies would.

    Among records that are spread evenly in m dimensions, (d[j] / d[j + 1]) to the power m·j is uniform. m is estimated
    from the farther neighbours (Levina and Bickel, 2004).
    """
    most = distances.shape[1] // 2
    with np.errstate(divide="ignore", invalid="ignore"):
        growth = np.log(distances[:, -1] / distances[:, most - 1])
        dimensions = np.log(distances.shape[1] / most) / np.median(np.nan_to_num(growth, nan=0, posinf=10))
        ratios = np.nan_to_num(distances[:, :most] / distances[:, 1 : most + 1], nan=1)
        apart = (ratios < nearness.ratio) & (ratios ** (min(dimensions, 50) * np.arange(1, most + 1)) < nearness.chance)
    # Of several steps, the steepest is the edge of the copies, unless it only ends the exact ones.
    steepest = np.where(apart, np.where(ratios > 0, ratios, nearness.ratio), 1).argmin(axis=1)
    return np.where(apart.any(axis=1), steepest + 1, 0)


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
