"""Side files with a row for each record: labels, and a reference's variables."""

import shlex
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ROW_NUMBERS
from simlab.data.side import refusals
from simlab.data.side.keys import Key, Keys, Rank
from simlab.data.side.table import Table, some
from simlab.data.side.words import is_amount
from simlab.data.tidy.ids import require_distinct, spelled
from simlab.data.tidy.table import matches
from simlab.lib import InputError, count

MOST_TRIED = 12


@dataclass(frozen=True, eq=False)
class Join:
    ours: Key
    theirs: Key
    rows: np.ndarray
    """Each record's row of the side file, or −1."""

    @cached_property
    def found(self) -> int:
        return len(np.unique(self.rows[self.rows >= 0]))

    @property
    def is_by_order(self) -> bool:
        return self.ours.name in ROW_NUMBERS and self.theirs.name in ROW_NUMBERS

    @property
    def rank(self) -> Rank:
        if self.ours.is_position or self.theirs.is_position:
            return Rank.ROW_NUMBER
        is_called = self.ours.rank == self.theirs.rank == Rank.CALLED_ID
        return Rank.CALLED_ID if is_called or self.shares_a_name else Rank.OTHER_COLUMN

    @property
    def shares_a_name(self) -> bool:
        return self.ours.name.casefold() == self.theirs.name.casefold()

    def fits(self, table: Table) -> bool:
        """Ids may lack a few of each other. Numbers of rows that do are off by one."""
        theirs = len(set(self.theirs.ids[~table.likely_gaps(self.theirs.ids)]))
        if self.rank == Rank.ROW_NUMBER:
            return self.found == theirs > 0 or (self.ours.rank != Rank.ROW_NUMBER and self.found == len(self.rows))
        # A column with few values, such as ages, is among any other's numbers by chance.
        may_repeat = self.ours.rank == Rank.CALLED_ID or self.shares_a_name
        return 2 * self.found > min(theirs, len(set(self.ours.ids)) if may_repeat else len(self.rows))

    def said(self, table: Table) -> str:
        """How it was made, and what it left out."""
        said = [f"Joined {table.part(self.found)} in their order."]
        if not self.is_by_order:
            other = "" if self.shares_a_name else f" to the records' {self.ours}"
            said = [f"Joined {table.part(self.found)} by {self.theirs}{other}."]
        if self.found < len(table):
            said.append(f"Left out its {count(len(table) - self.found, 'row')} with no record.")
        if (self.rows < 0).any():
            said.append(f"It has no row for {some(self.ours.ids[self.rows < 0])}.")
        return " ".join(said)

    def cells(self, table: Table) -> pd.DataFrame:
        """A row for each record, without the ids."""
        cells = table.cells[[name for name in table.names if name != self.theirs.column]].reset_index(drop=True)
        exact = {name: "Int64" for name, dtype in cells.dtypes.items() if dtype == np.int64}  # They may get gaps.
        return cells.astype(exact).reindex(self.rows).reset_index(drop=True)


def join_by_record(table: Table, keys: Keys, not_ids: Collection[str] = ()) -> Join:
    """Several records may have one row, as a subject's visits do. `not_ids` are the file's columns with other roles."""
    theirs = _their_keys(table, keys, not_ids)
    keys = replace(keys, may_repeat={*table.names, *keys.table.columns[:2]})
    joins = _fitting(table, [key for key in keys.all if key.rank != Rank.ROW_NUMBER], theirs)
    if not any(join.rank == Rank.CALLED_ID and join.found == len(table) for join in joins):
        joins += _fitting(table, [key for key in keys.all if key.rank == Rank.ROW_NUMBER], theirs)
    joins = _best(joins)
    shared = {key.name.casefold() for key in keys.all} & {key.name.casefold() for key in theirs}
    we_have_ids, they_have_ids = (any(_names_records(key, shared) for key in each) for each in (keys.all, theirs))
    if joins and joins[0].rank == Rank.ROW_NUMBER and we_have_ids and they_have_ids:
        joins = joins if "id" in table.file.said or keys.given else []  # An index is no cure for ids that do not meet.
    elif not joins and not they_have_ids and not _could_have_met(table, keys, theirs):
        joins = _in_order(table, keys)
    if not joins:
        raise _unjoined(table, keys, theirs)
    if joins[1:]:
        raise refusals.stop(table, [_words(table, keys, each) for each in joins])
    join = joins[0]
    require_distinct(table.file, join.theirs.index.repeated)
    is_unasked = join.ours.rank == Rank.ROW_NUMBER and join.theirs.column and not table.file.in_memory
    if is_unasked and (other := keys.numbered_otherwise(join.ours, join.theirs.ids)):
        raise refusals.numbers_or_ids(table, keys, other, f"write {_words(table, keys, join)}")
    return join


