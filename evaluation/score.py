"""What one algorithm made of one sample."""

import numpy as np
from msgspec import Struct


class Score(Struct, frozen=True):
    metrics: dict[str, float | None]
    assigned: list[int]
    """The cluster, or the predicted class, of each test record."""
    approximations: tuple[str, ...] = ()


def count_table(classes: np.ndarray, assigned: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How many records of each class (down) went to each cluster or predicted class (across)."""
    return np.bincount(classes * shape[1] + assigned, minlength=shape[0] * shape[1]).reshape(shape)
