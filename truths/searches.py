"""What the truths of searches share: each query is looked up in a collection."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.similarities.catalogue.customs import Customs
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.measure import Measure
from simlab.similarities.search import MOST_SECONDS, NeighbourSearch
from simlab.truths.judged import Judged

DEPTH = 1000
"""As in TREC, a query's results end here."""
RIVAL_SECONDS = 60


class Searches(Judged[Neighbours]):
    """What is observed is each query's nearest records."""

    on_text: ClassVar[tuple[str, ...]]
    """The standard rivals there."""
    queries: np.ndarray

    def __init__(self, collection: Collection, data: Data) -> None:
        super().__init__(data)
        self.collection = collection

    @property
    def customs(self) -> Customs:
        return Customs(self.on_text) if self.data.kind.name == "text" else super().customs

    def unsuited(self, measure: Measure) -> str | None:
        return None if measure._only_searches and not measure.uses_labels else super().unsuited(measure)

    @property
    def search(self) -> NeighbourSearch:
        return NeighbourSearch(max(DEPTH, self.chosen.cutoff), self.collection.within, self.seed)

    def observe_rows(self, measure: Measure, rows: np.ndarray, optional: bool) -> Neighbours:
        search = replace(self.search, most_seconds=RIVAL_SECONDS if optional else MOST_SECONDS)
        if self.collection.within:  # Every record is a query there.
            return Neighbours(*(each[self.queries] for each in search.nearest(measure, rows, rows)))
        return search.nearest(measure, rows[self.queries], rows[self.collection.searched])
