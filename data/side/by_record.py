"""Side files with a row for each record: labels, and a reference's variables."""

import shlex
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ROW_NUMBERS
from simlab.data.side import refusals
from simlab.data.side.keys import Key, Keys, Rank
from simlab.data.side.table import UNNAMED, Table, some
from simlab.data.tidy.ids import counts_rows
from simlab.lib import InputError, count, joined


@dataclass(frozen=True, eq=False)
class Join:
    ours: Key
    theirs: Key
    rows: np.ndarray
    """Each record's row of the side file, or −1."""

    @property
    def found(self) -> int:
        return len(np.unique(self.rows[self.rows >= 0]))

    @property
    def is_by_order(self) -> bool:
        return self.ours.name in ROW_NUMBERS and self.theirs.name in ROW_NUMBERS

    def said(self, table: Table) -> str:
        """How it was made, and what it left out."""
        how = "in their order" if self.is_by_order else f"by {self.theirs}"
        how += "" if self.is_by_order or self.ours.name == self.theirs.name else f" to the records' {self.ours}"
        lost = [f"Left out its {count(len(table) - self.found, 'row')} with no record."] * (self.found < len(table))
        lost += [f"It has no row for {some(self.ours.ids[self.rows < 0])}."] * bool((self.rows < 0).any())
        return " ".join([f"Joined {table.part(self.found)} {how}.", *lost])


def join_by_record(table: Table, keys: Keys, not_ids: Collection[str] = ()) -> Join:
    """Several records may have one row, as a subject's visits do. `not_ids` are the file's columns with other roles."""
    said = table.file.word("id")
    given = said if said in ROW_NUMBERS or not said else table.named(said, "id")[0]
    cells = table.cells[[name for name in table.names if name not in not_ids or name == given]]
    side = Keys(str(table.file), Contents(cells.reset_index(drop=True)), given or None)
    keys = replace(keys, may_repeat=[*cells.columns, *keys.table.columns[:2]])
    ours, theirs = ([key for key in each.all if each.given or key.rank != Rank.ROW_NUMBER] for each in (keys, side))
    if (
        said in ROW_NUMBERS and not keys.given
    ):  # Its rows stand for the records' own, unless those count from there too.
        ours = [key for key in keys.all if key.name == said]
    if keys.given in ROW_NUMBERS and not theirs:
        theirs = [key for key in side.all if key.name == keys.given]
    if joins := _best(_fitting(ours, theirs)):
        if _are_stand_ins(joins[0], ours, theirs) and not (said or keys.given):
            raise _unjoined(table, keys, ours, theirs)
    else:
        joins = _by_rows(table, keys, side, ours, theirs)
    if joins[1:]:
        raise refusals.stop(table, [_words(table, keys, each) for each in joins])
    if twice := joins[0].theirs.index.repeated:
        raise InputError(
            f"{table.file} has {count(len(twice), 'repeated id')}, such as {twice[0]!r}. Keep one row of each."
        )
    return joins[0]


def _fitting(ours: list[Key], theirs: list[Key]) -> list[Join]:
    joins = [Join(a, b, b.index.find(a.ids)) for a in ours for b in theirs]
    return [it for it in joins if 2 * it.found > min(len(set(it.theirs.ids)), max(len(set(it.ours.ids)), _fewest(it)))]


def _fewest(join: Join) -> int:
    """A column with few values, such as ages, is among any other's numbers by chance."""
    return 0 if join.ours.rank == Rank.CALLED_ID or _share_a_name(join) else len(join.ours.ids)


def _share_a_name(join: Join) -> bool:
    return join.ours.name.casefold() == join.theirs.name.casefold() and not UNNAMED.fullmatch(join.ours.name)


def _is_index(key: Key) -> bool:
    """pandas and R write one unasked, and it changes whenever the rows are sorted."""
    return bool(UNNAMED.fullmatch(key.name) or key.name.casefold() == "index") and counts_rows(
        np.array(sorted(key.ids, key=lambda it: (len(it), it)))
    )


