"""What the truths of searches share: each query is looked up in a collection."""

from dataclasses import replace
from typing import ClassVar, TypeVar

from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.similarities.catalogue.customs import Customs
from simlab.similarities.measure import Measure
from simlab.truths.judged import Judged
from simlab.truths.truth import READING, VERDICTS, names

T = TypeVar("T")
RIVAL_SECONDS = 60
"""By a measure's rough cost, and not by the clock."""


class Searches(Judged[T]):
    settings, searches = names(READING, VERDICTS, "against"), True
    on_text: ClassVar[tuple[str, ...]]
    """The standard rivals there."""

    def __init__(self, collection: Collection, data: Data) -> None:
        super().__init__(data)
        self.collection = replace(collection, data=data)

    @property
    def is_text(self) -> bool:
        return self.data.kind.name == "text"

    @property
    def customs(self) -> Customs:
        return Customs(self.on_text) if self.is_text else super().customs

    @property
    def n_distances(self) -> int:
        return len(self.collection.queries) * len(self.collection.searched)

    def too_slow(self, measure: Measure) -> bool:
        return self.n_distances * measure._rough_seconds(self.data.records) > RIVAL_SECONDS
