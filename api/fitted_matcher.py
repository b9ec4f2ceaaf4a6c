"""A measure of matches at work, with the study's threshold. Users keep their pickles.

Local scaling and `auto` judge a pair by the pairs around it, and TF-IDF by how rare its terms are. A few new records
cannot show either. So they are searched among the study's own, and only their pairs are given.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from simlab.api.fitted import neighbour_table
from simlab.api.fitted_search import FittedSearch
from simlab.api.inputs import Given
from simlab.data.answers.known import NOTHING
from simlab.data.answers.obeyed import Obeyed
from simlab.data.collection import Collection
from simlab.data.pairs import pair_numbers
from simlab.data.record_set import RecordSet, as_collection
from simlab.lib import InputError, count, listing, log
from simlab.similarities.catalogue.grams import TfidfChars
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.finder import Finder
from simlab.similarities.links import Links, links_within
from simlab.similarities.measure import Measure
from simlab.similarities.recall import telling_recall

MUCH_LONGER = 1.5
"""A list of so many times the study's records."""
NEAR_COPY = 0.1
"""Within this distance by TF-IDF, two texts are one record in two forms."""


class Searched(NamedTuple):
    ours: RecordSet
    theirs: RecordSet | None
    """None if ours are matched among themselves."""
    found: Neighbours
    measure: Measure
    """As it was fitted for the search."""


