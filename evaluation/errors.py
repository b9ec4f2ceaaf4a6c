"""Scores of estimates of a continuous target."""

import numpy as np

from simlab.evaluation.score import Score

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
