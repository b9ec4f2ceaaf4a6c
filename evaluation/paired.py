"""The gap between two measures' mean scores, and its standard error, from each record's contribution.

Under cross-validation each record is both tested and trained on, so a gap's variance has a part from each.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri, stdtrit

from simlab.evaluation.score import Score
from simlab.evaluation.verdict import ALPHA, Pair, Verdict, exact_interval, finding

HALVINGS = 8
GROUP_ALLOWANCE = 0.5
"""The share by which the variance grows if every record is in a large group, whose near copies then vote as one."""
RANKING_ALLOWANCE = 3
"""In a score of whole rankings, a record that finds its class well is also well found, so its two parts move together.

Were they one and the same, this would be 2. For mAP, a record counts a little more as a target than as a query.
"""


@dataclass(frozen=True)
class Gap:
    """One measure's mean score less another's."""

    pair: Pair
    score: Score
    mean: float
    error: float
    """The standard error."""
    records: int

    @property
    def t(self) -> float:
        """How many standard errors the first measure is ahead."""
        lead = self.score.sign * self.mean
        return lead / self.error if self.error else float(np.sign(lead)) * 1e9

    def verdict(self, critical: float, settled_at: float | None) -> Verdict:
        """The interval is `critical` errors each way. If a lower point settled the gap, the end nearer 0 is at that."""
        score, margin = self.score, critical * self.error
        low, high = max(self.mean - margin, -score.span), min(self.mean + margin, score.span)
        if settled_at is not None:
            near = self.mean - np.sign(self.mean) * settled_at * self.error
            low, high = (float(near), high) if self.mean > 0 else (low, float(near))
            return Verdict(*self.pair, self.mean, finding(self.t), low, high, score.name)
        needed, reason = None, "The scores are too close to say how many records would give a verdict."
        if abs(self.mean) > margin / 20:
            # The margin shrinks with the root of the records. At 1 / 1.4 of a gap, four studies in five find it.
            needed = int(float(f"{self.records * (1.4 * margin / self.mean) ** 2:.1g}"))
            reason = f"About {needed:,} scored records could give a verdict, if this gap is real."
        return Verdict(*self.pair, self.mean, "inconclusive", low, high, score.name, reason, needed)


@dataclass(frozen=True)
class Contributions:
    """Every measure's contributions to a score, summed within units: records or groups, which are independent."""

    score: Score
    sums: Mapping[str, np.ndarray]
    counts: np.ndarray
    """For each unit, the times that one of its records was scored."""
    records: int
    """The distinct records that were scored."""
    trained: int | None = None
    """The distinct units that were trained on, if any were."""
    both: int = 0
    """The units that were both scored and trained on."""
    halves: Mapping[str, np.ndarray] = field(default_factory=dict)
    """With a small fixed training set: a row for each halving of it, of one half's sums less the other's."""
    items: np.ndarray | None = None
    """Where units are not independent: a row for each, of the things that it shares with others, numbered from 0.

    In time, they are its stretch and its group. Units that share none of them are independent.
    """
    allowance: float = 0
    """The share by which the variance grows since even such units are a little alike."""
    is_exact: bool = False
    """Whether each is right or wrong on a simple random sample, so that a sign test serves."""

    @property
    def freedom(self) -> int:
        """The degrees of freedom of a gap's t."""
        units = len(self.counts) if self.items is None or not self.records else self._effective_items
        return min(units - 1, 2 * HALVINGS) if self.halves else units - 1

    def mean(self, name: str) -> float:
        return float(self.sums[name].sum() / self.counts.sum())

    def gap(self, pair: Pair) -> Gap:
        (a, b), score, units = pair, self.score, len(self.counts)
        sums = self.sums[a] - self.sums[b]
        # A gap that happens never to vary is still not known more finely than one record's worth.
        least = score.span / self.records if np.isfinite(score.span) else 0
        variance = max(self._variance(self.residuals(sums)), least**2)
        if self.halves:
            variance += self._training_variance(self.halves[a] - self.halves[b])
        elif self.trained:
            variance *= 1 + (units + (0 if score.uses_votes else RANKING_ALLOWANCE * self.both)) / self.trained
        variance *= 1 + (GROUP_ALLOWANCE * (1 - units / self.records) if self.items is None else self.allowance)
        return Gap(pair, score, float(sums.sum() / self.counts.sum()), float(variance**0.5), self.records)

    def interval(self, name: str) -> tuple[float, float]:
        """Of a measure's own mean, with its training records taken as fixed.

        A share has Korn and Graubard's, which is the exact interval of as many independent records as it is worth.
        """
        mean, (low, high) = self.mean(name), self.score.bounds
        alone = replace(self, sums={name: self.sums[name], "": 0 * self.counts}, trained=None, halves={})
        margin = -stdtrit(max(alone.freedom, 1), ALPHA / 2) * alone.gap((name, "")).error
        if (low, high) != (0, 1):
            return float(max(low, mean - margin)), float(min(high, mean + margin))
        share = float(np.clip(mean, 0, 1))
        worth = share * (1 - share) * (ndtri(ALPHA / 2) / margin) ** 2 or alone.freedom + 1
        return exact_interval(share * worth, (1 - share) * worth)

    def residuals(self, sums: np.ndarray) -> np.ndarray:
        """Each unit's part in the error of a mean. A row's squares add up to that mean's variance."""
        total, units = self.counts.sum(), len(self.counts)
        centred = sums - sums.sum(axis=-1, keepdims=True) / total * self.counts
        return np.asarray(centred / total * np.sqrt(units / max(units - 1, 1)))

    def by_item(self, residuals: np.ndarray) -> np.ndarray:
        """Each item's part in the error, raised for its share of the units, since the mean is fitted to it too."""
        if self.items is None:
            return residuals
        totals = np.bincount(self.items.ravel(), np.repeat(residuals, self.items.shape[1]))
        return np.asarray(totals / np.sqrt(np.maximum(1 - self._shares, 0.1)))

    def _variance(self, residuals: np.ndarray) -> float:
        """A unit is counted with each of its items, and so the extra times are taken off again."""
        alone = float(residuals @ residuals)
        if self.items is None:
            return alone
        return max(alone, float(np.square(self.by_item(residuals)).sum()) - (self.items.shape[1] - 1) * alone)

    @cached_property
    def _shares(self) -> np.ndarray:
        assert self.items is not None
        weights = np.repeat(self.counts, self.items.shape[1])
        return np.asarray(np.bincount(self.items.ravel(), weights) / self.counts.sum())

    @cached_property
    def _effective_items(self) -> int:
        """As many items of equal size as would give a variance as steady. It is the fewest in any column."""
        assert self.items is not None
        shares = [np.bincount(column, self.counts) / self.counts.sum() for column in self.items.T]
        return min(round(1 / float(each @ each)) for each in shares)

    def _training_variance(self, between: np.ndarray) -> float:
        """From how the gap differs between two halves of the training set, less the test records' noise in that."""
        noise = np.array(list(map(self._variance, self.residuals(between))))
        return max(0.0, float(np.mean((between.sum(axis=1) / self.counts.sum()) ** 2 - noise)) / 4)
