"""Keeping on disk the encodings and distances that were slow to compute."""

import io
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

import joblib
import numpy as np

SLOW_SECONDS, MOST_BYTES = 0.1, 150_000_000
USUAL_BYTES = 2_000_000
"""A larger array must have taken longer, or writing and reading it would cost as much as computing it."""


class Store(Protocol):
    def read(self, key: str) -> bytes | None: ...

    def write(self, key: str, content: bytes) -> None: ...


@dataclass(frozen=True)
class Keeping:
    store: Store
    context: str
    """A hash of the measure's code and of the records that it is fitted on."""

    @contextmanager
    def applied(self) -> Iterator[None]:
        token = _keeping.set(self)
        try:
            yield
        finally:
            _keeping.reset(token)


_keeping: ContextVar[Keeping | None] = ContextVar("keeping", default=None)


def _is_plain(array: np.ndarray) -> bool:
    """Whether a file of numbers gives it back just as it is."""
    return type(array) is np.ndarray and not array.dtype.hasobject


def kept(compute: Callable[[], np.ndarray], *inputs: object) -> np.ndarray:
    """What `compute` gives, or gave before for the same inputs while the same Keeping applied."""
    if (keeping := _keeping.get()) is None:
        return compute()
    key = f"{keeping.context[:32]}{joblib.hash(inputs)}"
    if content := keeping.store.read(key):
        return np.asarray(np.load(io.BytesIO(content)))
    start, array = time.perf_counter(), compute()
    was_slow = time.perf_counter() - start > SLOW_SECONDS * max(1, array.nbytes / USUAL_BYTES)
    if was_slow and array.nbytes <= MOST_BYTES and _is_plain(array):
        np.save(file := io.BytesIO(), array)
        keeping.store.write(key, file.getvalue())
    return array
