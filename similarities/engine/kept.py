"""Keeping on disk the encodings and distances that were slow to compute."""

import hashlib
import io
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

import joblib
import numpy as np

SLOW_SECONDS, MOST_BYTES = 0.1, 150_000_000
USUAL_BYTES = 2_000_000
"""A larger array must have taken longer, or writing and reading it would cost as much as computing it."""
SHARDS = 64
"""The entries over which one model's vectors are spread. Each is written as soon as it is complete."""


class Store(Protocol):
    def read(self, key: str) -> bytes | None: ...

    def write(self, key: str, content: bytes) -> None: ...


@dataclass(frozen=True)
class Keeping:
    store: Store
    context: str
    """A hash of the measure's code and of the records that it is fitted on. Without one, `kept` keeps nothing."""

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
    if not ((keeping := _keeping.get()) and keeping.context):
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


def kept_key(*inputs: object) -> str:
    """A hash to give `kept` in place of its inputs, or nothing if it keeps nothing."""
    return str(joblib.hash(inputs)) if (keeping := _keeping.get()) and keeping.context else ""


def content_key(*content: object) -> str:
    """A hash for `kept_by_content`, or nothing if no Keeping applies."""
    return str(joblib.hash(content)) if _keeping.get() else ""


def kept_by_content(compute: Callable[[], Sequence[np.ndarray]], content: str, *inputs: object) -> Sequence[np.ndarray]:
    """What `compute` gives, or gave in any study for the same content and inputs. With no content, nothing is kept."""
    if not (content and (keeping := _keeping.get())):
        return compute()
    key = f"{content}{joblib.hash(inputs)}"
    if stored := keeping.store.read(key):
        return list(np.load(io.BytesIO(stored)).values())
    np.savez(file := io.BytesIO(), *(arrays := compute()))
    keeping.store.write(key, file.getvalue())
    return arrays


def kept_by_text(compute: Callable[[list[str]], np.ndarray], texts: Sequence[str], model: str) -> dict[str, np.ndarray]:
    """Each text's vector under a model, which is known by a hash. It serves any study that meets the text again."""
    if (keeping := _keeping.get()) is None:
        return dict(zip(texts, compute(list(texts)), strict=True))
    shards: dict[int, dict[bytes, str]] = {}
    for text in texts:
        name = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]
        shards.setdefault(int(name, 16) % SHARDS, {})[name.encode()] = text
    found: dict[str, np.ndarray] = {}
    for shard, wanted in shards.items():
        key = hashlib.sha256(f"{model} {shard}".encode()).hexdigest()
        stored = np.load(io.BytesIO(content)) if (content := keeping.store.read(key)) else None
        vectors = {} if stored is None else dict(zip(stored["names"], stored["vectors"], strict=True))
        if new := [name for name in wanted if name not in vectors]:
            vectors |= zip(new, compute([wanted[name] for name in new]), strict=True)
            np.savez(file := io.BytesIO(), names=list(vectors), vectors=list(vectors.values()))
            keeping.store.write(key, file.getvalue())
        found |= {text: vectors[name].copy() for name, text in wanted.items()}
    return found