def _their_keys(table: Table, keys: Keys, not_ids: Collection[str]) -> list[Key]:
    said = table.file.word("id")
    given = said if said in ROW_NUMBERS or not said else table.named(said, "id")[0]
    names = [name for name in table.names if name not in not_ids or name == given]
    cells = pd.DataFrame({name: _without_gaps(table, name) for name in names}, table.cells.index)
    side = Keys(str(table.file), Contents(cells), given or None, may_repeat=set(keys.table.columns))
    return [key for key in side.all if key.rank != Rank.ROW_NUMBER]


def _without_gaps(table: Table, name: str) -> pd.Series:
    """A word such as NA that recurs among ids is no repeated id."""
    cells = table.cells[name]
    again = cells[cells.duplicated()].drop_duplicates() if cells.nunique() > len(cells) / 2 else cells[:0]
    return cells.astype(object).mask(cells.isin(again[table.likely_gaps(spelled(again))]))


def _fitting(table: Table, ours: list[Key], theirs: list[Key]) -> list[Join]:
    """In wide tables, only columns of one name and the likeliest few are tried."""
    likeliest = (sorted(each, key=lambda key: key.rank)[:MOST_TRIED] for each in (ours, theirs))
    by_name = {key.name.casefold(): key for key in theirs}
    pairs = [
        *((key, by_name[key.name.casefold()]) for key in ours if key.name.casefold() in by_name),
        *product(*likeliest),
    ]
    return [join for a, b in dict.fromkeys(pairs) if (join := Join(a, b, b.index.find(a.ids))).fits(table)]


def _best(joins: list[Join]) -> list[Join]:
    """Those of the best rank that give different rows, and any that join more, unless by the file's own index."""
    rank = min((join.rank for join in joins), default=None)
    most = max((join.found for join in joins if join.rank == rank), default=0)
    kept = [it for it in joins if it.rank == rank or (it.found > most and not it.theirs.is_position)]
    distinct: dict[bytes, Join] = {}
    for join in sorted(kept, key=lambda it: (it.rank, not it.shares_a_name)):
        distinct.setdefault(join.rows.tobytes(), join)
    return list(distinct.values())


def _names_records(key: Key, shared: Collection[str]) -> bool:
    """Whole numbers that all differ may well be measurements, unless they are called ids or both files have them."""
    if key.is_position or (key.rank != Rank.CALLED_ID and key.index.repeated):
        return False
    is_called = key.rank == Rank.CALLED_ID or key.name.casefold() in shared
    return is_called or not all(map(is_amount, key.ids[:100]))


def _could_have_met(table: Table, keys: Keys, theirs: list[Key]) -> bool:
    """Whether the records have a column of ids, and the file has one too, or a column of that name."""
    ours = [key for key in keys.all if not (key.is_position or key.index.repeated)]
    return bool(ours) and (
        any(not key.is_position for key in theirs) or any(matches(table.names, it.name) for it in ours)
    )


def _in_order(table: Table, keys: Keys) -> list[Join]:
    """If it has a row for each record, or for each row of the dataset's file."""
    places, numbers = keys.found.places, Key("row0", Rank.ROW_NUMBER, np.arange(len(table)))
    ours = replace(numbers, values=places)
    if len(table) == len(places):
        return [Join(ours, numbers, np.arange(len(table)))]
    return [Join(ours, numbers, places)] if len(table) == len(places) + len(keys.found.summaries) else []


def _words(table: Table, keys: Keys, join: Join) -> str:
    if table.file.in_memory:
        return f"give both a column called id, from its {join.theirs} and the records' {join.ours}"
    theirs = table.file.saying({"id": [table.typed_as(join.theirs.name) if join.theirs.column else join.theirs.name]})
    if not join.ours.name or join.ours.name == keys.given or not keys.in_file:
        return theirs.words
    return f"--dataset {shlex.quote(f'{keys.title}:id={join.ours.name}')} {theirs.words}"


def _unjoined(table: Table, keys: Keys, theirs: list[Key]) -> InputError:
    def shown(candidates: list[Key]) -> str:
        named = sorted((key for key in candidates if not key.is_position), key=lambda key: key.rank)
        return some(named[0].ids[:3]) if named else "none"

    said = [
        f"No column of {table.file} holds the records' ids.",
        f"{keys.title} has {shown(keys.all)}, and {table.file} has {shown(theirs)}.",
        "Give both a column called id, spelled alike, and add --transpose if the records are the dataset's columns.",
    ]
    for join in [] if table.file.in_memory else _in_order(table, keys):
        said.append(f"If its rows are in the records' order, write {_words(table, keys, join)}.")
    return InputError(" ".join(said))
