"""Scores of pairs of records. Each is split into one contribution for each judgement or entity.

Where a score is no mean, a contribution is the score plus that case's influence on it. Their mean is the score, and
their spread gives its standard error.
"""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from simlab.evaluation.score import Score

NOT_KNOWN = 0.5
"""Every measure's contribution on a pair whose answer was "not sure"."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ListedPairs:
    """What a measure found of some judgements."""

    distances: np.ndarray
    """A row for each judgement: from its first record to each of its others."""
    likeness: np.ndarray
    """How alike the records were judged to be. For average precision, it is 1 or 0."""


@dataclass(frozen=True, eq=False, kw_only=True)
class FoundMatches:
    """What a measure found of each record's matches. The first three have a row for each record, from near to far."""

    distances: np.ndarray
    hits: np.ndarray
    """Which candidates truly match."""
    taken: np.ndarray
    """Which are within the threshold."""
    wanted: np.ndarray
    """How many true matches each record has."""
    entities: np.ndarray

    def ratio(self, above: np.ndarray, below: np.ndarray) -> np.ndarray:
        """Each entity's contribution to Σ above / Σ below, given these for each record."""
        above, below = np.bincount(self.entities, above), np.bincount(self.entities, below)
        ratio = above.sum() / max(below.sum(), 1)
        return np.asarray(ratio + len(above) * (above - ratio * below) / max(below.sum(), 1))


@dataclass(frozen=True, eq=False, kw_only=True)
class Decided:
    """What a measure made of an audit's pairs, and what was answered. Each is a mask."""

    taken: np.ndarray
    same: np.ndarray
    unsure: np.ndarray


def spearman_parts(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A case moves the correlation by its own ranks, and by shifting the ranks of the others."""
    u, v = rankdata(x) / len(x), rankdata(y) / len(y)
    if not (np.ptp(u) and np.ptp(v)):
        return np.zeros(len(x))
    a, b = (u - u.mean()) / u.std(), (v - v.mean()) / v.std()
    rho = float(a @ b) / len(a)
    influence = a * b - rho * (a**2 + b**2) / 2
    for ranks, slopes in (u, (b - rho * a) / u.std()), (v, (a - rho * b) / v.std()):
        place = np.unique(ranks, return_inverse=True)[1]
        totals = np.bincount(place, slopes)
        influence += (totals[::-1].cumsum()[::-1] - totals / 2)[place] / len(a)
    return np.asarray(rho + influence - influence.mean())


def precision_slopes(distances: np.ndarray, hits: np.ndarray) -> tuple[float, np.ndarray]:
    """Average precision, and how it changes with each pair's weight. A true pair at infinity was never found."""
    values, place = np.unique(distances, return_inverse=True)
    found, seen = np.bincount(place, hits), np.bincount(place).cumsum()
    counted = found * np.isfinite(values)
    precision = found.cumsum() / seen * np.isfinite(values)
    total = max(float(found.sum()), 1)
    mean = float(found @ precision) / total
    gain, loss = ((each / seen)[::-1].cumsum()[::-1] for each in (counted, counted * precision))
    return mean, (hits * (precision + gain - mean)[place] - loss[place]) / total


def _spearman(found: ListedPairs) -> np.ndarray:
    return spearman_parts(-found.distances[:, 0], found.likeness)


def _agreement(found: ListedPairs) -> np.ndarray:
    return np.asarray((1 + np.sign(found.distances[:, 1] - found.distances[:, 0])) / 2)


def _average_precision(found: ListedPairs | FoundMatches) -> np.ndarray:
    if isinstance(found, FoundMatches):
        return _average_precision_of_matches(found)
    mean, slopes = precision_slopes(found.distances[:, 0], found.likeness)
    return np.asarray(mean + len(slopes) * slopes)


def _average_precision_of_matches(found: FoundMatches) -> np.ndarray:
    missed = np.repeat(found.entities, found.wanted - found.hits.sum(axis=1))
    distances = np.r_[found.distances.ravel(), np.full(len(missed), np.inf)]
    mean, slopes = precision_slopes(distances, np.r_[found.hits.ravel(), np.ones(len(missed))])
    by_entity = np.bincount(np.r_[np.repeat(found.entities, found.hits.shape[1]), missed], slopes)
    return mean + len(by_entity) * by_entity


def _f1(found: FoundMatches) -> np.ndarray:
    return found.ratio(2 * (found.hits & found.taken).sum(axis=1), found.taken.sum(axis=1) + found.wanted)


def _right(found: Decided) -> np.ndarray:
    return np.where(found.unsure, NOT_KNOWN, found.taken == found.same)


SPEARMAN = Score(
    "spearman",
    "Spearman correlation",
    _spearman,
    bounds=(-1, 1),
    meaning="It is 1 if the measure puts the pairs in the same order as the truth does, and 0 by chance.",
    of_labels=False,
)
AP = Score(
    "ap",
    "average precision",
    _average_precision,
    meaning="It is 1 if every true pair is nearer than every other pair.",
    of_labels=False,
)
AGREEMENT = Score(
    "agreement",
    "agreement",
    _agreement,
    meaning="The share of triplets in which the measure picks the record that people picked.",
    of_labels=False,
)
F1 = Score(
    "f1",
    "F1",
    _f1,
    meaning="It combines precision and recall, and is near the lower of the two. It is 1 if there is no error.",
    of_labels=False,
)
AUDITED = Score(
    "audited",
    "audited precision",
    _right,
    meaning="The share of a measure’s matches that are true, by the answers to some that were drawn at random.",
    of_labels=False,
)
DISPUTED = Score(
    "disputed",
    "accuracy on disputed pairs",
    _right,
    meaning="A pair is disputed if one measure matches it and another does not. This is the share of those on which "
    "a measure agrees with the answers.",
    of_labels=False,
)
