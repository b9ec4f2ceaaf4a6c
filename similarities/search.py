"""Each query's nearest records in a collection, found a block at a time."""

import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from simlab.data.kinds.kind import Records
from simlab.lib import InputError, Skip, progress
from simlab.similarities.catalogue.terms import OnTerms
from simlab.similarities.engine.kernels import round_and_check
from simlab.similarities.engine.neighbours import Neighbours, smallest
from simlab.similarities.engine.postings import Postings
from simlab.similarities.engine.resources import slices
from simlab.similarities.engine.space import Space
from simlab.similarities.engine.sparse import stacked
from simlab.similarities.measure import Measure
from simlab.similarities.user.check import duration
from simlab.similarities.user.function import Function
from simlab.similarities.user.symmetrised import Wrapper, unwrapped

MOST_SECONDS = 7200
PAIRS_A_PART = 8_000_000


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
class NeighbourSearch:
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
        depth = min(max(self.depth, local) + self.within, len(order))
        if isinstance(function := unwrapped(inner), Function):
            function.accelerate(np.concatenate([queries[:16], collection[:16]]), len(queries) * len(collection))
        way = _ByTerms if isinstance(inner, OnTerms) else _ByBlocks
        if way is _ByBlocks:
            self._require_time(inner, queries, collection[order])
        finder = way(inner, queries, collection[order], 0 if self.within else min(local, len(queries)))
        found = _in_parts(partial(finder.nearest, k=depth), len(queries), len(order))
        distances, indices = found.distances, order[found.indices]
        if self.within:
            distances, indices = Neighbours(distances, indices).without_themselves()
        if not local:
            return Neighbours(distances, indices)
        own = distances[:, :local].mean(axis=1)
        theirs = own if self.within else finder.mean_to_nearest_queries()[np.argsort(order)]
        return in_order(2 * distances - own[:, None] - theirs[indices], indices)

    def _require_time(self, measure: Measure, queries: np.ndarray, collection: np.ndarray) -> None:
        """A trial on few pairs overstates the time, so it grows until the search fits or the trial takes a second."""
        some, size = queries[:8], 4
        while True:
            trial = partial(Space(measure, some, collection[:size]).block, slice(len(some)))
            took = min(timeit.repeat(trial, number=1, repeat=2))  # The first pays for any compiling.
            seconds = took * len(queries) / len(some) * max(1, len(collection) / size)
            if seconds <= self.most_seconds:
                return
            if took > 1 or size >= len(collection):
                break
            size *= 4
        cure = "name it in --rivals" if self.most_seconds < MOST_SECONDS else "use fewer records"
        raise Skip(f"It would take about {duration(seconds)} on all the pairs. To run it, {cure}.")


def _in_parts(find: Callable[[slice], Neighbours], queries: int, records: int) -> Neighbours:
    parts = []
    with progress("Searching", queries) as advance:
        for part in slices(queries, int(np.clip(PAIRS_A_PART // records, 1, 512))):
            parts.append(find(part))
            advance(part.stop - part.start)
    return Neighbours(*map(np.concatenate, zip(*parts, strict=True)))


class _ByBlocks:
    """A search that computes every distance. It notes each record's `local` nearest queries on the way."""

    def __init__(self, measure: Measure, queries: np.ndarray, collection: np.ndarray, local: int) -> None:
        self.space, self.closest = Space(measure, queries, collection), np.full((local, len(collection)), np.inf)

    def nearest(self, part: slice, k: int) -> Neighbours:
        block = self.space.block(part)
        if local := len(self.closest):
            self.closest = np.partition(np.vstack([self.closest, block]), local - 1, axis=0)[:local].copy()
        return smallest(block, k)

    def mean_to_nearest_queries(self) -> np.ndarray:
        return np.asarray(self.closest.mean(axis=0))


class _ByTerms:
    """A search that touches only the terms that a query and a record share."""

    def __init__(self, measure: Measure, queries: np.ndarray, collection: np.ndarray, local: int) -> None:
        assert isinstance(measure, OnTerms)
        self.measure, self.local = measure, local
        self.index = Postings(measure._weighted(stacked(collection, spare=1)))
        self.queries, self.collection = queries, collection

    def nearest(self, part: slice, k: int) -> Neighbours:
        products, indices = self.index.largest(stacked(self.queries[part], spare=1), k)
        return Neighbours(self._distances(products), indices)

    def mean_to_nearest_queries(self) -> np.ndarray:
        documents = self.measure._weighted(stacked(self.collection, spare=1))
        products, _ = Postings(stacked(self.queries, spare=1)).largest(documents, self.local)
        return np.asarray(self._distances(products).mean(axis=1))

    def _distances(self, products: np.ndarray) -> np.ndarray:
        round_and_check(distances := self.measure._from_products(products))
        return distances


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
