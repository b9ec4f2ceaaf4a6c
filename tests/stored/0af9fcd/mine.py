"""A user's measures. The results files beside this one know them by this code, so it is never edited."""

import numpy as np


def distance(a, b, years=10):
    """So many years count as much as 20 mmHg, or as a change of smoking habit."""
    habit = 0.0 if a["smoker"] == b["smoker"] else 1.0
    return abs(a["age"] - b["age"]) / years + abs(a["pressure"] - b["pressure"]) / 20 + habit


distance.param_grid = {"years": [5, 10, 20]}


def slopes(a, b):
    """Manhattan distance between the steps of two series."""
    return np.abs(np.diff(a) - np.diff(b)).sum()


def words(a, b):
    """The number of words that only one of two texts has."""
    return len(set(a.split()) ^ set(b.split()))
