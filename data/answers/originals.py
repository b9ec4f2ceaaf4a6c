"""A collection's records as their files have them. Questions show these, and answers are tied to them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simlab.data.collection import Collection
from simlab.data.pairs import pair_rows
from simlab.data.side.keys import Key, Keys
from simlab.data.tidy.ids import spelled
from simlab.data.tidy.table import matches


@dataclass(frozen=True, eq=False, kw_only=True)
class Originals:
    """A `row` is one of the collection's dataset, in which any second set follows the first."""

    collection: Collection
    sets: Sequence[Keys]
    keys: Sequence[Key]
    """For each set, what names its records in the file of answers."""
    dropped: Sequence[str]
    """The words of --drop."""

    @cached_property
    def ids(self) -> np.ndarray:
        return np.concatenate([key.ids for key in self.keys])

    def ids_of(self, pair: int) -> list[str]:
        return list(self.ids[pair_rows([pair])[0]])

    def as_given(self, row: int) -> dict[str, object]:
        """Every column, and the record's id if no column holds that."""
        side, place = self._place(row)
        cells = dict(zip(self._tables[side].columns, self._cells(row), strict=True))
        own_id = self.collection.ids[side][place : place + 1].tolist()[0]
        return cells if self.keys[side].column else {"id": own_id} | cells

    def shown(self, row: int) -> dict[str, str]:
        """As text, without its id and the columns that were dropped."""
        side = self._place(row)[0]
        names = list(self._tables[side].columns)
        hidden = {self.keys[side].column, *(name for each in self.dropped for name in matches(names, each))}
        return {name: text for name, text in zip(names, self._texts(row), strict=True) if name not in hidden}

    def checks(self, pairs: ArrayLike) -> list[str]:
        """For each pair, a short hash of both records. It is stored in users' files, so it must never change.

        It ignores letter case, spacing, empty cells and the order of the columns. The letter at its start keeps a
        spreadsheet from taking it for a number.
        """
        rows = pair_rows(pairs).tolist()
        texts = {row: "\t".join(sorted(filter(None, map(str.casefold, self._texts(row))))) for row in np.unique(rows)}
        both = ("\n".join(sorted([texts[a], texts[b]])).encode(errors="replace") for a, b in rows)
        return [f"h{hashlib.sha256(each).hexdigest()[:8]}" for each in both]

    def _place(self, row: int) -> tuple[int, int]:
        """Its set, and its place in that."""
        first = len(self.collection.queries)
        return (0, row) if row < first else (1, row - first)

    def _cells(self, row: int) -> list[object]:
        side, place = self._place(row)
        return [column.iloc[place : place + 1].tolist()[0] for _, column in self._tables[side].items()]

    def _texts(self, row: int) -> list[str]:
        """A cell that is no plain value, such as a series, is spelled out."""
        cells = [it if pd.api.types.is_scalar(it) else _spelled_out(it) for it in self._cells(row)]
        return list(spelled(np.array(cells, object)))

    @cached_property
    def _tables(self) -> list[pd.DataFrame]:
        """Records that are no table make one column."""
        return [
            each.table if len(each.table) else pd.Series(list(each.found.records), dtype=object).to_frame("record")
            for each in self.sets
        ]


def _spelled_out(cell: object) -> str:
    if isinstance(cell, set | frozenset):
        return " ".join(sorted(map(str, cell)))
    return " ".join(map(str, cell.ravel().tolist())) if isinstance(cell, np.ndarray) else str(cell)
