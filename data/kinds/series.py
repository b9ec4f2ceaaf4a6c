"""Time series of one channel or several, and of any lengths: a flat array of float arrays (channels, length)."""

import hashlib
import math

import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Kind, Records, as_records, span
from simlab.lib import InputError, Skip, count

MOST_POINTS = 20_000
BARS = "▁▂▃▄▅▆▇█"


def as_series(records: object) -> np.ndarray:
    """Series from a list of them, or from an array of shape (n, length) or (n, channels, length)."""
    return np.asarray(Series().validated(as_records(records)))


class Series(Kind):
    name = "series"

    def holds(self, records: Records) -> bool:
        return records.ndim == 1 and records.dtype == object and all(map(_is_numbers, np.asarray(records)))

    def adopted(self, records: Records) -> Records:
        """Trailing NaN is the padding of a shorter series."""
        try:
            given = np.asarray(records, dtype=float) if records.ndim > 1 else np.asarray(records)
            series = [np.atleast_2d(np.asarray(each, dtype=float)) for each in given]
        except (TypeError, ValueError) as error:
            raise InputError(f"Series are made of numbers: {error}. Leave other columns out with --drop.") from error
        for i, each in enumerate(series):
            if each.size and np.isnan(each[..., -1]).all():
                series[i] = each[..., : np.flatnonzero(~np.isnan(each).all(axis=0)).max(initial=-1) + 1]
        return np.fromiter(series, object, len(series))

    def notices(self, records: Records, declared: bool) -> list[str]:
        series = np.asarray(self.adopted(records))
        gappy = sum(bool(np.isnan(each).any()) for each in series)
        notices = [f"Gaps in {gappy:,} series are filled by straight lines between their ends."] if gappy else []
        if len(series) and all(each.ndim == 2 and len(each) > each.shape[1] for each in series):
            channels, points = series[0].shape
            notices.append(
                f"A series is read as {channels:,} channels of {count(points, 'point')}. If it is {channels:,} points "
                f"in {count(points, 'channel')}, swap the axes first: X.transpose(0, 2, 1)."
            )
        return notices

    def validated(self, records: Records) -> Records:
        series = np.asarray(self.adopted(records))
        for i, each in enumerate(series):
            if each.ndim != 2 or len(each) != len(series[0]):
                raise InputError(
                    f"Series {i} has shape {each.shape}. Give each (channels, length), with the same channels."
                )
            if each.shape[1] > MOST_POINTS:
                raise InputError(
                    f"Series {i} has {each.shape[1]:,} points, past the limit of {MOST_POINTS:,}. Resample it."
                )
            if not (each.size and np.isfinite(each).all()):
                series[i] = _interpolated(each, i)
        return series

    def floats(self, records: Records) -> Records:
        """Copies, since a selection shares its series with the dataset."""
        return np.fromiter((np.array(each, dtype=float) for each in np.asarray(records)), object)

    def rows(self, records: Records) -> np.ndarray:
        """Flat, if there is one channel."""
        return np.fromiter((each[0] if len(each) == 1 else each for each in as_series(records)), object)

    def vectors(self, records: Records) -> np.ndarray:
        series = as_series(records)
        if reason := self.why_no_vectors(series):
            raise Skip(reason)
        return np.array([each.ravel() for each in series])

    def why_no_vectors(self, records: Records) -> str | None:
        sizes = [np.shape(each)[-1] for each in np.asarray(records)]
        for i, size in enumerate(sizes):
            if size != sizes[0]:
                cure = "Give them one length, or use an elastic measure such as dtw."
                return f"Record 0 has {sizes[0]} values, but record {i} has {size}. {cure}"
        return None

    def hashes(self, records: Records) -> np.ndarray:
        return np.array([hashlib.sha256(bytes(len(each)) + each.tobytes()).hexdigest() for each in as_series(records)])

    def width(self, records: Records, encoded: bool = False) -> int:
        return max(map(np.size, np.asarray(records)))

    def edge_cases(self, records: Records) -> list[int]:
        """The shortest, the longest and the flattest."""
        sizes, spans = np.transpose([(each.size, np.ptp(each)) for each in np.asarray(records)])
        return [int(sizes.argmin()), int(sizes.argmax()), int(spans.argmin())]

    def headline(self, records: Records) -> str:
        series = np.asarray(records)
        return f"{span([each.shape[1] for each in series])} points in {count(len(series[0]), 'channel')}"

    def sketch(self, records: Records) -> list[str]:
        first = np.asarray(records)[0]
        channels = first[:10, :: math.ceil(first.shape[1] / 76)]
        return ["".join(BARS[round(7 * v)] for v in (row - row.min()) / (np.ptp(row) or 1)) for row in channels]

    def describe_input(self, records: Records, to_function: bool) -> str:
        if not to_function:
            return "a flat array of series, each of shape (channels, length)"
        shape = "(length,)" if len(np.asarray(records)[0]) == 1 else "(channels, length)"
        return f"read-only series of shape {shape}"


def _is_numbers(record: object) -> bool:
    if isinstance(record, np.ndarray | pd.Series):
        return record.ndim in (1, 2) and record.dtype.kind in "iuf"
    return (
        isinstance(record, list) and len(record) > 0 and all(isinstance(it, int | float | np.number) for it in record)
    )


def _interpolated(series: np.ndarray, number: int) -> np.ndarray:
    if np.isinf(series).any() or np.isnan(series).all(axis=1).any():
        raise InputError(f"Series {number} is empty, or has an empty channel or an infinite value. Correct or drop it.")
    times = np.arange(series.shape[1])
    return np.array([np.interp(times, times[~np.isnan(row)], row[~np.isnan(row)]) for row in series])
