"""Measures that slide one series along the other, without stretching it."""

import numpy as np
from scipy import fft

from simlab.similarities.elastic import OnSeries, channels
from simlab.similarities.engine.resources import in_threads, slices
from simlab.similarities.options import switch


class ShapeBased(OnSeries):
    """Shape-based: 1 − the largest cross-correlation over all shifts, over ‖a‖ ‖b‖, averaged over the channels

    Series are normalised unless `normalise=false`. A flat channel is 0 from another flat one, and 1 from any other.
    """

    title = "shape-based distance"
    formula = r"1 - \max_s \frac{\sum_i a_i \, b_{i+s}}{\|a\| \, \|b\|}"
    _legend = (
        "The shift $s$ takes every value at which the series overlap. The distances of several channels are averaged."
    )
    citation = "paparrizos2015"

    def __init__(self, normalise: bool = True) -> None:
        self.normalise = switch("normalise", normalise)

    def _prepared(self, series: np.ndarray) -> np.ndarray:
        size = np.linalg.norm(series, axis=1, keepdims=True)
        return np.asarray(series / np.where(size > 0, size, 1))

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        out = np.zeros((len(a), len(b)))
        if not out.size:
            return out
        ns, ms = (np.array([each.shape[1] for each in rows]) for rows in (a, b))
        size = fft.next_fast_len(int(ns.max() + ms.max() - 1), real=True)
        step = max(1, 100_000 // (size * channels(a, b)))
        # With b reversed, the product of the spectra holds the n + m − 1 shifts that overlap, and then zeros.
        spectra = np.array([fft.rfft(each[:, ::-1], size) for each in b])
        flat = np.array([~each.any(axis=1) for each in b])

        def fill(rows: slice) -> None:
            for i in range(rows.start, rows.stop):
                spectrum = fft.rfft(a[i], size)
                for part in slices(len(b), step):
                    overlaps = np.arange(size) < ns[i] + ms[part, None, None] - 1
                    best = fft.irfft(spectrum * spectra[part], size).max(axis=2, where=overlaps, initial=-1)
                    out[i, part] = np.where(flat[part] & ~a[i].any(axis=1), 0, 1 - best).mean(axis=1)

        in_threads(fill, len(a), 8)
        return np.where(out < 1e-14, 0, out)  # The transform's rounding would keep copies apart.
