"""Looking beyond the probe's few records for the faults that would raise no error during a run."""

import builtins
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import FunctionType

import numpy as np

from simlab.data.data import Data
from simlab.lib import Skip
from simlab.similarities.engine.resources import slices
from simlab.similarities.engine.space import encoded
from simlab.similarities.faults import MeasureError
from simlab.similarities.measure import Measure
from simlab.similarities.user.compiled import in_scope
from simlab.similarities.user.function import Function
from simlab.similarities.user.loops import on_pairs

SECONDS = 2.0
RECORDS = 20_000


def groups(measure: Measure, data: Data, size: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The dataset's records in random groups, as places and as encoded rows, for as long as time allows."""
    order, end = np.random.default_rng(0).permutation(len(data))[:RECORDS], time.perf_counter() + SECONDS
    for batch in slices(len(order), 256):
        places = order[batch]
        try:
            rows = encoded(measure, data.take(places))
        except (MeasureError, Skip):
            return  # The run reports it, if it meets these records.
        for part in slices(len(places), size):
            if time.perf_counter() > end:
                return
            yield places[part], rows[part]


def hidden_nan(measure: Measure, rows: np.ndarray) -> tuple[int, int] | None:
    """Two neighbouring rows on which a function passes NaN to Python's max or min, and still gives a number."""
    if not (isinstance(measure, Function) and isinstance(function := measure.function, FunctionType)):
        return None
    met: list[bool] = []

    def watched(pick: Callable[..., object], *given: Iterable[object], **options: object) -> object:
        values: list[object] = list(given[0] if len(given) == 1 else given)
        met.extend(True for value in values if isinstance(value, float | np.floating) and np.isnan(value))
        return pick(values, **options)

    scope: dict[str, object] = {name: partial(watched, getattr(builtins, name)) for name in ("max", "min")}
    for name, value in function.__globals__.items():
        beside = isinstance(value, FunctionType) and value.__globals__ is function.__globals__
        scope[name] = in_scope(value, scope) if beside else value
    copied = in_scope(function, scope)

    def hides(a: object, b: object) -> bool:
        met.clear()
        return bool(np.isfinite(copied(a, b, **measure.options))) and bool(met)

    with suppress(MeasureError, Skip):
        for i in np.flatnonzero(on_pairs(hides, rows, np.roll(rows, -1, axis=0))):
            return int(i), int(i + 1) % len(rows)
    return None
