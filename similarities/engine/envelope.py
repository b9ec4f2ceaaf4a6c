"""Keogh's lower bound on DTW in a window, with which a search for neighbours passes over most pairs."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.lanes import radius
from simlab.similarities.engine.resources import in_threads


class Envelope(NamedTuple):
    """The least and the greatest value within the window of each point. There is a flat row for each series."""

    lows: np.ndarray
    highs: np.ndarray

    @classmethod
    def around(cls, series: np.ndarray, window: float) -> "Envelope":
        width = 2 * radius(float(window), series.shape[-1]) + 1
        return cls(*(each(series, width).reshape(len(series), -1) for each in (minimum_filter1d, maximum_filter1d)))

    def lower_bounds(self, series: np.ndarray) -> np.ndarray:
        """The Euclidean distance from each series to each envelope. No alignment costs less."""
        flat, out = series.reshape(len(series), -1), np.empty((len(series), len(self.lows)))
        in_threads(lambda part: _lower_bounds(flat[part], self.lows, self.highs, out[part]), len(flat), 32)
        return out


@partial(compiled, fastmath={"nnan", "nsz", "reassoc"})
def _lower_bounds(series: np.ndarray, lows: np.ndarray, highs: np.ndarray, out: np.ndarray) -> None:
    for j in range(len(lows)):
        for i in range(len(series)):
            total = 0.0
            for t in range(series.shape[1]):
                outside = series[i, t] - min(max(series[i, t], lows[j, t]), highs[j, t])
                total += outside * outside
            out[i, j] = np.sqrt(total)


def refined(lower_bounds: np.ndarray, k: int, exact: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Replace lower bounds by exact distances, from the least up, until no other can be among its row's k least."""
    order, found = lower_bounds.argsort(axis=1), np.full(lower_bounds.shape, np.inf)
    limits, start, stop = np.full((len(lower_bounds), 1), np.inf), 0, k + 1
    while (wanted := np.take_along_axis(lower_bounds, order[:, start:stop], axis=1) <= limits).any():
        rows, ranks = np.nonzero(wanted)
        pairs = np.array([rows, order[rows, start + ranks]])
        lower_bounds[*pairs] = found[rows, start + ranks] = exact(pairs)
        limits = np.partition(found[:, :stop], k - 1, axis=1)[:, [k - 1]] * (1 + 1e-8)  # The margin keeps all ties.
        start, stop = stop, 3 * stop
    return lower_bounds
