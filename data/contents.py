"""What a reader gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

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
    """The places of the rows that were left out before any was typed, such as totals."""
    schema: Schema | None = None
    """Where records that are no table were made from one."""
    indices: range | None = None
    """Where a file numbers its features and leaves out those that are 0: their numbers."""

    @property
    def places(self) -> np.ndarray:
        """Each record's number, in which those rows still count."""
        return np.delete(np.arange(len(self.records) + len(self.summaries)), list(self.summaries))

    def without(self, rows: ArrayLike) -> "Contents":
        """The others keep their places."""
        kept, labels, records = np.delete(np.arange(len(self.records)), rows), self.labels, self.records  # type: ignore[arg-type]
        return replace(
            self,
            records=records.iloc[kept].reset_index(drop=True) if isinstance(records, pd.DataFrame) else records[kept],
            labels=labels[kept] if isinstance(labels, np.ndarray) and len(labels) == len(records) else labels,
            lines=None if self.lines is None else self.lines[kept],
            names=None if self.names is None else self.names[kept],
            roles=None if self.roles is None else self.roles.iloc[kept],
            summaries=(*self.summaries, *np.delete(self.places, kept).tolist()),
        )

    @classmethod
    def in_memory(cls, given: object) -> "Contents":
        """Records without labels. An index other than pandas' default gives their ids."""
        index = given.index if isinstance(given, pd.DataFrame | pd.Series) else None
        has_ids = index is not None and not index.equals(pd.RangeIndex(len(index)))
        return cls(as_records(given), names=np.asarray(index) if has_ids else None)


def as_one(sets: Sequence[Contents]) -> Contents:
    """Without labels, a training and a test set are one, and their rows are numbered in turn."""
    if len(sets) == 1:
        return sets[0]
    parts, names = [each.records for each in sets], [each.names for each in sets if each.names is not None]
    tables = [each for each in parts if isinstance(each, pd.DataFrame)]
    records = pd.concat(tables, ignore_index=True) if tables else np.concatenate(parts)
    labels = sets[0].labels if isinstance(sets[0].labels, str) else None
    ids = np.concatenate(names) if names else None
    return replace(sets[0], records=records, labels=labels, lines=None, names=ids, roles=None)
