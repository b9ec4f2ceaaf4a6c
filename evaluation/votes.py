"""Scores of a classifier's answers."""

import numpy as np

from simlab.evaluation.score import Predictions, Score


def _right(found: Predictions) -> np.ndarray:
    return np.asarray(found.predicted == found.truth)


def majority_vote(voters: np.ndarray, truth: np.ndarray, classes: int = 0) -> np.ndarray:
    """Each record's chance of being right if the answer is always the largest training class."""
    sizes = np.bincount(voters)
    largest = np.flatnonzero(sizes == sizes.max())
    return np.asarray(np.isin(truth, largest) / len(largest))


def _weighted_by_class(right: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Right or wrong, weighted so that each class present has the same say."""
    sizes = np.bincount(truth)
    return np.asarray(right * len(truth) / (np.count_nonzero(sizes) * sizes[truth]))


def _placements(shares: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Contributions whose mean is the AUC, and whose standard error (with ddof=1) is DeLong's.

    A record's placement is the share of the other side's records that it is rightly ordered against.
    Each class present is set against the rest, and the results are averaged.
    """
    n, present = len(truth), np.unique(truth)
    if len(present) < 2:
        return np.full(n, 0.5)
    total = np.zeros(n)
    for each in present:
        # Rounding undoes the least step by which the winner of a tied vote is marked.
        support, inside = shares[:, each].round(12), truth == each
        for side, signed in (inside, support), (~inside, -support):
            own, others = signed[side], np.sort(signed[~side])
            placed = (others.searchsorted(own, "left") + others.searchsorted(own, "right")) / (2 * len(others))
            weight = np.sqrt(n * (n - 1) / (len(own) * max(len(own) - 1, 1)))
            total[side] += placed.mean() + weight * (placed - placed.mean())
    return total / len(present)


def _squared_errors(shares: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.asarray(np.square(shares - (truth[:, None] == np.arange(shares.shape[-1]))).sum(axis=1).round(12))


def _guess_shares(voters: np.ndarray, truth: np.ndarray, classes: int) -> np.ndarray:
    """The squared errors of giving every record the classes' shares among the voters."""
    shares = np.bincount(voters, minlength=classes) / len(voters)
    return np.asarray(1 + shares @ shares - 2 * shares[truth])


ACCURACY = Score(
    "accuracy",
    "accuracy",
    _right,
    guess=majority_vote,
    meaning="Accuracy is the share of held-out records that are given the right class.",
)
BALANCED_ACCURACY = Score(
    "balanced-accuracy",
    "balanced accuracy",
    _right,
    _weighted_by_class,
    guess=majority_vote,
    meaning="Balanced accuracy is the mean of each class's accuracy, so a rare class counts as much as a common one.",
)
AUC = Score(
    "auc",
    "AUC",
    lambda found: found.shares(),
    _placements,
    guess=lambda voters, truth, classes: np.full((len(truth), classes), 1 / classes),
    meaning="AUC is the chance that a record of a class gets more votes for that class than a record of another does.",
)
BRIER = Score(
    "brier",
    "Brier score",
    lambda found: _squared_errors(found.shares(), found.truth),
    higher_is_better=False,
    bounds=(0, 2),
    guess=_guess_shares,
    meaning="The Brier score is the squared error of each class's share of the votes, summed over the classes, so "
    "lower is better. It counts how sure a vote was, so it can favour the less accurate measure.",
)


def count_table(classes: np.ndarray, assigned: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How many records of each class (down) went to each cluster or predicted class (across)."""
    return np.bincount(classes * shape[1] + assigned, minlength=shape[0] * shape[1]).reshape(shape)
