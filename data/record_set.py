"""Records with their ids, as a fitted measure holds them and reads them. Users' pickles hold these."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlab.data.collection import Collection, are_blank, fields_of, texts_of
from simlab.data.data import Data
from simlab.data.kinds.kind import Records, kind_of
from simlab.data.tidy.ids import require_distinct


@dataclass(frozen=True, eq=False)
class RecordSet:
    records: Records
    ids: pd.Index
    fields: pd.DataFrame | None = None
    """The columns that each text was joined from."""
    empty: np.ndarray | None = None
    """Which records hold nothing, where they do not show it themselves, as the rows of a matrix do not."""

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def of_fields(cls, table: pd.DataFrame, ids: pd.Index) -> "RecordSet":
        texts = np.array(texts_of(fields := fields_of(table)), object)
        return cls(texts, ids, fields)

    @classmethod
    def sets_of(cls, collection: Collection) -> list["RecordSet"]:
        is_blank = np.isin(np.arange(len(collection.data)), collection.blanks)
        every = cls(collection.data.records, collection.ids[0], collection.fields, is_blank)
        parts = zip((collection.queries, collection.searched), collection.ids, strict=False)
        return [every._part(rows, ids) for rows, ids in parts]

    @classmethod
    def stacked(cls, sets: Sequence["RecordSet"]) -> "RecordSet":
        if len(sets) == 1:
            return sets[0]
        tables = [each.fields for each in sets if each.fields is not None]
        fields = pd.concat(tables, join="inner", ignore_index=True) if tables else None
        ids = pd.Index(np.concatenate([each.ids.to_numpy(object) for each in sets]))
        is_blank = np.concatenate([each.is_blank for each in sets])
        return cls(_stacked([each.records for each in sets]), ids, fields, is_blank)

    @property
    def measured(self) -> Records:
        """A copy of the records, as a measure gets them."""
        return Data.of(self.records).take(np.arange(len(self)))

    @property
    def is_blank(self) -> np.ndarray:
        return are_blank(self.records) if self.empty is None else self.empty

    @property
    def filled_cells(self) -> np.ndarray:
        if self.fields is not None:
            return np.asarray((self.fields != "").sum(axis=1))
        return np.asarray(
            self.records.notna().sum(axis=1) if isinstance(self.records, pd.DataFrame) else [1] * len(self)
        )

    def require_distinct_ids(self) -> None:
        require_distinct("the new records", self.ids[self.ids.duplicated()].tolist())

    def take(self, rows: np.ndarray) -> "RecordSet":
        return self._part(rows, self.ids[rows])

    def _part(self, rows: np.ndarray, ids: pd.Index) -> "RecordSet":
        fields = None if self.fields is None else self.fields.take(rows).reset_index(drop=True)
        empty = None if self.empty is None else self.empty[rows]
        return RecordSet(kind_of(self.records).select(self.records, rows), ids, fields, empty)

    def joined_by(self, new: "RecordSet | None") -> tuple["RecordSet", np.ndarray]:
        """These records and then the new ones, and the row of each new one. A copy takes the row of its original."""
        if new is None:
            return self, np.arange(len(self))
        both = RecordSet.stacked([self, new])
        copies = Data.of(both.records).copies
        # The second copy among the new records is the second among these.
        ours, theirs = (pd.Series(each) for each in np.split(copies, [len(self)]))
        ours, theirs = (each + len(both) * each.groupby(each).cumcount() for each in (ours, theirs))
        rows = pd.Index(ours).get_indexer(pd.Index(theirs))
        added = np.flatnonzero(rows < 0)
        rows[added] = len(self) + np.arange(len(added))
        return both.take(np.r_[np.arange(len(self)), len(self) + added]), rows


def as_collection(*sets: RecordSet) -> Collection:
    both = RecordSet.stacked(sets)
    blanks = np.flatnonzero(both.is_blank)
    return Collection(data=Data.of(both.records), ids=[each.ids for each in sets], fields=both.fields, blanks=blanks)


def _stacked(parts: Sequence[Records]) -> Records:
    if not isinstance(first := parts[0], pd.DataFrame):
        joined = np.concatenate(parts)
        return joined.view(first.dtype) if first.dtype.metadata else joined
    tables, dtypes = list(map(pd.DataFrame, parts)), {}
    for name, dtype in first.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            levels = dict.fromkeys(level for table in tables for level in table[name].cat.categories)
            dtypes[name] = pd.CategoricalDtype(pd.Index(list(levels), dtype="object"), dtype.ordered)
    return pd.concat([table.astype(dtypes) for table in tables], ignore_index=True)
