"""Choosing a threshold for matches, and saying how far it can be trusted."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from simlab.evaluation.details import Point
from simlab.evaluation.verdict import exact_interval

DOUBLINGS, MOST_POINTS = 10, 80


class Curve(NamedTuple):
    """Each threshold that takes in another true pair, with the true pairs and all the pairs that it takes."""

    cuts: np.ndarray
    right: np.ndarray
    taken: np.ndarray
    wanted: float
    spread: np.ndarray
    """The standard error of the number of false pairs."""
    met: float = 1
    """The share of the records that these were compared with. Among all, the false pairs grow and the true do not."""

    @property
    def precision(self) -> np.ndarray:
        return np.asarray(self.right / np.where(self.taken > 0, self.taken, 1))

    @property
    def recall(self) -> np.ndarray:
        return np.asarray(self.right / (self.wanted or 1))

    @property
    def f1(self) -> np.ndarray:
        return np.asarray(2 * self.right / np.maximum(self.taken + self.wanted, 1e-12))

    @property
    def assured(self) -> np.ndarray:
        """The precision with the false pairs counted as one standard error more than were seen, and then one more.

        Otherwise a threshold would fall short on other entities more often than not, and twenty true pairs could pass
        for a precision of 0.99.
        """
        return np.asarray(self.right / (self.right + (self.taken - self.right + self.spread) / self.met + 1))

    def best(self, precision: float | None) -> int:
        """The place with the best F1, among any that reach the precision. If none does, it is the most precise."""
        reaches = self.assured >= (precision or 0)
        return int(np.where(reaches, self.f1, -1).argmax() if reaches.any() else self.assured.argmax())


class Cut(NamedTuple):
    threshold: float
    f1: float
    reaches: bool


def spread_of(distances: np.ndarray, groups: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The standard error of the number of these pairs within each cut. Those of one group come and go together."""
    order = np.argsort(distances, kind="stable")
    earlier = pd.Series(groups[order]).groupby(groups[order]).cumcount().to_numpy()
    squares = np.r_[0, np.cumsum(2 * earlier + 1)]  # The sum of the groups' squared sizes, pair by pair.
    return np.asarray(np.sqrt(squares[np.searchsorted(distances[order], cuts, "right")]))


def best_cut(curve: Curve, precision: float | None) -> Cut:
    place = curve.best(precision)
    return Cut(float(curve.cuts[place]), float(curve.f1[place]), bool(curve.assured[place] >= (precision or 0)))


def points_of(curve: Curve, precision: float | None) -> list[Point]:
    """Evenly spaced ones, the one that was chosen, and each that a request for the precision of another selects."""
    asked = np.floor(1000 * curve.assured) / 1000
    wanted = {*np.linspace(0, len(asked) - 1, MOST_POINTS).astype(int).tolist(), curve.best(precision)}
    wanted |= {curve.best(each) for each in (None, 0.8, 0.9, 0.95, 0.98, 0.99)}
    leads_to: dict[int, int] = {}
    while wanted:
        place = wanted.pop()
        leads_to[place] = curve.best(asked[place])
        wanted |= {leads_to[place]} - leads_to.keys()
    places, precisions, recalls = sorted(leads_to), curve.precision, curve.recall
    return [
        Point(
            threshold=float(curve.cuts[i]),
            precision=float(precisions[i]),
            recall=float(recalls[i]),
            false=round(curve.taken[i] - curve.right[i]),
            missed=round(curve.wanted - curve.right[i]),
            asked=float(asked[i]),
            leads_to=places.index(leads_to[i]),
        )
        for i in places
    ]


def cuts_for_longer(curve: Curve, precision: float) -> list[float]:
    """Among twice the records, each meets twice as many that it could be mistaken for."""
    return [
        best_cut(curve._replace(met=curve.met / 2**times), precision).threshold for times in range(1, DOUBLINGS + 1)
    ]


def precision_interval(right: np.ndarray, taken: np.ndarray, share: float) -> tuple[float, float]:
    """From each entity's true pairs and all its pairs. A pair that two records list counts as `share` in each.

    It is Clopper and Pearson's, on as many independent pairs as would give the spread between the entities
    (Korn and Graubard, 1998).
    """
    if not (total := taken.sum()):
        return 0, 1
    precision, n = right.sum() / total, total * share
    variance = ((right - precision * taken) ** 2).sum() / total**2 / share
    if precision in (0, 1):  # There is no spread to go by, so each entity counts once.
        n = min(n, np.count_nonzero(taken))
    elif variance:
        n = min(n, precision * (1 - precision) / variance)
    return exact_interval(n * precision, n * (1 - precision))
