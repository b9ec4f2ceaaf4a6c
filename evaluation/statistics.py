"""The test over repeats: paired t tests, corrected for overlapping samples and for many cells."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from simlab.evaluation.score import Score

ALPHA = 0.05
MOST_REPEATS = 100
Verdict: TypeAlias = Literal["better", "worse", "inconclusive"]


@dataclass(frozen=True)
class Judgement:
    difference: float
    verdict: Verdict = "inconclusive"
    low: float | None = None
    high: float | None = None
    identical: bool = False
    repeats_needed: int | None = None
    """Where there is no verdict: the repeats that would give one if the mean and deviation held, if any."""
    records_needed: int | None = None
    uninformative: bool = False
    """Whether a verdict was withheld, because the side that leads found nothing."""

    def mirrored(self) -> "Judgement":
        """The same, from the rival's side."""
        opposite: dict[Verdict, Verdict] = {"better": "worse", "worse": "better", "inconclusive": "inconclusive"}
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return replace(self, difference=-self.difference, verdict=opposite[self.verdict], low=low, high=high)


def judge(
    differences: Sequence[ArrayLike], scores: Sequence[Score], overlap: Callable[[int], float], scored: int
) -> list[Judgement]:
    """Judge a family of cells, each by its paired differences in its score over the same repeats.

    `overlap(repeats)` is the variance that shared records add, and `scored` the test records of a repeat.
    Holm's procedure holds the chance of any false verdict in the family to ALPHA. Each interval is at
    the level that its cell was tested at, so it excludes 0 exactly when there is a verdict.
    """
    gaps = np.asarray(differences, dtype=float)
    cells, repeats = gaps.shape
    means, identical = gaps.mean(axis=1), [not row.any() for row in gaps]
    if repeats == 1 or math.isinf(overlap(repeats)):
        return [Judgement(float(mean), identical=same) for mean, same in zip(means, identical, strict=True)]
    # Scores move in steps of about one record. A gap that happens never to vary is not known more finely.
    deviations = np.maximum(gaps.std(axis=1, ddof=1), 1 / scored)

    def error(cell: int, repeats: int) -> float:
        return float(deviations[cell] * math.sqrt(1 / repeats + overlap(repeats)))

    def margin(cell: int, repeats: int, level: float) -> float:
        return float(-stdtrit(repeats - 1, level / 2)) * error(cell, repeats)

    p_values = [2 * stdtr(repeats - 1, -abs(means[cell]) / error(cell, repeats)) for cell in range(cells)]
    judged, undecided = {}, cells
    for cell in map(int, np.argsort(p_values, kind="stable")):
        mean, level = float(means[cell]), ALPHA / undecided
        low, high = mean - margin(cell, repeats, level), mean + margin(cell, repeats, level)
        low, high = max(low, -scores[cell].span), min(high, scores[cell].span)
        if low > 0 or high < 0:
            judged[cell] = Judgement(mean, "better" if mean * scores[cell].sign > 0 else "worse", low, high)
            undecided -= 1
        else:
            enough = (more for more in range(repeats + 1, MOST_REPEATS + 1) if abs(mean) > margin(cell, more, level))
            judged[cell] = Judgement(mean, "inconclusive", low, high, identical[cell], next(enough, None))
    return [judged[cell] for cell in range(cells)]
