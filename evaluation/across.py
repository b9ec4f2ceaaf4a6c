"""The test across datasets: Wilcoxon's signed ranks on one mean a dataset, with Holm's correction."""

from functools import lru_cache

import numpy as np
from scipy.stats import rankdata

from simlab.evaluation.verdict import ALPHA


def signed_ranks(gaps: np.ndarray) -> np.ndarray:
    """Ties at 0 take their ranks and count for neither side, as Pratt (1959) has it."""
    return np.asarray(np.sign(gaps) * rankdata(np.abs(gaps)))


def p_value(gaps: np.ndarray) -> float:
    """The exact chance, with no true difference, of signed ranks that add up to this much either way."""
    doubled = np.rint(2 * signed_ranks(gaps)).astype(int)  # Tied gaps have ranks that end in a half.
    smaller_side = min(doubled[doubled > 0].sum(), -doubled[doubled < 0].sum())
    at_most = _distribution(tuple(sorted(np.abs(doubled[doubled != 0]).tolist())))
    return min(1.0, 2 * float(at_most[smaller_side]))


@lru_cache(64)
def _distribution(ranks: tuple[int, ...]) -> np.ndarray:
    """For each number, the chance that the ranks which a fair coin picks add up to no more."""
    chances = np.ones(1)
    for rank in ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return chances.cumsum()


def holm(p_values: list[float]) -> list[float]:
    """p-values that can each be held against one level, for that chance of any false finding among them."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return list(map(float, np.minimum(adjusted, 1)[np.argsort(order)]))


def fewest_datasets(tests: int) -> int:
    """With fewer, even a win on every dataset is no verdict once it is corrected for that many tests."""
    return int(np.floor(np.log2(2 * tests / ALPHA))) + 1 if tests else 0
