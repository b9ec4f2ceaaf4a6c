"""Scoring a classifier."""

import numpy as np

from simlab.evaluation.score import Score


def score_classes(train: np.ndarray, test: np.ndarray, predicted: np.ndarray) -> Score:
    """Accuracy, beside that of always answering with the largest training class. Classes count from 0."""
    sizes = np.bincount(train)
    majority = np.mean([np.mean(test == largest) for largest in np.flatnonzero(sizes == sizes.max())])
    return Score({"accuracy": float(np.mean(predicted == test)), "majority": float(majority)}, predicted.tolist())
