"""What a reader gives."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Records, as_records
from simlab.data.schema import Schema


@dataclass(frozen=True, eq=False)
class Contents:
    """One set of records as a file holds them. A reader gives one, or a training and a test set."""

    records: Records
    labels: np.ndarray | str | None = None
    """The labels themselves or, for a table, the column that holds them unless the user names another."""
    notes: tuple[str, ...] = ()
    separator: str | None = None
    family: str | None = None
    lines: np.ndarray | None = None
    """The line of the file, or row of the sheet, on which each record starts."""
    aside: tuple[str, ...] = ()
    """The columns that the file itself marks as not to be measured."""
    column: str | None = None
    """The column that holds the records, where the file says that just one does."""
    names: np.ndarray | None = None
    """Each record's own id."""
    roles: pd.DataFrame | None = None
    """The other columns of a file of labels, which may name subjects or give the time."""
    summaries: tuple[int, ...] = ()
    """The places of the rows that were left out as no records, such as totals."""
    schema: Schema | None = None
    """Where records that are no table were made from one."""
    indices: range | None = None
    """Where a file numbers its features and leaves out those that are 0: their numbers."""

    @property
    def places(self) -> np.ndarray:
        """Each record's number, in which those rows still count."""
        return np.delete(np.arange(len(self.records) + len(self.summaries)), list(self.summaries))

    @classmethod
    def in_memory(cls, given: object) -> "Contents":
        """Records without labels. An index other than pandas' default gives their ids."""
        index = given.index if isinstance(given, pd.DataFrame | pd.Series) else None
        has_ids = index is not None and not index.equals(pd.RangeIndex(len(index)))
        return cls(as_records(given), names=np.asarray(index) if has_ids else None)
