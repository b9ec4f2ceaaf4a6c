"""A measure of matches at work, with the study's threshold. Users keep their pickles.

A study of matches fits a measure on the very records that it links, and local scaling and `auto` judge a pair by the
pairs around it. So new records join the study's, all are searched as they were there, and only their pairs are given.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from simlab.api.fitted import neighbour_table
from simlab.api.fitted_search import FittedSearch
from simlab.api.inputs import Given
from simlab.data.collection import Collection
from simlab.data.record_set import RecordSet, as_collection
from simlab.lib import InputError, log
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.finder import Finder
from simlab.similarities.links import Links, links_within
from simlab.similarities.recall import telling_recall

MOST_GROWTH = 3
"""Among more than so many times the study's records, a record meets many more that it could be mistaken for."""


class Candidates(NamedTuple):
    ours: RecordSet
    theirs: RecordSet | None
    """None if ours are matched among themselves."""
    found: Neighbours


@dataclass(eq=False, repr=False, kw_only=True)
class FittedMatcher(FittedSearch):
    """With weights, it is `auto`, and has no measures."""

    threshold: float
    weights: dict[str, float] = field(default_factory=dict)
    one_to_one: bool = False
    refusal: str = ""
    """Why the threshold must not be used, if the precision that was asked for is out of reach."""

    def _learn(self, known: RecordSet, labels: np.ndarray | None = None, fitting: np.ndarray | None = None) -> Self:
        with self._budget():
            records = RecordSet.stacked([self.queries, known] if self.queries else [known]).measured
            self._known, self._fitted = known, Finder.fitted(self.measures, records, self.seed).measures
        return self

    @property
    def _finder(self) -> Finder:
        return Finder(measures=self._fitted, seed=self.seed)

    def link(self, new: Given | None = None, against: Given | None = None) -> pd.DataFrame:
        ours, theirs = (None if it is None else self._read(it, side) for it, side in ((new, 0), (against, -1)))
        with self._budget():
            candidates, links = self._links(ours, theirs)
        return links.table(candidates.ours.ids, (candidates.theirs or candidates.ours).ids)

    def _nearest(self, new: RecordSet | None, k: int) -> pd.DataFrame:
        if not self.weights:
            return super()._nearest(new, k)
        ours, theirs, found = self._candidates(new, self._known if new else None)
        return neighbour_table(found.first(k), ours.ids, (theirs or ours).ids)

    @property
    def _adds_columns(self) -> bool:
        return True

    def _added(self, new: RecordSet | None) -> pd.DataFrame:
        """The record to keep is the one with the fewest empty cells, and of those the first."""
        with self._budget():
            (ours, theirs, _), links = self._links(new, None)
        entities = pd.Series(pd.factorize(links.entities[: len(ours)])[0] + 1)
        kept = pd.Series(ours.filled_cells).groupby(entities).idxmax()
        added = pd.DataFrame({"entity": entities, "keep": entities.index.isin(kept)})
        if not theirs:
            return added
        pairs = pd.DataFrame(
            {"match": theirs.ids[links.second].astype(object), "distance": links.distances}, links.first
        )
        return added.join(pairs[~pairs.index.duplicated()])

    def _links(self, new: RecordSet | None, against: RecordSet | None) -> tuple[Candidates, Links]:
        if self.refusal:
            raise InputError(self.refusal)
        for given, studied in (new, self.queries or self._known), (against, self._known):
            if given and len(given) > MOST_GROWTH * len(studied):
                log.warning(
                    f"The threshold was chosen among {len(studied):,} records, and these are {len(given):,}. "
                    "Expect more false matches than the study found, and check some."
                )
        ours, theirs, found = candidates = self._candidates(new, against)
        return candidates, links_within(found, self.threshold, len(theirs or ours), not theirs, self.one_to_one)

    def _candidates(self, new: RecordSet | None, against: RecordSet | None) -> Candidates:
        ours, theirs = new or self.queries or self._known, against or (self._known if self.queries else None)
        if self.queries:
            (queries, rows), (searched, columns) = self.queries.joined_by(new), self._known.joined_by(against)
            collection = as_collection(queries, searched)
        else:
            searched, rows = self._known.joined_by(RecordSet.stacked([ours, theirs]) if theirs else new)
            collection, (rows, columns) = (
                as_collection(searched),
                np.split(rows, [len(ours)]) if theirs else (rows, rows),
            )
        with telling_recall():
            found = replace(self._finder_for(collection), threshold=self.threshold).candidates(collection).of(rows)
        places = np.full(len(searched), -1)
        places[columns] = np.arange(len(columns))
        indices = places[found.indices]
        return Candidates(ours, theirs, Neighbours.ordered(np.where(indices < 0, np.inf, found.distances), indices))

    def _finder_for(self, collection: Collection) -> Finder:
        if self.weights:
            return replace(Finder.for_weights(collection, self.seed), weights=self.weights)
        if len(collection.data) == len(self._known) + len(self.queries or ()):
            return self._finder
        return Finder.fitted(self.measures, collection.data.take(np.arange(len(collection.data))), self.seed)
