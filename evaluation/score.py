"""The contract of a score."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

import numpy as np

from simlab.evaluation import SCORES, score_entry, score_name
from simlab.similarities.engine.space import Space


@dataclass(frozen=True)
class Predictions:
    """What a model made of some held-out records. Classes count from 0."""

    truth: np.ndarray
    predicted: np.ndarray
    shares: Callable[[], np.ndarray]
    """Gives each record's support for every class of the dataset."""
    space: Space
    """From these records to the training ones."""
    voters: np.ndarray
    """The classes of the training records."""


@dataclass(frozen=True)
class Score:
    """What measures are judged by. It is the mean of one contribution for each case, such as a record."""

    name: str
    title: str
    observe: Callable[[Any], np.ndarray] | None = field(default=None, repr=False)
    """From what was found and the truth: a number, or a row of them, for each case. With labels, it gets Predictions.

    A truth that works out the contributions itself needs none.
    """
    contribute: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = field(default=None, repr=False)
    """The contributions, from the observations and classes of all records in a pass, if they are not the same."""
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0, 1)
    guess: Callable[[np.ndarray, np.ndarray, int], np.ndarray] | None = field(default=None, repr=False)
    """The observations of an answer that ignores the records, from the voters, the truth and the number of classes."""
    meaning: str = ""
    """One plain sentence."""
    uses_votes: bool = True
    """Whether it reads the classifier's answers. If not, it reads only the distances, and k does not matter."""
    continuous: bool = False
    """Whether the label is a quantity to estimate. Predictions then hold its values in place of classes."""
    of_clusters: bool = False
    """Whether it scores a whole clustering, and has no contributions."""
    of_labels: bool = True
    """False for a score that only other truths take."""
    has_units: bool = False
    """Whether it is in the units of the label."""

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def of_predictions(self) -> bool:
        """Whether it scores what k-NN or another model made of held-out records."""
        return bool(self.observe and self.of_labels and not self.of_clusters)

    @property
    def cutoff(self) -> int:
        """The K of a score such as recall@K, or else 0."""
        return int(self.name.partition("@")[2] or 0)

    @property
    def span(self) -> float:
        """The largest gap that two measures can have."""
        return self.bounds[1] - self.bounds[0]

    def contributions(self, observed: np.ndarray, truth: np.ndarray) -> np.ndarray:
        return np.asarray(self.contribute(observed, truth) if self.contribute else observed, dtype=float)


def get_score(name: str) -> Score:
    name = score_name(name)
    found = resolve_name(SCORES[score_entry(name)])
    score: Score = found if name in SCORES else found(int(name.partition("@")[2]))
    return score


def score_title(name: str) -> str:
    """A results file may name a score that was added where it was written, and is unknown here."""
    return get_score(name).title if score_entry(name) in SCORES else {"v_measure": "V-measure"}.get(name, name)


def score_sign(name: str) -> int:
    return get_score(name).sign if score_entry(name) in SCORES else 1


def score_has_units(name: str) -> bool:
    return score_entry(name) in SCORES and get_score(name).has_units
