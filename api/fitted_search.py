"""A search's measure at work, through the study's own finder. Users keep their pickles."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simlab.api.distances import matrix_between
from simlab.api.fitted import FittedMeasure, neighbour_table
from simlab.api.inputs import Given
from simlab.data.data import Data
from simlab.data.record_set import RecordSet, as_collection
from simlab.data.tidy.ids import spelled
from simlab.lib import InputError
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.finder import DEPTH, Finder
from simlab.similarities.measure import Measure
from simlab.similarities.recall import telling_recall


@dataclass(eq=False, repr=False, kw_only=True)
class FittedSearch(FittedMeasure):
    """It holds the collection."""

    queries: RecordSet | None
    """The study's, unless the collection was searched for its own records."""
    seed: int
    skips_itself: bool = False
    """Whether the collection held the study's queries, and none was to find itself."""

    def _learn(self, known: RecordSet, labels: np.ndarray | None = None, fitting: np.ndarray | None = None) -> Self:
        with self._budget():
            finder = Finder.fitted(self.measures, known.measured, self.seed)
            finder = finder.holding(as_collection(self.queries.take(np.arange(1)), known)) if self.queries else finder
        self._known, self._fitted, self._encoded = known, finder.measures, finder.encoded
        return self

    @property
    def _finder(self) -> Finder:
        return Finder(measures=self._fitted, seed=self.seed, encoded=self._encoded)

    @property
    def _dataset(self) -> RecordSet:
        return self.queries or self._known

    def fit(self, X: Given, y: ArrayLike | None = None) -> Self:
        if len(known := self._read(X, side=-1)) < 2:
            raise InputError("A search needs two records or more. Give more.")
        return self._learn(known)

    @property
    def _pairwise(self) -> Measure:
        if len(self._fitted) != 1 or self._fitted[0].local_scaling:
            raise InputError(
                f"{self.name} ranks a whole search, and has no distance of two records alone. Use nearest."
            )
        return self._fitted[0]

    def distances(self, a: Given, b: Given | None = None) -> np.ndarray:
        if b is not None:
            return self._between(self._read(a), self._read(b, side=-1))
        if self._pairwise._only_searches:
            raise InputError(f"{self.name} measures from a query to a document. Give the documents as b.")
        return matrix_between(self._pairwise, self._read(a).measured)

    def transform(self, new: Given) -> np.ndarray:
        return self._between(self._read(new), self._known)

    def _between(self, queries: RecordSet, documents: RecordSet) -> np.ndarray:
        return matrix_between(self._pairwise, queries.measured, documents.measured, by_side=bool(self.queries))

    def _searched(self, new: RecordSet | None, k: int) -> pd.DataFrame:
        if new:
            new.require_distinct_ids()
        return super()._searched(new, k)

    def _nearest(self, new: RecordSet | None, k: int) -> pd.DataFrame:
        if not (asked := new or self.queries):
            return neighbour_table(self._finder.nearest(as_collection(self._known), k), self.ids, self.ids)
        queries, rows = asked, np.arange(len(asked))
        if new and any(each.local_scaling for each in self.measures):  # A document's scale comes from all the queries.
            queries, rows = self._dataset.joined_by(new)
        blocks = self._finder.search(as_collection(queries, self._known), rows, k + self.skips_itself)
        with telling_recall():
            found = Neighbours.stacked(each[0].first(k + self.skips_itself) for _, each in blocks)
        return neighbour_table(self._without_itself(found, asked).first(k), asked.ids, self.ids)

    def _without_itself(self, found: Neighbours, queries: RecordSet) -> Neighbours:
        """As in BEIR, that is a document with the query's id and its text."""
        if not self.skips_itself:
            return found
        copies = Data.of(RecordSet.stacked([queries, self._known]).records).copies
        has_text = copies[: len(queries), None] == copies[len(queries) :][found.indices]
        has_id = spelled(queries.ids)[:, None] == spelled(self.ids)[found.indices]
        return Neighbours.ordered(np.where(has_text & has_id, np.inf, found.distances), found.indices)

    def to_trec(self, new: Given | None = None, k: int = DEPTH) -> str:
        """The results of `nearest` as a TREC run. The scores count down to 1, so that no tool reorders ties."""
        return trec_run(self.nearest(new, k), self.name)


def trec_run(found: pd.DataFrame, name: str) -> str:
    queries, documents = spelled(found["id"]), spelled(found["neighbour"])
    if odd := [each for each in {*queries, *documents} if len(each.split()) != 1]:
        raise InputError(f"A TREC run cannot hold the id {odd[0]!r}. Give each record an id without spaces.")
    last, tag = found["rank"].max(), "-".join(name.split())
    rows = zip(queries, documents, found["rank"].tolist(), strict=True)
    return "".join(f"{query} Q0 {document} {rank} {last + 1 - rank} {tag}\n" for query, document, rank in rows)
