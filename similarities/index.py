"""One measure's search of a collection, a block of queries at a time."""

import timeit
from dataclasses import replace
from functools import partial
from typing import TypeAlias, TypeGuard

import numpy as np
from scipy.sparse import csr_array

from simlab.data.collection import Collection
from simlab.lib import InputError, TooSlow, duration, progress
from simlab.similarities.catalogue.terms import OnTerms
from simlab.similarities.engine.neighbours import Neighbours, smallest
from simlab.similarities.engine.postings import Postings
from simlab.similarities.engine.resources import resources, slices
from simlab.similarities.engine.space import Space, encoded, fits
from simlab.similarities.measure import Measure
from simlab.similarities.recall import Wanted
from simlab.similarities.term_search import TermSearch

MOST_SECONDS = 7200
MOST_PAIRS, MOST_QUERIES = 8_000_000, 512
"""In one block."""
Rows: TypeAlias = np.ndarray | csr_array
"""Encoded records. Those of a measure on terms are its counts."""


class Index:
    """Gives each query's `depth` nearest records. In one table, no record finds itself.

    Ties fall in an order that is drawn at random, since that of a file may follow the truth. With local scaling,
    a distance is doubled, less each of its two records' mean distance to its nearest (Conneau and others, 2018).
    """

    def __init__(
        self,
        measure: Measure,
        collection: Collection,
        *,
        asked: np.ndarray,
        depth: int,
        wanted: Wanted,
        seed: int,
        held: Rows | None = None,
    ) -> None:
        """`asked` are the queries that will be searched. `held` is from `rows_to_hold`."""
        self.collection, self.local = collection, measure.local_scaling
        self.order = np.random.default_rng(seed).permutation(len(collection.searched))
        self.depth = min(max(depth, self.local) + collection.within, len(self.order))
        queries, records = _encoded_sides(measure, collection, held)
        local = 0 if collection.within else min(self.local, len(collection.queries))
        self.search: _ByTerms | _ByBlocks
        if _is_by_terms(measure):
            if self.local:  # The scales need every query's nearest.
                asked, wanted = collection.queries, replace(wanted, first=max(wanted.first, self.local))
            self.search = _ByTerms(measure, queries, records, self.order, asked, self.depth, local, seed)
            if measure._takes_shortlist:
                self.search.try_shortlist(wanted, np.setdiff1d(asked, collection.blanks), collection.within, seed)
        else:
            records = records[self.order].view(type(queries))
            self.search = _ByBlocks(measure, queries, records, self.depth, local)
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
        distances, places = self.search.nearest(queries)
        found = Neighbours(distances, self.order[places])
        return found.without_themselves(queries) if self.collection.within else found

    def _means(self) -> tuple[np.ndarray, np.ndarray]:
        """This takes a search of every query. What it finds is kept, if that fits the memory budget."""
        everyone, parts = self.collection.queries, []
        has_room = fits(len(everyone), 2 * self.depth)
        with progress("Finding the local scales", len(everyone)) as advance:
            for part in slices(len(everyone), self.search.block_size):
                parts.append(self._unscaled(everyone[part]).first(self.depth if has_room else self.local))
                advance(part.stop - part.start)
        found = Neighbours.stacked(parts)
        self._unscaled_lists, own = found if has_room else None, found.distances[:, : self.local].mean(axis=1)
        return own, own if self.collection.within else self.search.means_to_queries()[np.argsort(self.order)]


def rows_to_hold(measure: Measure, collection: Collection) -> Rows | None:
    """The searched records as a search between two sets encodes them, if they are plain numbers."""
    rows = _encoded(measure._on_side("document"), collection, collection.searched)
    if isinstance(rows, csr_array):
        return rows
    return None if rows.dtype.hasobject else np.asarray(rows)


def _is_by_terms(measure: Measure) -> TypeGuard[OnTerms]:
    """A user's subclass may have vectors or distances of its own."""
    is_ours = type(measure).encode.__module__.startswith("simlab.similarities.")
    return isinstance(measure, OnTerms) and is_ours and type(measure).pairwise is OnTerms.pairwise


def _encoded(measure: Measure, collection: Collection, rows: np.ndarray) -> Rows:
    records = collection.data.take(rows)
    return measure._counts(records) if _is_by_terms(measure) else encoded(measure, records)


def _encoded_sides(measure: Measure, collection: Collection, held: Rows | None) -> tuple[Rows, Rows]:
    """In one table each record is on both sides, so all are encoded alike."""
    if collection.within:
        return (rows := _encoded(measure, collection, collection.queries)), rows
    if held is not None and held.shape[0] != len(collection.searched):
        raise InputError(f"{held.shape[0]:,} records were encoded, not these {len(collection.searched):,}.")
    for_queries = measure._on_side("query")
    if held is None and for_queries is measure and not _is_by_terms(measure):
        rows = _encoded(measure, collection, np.arange(len(collection.data)))
        return rows[collection.queries], rows[collection.searched]
    records = _encoded(measure._on_side("document"), collection, collection.searched) if held is None else held
    return _encoded(for_queries, collection, collection.queries), records


class _ByBlocks:
    """Computes every distance. It notes each record's `local` nearest queries on the way."""

    def __init__(self, measure: Measure, queries: np.ndarray, records: np.ndarray, depth: int, local: int) -> None:
        measure._prepare_for_pairs(np.concatenate([queries[:16], records[:16]]), len(queries) * len(records))
        _require_time(measure, queries, records)
        self.space, self.closest = Space(measure, queries, records), np.full((local, len(records)), np.inf)
        pairs = min(MOST_PAIRS, resources().memory // 200)
        self.depth, self.block_size = depth, int(np.clip(pairs // len(records), 1, MOST_QUERIES))

    def nearest(self, queries: np.ndarray) -> Neighbours:
        block = self.space.block(queries)
        if local := len(self.closest):
            self.closest = np.partition(np.vstack([self.closest, block]), local - 1, axis=0)[:local].copy()
        return smallest(block, self.depth)

    def means_to_queries(self) -> np.ndarray:
        """Once each query has been searched once. Nothing is noted after this."""
        means, self.closest = self.closest.mean(axis=0), self.closest[:0]
        return np.asarray(means)


class _ByTerms(TermSearch):
    """Touches only the terms that a query and a record share."""

    def __init__(
        self,
        measure: OnTerms,
        queries: csr_array,
        records: csr_array,
        order: np.ndarray,
        asked: np.ndarray,
        depth: int,
        local: int,
        seed: int,
    ) -> None:
        index = Postings(measure._vectors(records, "document"), order)
        super().__init__(measure._vectors(queries, "query"), index, measure._from_products, asked, depth)
        self.local, self.seed, self.takes_shortlist = local, seed, measure._takes_shortlist

    def means_to_queries(self) -> np.ndarray:
        """By a search the other way."""
        records, index = self.index.order, Postings(self.queries, np.arange(self.queries.size))
        search = TermSearch(self.index.rows, index, self.to_distances, records, self.local)
        if self.takes_shortlist:
            search.try_shortlist(Wanted(first=self.local), records, False, self.seed)
        return np.asarray(search.nearest_to_all(records, "Finding the local scales").distances.mean(axis=1))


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
