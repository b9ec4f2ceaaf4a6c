"""Each query's nearest records in a collection, for studies of relevance and matches, `nearest` and `link`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from simlab.data.collection import Collection
from simlab.data.kinds.kind import Records
from simlab.lib import InputError, progress
from simlab.similarities.catalogue.grams import TfidfChars
from simlab.similarities.columns import text_columns
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.engine.resources import slices
from simlab.similarities.engine.space import fitted_copy
from simlab.similarities.index import Index, Rows, rows_to_hold
from simlab.similarities.links import Links, links_within
from simlab.similarities.measure import Measure
from simlab.similarities.recall import Wanted, telling_recall
from simlab.similarities.shortlist import Shortlist, first_distinct, require_room_to_learn, without_blanks

DEPTH = 1000
"""As in TREC, a query's results end here. Blending and local scaling put this many in a new order."""
SHORTLIST, LONG_SHORTLIST = 10, 100
"""The candidates of a record that weights are applied to: between two tables, and within one.

Each text column adds up to SHORTLIST more.
"""


@dataclass(frozen=True, eq=False, kw_only=True)
class Finder:
    measures: Sequence[Measure]
    """They are fitted. The results of several are blended."""
    seed: int = 0
    weights: Mapping[str, float] = field(default_factory=dict)
    """If there are any, they turn each column's similarities into the distance of a pair on the shortlist."""
    threshold: float = np.inf
    """The greatest distance of a match."""
    encoded: Sequence[Rows | None] = ()
    """After `holding`: each measure's rows for the searched records, or None if they are not plain numbers."""

    @classmethod
    def fitted(cls, measures: Sequence[Measure], records: Records, seed: int) -> "Finder":
        return cls(measures=[fitted_copy(each, records) for each in measures], seed=seed)

    @classmethod
    def for_weights(cls, collection: Collection, seed: int) -> "Finder":
        """The finder of `auto`'s shortlist."""
        if collection.data.kind.name != "text":
            raise InputError("For matching, auto needs text, or a table with words in it. Name another measure.")
        return cls.fitted([TfidfChars()], collection.data.records, seed)

    def holding(self, collection: Collection) -> "Finder":
        """A finder that does not encode these searched records again, whatever queries are looked up among them."""
        return replace(self, encoded=[rows_to_hold(measure, collection) for measure in self.measures])

    def nearest(self, collection: Collection, k: int) -> Neighbours:
        """Each query's k nearest records."""
        with telling_recall():
            return Neighbours.stacked(found[0].first(k) for _, found in self.search(collection, collection.queries, k))

    def search(
        self, collection: Collection, queries: np.ndarray, k: int
    ) -> Iterator[tuple[np.ndarray, list[Neighbours]]]:
        """A block of the queries at a time, with at least k nearest of each. A blend is followed by its parts."""
        reorders = len(self.measures) > 1 or self.measures[0].local_scaling
        return self._search(collection, queries, max(k, DEPTH) if reorders else k, Wanted(first=k))

    def candidates(self, collection: Collection, fewest: int = 0) -> Neighbours:
        """The records that each could match. Very large tables get fewer, so that the pairs number about 2 million."""
        if self.weights:
            return self.shortlist(collection).ranked(self.weights)
        # Otherwise the threshold is not on the scale of the distances that are searched.
        is_plain = len(self.measures) == 1 and not self.measures[0].local_scaling
        wanted = Wanted(first=fewest, threshold=self.threshold if is_plain and self.threshold < np.inf else None)
        return without_blanks(collection, self._listed(collection, max(most_matches(collection), fewest), wanted))

    def shortlist(self, collection: Collection) -> Shortlist:
        """Each record's nearest by each text column, so that a long one drowns no short one, and by its whole text."""
        columns, most = text_columns(collection), most_matches(collection)
        own = int(np.clip(most // (2 * len(columns) or 1), 1, SHORTLIST))
        depth = min(most, (LONG_SHORTLIST if collection.within else SHORTLIST) + own * len(columns))
        if not self.weights:
            require_room_to_learn(collection, min(depth, len(collection.searched)))
        lists = [self._by_column(collection, cells, own) for cells in columns]
        lists.append(self._listed(collection, depth, Wanted(threshold=None)).indices)
        indices = first_distinct(np.hstack(lists, dtype=np.int32), lists[-1].shape[1])
        return Shortlist(collection, indices) if self.weights else Shortlist.of(collection, indices)

    def _by_column(self, collection: Collection, cells: np.ndarray, k: int) -> np.ndarray:
        """Each query's k nearest by one column, with −1 for any that have nothing in common with it."""
        column = replace(collection, data=replace(collection.data, records=cells), blanks=np.flatnonzero(cells == ""))
        finder = Finder.fitted([TfidfChars()], cells, self.seed)
        found = without_blanks(column, finder._listed(column, max(k, SHORTLIST), Wanted(threshold=None))).first(k)
        return np.where(found.distances < 1, found.indices, -1).astype(np.int32)

    def _listed(self, collection: Collection, depth: int, wanted: Wanted) -> Neighbours:
        return Neighbours.stacked(found[0] for _, found in self._search(collection, collection.queries, depth, wanted))

    def _search(
        self, collection: Collection, queries: np.ndarray, depth: int, wanted: Wanted
    ) -> Iterator[tuple[np.ndarray, list[Neighbours]]]:
        indexes = [
            Index(measure, collection, asked=queries, depth=depth, wanted=wanted, seed=self.seed, held=held)
            for measure, held in zip(self.measures, self.encoded or [None] * len(self.measures), strict=True)
        ]
        with progress("Searching", len(queries)) as advance:
            for part in slices(len(queries), min(index.search.block_size for index in indexes)):
                found = [index.nearest(queries[part]) for index in indexes]
                yield queries[part], [self._blended(found), *found] if len(found) > 1 else found
                advance(part.stop - part.start)

    def _blended(self, found: Sequence[Neighbours]) -> Neighbours:
        """The mean of the measures' scores, each scaled to 0…1 within a query. What one did not find counts as 0."""
        depth, scaled, rows = found[0].indices.shape[1], [], []
        for measure, each in zip(self.measures, found, strict=True):
            scores = measure._blended_by(each.distances)
            span = np.ptp(scores, axis=1, keepdims=True)
            scaled.append((scores - scores[:, -1:]) / np.where(span > 0, span, 1))
        for indices, values in zip(np.hstack([each.indices for each in found]), np.hstack(scaled), strict=True):
            distinct, first, places = np.unique(indices, return_index=True, return_inverse=True)
            distances = 1 - np.bincount(places, values) / len(found)
            best = np.lexsort((first, distances))[:depth]
            rows.append((distances[best], distinct[best]))
        return Neighbours(*map(np.array, zip(*rows, strict=True)))

    def links(self, collection: Collection) -> Links:
        with telling_recall():
            found = self.candidates(collection)
        return links_within(found, self.threshold, len(collection.searched), collection.within)


def most_matches(collection: Collection) -> int:
    return int(np.clip(2_000_000 // len(collection.queries), 20, 500))
