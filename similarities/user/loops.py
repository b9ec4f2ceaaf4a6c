"""Running a user's function over pairs of rows, as plain Python."""

import time
from collections.abc import Callable, Iterable
from itertools import repeat
from numbers import Real

import numpy as np

from simlab.similarities.faults import MeasureError, as_measure_error


def frozen(rows: np.ndarray) -> np.ndarray:
    """A read-only view, so that a function cannot change the vectors under later pairs."""
    view = np.ascontiguousarray(rows).view()
    view.flags.writeable = False
    return view


def interpreted(function: Callable[..., object], a: np.ndarray, b: np.ndarray, skip: int) -> np.ndarray:
    """A block with f(a[i], b[j]) for each j from i + skip."""
    out, others = np.zeros((len(a), len(b))), _records(b)
    # A traceback does not survive the trip back from another process.
    with as_measure_error(), np.errstate(all="ignore"):
        for i, record in enumerate(_records(a)):
            first = max(0, i + skip)
            out[i, first:] = _values(function, repeat(record), others[first:], bool(a.dtype.names))
    return out


def on_pairs(function: Callable[..., object], a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """f(a[i], b[i]) for each i."""
    with as_measure_error(), np.errstate(all="ignore"):
        return np.array(_values(function, _records(a), _records(b), bool(a.dtype.names)))


def seconds_a_pair(function: Callable[..., object], rows: np.ndarray) -> float:
    """A call's time in the quickest of some rounds, since any may be held up. A slow function gets three calls."""
    best = np.inf
    for turn, size in enumerate([1, 1, 1, *[len(rows)] * 6]):
        if size > 1 and best * size > 0.1:
            break
        a, b = (np.roll(rows, shift, axis=0)[:size] for shift in (turn, 2 * turn + 1))
        start = time.perf_counter()
        on_pairs(function, a, b)
        best = min(best, (time.perf_counter() - start) / size)
    return best


def _records(rows: np.ndarray) -> list[object]:
    names = rows.dtype.names  # A dict reads eight times as fast as a numpy record.
    if names:
        return [dict(zip(names, row, strict=True)) for row in rows.tolist()]
    if rows.dtype == object:
        return [frozen(each) if isinstance(each, np.ndarray) else each for each in rows]
    return list(frozen(rows))


def _values(function: Callable[..., object], a: Iterable[object], b: Iterable[object], named: bool) -> list[float]:
    """Each call gets records of its own, which it may change."""
    values = list(map(function, *(map(dict.copy, side) if named else side for side in (a, b))))  # type: ignore[arg-type]
    try:
        return [float(value) for value in values]  # type: ignore[arg-type]
    except (TypeError, ValueError):
        odd = next((value for value in values if not isinstance(value, Real)), None)
        kind = "nothing" if odd is None else f"a value of type {type(odd).__name__}"
        raise MeasureError(f"It returns {kind} in place of one number") from None