@dataclass(eq=False, repr=False, kw_only=True)
class FittedMatcher(FittedSearch):
    """With weights, it is `auto`, and has no measures."""

    threshold: float
    precision: float | None
    chosen_among: int
    """What the study measured on held-out entities or in an audit, and among how many searched records."""
    for_longer: list[float] = field(default_factory=list)
    """As in a Threshold."""
    weights: dict[str, float] = field(default_factory=dict)
    one_to_one: bool = False
    refusal: str = ""
    """Why the threshold must not be used, if the precision that was asked for is out of reach."""
    answered: Obeyed | None = None
    """The answers that it obeys, wherever it meets their records."""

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
        for each in filter(None, (ours, theirs)):
            each.require_distinct_ids()
        with self._budget():
            candidates, links = self._links(ours, theirs)
        return links.table(candidates.ours.ids, (candidates.theirs or candidates.ours).ids)

    def _nearest(self, new: RecordSet | None, k: int) -> pd.DataFrame:
        if not self.weights:
            return super()._nearest(new, k)
        ours, theirs, found, _ = self._candidates(new, self._known if new else None, self.threshold)
        return neighbour_table(found.first(k), ours.ids, (theirs or ours).ids)

    @property
    def _adds_columns(self) -> bool:
        return True

    def _added(self, new: RecordSet | None) -> pd.DataFrame:
        """The record to keep is the one with the fewest empty cells, and of those the first."""
        with self._budget():
            (ours, theirs, *_), links = self._links(new, None)
        entities = pd.Series(pd.factorize(links.entities[: len(ours)])[0] + 1)
        kept = pd.Series(ours.filled_cells).groupby(entities).idxmax()
        added = pd.DataFrame({"entity": entities, "keep": entities.index.isin(kept)})
        if not theirs:
            return added
        pairs = pd.DataFrame(
            {"match": theirs.ids[links.second].astype(object), "distance": links.distances}, links.first
        )
        return added.join(pairs[~pairs.index.duplicated()])

    def _links(self, new: RecordSet | None, against: RecordSet | None) -> tuple[Searched, Links]:
        if self.refusal:
            raise InputError(self.refusal)
        threshold = self._threshold_for(new, against)
        ours, theirs, found, _ = candidates = self._candidates(new, against, threshold)
        if (new or against) and any(each.local_scaling for each in self.measures):
            found = self._without_strangers(candidates, threshold)
        known = self.answered.among(ours, theirs) if self.answered else NOTHING
        links = links_within(found, threshold, len(theirs or ours), not theirs, self.one_to_one, known)
        if len(known.pairs):
            pairs = pair_numbers(links.first, links.second + (len(ours) if theirs else 0))
            confirmed = np.isin(pairs, known.pairs[known.same]).sum()
            log.info(f"Of the {count(len(pairs), 'pair')} that match, the answers confirm {confirmed:,}.")
        return candidates, links

    def _threshold_for(self, new: RecordSet | None, against: RecordSet | None) -> float:
        """The false matches of a record grow with the number of others that it meets."""
        met = against or (None if self.queries else new) or self._known
        if (growth := len(met) / self.chosen_among) < MUCH_LONGER:
            return self.threshold
        said = f"The threshold was chosen among {self.chosen_among:,} records, and these are {len(met):,}."
        if self.precision is None:
            log.warning(f"{said} Expect more false matches. Check some pairs.")
            return self.threshold
        if not self.for_longer:
            expected = self.precision / (self.precision + growth * (1 - self.precision))
            fall = f", and perhaps no more than {expected:.2f}" if self.precision < 1 else ""
            log.warning(f"{said} Expect a precision under the study's {self.precision:.3f}{fall}. Check some pairs.")
            return self.threshold
        threshold = min(self.threshold, self.for_longer[min(math.ceil(math.log2(growth)), len(self.for_longer)) - 1])
        log.warning(
            f"{said} For the precision that you asked for, the threshold is {threshold:.3g} in place of "
            f"{self.threshold:.3g}, which finds fewer matches. That is an estimate, so check some pairs."
        )
        return threshold

    def _without_strangers(self, candidates: Searched, threshold: float) -> Neighbours:
        """Local scaling brings together two records that are like no other, however unlike each other they are.

        So no new pair may be farther apart, before scaling, than the farthest that matches among the study's records.
        """
        farthest = self._unscaled(self._candidates(None, None, self.threshold), self.threshold).max(initial=0)
        distances = candidates.found.distances.copy()
        taken = distances <= threshold
        distances[taken] = np.where(self._unscaled(candidates, threshold) > farthest, np.inf, distances[taken])
        return Neighbours.ordered(distances, candidates.found.indices)

    def _unscaled(self, candidates: Searched, threshold: float) -> np.ndarray:
        """The distances of the pairs within the threshold."""
        ours, theirs, found, measure = candidates
        if not (taken := found.distances <= threshold).any():
            return np.empty(0)
        (rows, first), (columns, second) = (
            np.unique(each, return_inverse=True) for each in (np.nonzero(taken)[0], found.indices[taken])
        )
        left, right = (encoded(measure, each.measured) for each in (ours.take(rows), (theirs or ours).take(columns)))
        return Space(measure, left, right).paired(first, second)

    def _candidates(self, new: RecordSet | None, against: RecordSet | None, threshold: float) -> Searched:
        ours, theirs = new or self._dataset, against or (self._known if self.queries else None)
        if self.queries:
            (queries, rows), (searched, columns) = _among(self.queries, new), _among(self._known, against)
            collection = as_collection(queries, searched)
        else:
            both = RecordSet.stacked([ours, theirs]) if theirs else new
            searched, rows = _among(self._without_twins(both), both)
            rows, columns = np.split(rows, [len(ours)]) if theirs else (rows, rows)
            collection = as_collection(searched)
        lacks_fields = collection.fields is not None and not len(collection.fields.columns)
        if self.weights and lacks_fields and (names := self._reader().schema.measured)[1:]:  # type: ignore[union-attr]
            raise InputError(f"{self.name} compares each column. Give a table with {listing(names)}.")
        finder = replace(self._finder_for(collection, is_new=bool(new or against)), threshold=threshold)
        with telling_recall():
            found = finder.candidates(collection).of(rows)
        places = np.full(len(searched), -1)
        places[columns] = np.arange(len(columns))
        indices = places[found.indices]
        found = Neighbours.ordered(np.where(indices < 0, np.inf, found.distances), indices)
        return Searched(ours, theirs, found, finder.measures[0])

    def _without_twins(self, new: RecordSet | None) -> RecordSet:
        """The study's records, less any that are among the new ones in a slightly other form.

        Such a twin would be its record's nearest, and so make its true matches seem far.
        """
        known = self._known
        if not (new and len(new) < len(known) and known.fields is not None):
            return known
        collection = as_collection(known, new)
        distances = Finder.fitted([TfidfChars()], collection.data.records, self.seed).nearest(collection, 1).distances
        is_copied = np.isin(np.arange(len(known)), known.joined_by(new)[1])  # Its copy takes its row.
        return known.take(np.flatnonzero((distances[:, 0] > NEAR_COPY) | is_copied))

    def _finder_for(self, collection: Collection, is_new: bool) -> Finder:
        """A measure on text learns the new terms. Any other keeps the study's scales, on which the threshold lies."""
        if self.weights:
            return replace(Finder.for_weights(collection, self.seed), weights=self.weights)
        if is_new and collection.data.kind.name == "text":
            return Finder.fitted(self.measures, collection.data.records, self.seed)
        return self._finder


def _among(known: RecordSet, new: RecordSet | None) -> tuple[RecordSet, np.ndarray]:
    """The records to search, and the rows of the new ones. As many as the study had need no company."""
    return (new, np.arange(len(new))) if new and len(new) >= len(known) else known.joined_by(new)
