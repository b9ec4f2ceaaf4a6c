"""One measure's search of a collection, a block of queries at a time."""

import timeit
from functools import partial

import numpy as np

from simlab.data.collection import Collection
from simlab.lib import TooSlow, progress
from simlab.similarities.catalogue.terms import OnTerms
from simlab.similarities.engine.kernels import round_and_check
from simlab.similarities.engine.neighbours import Neighbours, smallest
from simlab.similarities.engine.postings import Postings
from simlab.similarities.engine.resources import resources, slices
from simlab.similarities.engine.space import Space, encoded, fits
from simlab.similarities.engine.sparse import stacked
from simlab.similarities.measure import Measure
from simlab.similarities.user.check import duration

MOST_SECONDS = 7200
MOST_PAIRS, MOST_QUERIES = 8_000_000, 512
"""In one block."""


def in_blocks(queries: np.ndarray, collection: Collection) -> list[np.ndarray]:
    """The queries, so few at a time that their distances to every record fit the memory budget."""
    pairs = min(MOST_PAIRS, resources().memory // 200)
    size = int(np.clip(pairs // len(collection.searched), 1, MOST_QUERIES))
    return [queries[part] for part in slices(len(queries), size)]


class Index:
    """Gives each query's `depth` nearest records. In one table, no record finds itself.

    Ties fall in an order that is drawn at random, since that of a file may follow the truth. With local scaling,
    a distance is doubled, less each of its two records' mean distance to its nearest (Conneau and others, 2018).
    """

    def __init__(self, measure: Measure, collection: Collection, depth: int, seed: int) -> None:
        self.collection, self.local = collection, measure.local_scaling
        self.order = np.random.default_rng(seed).permutation(len(collection.searched))
        self.depth = min(max(depth, self.local) + collection.within, len(self.order))
        queries, records = _encoded_sides(measure, collection, collection.searched[self.order])
        local = 0 if collection.within else min(self.local, len(queries))
        self.search: _ByTerms | _ByBlocks
        if isinstance(measure, OnTerms) and type(measure).pairwise is OnTerms.pairwise:
            self.search = _ByTerms(measure, queries, records, local)
        else:
            self.search = _ByBlocks(measure, queries, records, local)
        self._unscaled_lists: Neighbours | None = None
        if self.local:
            self.query_means, self.record_means = self._means()

    def nearest(self, queries: np.ndarray) -> Neighbours:
        found = self._unscaled_lists.of(queries) if self._unscaled_lists else self._unscaled(queries)
        if not self.local:
            return found
        scaled = 2 * found.distances - self.query_means[queries, None] - self.record_means[found.indices]
        return Neighbours.ordered(scaled, found.indices)

    def _unscaled(self, queries: np.ndarray) -> Neighbours:
        distances, places = self.search.nearest(queries, self.depth)
        found = Neighbours(distances, self.order[places])
        return found.without_themselves(queries) if self.collection.within else found

    def _means(self) -> tuple[np.ndarray, np.ndarray]:
        """This takes a search of every query. What it finds is kept, if that fits the memory budget."""
        everyone, parts = self.collection.queries, []
        has_room = fits(len(everyone), 2 * self.depth)
        with progress("Finding the local scales", len(everyone)) as advance:
            for queries in in_blocks(everyone, self.collection):
                parts.append(self._unscaled(queries).first(self.depth if has_room else self.local))
                advance(len(queries))
        found = Neighbours.stacked(parts)
        self._unscaled_lists, own = found if has_room else None, found.distances[:, : self.local].mean(axis=1)
        return own, own if self.collection.within else self.search.means_to_queries()[np.argsort(self.order)]


def _encoded_sides(measure: Measure, collection: Collection, searched: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In one table each record is on both sides, so all are encoded alike."""
    data = collection.data
    if collection.within or (for_queries := measure._on_side("query")) is measure:
        rows = encoded(measure, data.take(np.arange(len(data))))
        return rows[collection.queries], rows[searched]
    queries = encoded(for_queries, data.take(collection.queries))
    return queries, encoded(measure._on_side("document"), data.take(searched))


class _ByBlocks:
    """Computes every distance. It notes each record's `local` nearest queries on the way."""

    def __init__(self, measure: Measure, queries: np.ndarray, records: np.ndarray, local: int) -> None:
        measure._prepare_for_pairs(np.concatenate([queries[:16], records[:16]]), len(queries) * len(records))
        _require_time(measure, queries, records)
        self.space, self.closest = Space(measure, queries, records), np.full((local, len(records)), np.inf)

    def nearest(self, queries: np.ndarray, k: int) -> Neighbours:
        block = self.space.block(queries)
        if local := len(self.closest):
            self.closest = np.partition(np.vstack([self.closest, block]), local - 1, axis=0)[:local].copy()
        return smallest(block, k)

    def means_to_queries(self) -> np.ndarray:
        """Once each query has been searched once. Nothing is noted after this."""
        means, self.closest = self.closest.mean(axis=0), self.closest[:0]
        return np.asarray(means)


class _ByTerms:
    """Touches only the terms that a query and a record share."""

    def __init__(self, measure: OnTerms, queries: np.ndarray, records: np.ndarray, local: int) -> None:
        self.measure, self.local, self.queries, self.records = measure, local, queries, records
        self.postings = Postings(measure._weighted(stacked(records, spare=1)))

    def nearest(self, queries: np.ndarray, k: int) -> Neighbours:
        products, indices = self.postings.largest(stacked(self.queries[queries], spare=1), k)
        return Neighbours(self._distances(products), indices)

    def means_to_queries(self) -> np.ndarray:
        records = self.measure._weighted(stacked(self.records, spare=1))
        products, _ = Postings(stacked(self.queries, spare=1)).largest(records, self.local)
        return np.asarray(self._distances(products).mean(axis=1))

    def _distances(self, products: np.ndarray) -> np.ndarray:
        round_and_check(distances := self.measure._from_products(products))
        return distances


def _require_time(measure: Measure, queries: np.ndarray, records: np.ndarray) -> None:
    """A trial on few pairs overstates the time, so it grows until the search fits or the trial takes a second."""
    some, size = queries[:8], 4
    while True:
        trial = partial(Space(measure, some, records[:size]).block, slice(len(some)))
        took = min(timeit.repeat(trial, number=1, repeat=2))  # The first pays for any compiling.
        seconds = took * len(queries) / len(some) * max(1, len(records) / size)
        if seconds <= MOST_SECONDS:
            return
        if took > 1 or size >= len(records):
            raise TooSlow(f"It would take about {duration(seconds)} on all the pairs. To run it, use fewer records.")
        size *= 4
