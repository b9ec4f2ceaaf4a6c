"""Records in time order: the blocks that are scored, each from its past, and how long like rows run."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

Fold: TypeAlias = tuple[np.ndarray, np.ndarray]
"""The places that train, and those that are scored."""
GROUP_FOLDS = 4
MOST_STRETCHES, RUNS_A_STRETCH = 20, 3


@dataclass(frozen=True, eq=False)
class Timeline:
    """Some records from early to late. `places` count along the whole dataset's, of which these may be a part."""

    times: np.ndarray
    places: np.ndarray
    gap: int = 0

    def among(self, rows: np.ndarray) -> "Timeline":
        return Timeline(self.times[rows], self.places[rows], self.gap)

    def starts(self, blocks: int, size: int) -> np.ndarray:
        """Where each of the last blocks starts, and the end. Records of one time stay in one block."""
        wanted = len(self.times) - size * np.arange(blocks, 0, -1)
        starts = np.unique(
            np.r_[np.searchsorted(self.times, self.times[wanted[wanted < len(self.times)]]), len(self.times)]
        )
        return starts[starts > 0]

    def folds(self, start: int, end: int, groups: np.ndarray | None = None) -> list[Fold]:
        """One block, scored from the records before it that are in other groups.

        Where its groups hold most of the past, as when subjects are followed together, they are held out in turn.
        """
        past, block = np.flatnonzero(self.places < self.places[start] - self.gap), np.arange(start, end)
        if groups is None:
            return [(past, block)]
        present, number = np.unique(groups[block], return_inverse=True)
        parts = GROUP_FOLDS if np.isin(groups[past], present).sum() > len(past) / 2 else 1
        tests = [block[number % parts == part] for part in range(min(parts, len(present)))]
        return [(past[~np.isin(groups[past], groups[test])], test) for test in tests]


def stretches(labels: np.ndarray, scored: np.ndarray, continuous: bool, blocks: int) -> tuple[np.ndarray, float]:
    """For each scored place among labels in their order, the number of its stretch; and an allowance for the variance.

    A stretch is several times as long as like labels run, so that stretches are nearly independent. But there are as
    many as the blocks, up to five, so they may be shorter. The allowance is the run's share of a stretch, up to 1.
    """
    run = _run_length(labels, continuous)
    number = int(np.clip(len(scored) / (RUNS_A_STRETCH * run), np.clip(blocks, 2, 5), MOST_STRETCHES))
    return np.argsort(np.argsort(scored)) * number // len(scored), min(1.0, run * number / len(scored))


def _run_length(labels: np.ndarray, continuous: bool) -> float:
    """The integrated autocorrelation time: 1 + twice the autocorrelations, summed until they first reach 0."""
    values = labels - labels.mean() if continuous else np.unique(labels, return_inverse=True)[1]
    chance = 0 if continuous else np.square(np.bincount(values) / len(values)).sum()
    alike = np.multiply if continuous else np.equal
    spread, total = alike(values, values).mean() - chance, 1.0
    step = 1 + len(values) // 4000
    for lag in range(step, len(values) // 2, step):
        if (excess := alike(values[lag:], values[:-lag]).mean() - chance) <= 0:
            break
        total += 2 * step * excess / spread
    return total
