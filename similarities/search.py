"""Each query's nearest records in a collection, found a block at a time."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simlab.data.kinds.kind import Records
from simlab.lib import InputError, Skip, progress
from simlab.similarities.engine.neighbours import Neighbours, smallest
from simlab.similarities.engine.space import Space
from simlab.similarities.measure import Measure
from simlab.similarities.user.check import duration
from simlab.similarities.user.symmetrised import Wrapper

MOST_SECONDS = 7200
ITSELF = 1e300


class LocallyScaled(Wrapper):
    """In a search, twice the distance less each record's mean distance to its k nearest (Conneau and others, 2018)."""

    _only_searches = True

    def __init__(self, inner: Measure, k: object) -> None:
        if not isinstance(k, int) or not 1 <= k <= 20:
            raise InputError(f"The option local is a number of neighbours from 1 to 20, not {k!r}.")
        super().__init__(inner)
        self.k = k

    def unsuited(self, records: Records) -> str | None:
        return self.inner.unsuited(records)

    def __repr__(self) -> str:
        return f"LocallyScaled({self.inner!r}, {self.k})"

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self.inner.pairwise(a, b)


@dataclass(frozen=True)
class Search:
    """Ties fall in an order that is drawn at random, since that of a file may follow the truth."""

    depth: int
    within: bool = False
    """Whether the queries are the collection itself. None then finds itself."""
    seed: int = 0
    most_seconds: float = MOST_SECONDS

    def nearest(self, measure: Measure, queries: np.ndarray, collection: np.ndarray) -> Neighbours:
        """`queries` and `collection` are rows that the fitted measure has encoded."""
        local, inner = (measure.k, measure.inner) if isinstance(measure, LocallyScaled) else (0, measure)
        order = np.random.default_rng(self.seed).permutation(len(collection))
        place, parts = np.argsort(order), []
        depth, closest = min(max(self.depth, local), len(order) - self.within), np.empty((0, len(order)))
        with progress("Searching", len(queries)) as advance:
            for part, block in Space(inner, queries, collection[order]).streamed():
                if part.start == 0:
                    began = time.perf_counter()
                elif part.start == 1:
                    self._require_time((time.perf_counter() - began) / len(block) * len(queries))
                if self.within:
                    block[np.arange(len(block)), place[part]] = ITSELF
                parts.append(smallest(block, depth))
                if local and not self.within:
                    closest = np.vstack([closest, block])
                    closest = np.partition(closest, min(local, len(closest)) - 1, axis=0)[:local]
                advance(len(block))
        distances, indices = map(np.concatenate, zip(*parts, strict=True))
        if local:
            own = distances[:, :local].mean(axis=1)
            theirs = own[order] if self.within else closest.mean(axis=0)
            distances, indices = in_order(2 * distances - own[:, None] - theirs[indices], indices)
        return Neighbours(distances, order[indices])

    def _require_time(self, seconds: float) -> None:
        if seconds > self.most_seconds:
            cure = "name it in --rivals" if self.most_seconds < MOST_SECONDS else "use fewer records"
            raise Skip(f"It would take about {duration(seconds)} on all the pairs. To run it, {cure}.")


def in_order(distances: np.ndarray, indices: np.ndarray) -> Neighbours:
    order = np.argsort(distances, axis=1, kind="stable")
    return Neighbours(np.take_along_axis(distances, order, 1), np.take_along_axis(indices, order, 1))


def blended(found: Sequence[Neighbours], scores: Sequence[np.ndarray]) -> Neighbours:
    """The sum of several searches' `scores`, each scaled to 0…1 within a query. What one did not find counts as 0."""
    depth, rows = found[0].indices.shape[1], []
    spans = [np.ptp(each, axis=1, keepdims=True) for each in scores]
    scaled = [(it - it[:, -1:]) / np.where(span > 0, span, 1) for it, span in zip(scores, spans, strict=True)]
    for indices, values in zip(np.hstack([each.indices for each in found]), np.hstack(scaled), strict=True):
        distinct, first, places = np.unique(indices, return_index=True, return_inverse=True)
        distances = 1 - np.bincount(places, values) / len(found)
        best = np.lexsort((first, distances))[:depth]
        rows.append((distances[best], distinct[best]))
    return Neighbours(*map(np.array, zip(*rows, strict=True)))
