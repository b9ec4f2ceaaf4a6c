"""A measure's candidates where the truth is not labels, and the choice among them in each fold."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from simlab.evaluation.choice import Merit, choose

T = TypeVar("T")
FEWEST_TRAINING = 3


@dataclass(frozen=True)
class Candidates(Generic[T]):
    """What each candidate found."""

    found: Sequence[T]
    turns: int = 1
    """If the measure learns from cases, each setting has so many in a row: one for each fold, then one for all."""

    def __len__(self) -> int:
        return len(self.found)

    def offered(self, fold: int) -> range:
        """Those that have not learned from the cases that this fold scores."""
        return range(fold % self.turns, len(self), self.turns)

    def final(self, picks: Sequence[int]) -> int:
        """The setting that was picked most often, as it learned from all the cases."""
        return self.offered(-1)[mode(pick // self.turns for pick in picks or [0])]


class Picks(NamedTuple):
    by_case: np.ndarray
    by_fold: list[int]
    training: list[dict[int, float]]
    """In each fold's training cases, the score of each candidate that was offered."""


def picked(
    candidates: Candidates[T],
    folds: Iterable[tuple[np.ndarray, np.ndarray]],
    cases: int,
    scored: Callable[[T, np.ndarray], np.ndarray],
    sign: int,
    first_is_default: bool = False,
) -> Picks:
    """`scored` gives the contributions of what a candidate found, on a mask of cases."""
    picks = Picks(np.zeros(cases, int), [], [])
    for fold, (train, test) in enumerate(folds if len(candidates) > 1 else ()):
        pick = candidates.offered(fold)[0]
        if train.sum() >= FEWEST_TRAINING:
            contributions = {i: scored(candidates.found[i], train) for i in candidates.offered(fold)}
            merits = {i: Merit.of(sign * each) for i, each in contributions.items()}
            picks.by_fold.append(pick := choose(merits, merits.__getitem__, first_is_default))
            picks.training.append({i: float(each.mean()) for i, each in contributions.items()})
        picks.by_case[test] = pick
    return picks
