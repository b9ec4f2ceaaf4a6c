"""Edit distances on series: the least cost of turning one into the other. The grids suit series of deviation 1."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from simlab.data.kinds.series import as_series
from simlab.similarities.elastic import Elastic
from simlab.similarities.options import switch, within


class MoveSplitMerge(Elastic):
    """Move-split-merge: the least cost of moves, at |aᵢ − bⱼ| each, and of splits and merges, at c each

    A split or merge also pays for how far its value lies outside its two neighbours'. Channels are aligned one by one.
    """

    title = "move-split-merge distance"
    formula = "D_{n,m}"
    _legend = (
        "Here $D_{i,j}$ is the least of $D_{i-1,j-1} + |a_i - b_j|$, $D_{i-1,j} + C(a_i, a_{i-1}, b_j)$ and "
        "$D_{i,j-1} + C(b_j, b_{j-1}, a_i)$, from $D_{0,0} = 0$. The cost $C(x, y, z)$ is $c$ plus the distance from "
        "$x$ to the interval between $y$ and $z$. Channels are aligned one by one, and their costs added."
    )
    citation = "stefan2013"
    param_grid: ClassVar = {"c": (100, 30, 10, 5, 3, 2, 1, 0.7, 0.5, 0.3, 0.2, 0.1, 0.07, 0.05, 0.03, 0.02, 0.01)}

    def __init__(self, c: float = 1.0, window: float = 1.0, normalise: bool = False) -> None:
        super().__init__(window, normalise)
        self.c = within("c", c)

    @staticmethod
    def cell(
        diagonal: float, above: float, left: float, x: float, y: float, last_x: float, last_y: float, c: float
    ) -> float:
        # How far x lies outside the span from last_x to y. The abs undoes any rounding below 0.
        gap = abs(x - y)
        x_outside = abs(gap + abs(x - last_x) - abs(y - last_x)) * 0.5
        y_outside = abs(gap + abs(y - last_y) - abs(x - last_y)) * 0.5
        return min(min(diagonal + gap, above + (c + x_outside)), left + (c + y_outside))


class TimeWarpEdit(Elastic):
    """Time warp edit: the least cost of deletions, and of matches at |aᵢ − bⱼ| + |aᵢ₋₁ − bⱼ₋₁| + 2 stiffness |i − j|

    A deletion costs the step to the deleted point, plus `stiffness` and `penalty`, which are the paper's nu and lambda.
    """

    title = "time warp edit distance"
    formula = "D_{n,m}"
    _legend = (
        r"Here $D_{i,j}$ is the least of $D_{i-1,j-1} + \|a_i - b_j\| + \|a_{i-1} - b_{j-1}\| + 2 \nu |i - j|$, "
        r"$D_{i-1,j} + \|a_i - a_{i-1}\| + \nu + \lambda$ and $D_{i,j-1} + \|b_j - b_{j-1}\| + \nu + \lambda$, from "
        r"$D_{0,0} = 0$ and $a_0 = b_0 = 0$. The stiffness is $\nu$, and the penalty is $\lambda$."
    )
    citation = "marteau2009"
    param_grid: ClassVar = {"stiffness": (1, 0.1, 0.01, 0.001, 0.0001), "penalty": (1, 0.5, 0.1, 0)}
    _skips = True

    def __init__(
        self, stiffness: float = 0.001, penalty: float = 1.0, window: float = 1.0, normalise: bool = False
    ) -> None:
        super().__init__(window, normalise)
        self.stiffness, self.penalty = within("stiffness", stiffness), within("penalty", penalty)

    @staticmethod
    def cell(
        diagonal: float,
        above: float,
        left: float,
        gap: float,
        last_gap: float,
        x_step: float,
        y_step: float,
        lag: float,
        stiffness: float,
        penalty: float,
    ) -> float:
        match, deletion = diagonal + gap + last_gap + 2 * stiffness * lag, stiffness + penalty
        return min(min(match, above + (x_step + deletion)), left + (y_step + deletion))


class RealPenalty(Elastic):
    """Edit with real penalty: the least cost of matches, at |aᵢ − bⱼ| each, and of points left out, at |aᵢ − g|

    As in aeon, leaving out the start of a series costs as much as leaving out all of it. With `prefix=true` it costs
    only the points left out, which is the paper's rule and makes a metric.
    """

    title = "edit distance with real penalty"
    formula = "D_{n,m}"
    _legend = (
        r"Here $D_{i,j}$ is the least of $D_{i-1,j-1} + \|a_i - b_j\|$, $D_{i-1,j} + \|a_i - g\|$ and $D_{i,j-1} + "
        r"\|b_j - g\|$, from $D_{0,0} = 0$. On the border, $D_{i,0}$ is the sum of $\|a_l - g\|$ over the whole "
        "series, and $D_{0,j}$ likewise."
    )
    _switches: ClassVar = {"prefix": ("on prefixes", "For this measure, those sums stop at $i$ and at $j$.")}
    citation = "chen2004"
    param_grid: ClassVar = {"window": (0, 0.03, 0.05, 0.1, 0.25), "g": (0, 0.2, 0.6, 1)}
    _skips = True

    def __init__(self, g: float = 0.0, prefix: bool = False, window: float = 1.0, normalise: bool = False) -> None:
        super().__init__(window, normalise)
        self.g, self.prefix = within("g", g, least=-np.inf), switch("prefix", prefix)

    def _prepared(self, series: np.ndarray) -> np.ndarray:
        return np.asarray(series - self.g)

    def edge(self, series: np.ndarray) -> np.ndarray:
        sizes = np.linalg.norm(series, axis=0)
        return np.asarray(sizes.cumsum() if self.prefix else sizes.sum())

    @staticmethod
    def cell(diagonal: float, above: float, left: float, gap: float, x_size: float, y_size: float) -> float:
        return min(min(diagonal + gap, above + x_size), left + y_size)


class CommonSubsequence(Elastic):
    """Longest common subsequence: 1 − the most points that match in order, within ε, over the shorter length"""

    title = "longest common subsequence distance"
    formula = r"1 - \frac{L}{\min(n, m)}"
    _legend = (
        r"Here $L$ is the largest number of points that can be paired in order with $\|a_i - b_j\| \le \epsilon$, "
        r"where $\epsilon$ is the parameter epsilon."
    )
    citation = "vlachos2002"
    param_grid: ClassVar = {"window": (0.03, 0.05, 0.1, 0.25), "epsilon": (0.05, 0.2, 0.4, 0.7, 1)}
    _skips = True

    def __init__(self, epsilon: float = 1.0, window: float = 1.0, normalise: bool = False) -> None:
        super().__init__(window, normalise)
        self.epsilon = within("epsilon", epsilon)

    def edge(self, series: np.ndarray) -> float:
        return 0.0

    @staticmethod
    def cell(diagonal: float, above: float, left: float, gap: float, epsilon: float) -> float:
        return min(min(diagonal - (1.0 if gap <= epsilon else 0.0), above), left)  # Each match counts −1.

    def finish(self, total: np.ndarray, n: np.ndarray, m: np.ndarray) -> np.ndarray:
        return np.asarray(1 + total / np.minimum(n, m))

    def alignment(self, a: ArrayLike, b: ArrayLike) -> list[tuple[int, int]]:
        x, y = self.encode(as_series([a, b]))
        return [(i, j) for i, j in super().alignment(a, b) if np.linalg.norm(x[:, i] - y[:, j]) <= self.epsilon]
