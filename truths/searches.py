"""What the truths of searches share: each query is looked up in a collection."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, TypeVar

import numpy as np
import pandas as pd
from msgspec import structs

from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.data.leaks.giveaway import Giveaway
from simlab.data.leaks.of_pairs import of_key
from simlab.similarities.catalogue.customs import Customs
from simlab.similarities.finder import Finder
from simlab.similarities.measure import Measure
from simlab.similarities.recall import kept_recall, noting_recalls
from simlab.truths.design import Evaluated
from simlab.truths.judged import Judged
from simlab.truths.truth import READING, SEALING, VERDICTS, names

T = TypeVar("T")
RIVAL_SECONDS = 60
"""By a measure's rough cost, and not by the clock."""
MOST_SCORED, SCORED_DEPTH = 300, 30
"""A scorer takes so many cases, and puts so many of each query's nearest in a new order."""


class Searches(Judged[T]):
    settings = names(READING, VERDICTS, SEALING, "against")
    searches = joins_records = True
    on_text: ClassVar[tuple[str, ...]]
    """The standard rivals there."""

    def __init__(self, collection: Collection, data: Data) -> None:
        super().__init__(data)
        self.collection = replace(collection, data=data)

    def record_id(self, row: int) -> tuple[str, str]:
        return ("record", str(self.data.ids[row])) if self._are_numbered else super().record_id(row)

    @cached_property
    def _are_numbered(self) -> bool:
        """Whether the records have no ids of their own, and are known by their places in their sets."""
        has_column = any(schema.id_column for schema in self.data.schemas)
        return not has_column and all(ids.equals(pd.RangeIndex(len(ids))) for ids in self.collection.ids)

    @property
    def shown(self) -> Data:
        """Texts that were joined from columns are shown by their columns, if both sets have the same."""
        fields, schemas = self.collection.fields, self.data.schemas
        is_whole = fields is not None and all(len(each.measured) == fields.shape[1] > 1 for each in schemas)
        return replace(self.data, records=fields) if is_whole and fields is not None else self.data

    @property
    def cells_digest(self) -> object:
        """Where `auto` reads each column, what it finds depends on these as well as on the joined texts."""
        fields = self.collection.fields
        return None if fields is None else (list(fields), pd.util.hash_pandas_object(fields).to_numpy())

    @property
    def is_text(self) -> bool:
        return self.data.kind.name == "text"

    @property
    def customs(self) -> Customs:
        return Customs(self.on_text) if self.is_text else super().customs

    @property
    def n_distances(self) -> int:
        return len(self.collection.queries) * len(self.collection.searched)

    def evaluate_measure(self, measure: Measure, data: Data) -> Evaluated:
        with noting_recalls() as recalls:
            found = super().evaluate_measure(measure, data)
        return structs.replace(found, kept=found.kept | kept_recall(recalls))

    def nearest(self, measure: Measure, data: Data, queries: np.ndarray, k: int) -> np.ndarray:
        """A row for each query, of places among the searched records. Their order says nothing of the truth."""
        blocks = Finder(measures=[measure], seed=self.seed).search(replace(self.collection, data=data), queries, k)
        return np.concatenate([found.first(k).indices for _, (found,) in blocks])

    def giveaways(self) -> dict[str, Giveaway]:
        """Records that are equal in a column are taken as a pair."""
        table, found = self.data.records if self.collection.fields is None else self.collection.fields, {}
        for name, column in table.items() if isinstance(table, pd.DataFrame) and table.shape[1] > 1 else ():
            codes = pd.factorize(column)[0]
            codes = np.where((codes < 0) | (column == "").to_numpy(), len(codes) + np.arange(len(codes)), codes)
            found[str(name)] = of_key(column, *self.pairs_sharing(codes))
        is_alone = sum(each.errors == 0 for each in found.values()) == 1  # Several may be the fields of exact copies.
        return {name: replace(each, recodes=each.recodes and is_alone) for name, each in found.items()}

    @abstractmethod
    def pairs_sharing(self, codes: np.ndarray) -> tuple[int, int, int]:
        """Given a number for each record: the true pairs that share one, all pairs that do, and all true pairs."""

    def count_sharing(self, codes: np.ndarray, queries: np.ndarray) -> int:
        """The pairs of one of these queries and another record of the collection that share their number."""
        return int(self.collection.others_within(codes)[queries].sum())

    def too_slow(self, measure: Measure) -> bool:
        return self.n_distances * measure._rough_seconds(self.data.records) > RIVAL_SECONDS
