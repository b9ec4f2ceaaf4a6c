"""Making an asymmetric measure symmetric."""

from collections.abc import Callable

import numpy as np

from simlab.similarities.measure import Measure
from simlab.similarities.user.wrapper import Wrapper

WAYS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "mean": lambda there, back: (there + back) / 2,
    "min": np.minimum,
    "max": np.maximum,
}


class Symmetrised(Wrapper):
    """The mean, the smaller or the larger of d(a, b) and d(b, a)."""

    def __init__(self, inner: Measure, way: str) -> None:
        super().__init__(inner)
        self.way = way

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        there, back = (self.inner.pairwise(x.copy(), y.copy()) for x, y in ((a, b), (b, a)))
        return np.asarray(WAYS[self.way](there, np.transpose(back)))
