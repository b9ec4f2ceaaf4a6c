"""Scores of estimates of a continuous target."""

import numpy as np

from simlab.evaluation.score import Predictions, Score


def _root_mean(squares: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Contributions whose mean is the RMSE, and whose spread is that of each record's influence on it."""
    root = np.sqrt(squares.mean())
    return np.asarray(root / 2 + squares / (2 * root) if root else squares)


def _explained(squares: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The same for R². Where the truth does not vary it is 1 if all is right, and otherwise 0, as in scikit-learn."""
    if not np.ptp(truth):
        return np.full(len(truth), float(not squares.any()))
    spread = np.square(truth - truth.mean())
    left = squares.mean() / spread.mean()
    return np.asarray(1 - left - (squares - left * spread) / spread.mean())


def _squares(found: Predictions) -> np.ndarray:
    return np.asarray(np.square(found.predicted - found.truth))


def _guess_mean(voters: np.ndarray, truth: np.ndarray, classes: int) -> np.ndarray:
    return np.asarray(np.square(voters.mean() - truth))


MAE = Score(
    "mae",
    "MAE",
    lambda found: np.abs(found.predicted - found.truth),
    higher_is_better=False,
    bounds=(0, np.inf),
    guess=lambda voters, truth, classes: np.abs(np.median(voters) - truth),
    meaning="MAE is the mean absolute error of the estimates for held-out records, so lower is better.",
    continuous=True,
    has_units=True,
)
RMSE = Score(
    "rmse",
    "RMSE",
    _squares,
    _root_mean,
    higher_is_better=False,
    bounds=(0, np.inf),
    guess=_guess_mean,
    meaning="RMSE is the root of the mean squared error for held-out records, so lower is better.",
    continuous=True,
    has_units=True,
)
R2 = Score(
    "r2",
    "R²",
    _squares,
    _explained,
    bounds=(-np.inf, 1),
    guess=_guess_mean,
    meaning="R² is the share of the held-out values' variance that the estimates explain. It is 1 at best.",
    continuous=True,
)