def _best(joins: list[Join]) -> list[Join]:
    """Those of the best keys that give different rows. An index comes last."""

    def cost(join: Join) -> int:
        if _is_index(join.ours) or _is_index(join.theirs):
            return 2
        return 0 if _share_a_name(join) or join.ours.rank == join.theirs.rank == Rank.CALLED_ID else 1

    costs = list(map(cost, joins))
    best = [join for join, each in zip(joins, costs, strict=True) if each == min(costs)]
    if any(
        join.found > 1.1 * max(each.found for each in best) for join, it in zip(joins, costs, strict=True) if it < 2
    ):
        best = [join for join, each in zip(joins, costs, strict=True) if each < 2]
    return list({join.rows.tobytes(): join for join in reversed(best)}.values())[::-1]


def _are_stand_ins(join: Join, ours: list[Key], theirs: list[Key]) -> bool:
    """Whether it is by an index, although both files have ids that should have met."""
    have_ids = all(any(not _is_index(key) and not key.index.repeated for key in each) for each in (ours, theirs))
    return have_ids and (_is_index(join.ours) or _is_index(join.theirs)) and _have_names(ours, theirs)


def _have_names(ours: list[Key], theirs: list[Key]) -> bool:
    """Whole numbers that all differ may well be measurements, unless they are called ids or both files have them."""
    shared = {key.name.casefold() for key in ours} & {key.name.casefold() for key in theirs}

    def names_records(key: Key) -> bool:
        is_called = key.rank == Rank.CALLED_ID or key.name.casefold() in shared
        return (
            not _is_index(key)
            and not key.index.repeated
            and (is_called or not all(it.lstrip("-").isdecimal() for it in key.ids))
        )

    return all(any(map(names_records, each)) for each in (ours, theirs))


def _by_rows(table: Table, keys: Keys, side: Keys, ours: list[Key], theirs: list[Key]) -> list[Join]:
    """Nothing else fits. So the file has the numbers of the records' rows, or else no ids and the records' order."""
    numbers = [key for key in keys.all if key.rank == Rank.ROW_NUMBER]
    joins = [it for it in _fitting(numbers, theirs) if it.found == len(table)]
    if joins and not _have_names(ours, theirs):
        return _best(joins)
    has_ids = any(key.rank == Rank.CALLED_ID or not all(map(str.isdecimal, key.ids)) for key in theirs)
    has_ids = has_ids or bool(theirs and any(not key.index.repeated for key in ours))
    if (
        has_ids
        or not numbers
        or len(table) not in (len(keys.found.records), len(keys.found.places) + len(keys.found.summaries))
    ):
        raise _unjoined(table, keys, ours, theirs)
    by_order = next(key for key in side.all if key.name == "row0")
    rows = np.arange(len(table)) if len(table) == len(keys.found.records) else keys.found.places
    return [Join(numbers[0], by_order, rows)]


def _words(table: Table, keys: Keys, join: Join) -> str:
    if table.file.in_memory:
        return f"call its {join.theirs} and the records' {join.ours} id"
    theirs = table.file.saying({"id": [table.typed_as(join.theirs.name) if join.theirs.column else join.theirs.name]})
    is_open = join.ours.name and not keys.given
    ours = f"--dataset {shlex.quote(f'{keys.title}:id={join.ours.name}')} " if is_open else ""
    return ours + theirs.words


def _unjoined(table: Table, keys: Keys, ours: list[Key], theirs: list[Key]) -> InputError:
    ours, theirs = ([key for key in each if not _is_index(key)] or each for each in (ours, theirs))
    has = [
        f"{title} has {some(each[0].ids[:3]) if each else 'none'}"
        for title, each in ((keys.title, ours), (table.file, theirs))
    ]
    cures = [
        "Give both a column called id, spelled alike, and add --transpose if the records are the dataset's columns."
    ]
    if len(table) == len(keys.found.records) and not table.file.in_memory:
        cures.append(f"If its rows are in the records' order, write {table.file.saying({'id': ['row0']}).words}.")
    return InputError(f"No column of {table.file} holds the records' ids: {joined(has)}. {' '.join(cures)}")


def rows_in_order(table: Table, join: Join) -> pd.DataFrame:
    """A row for each record, without the ids."""
    cells = table.cells[[name for name in table.names if name != join.theirs.column]]
    return (
        cells.astype({name: "Int64" for name, it in cells.dtypes.items() if it == np.int64})
        .reset_index(drop=True)
        .reindex(join.rows)
        .reset_index(drop=True)
    )
