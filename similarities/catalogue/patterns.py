"""A measure for time series: which short shapes occur in them, at every scale."""

from typing import ClassVar, Self

import numpy as np

from simlab.data.kinds.kind import Records
from simlab.data.kinds.series import as_series
from simlab.lib import InputError
from simlab.similarities.catalogue.whitening import Whitening
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.resources import in_threads, require_memory
from simlab.similarities.options import switch
from simlab.similarities.shapes import Norm

TAPS, GROUP, COMPETING, COUNTED = 9, 8, 64, 48
LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)
WIDTH = COMPETING + COUNTED * (len(LEVELS) + 2)  # The features of one view: a channel or its steps, at one dilation.
COUNTED_WEIGHT, FLOOR = 0.6, 0.1
STRETCHES, OUTLINE_WEIGHT = 32, 0.1
MOST_CHANNELS, LEVEL_POINTS = 12, 2048
ROUNDING = 1e-9


class Patterns(Norm):
    """L2 between summaries of how a series responds to fixed random filters, at every scale

    Each channel and its first difference is filtered at dilations 1, 2, 4… Some filters compete in groups, and total
    their responses where they win. The others give their extremes, and the share of times above five training levels.
    The ideas are those of the classifiers ROCKET, MiniRocket and Hydra. Filters are blind to level and place, so a
    coarse outline of the series is added, lightly.

    With `labels`, the directions in which the training records of a class differ among themselves count for less.
    `shrinkage` says how gently, from 0.001 (hard) to inf (not at all). By default it is chosen on the training records.
    """

    title = "pattern distance"
    formula = r"\|\phi(a) - \phi(b)\|"
    _notation = (
        r"The vector $\phi(a)$ summarises how a series and its first differences respond to 112 fixed random filters "
        "of 9 taps at each dilation of 1, 2, 4 and so on, with a coarse outline of the series. It is scaled on the "
        "fitting records."
    )
    _switches: ClassVar = {
        "labels": (
            "with whitening",
            "The directions in which the fitting records of a class differ among themselves are shrunk.",
        )
    }
    p = 2
    kinds = ("series",)
    citation = "dempster2023"

    def __init__(self, labels: bool = False, shrinkage: float | None = None) -> None:
        labels = switch("labels", labels)
        if shrinkage is not None and not (labels and isinstance(shrinkage, int | float) and shrinkage >= 0.001):
            raise InputError(f"patterns takes a shrinkage of 0.001 or more, and with labels=true, not {shrinkage!r}.")
        self.labels = self.uses_labels = self.needs_classes = labels
        self.shrinkage = shrinkage

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        if self.labels and labels is None:
            raise InputError("patterns learns from labels here. Call fit(records, labels), or use labels=false.")
        series = as_series(records)
        self.mixing_ = _mixing(np.hstack(list(series)))
        length = int(np.median([each.shape[1] for each in series]))
        dilations = max(((length - 1) // (TAPS - 1)).bit_length(), 1)
        filters = np.random.RandomState(0).normal(size=(2 * dilations, COMPETING + COUNTED, TAPS))
        filters -= filters.mean(axis=2, keepdims=True)
        self.filters_ = filters / np.linalg.norm(filters, axis=2, keepdims=True)
        self.levels_ = self._levels(series, length)

        features = self._features(series)
        self.mean_ = features.mean(axis=0)
        self.weights_ = _weights(features.std(axis=0).reshape(len(self.mixing_), -1)).ravel()
        self.whitening_ = None
        if self.labels and labels is not None:
            self.whitening_ = Whitening.learn((features - self.mean_) * self.weights_, labels, self.shrinkage)
        return self

    def encode(self, records: Records) -> np.ndarray:
        if not hasattr(self, "weights_"):
            raise ValueError(f"{self!r} learns from series first. Call its fit(records).")
        series = as_series(records)
        if len(series[0]) != self.mixing_.shape[1]:
            raise InputError(f"Give series of {self.mixing_.shape[1]} channels, as in training, not {len(series[0])}.")
        features = self._features(series)
        features -= self.mean_
        features *= self.weights_
        return self.whitening_(features) if self.whitening_ else features

    def _levels(self, series: np.ndarray, length: int) -> np.ndarray:
        """Quantiles of the counted filters' responses to some training series, as (channel, view, filter, level)."""
        some = [self.mixing_ @ each for each in np.random.RandomState(0).permutation(series)[:32]]
        share = min(LEVEL_POINTS / (len(some) * length), 1)
        levels = np.empty((len(self.mixing_), len(self.filters_), COUNTED, len(LEVELS)))
        for channel, view in np.ndindex(levels.shape[:2]):
            windows = np.hstack([_windows(each[channel], view) for each in some])
            times = np.linspace(0, windows.shape[1] - 1, int(np.ceil(share * windows.shape[1]))).astype(int)
            responses = np.sort(self.filters_[view, COMPETING:] @ windows[:, times])
            levels[channel, view] = responses[:, np.multiply(LEVELS, len(times)).astype(int)]
        return levels + ROUNDING  # A level is some response, which rounding must not lift above itself.

    def _features(self, series: np.ndarray) -> np.ndarray:
        shape = len(series), len(self.mixing_), STRETCHES + len(self.filters_) * WIDTH
        require_memory(8 * float(np.prod(shape)), f"Encoding {len(series):,} series", "use fewer of them")
        out = np.empty(shape)

        def fill(part: slice) -> None:
            for each, features in zip(series[part], out[part], strict=True):
                for channel, values in enumerate(self.mixing_ @ each):
                    features[channel, :STRETCHES] = _outline(values)
                    _summarise(values, self.filters_, self.levels_[channel], features[channel, STRETCHES:])

        in_threads(fill, len(series), 8)
        return out.reshape(len(series), -1)


class WhitenedPatterns(Patterns):
    """`patterns:labels=true`: what varies within the training classes counts for less"""

    title = "whitened pattern distance"
    formula = r"\|W (\phi(a) - \phi(b))\|"
    _legend = (
        "The matrix $W$ shrinks the directions in which the fitting records of a class differ among themselves. By "
        "default, the shrinkage is chosen by leave-one-out validation."
    )
    uses_labels = needs_classes = True

    def __init__(self, shrinkage: float | None = None) -> None:
        super().__init__(True, shrinkage)


def _mixing(values: np.ndarray) -> np.ndarray:
    """The matrix that gives each channel a deviation of 1, and reduces many to their principal components."""
    scaling = np.diag(1 / np.where(np.ptp(values, axis=1) > 0, values.std(axis=1), 1))
    if len(values) <= MOST_CHANNELS:
        return scaling
    return np.asarray(np.linalg.eigh(np.cov(scaling @ values, bias=True))[1][:, -MOST_CHANNELS:].T @ scaling)


def _weights(spread: np.ndarray) -> np.ndarray:
    """From the deviations of each channel's features. The outline is scaled whole, and the rest one by one."""
    outline, filtered = spread[:, :STRETCHES], spread[:, STRETCHES:].copy()
    competing = np.arange(filtered.shape[1]) % WIDTH < COMPETING
    for part in competing, ~competing:
        filtered[:, part] += FLOOR * filtered[:, part].mean() if filtered[:, part].max() > ROUNDING else 1
    whole = np.full(outline.shape, np.linalg.norm(outline) if outline.max() > ROUNDING else 1)
    return np.hstack([OUTLINE_WEIGHT / whole, np.where(competing, 1, COUNTED_WEIGHT) / filtered / filtered.size**0.5])


def _outline(values: np.ndarray) -> np.ndarray:
    """The mean of each of some equal stretches."""
    areas = np.interp(np.linspace(0, len(values), STRETCHES + 1), np.arange(len(values) + 1), np.r_[0, values.cumsum()])
    return np.diff(areas) * STRETCHES / len(values)


@compiled
def _windows(values: np.ndarray, view: int) -> np.ndarray:
    """What each tap sees at each time. Even views are of the values and odd ones of their steps, ever more dilated.

    The filters sum to 0, so taking the middle tap away changes nothing, but makes a flat stretch give exactly 0.
    """
    steps, dilation = view % 2 if len(values) > 1 else 0, 2 ** (view // 2)
    n, reach = len(values) - steps, TAPS // 2 * dilation
    padded = np.empty(n + 2 * reach)
    for t in range(len(padded)):
        at = min(max(t - reach, 0), n - 1)
        padded[t] = values[at + 1] - values[at] if steps else values[at]
    windows, middle = np.empty((TAPS, n)), padded[reach:]
    for tap in range(TAPS):
        seen = padded[tap * dilation :]
        for t in range(n):
            windows[tap, t] = seen[t] - middle[t]
    return windows


@compiled
def _respond(windows: np.ndarray, weights: np.ndarray, response: np.ndarray) -> None:
    for t in range(len(response)):
        total = 0.0
        for tap in range(TAPS):
            total += weights[tap] * windows[tap, t]
        response[t] = total


@compiled
def _summarise(values: np.ndarray, filters: np.ndarray, levels: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with one channel's features, view after view."""
    for view in range(len(filters)):
        windows = _windows(values, view)
        n, features = windows.shape[1], out[view * WIDTH :]
        response, best, winner = np.empty(n), np.empty(n), np.zeros(n, np.int64)
        for t in range(COMPETING):
            features[t] = 0
        for first in range(0, COMPETING, GROUP):
            for t in range(n):
                best[t] = 0
            for k in range(first, first + GROUP):
                _respond(windows, filters[view, k], response)
                for t in range(n):
                    winner[t] = k if response[t] > best[t] else winner[t]
                    best[t] = max(best[t], response[t])
            for t in range(n):
                features[winner[t]] += best[t]
        for k in range(COMPETING):
            features[k] = np.sqrt(features[k] / n)
        for k in range(COUNTED):
            _respond(windows, filters[view, COMPETING + k], response)
            own = features[COMPETING + k * (len(LEVELS) + 2) :]
            for i in range(len(LEVELS)):
                above, level = 0, levels[view, k, i]
                for t in range(n):
                    above += response[t] > level
                own[i] = above / n
            low = high = response[0]
            for t in range(n):
                low, high = min(low, response[t]), max(high, response[t])
            own[len(LEVELS)], own[len(LEVELS) + 1] = low, high
