"""Dynamic time warping and its variants. Every point is matched, some more than once, and channels move together."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from simlab.lib import InputError
from simlab.similarities.elastic import Elastic
from simlab.similarities.engine.envelope import Envelope, refined
from simlab.similarities.options import within

WINDOWS = (0, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.1, 0.12, 0.14, 0.17, 0.2, 0.25, 0.3, 0.4, 0.5, 1)


class Warping(Elastic):
    """The root of a least sum of squares."""

    _notation = r"A warping path $\pi$ runs from $(1, 1)$ to $(n, m)$, and each step advances $i$, $j$ or both by 1."

    def finish(self, total: np.ndarray, n: np.ndarray, m: np.ndarray) -> np.ndarray:
        return np.asarray(np.sqrt(total))


class DTW(Warping):
    """Dynamic time warping: √ of the least Σ (aᵢ − bⱼ)² along a path from the first points to the last

    With a window of 0 and equal lengths it is `euclidean`.
    """

    title = "dynamic time warping"
    formula = r"\sqrt{\min_\pi \sum_{(i, j) \in \pi} \|a_i - b_j\|^2}"
    citation = "sakoe1978"
    param_grid: ClassVar = {"window": WINDOWS}

    @staticmethod
    def cell(diagonal: float, above: float, left: float, squared: float) -> float:
        return squared + min(min(diagonal, above), left)

    def _screen(self, columns: np.ndarray, k: int) -> Callable[[np.ndarray], np.ndarray] | None:
        # The bound holds for this recurrence alone, and pays only in a narrow window with many columns to rule out.
        if type(self) not in (DTW, DerivativeDTW) or self.window > 0.25 or len(columns) < 16 * k:
            return None
        if len({each.shape for each in columns}) > 1:
            return None
        envelope = Envelope.around(np.stack(list(columns)), self.window)

        def screened(rows: np.ndarray) -> np.ndarray:
            if any(each.shape != columns[0].shape for each in rows):
                return self.pairwise(rows, columns)
            parts = list(self._packed(rows, columns))
            return refined(envelope.lower_bounds(np.stack(list(rows))), k, lambda pairs: self._between(parts, pairs))

        return screened


class DerivativeDTW(DTW):
    """Derivative DTW: `dtw` between the slopes ((aᵢ − aᵢ₋₁) + (aᵢ₊₁ − aᵢ₋₁) / 2) / 2, but for the two ends"""

    title = "derivative dynamic time warping"
    formula = r"\sqrt{\min_\pi \sum_{(i, j) \in \pi} \|a'_i - b'_j\|^2}"
    _legend = (
        "The slopes are $a'_i = (a_i - a_{i-1}) / 2 + (a_{i+1} - a_{i-1}) / 4$, for all but the first and the last "
        "point."
    )
    citation = "keogh2001"

    def _prepared(self, series: np.ndarray) -> np.ndarray:
        if series.shape[1] < 3:
            raise InputError(f"ddtw needs 3 points to find a slope, and a series has {series.shape[1]}. Use dtw.")
        before, here, after = series[:, :-2], series[:, 1:-1], series[:, 2:]
        return np.asarray((here - before + (after - before) / 2) / 2)

    def alignment(self, a: ArrayLike, b: ArrayLike) -> list[tuple[int, int]]:
        return [(i + 1, j + 1) for i, j in super().alignment(a, b)]


class WeightedDTW(Warping):
    """Weighted DTW: `dtw` with each square times 1 / (1 + exp(−g (|i − j| − L / 2))), for the longer length L"""

    title = "weighted dynamic time warping"
    formula = r"\sqrt{\min_\pi \sum_{(i, j) \in \pi} \frac{\|a_i - b_j\|^2}{1 + \exp(-g (|i - j| - \max(n, m) / 2))}}"
    citation = "jeong2011"
    param_grid: ClassVar = {
        "g": (1, 0.8, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.08, 0.06, 0.05, 0.04, 0.03, 0.02, 0.01, 0)
    }

    def __init__(self, g: float = 0.05, window: float = 1.0, normalise: bool = False) -> None:
        super().__init__(window, normalise)
        self.g = within("g", g)

    def weights(self, excess: np.ndarray) -> np.ndarray:
        return np.asarray(expit(self.g * excess))

    @staticmethod
    def cell(diagonal: float, above: float, left: float, squared: float, weight: float) -> float:
        return weight * squared + min(min(diagonal, above), left)


class AmercedDTW(Warping):
    """Amerced DTW: `dtw` with a penalty added to the sum for each step off the diagonal

    The penalty is in the squares' unit, and the grid suits series of deviation 1.
    """

    title = "amerced dynamic time warping"
    formula = r"\sqrt{\min_\pi \Big( \omega \, h(\pi) + \sum_{(i, j) \in \pi} \|a_i - b_j\|^2 \Big)}"
    _legend = r"Here $h(\pi)$ counts the steps that advance only one series, and $\omega$ is the penalty."
    citation = "herrmann2023"
    param_grid: ClassVar = {
        "penalty": (100, 30, 10, 5, 3, 2, 1, 0.5, 0.3, 0.2, 0.1, 0.05, 0.03, 0.01, 0.003, 0.001, 0.0001, 0)
    }

    def __init__(self, penalty: float = 1.0, window: float = 1.0, normalise: bool = False) -> None:
        super().__init__(window, normalise)
        self.penalty = within("penalty", penalty)

    @staticmethod
    def cell(diagonal: float, above: float, left: float, squared: float, penalty: float) -> float:
        return squared + min(min(diagonal, above + penalty), left + penalty)
