"""A value for each pair of records, and which of its rows is which record of a dataset."""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from simlab.data.data import Data
from simlab.data.tidy.columns import as_text
from simlab.data.tidy.ids import IdIndex, counts_rows
from simlab.lib import InputError, count, listing


@dataclass(frozen=True, eq=False)
class StoredMatrix:
    """A square matrix of finite numbers. It is never changed, so that all copies of a measure can share it."""

    name: str
    values: np.ndarray
    ids: tuple[str, ...] | None = None
    has_diagonal: bool = True
    """False where its file gave none, and 0 stands in for it."""
    has_gaps: bool = False
    """Whether NaN may stand for a pair with no value."""
    has_ids_twice: bool = False
    """Whether its rows and its columns both had the ids."""

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or len(self.values) != self.values.shape[1] or not self.values.size:
            raise InputError(
                f"The matrix {self.name} is not square: it has shape {self.values.shape}. "
                "Give it a row and a column for each record."
            )
        if self.ids and (twice := pd.Index(self.ids).duplicated()).any():
            raise InputError(f"The matrix {self.name} has the id {self.ids[twice.argmax()]!r} twice. Rename one.")
        if not (finite := ~np.isinf(self.values) if self.has_gaps else np.isfinite(self.values)).all():
            i, j = divmod(int(finite.argmin()), len(self))
            pair = f"{self.ids[i]} and {self.ids[j]}" if self.ids else f"row {i + 1}, column {j + 1}"
            raise InputError(
                f"The matrix {self.name} has {'no value' if np.isnan(self.values[i, j]) else 'an infinite value'} "
                f"for {pair}. Give a number for every pair, or for all of one triangle."
            )

    def __len__(self) -> int:
        return len(self.values)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(np.ascontiguousarray(self.values).data).hexdigest() + self.values.dtype.str

    @cached_property
    def numbered(self) -> bool:
        """Whether its ids, if it has any, only count its rows, as R and pandas write when they have no others."""
        return counts_rows([re.sub(r"^[VX]", "", each) for each in self.ids or ()])

    def as_similarity(self) -> "StoredMatrix":
        """Without a diagonal, each record is taken to be as like itself as the most alike pair."""
        if self.has_diagonal:
            return self
        values = self.values.copy()
        np.fill_diagonal(values, -np.inf)
        np.fill_diagonal(values, values.max())
        return StoredMatrix(self.name, values, self.ids)

    def joins_by_id(self, data: Data) -> bool:
        if self.ids is None:
            return False
        return not self.numbered or (data.names is not None and bool((IdIndex(self.ids).find(data.names) >= 0).any()))

    def rows_of(self, data: Data) -> np.ndarray:
        """Each record's row, or −1 if it has none. Either side may have more records, but not both."""
        if not self.joins_by_id(data):
            return self._by_position(data)
        ids = pd.Index(self.ids or ())
        if data.names is None:
            raise InputError(
                f"The matrix {self.name} has the ids {listing(ids, 3)}, but no column of {data.name} has. "
                "Give the dataset a column of the same ids, called id."
            )
        if (twice := pd.Index(data.names).duplicated()).any():
            raise InputError(f"Two records of {data.name} have the id {str(data.names[twice][0])!r}. Rename one.")
        rows = (index := IdIndex(self.ids or ())).find(data.names)
        known = index.find([*data.names, *data.dropped_names])
        if (rows < 0).any() and len(unmatched := ids.delete(known[known >= 0])):
            raise InputError(
                f"The ids do not match. Only {data.name} has {listing(map(repr, data.names[rows < 0].tolist()))}, and "
                f"only the matrix {self.name} has {listing(map(repr, unmatched))}. "
                "Spell them alike, or remove those rows."
            )
        return np.asarray(rows)

    def _by_position(self, data: Data) -> np.ndarray:
        """It has a row for each record that was given, or for each that was kept."""
        if len(self) == len(data):
            return np.arange(len(data))
        if len(self) != sum(data.given):
            raise InputError(
                f"The matrix {self.name} has {count(len(self), 'row')} and no ids, but {data.name} has "
                f"{count(sum(data.given) or len(data), 'record')}. Give both ids, or the same records in one order."
            )
        return data.numbers


def as_stored_matrix(name: str, given: object, has_gaps: bool = False) -> StoredMatrix:
    """From an array, SciPy's condensed form, or a DataFrame whose index or columns hold the ids."""
    try:
        values = np.asarray(given)
        if values.dtype.kind != "f":
            values = values.astype(float, casting="unsafe" if values.dtype == object else "same_kind")
        values = squareform(values) if values.ndim == 1 else values
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The matrix {name} is not a square of numbers: {str(error).rstrip('.')}. Ids go in a DataFrame's index."
        ) from error
    if not isinstance(given, pd.DataFrame) or len(values) != values.shape[1]:
        return StoredMatrix(name, values, has_gaps=has_gaps)
    return with_ids(name, values, index_ids(given.index), index_ids(given.columns), has_gaps)


def index_ids(index: pd.Index) -> list[str] | None:
    """The ids in an index, spelled as a column of them would be. pandas' default index holds none."""
    return None if index.equals(pd.RangeIndex(len(index))) else as_text(pd.Series(list(index))).tolist()


def with_ids(
    name: str, values: np.ndarray, rows: list[str] | None, columns: list[str] | None, has_gaps: bool
) -> StoredMatrix:
    """The columns are put in the rows' order. Where they share no id with the rows, theirs were made up."""
    matrix = StoredMatrix(name, values, tuple(rows or columns or ()) or None, has_gaps=has_gaps)
    if not (rows and columns) or ((order := IdIndex(columns).find(rows)) < 0).all():
        return matrix
    if odd := sorted([*np.array(rows)[order < 0], *np.delete(columns, order[order >= 0])]):
        raise InputError(f"The rows and the columns of the matrix {name} differ in {listing(odd)}. Spell them alike.")
    return replace(matrix, values=values if rows == columns else values[:, order], has_ids_twice=True)
