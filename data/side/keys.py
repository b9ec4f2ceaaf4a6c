"""What a side file's ids may stand for in a dataset: a column, the records' own names, or the numbers of their rows."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ROW_NUMBERS
from simlab.data.side.table import UNNAMED
from simlab.data.tidy.checks import ID_NAME
from simlab.data.tidy.ids import IdIndex, is_index, spelled
from simlab.data.tidy.table import matches, stacked
from simlab.lib import InputError, unknown

SEARCH_ID = re.compile(r"(?i)[qp]id|(doc|document|query|topic) ?(id|no)")
NAMES = "names"
"""What `id=` takes for the names that came with the records, such as those of their files."""
HEAD, LONGEST, MOST_KEYS = 50, 300, 20


class Rank(IntEnum):
    """Of two keys that both fit, the one of lower rank serves."""

    CALLED_ID = 0
    OTHER_COLUMN = 1
    ROW_NUMBER = 2


@dataclass(frozen=True, eq=False)
class Key:
    """One id for each record."""

    name: str
    """As `id=` takes it. The records' own names have none."""
    rank: Rank
    values: np.ndarray | pd.Series

    @cached_property
    def ids(self) -> np.ndarray:
        return spelled(self.values)

    @cached_property
    def index(self) -> IdIndex:
        return IdIndex(self.ids)

    @property
    def column(self) -> str | None:
        return self.name if self.name and self.name not in ROW_NUMBERS else None

    @cached_property
    def is_position(self) -> bool:
        """Whether it numbers the rows. pandas and R write such an index unasked, and anew after any sorting."""
        is_unnamed = bool(UNNAMED.fullmatch(self.name) or self.name.casefold() == "index")
        return self.rank == Rank.ROW_NUMBER or (is_unnamed and is_index(self.ids))

    def found(self, ids: np.ndarray) -> int:
        return int((self.index.find(ids) >= 0).sum())

    def fits(self, ids: np.ndarray) -> bool:
        """Whether it has most of these distinct ids, or they are most of its own."""
        return 2 * self.found(ids) > min(len(ids), len(self.values))

    def __str__(self) -> str:
        if self.name in ROW_NUMBERS:
            return f"row numbers from {ROW_NUMBERS[self.name]}"
        if self.name == "column 1":
            return "the first column"
        return f"column {self.name!r}" if self.name else "names"


@dataclass(frozen=True, eq=False)
class Keys:
    """The keys of one table, or of one folder or array."""

    title: str
    found: Contents
    given: str | None = None
    """What the user wrote after `id=`."""
    may_repeat: Collection[str] = ()
    """The columns to try although their values recur."""
    in_file: bool = True
    """False for records that a program gave. Their rows are then numbered from 0."""

    @cached_property
    def table(self) -> pd.DataFrame:
        return stacked([self.found.records]) if isinstance(self.found.records, pd.DataFrame) else pd.DataFrame()

    @cached_property
    def all(self) -> list[Key]:
        rows = [Key(name, Rank.ROW_NUMBER, self.found.places + first) for name, first in ROW_NUMBERS.items()]
        if self.given == NAMES and self._own_names and NAMES not in self.table:
            return self._own_names
        if self.given:
            chosen = [key.values for key in rows if key.name == self.given]
            if not chosen and len(names := matches(list(self.table.columns), self.given)) != 1:
                raise InputError(
                    f"For id= in {self.title}: {unknown('column', self.given, [*self.table, *ROW_NUMBERS])}"
                )
            return [
                Key(self.given, Rank.CALLED_ID, chosen[0])
                if chosen
                else Key(names[0], Rank.CALLED_ID, self.table[names[0]])
            ]
        return [*self._own_names, *self._columns, *rows]

    def rank_of(self, ids: np.ndarray) -> Rank | None:
        """That of the best key that fits a sample of a column's ids."""
        return next((key.rank for key in sorted(self.all, key=lambda it: it.rank) if key.fits(ids)), None)

    def numbered_otherwise(self, rows: Key, ids: np.ndarray) -> Key | None:
        """Ids such as d7 that hold these numbers too, but not in the order of the rows."""
        for key in (key for key in self.all if key.rank == Rank.CALLED_ID and not key.is_position):
            places = IdIndex([re.sub(r"^\D*(\d+)\D*$", r"\1", each) for each in key.ids]).find(ids)
            if (places >= 0).all() and (places != rows.index.find(ids)).any():
                return key
        return None

    def has(self, cell: str) -> bool:
        return any(key.found(np.array([cell], object)) for key in self.all if key.rank != Rank.ROW_NUMBER)

    @property
    def _own_names(self) -> list[Key]:
        """A file is also known by its name without the ending, and by that with its folder."""
        if self.found.names is None:
            return []
        names = spelled(self.found.names)
        stems = np.array([re.sub(r"\.[A-Za-z]{3,4}$", "", name) for name in names], object)
        if (stems == names).all():
            return [Key("", Rank.CALLED_ID, names)]
        paths = [spelled(self.found.labels) + "/" + names] if isinstance(self.found.labels, np.ndarray) else []
        return [Key("", Rank.CALLED_ID, each) for each in (names, stems, *paths)]

    @property
    def _columns(self) -> list[Key]:
        keys, head = [], self.table.head(HEAD).to_numpy(object)
        for name, cells in zip(self.table.columns, head.T, strict=True):
            if is_id_name(name) and not isinstance(cells[0], list | frozenset | np.ndarray):
                keys.append(Key(name, Rank.CALLED_ID, self.table[name]))
            elif (len(keys) < MOST_KEYS or name in self.may_repeat) and _may_be_ids(cells, name in self.may_repeat):
                key = Key(name, Rank.OTHER_COLUMN, self.table[name])
                keys += [key] if name in self.may_repeat or not key.index.repeated else []
        return keys


def is_id_name(name: str) -> bool:
    return bool(ID_NAME.search(name) or SEARCH_ID.fullmatch(name))


def _may_be_ids(cells: np.ndarray, may_repeat: bool) -> bool:
    """From a column's first cells. Fractions are measurements, but 1.270 may be a whole number."""
    present = cells[~pd.isna(cells)]
    if not all(isinstance(cell, str | int | float | np.number) for cell in present):
        return False
    texts = list(filter(None, map(str, present)))
    if not may_repeat and len(set(texts)) < len(texts):
        return False
    fractions = sum(
        bool(re.fullmatch(r"(?![1-9]\d{0,2}[.,]\d{3}$)-?\d*[.,]\d*[1-9]\d*(e-?\d+)?", text)) for text in texts
    )
    return 2 * fractions < len(texts) and max(map(len, texts)) <= LONGEST
