"""The per-record test: is the gap between two measures' mean scores more than chance?

A record counts once as a query and once as a voter, so a gap's variance has a part from each.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import stdtrit

from simlab.evaluation.score import Score
from simlab.evaluation.verdict import ALPHA, Pair, Verdict, finding

DRAWS = 20_000
HALVINGS = 8
GROUP_ALLOWANCE = 0.5
"""The share by which the variance grows if every record is in a large group, whose near copies then vote as one."""
RANKING_ALLOWANCE = 3
"""In a score of whole rankings, a record that finds its class well is also well found, so its two parts move together.

Were they one and the same, this would be 2. For mAP, a record counts a little more as a target than as a query.
"""


@dataclass(frozen=True)
class Evidence:
    """Every measure's contributions to a score, summed within units: records or groups, which are independent."""

    score: Score
    sums: Mapping[str, np.ndarray]
    counts: np.ndarray
    """For each unit, the times that one of its records was scored."""
    records: int
    """The distinct records that were scored."""
    trained: int
    """The distinct units that were trained on."""
    both: int = 0
    """The units that were both scored and trained on."""
    halves: Mapping[str, np.ndarray] = field(default_factory=dict)
    """With a small fixed training set: a row for each halving of it, of one half's sums less the other's."""

    def judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        """The intervals hold all at once, with a chance of 1 − ALPHA."""
        if not pairs:
            return []
        gaps, score, units = np.array([self.sums[a] - self.sums[b] for a, b in pairs]), self.score, len(self.counts)
        means = (gaps.sum(axis=1) / self.counts.sum()).tolist()
        if units < 2:
            return [Verdict(*pair, mean, score=score.name) for pair, mean in zip(pairs, means, strict=True)]
        residuals = self._residuals(gaps)
        # A gap that happens never to vary is still not known more finely than one record's worth.
        least = score.span / self.records if np.isfinite(score.span) else 0
        variances, freedom = np.maximum((residuals**2).sum(axis=1), least**2), units - 1
        if self.halves:
            variances += [self._training_variance(self.halves[a] - self.halves[b]) for a, b in pairs]
            freedom = min(freedom, 2 * HALVINGS)
        else:
            variances *= 1 + (units + (0 if score.uses_votes else RANKING_ALLOWANCE * self.both)) / self.trained
        variances *= 1 + GROUP_ALLOWANCE * (1 - units / self.records)
        margins = (_critical(residuals, freedom) * np.sqrt(variances)).tolist()
        return list(map(self._verdict, pairs, means, margins))

    def _residuals(self, gaps: np.ndarray) -> np.ndarray:
        """Each unit's part in the error of each mean gap. A row's squares add up to that mean's variance."""
        total, units = self.counts.sum(), len(self.counts)
        centred = gaps - gaps.sum(axis=1, keepdims=True) / total * self.counts
        return np.asarray(centred / total * np.sqrt(units / (units - 1)))

    def _training_variance(self, between: np.ndarray) -> float:
        """From how the gap differs between two halves of the training set, less the test records' noise in that."""
        noise = (self._residuals(between) ** 2).sum(axis=1)
        return max(0.0, float(np.mean((between.sum(axis=1) / self.counts.sum()) ** 2 - noise)) / 4)

    def _verdict(self, pair: Pair, mean: float, margin: float) -> Verdict:
        score = self.score
        low, high = max(mean - margin, -score.span), min(mean + margin, score.span)
        if low > 0 or high < 0:
            return Verdict(*pair, mean, finding(mean * score.sign), low, high, score.name)
        # The margin shrinks with the root of the records. At 1 / 1.4 of a gap, four studies in five find it.
        needed = int(float(f"{self.records * (1.4 * margin / mean) ** 2:.1g}")) if abs(mean) > margin / 20 else None
        reason = "The scores are too close to say how many records would give a verdict."
        if needed:
            reason = f"About {needed:,} scored records could give a verdict, if this gap is real."
        return Verdict(*pair, mean, "inconclusive", low, high, score.name, reason, needed)


def _critical(residuals: np.ndarray, freedom: int) -> float:
    """The point that the largest |t| among these correlated gaps passes with a chance of ALPHA."""
    single = float(-stdtrit(freedom, ALPHA / 2))
    lengths = np.linalg.norm(residuals, axis=1)
    directions = residuals[lengths > 0] / lengths[lengths > 0, None]
    if len(directions) < 2:
        return single
    values, vectors = np.linalg.eigh(directions @ directions.T)
    loadings = (vectors * np.sqrt(np.maximum(values, 0)))[:, values > 1e-9]
    rng = np.random.default_rng(0)
    draws = np.split(rng.standard_normal((DRAWS, loadings.shape[1])), 100)  # In parts, since pairs may be many.
    largest = np.concatenate([np.abs(part @ loadings.T).max(axis=1) for part in draws])
    return max(single, float(np.quantile(largest / np.sqrt(rng.chisquare(freedom, DRAWS) / freedom), 1 - ALPHA)))
