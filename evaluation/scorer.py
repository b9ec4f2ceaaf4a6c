"""Scoring some cases from the distances of fixed pairs, so that other distances can be tried on them quickly.

Fitting, suggestions and changes to the records are each written once against this, and so serve every truth.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from scipy.special import stdtr

from simlab.data.timeline import stretches
from simlab.evaluation.paired import Contributions
from simlab.evaluation.score import Score
from simlab.evaluation.validation import Validation
from simlab.similarities.engine.space import Space
from simlab.similarities.measure import Measure
from simlab.similarities.user.matrix import Precomputed

GAIN = Score("gain", "gain", bounds=(-np.inf, np.inf))


class Scorer(ABC):
    rows: np.ndarray
    """The records that its pairs are of."""
    first: np.ndarray
    second: np.ndarray
    """Each pair's two places among those rows. They broadcast to the shape of the distances."""
    items: np.ndarray
    allowance: float
    """As in `Contributions`."""
    by: Score

    @abstractmethod
    def distances(self, measure: Measure, encoded: np.ndarray, changed: np.ndarray | None = None) -> np.ndarray:
        """From its rows as the measure has encoded them. With `changed` ones, the first of each pair is from those."""

    @abstractmethod
    def score(self, distances: np.ndarray) -> float: ...

    @abstractmethod
    def merits(self, distances: np.ndarray) -> np.ndarray:
        """How well each case comes out. More is better."""

    def p_value(self, gains: np.ndarray) -> float:
        """The chance of so large a mean gain in the merits, if there is none in truth."""
        n, sums = len(gains), {"after": gains, "before": np.zeros(len(gains))}
        found = Contributions(GAIN, sums, np.ones(n), n, items=self.items, allowance=self.allowance)
        return float(stdtr(found.freedom, -found.gap(("after", "before")).t)) if found.freedom > 0 else 1.0


class VoteScorer(Scorer):
    """With labels: the others vote on each record. Its merits are smoother than accuracy, and so show more."""

    def __init__(self, rows: np.ndarray, validation: Validation) -> None:
        self.rows, self.validation, self.by = rows, validation, validation.score
        self.first, self.second = np.ogrid[: len(rows), : len(rows)]
        units, self.allowance = validation.groups[validation.queries], 0.0
        if validation.timeline and validation.largest_group == 1:
            units, self.allowance = stretches(validation.targets, validation.queries, self.by.continuous, blocks=5)
        self.items = units[:, None]

    def distances(self, measure: Measure, encoded: np.ndarray, changed: np.ndarray | None = None) -> np.ndarray:
        return (Space(measure, encoded) if changed is None else Space(measure, changed, encoded)).matrix

    def score(self, distances: np.ndarray) -> float:
        found = self.validation.leaving_out(self._space(distances))
        return found.scores[found.k] or 0.0

    def merits(self, distances: np.ndarray) -> np.ndarray:
        return -self.validation.errors_of(self.validation.mean_vote, self._space(distances))

    def _space(self, distances: np.ndarray) -> Space:
        space = Space(Precomputed(distances), self.first, self.first)
        space.matrix = distances
        return space


class PairScorer(Scorer):
    """Without labels. `pairs` has a row of the dataset's rows: a record, and then those that it is measured against."""

    def __init__(
        self,
        pairs: np.ndarray,
        observe: Callable[[np.ndarray], np.ndarray],
        by: Score,
        items: np.ndarray,
        allowance: float,
    ) -> None:
        self.rows, places = np.unique(pairs, return_inverse=True)
        self.first, self.second = np.hsplit(places.reshape(pairs.shape), [1])
        self.observe, self.by, self.items, self.allowance = observe, by, items, allowance

    def distances(self, measure: Measure, encoded: np.ndarray, changed: np.ndarray | None = None) -> np.ndarray:
        space = Space(measure, encoded if changed is None else changed, encoded)
        return space.paired(self.first.repeat(self.second.shape[1]), self.second.ravel()).reshape(self.second.shape)

    def score(self, distances: np.ndarray) -> float:
        return float(self.observe(distances).mean())

    def merits(self, distances: np.ndarray) -> np.ndarray:
        return np.asarray(self.by.sign * self.observe(distances))
