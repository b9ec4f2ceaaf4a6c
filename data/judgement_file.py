"""A dataset's file of judgements, opened: its columns have their roles, and its ids can be joined to the records."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from simlab.data.contents import Contents
from simlab.data.data import Data
from simlab.data.options import ReadOptions
from simlab.data.side import refusals
from simlab.data.side.asked import as_answers, is_simlabs
from simlab.data.side.choices import with_choices
from simlab.data.side.file import SideFile
from simlab.data.side.fit import Fit
from simlab.data.side.header import HeaderRow
from simlab.data.side.joins import FoundIds, told
from simlab.data.side.keys import Key, Keys, Rank, is_id_name
from simlab.data.side.layouts import ANSWERS, TRIPLETS, Form, Reading
from simlab.data.side.reader import read_table
from simlab.data.side.roles import decide
from simlab.data.side.table import Table, some, unmatched
from simlab.data.source import Source
from simlab.data.tidy.ids import are_codes
from simlab.data.tidy.table import matches
from simlab.lib import InputError, count, joined, unknown

Load = Callable[[Source], Data]


@dataclass(frozen=True, eq=False)
class JudgementFile:
    table: Table
    reading: Reading
    keys: list[Keys]
    """Those of the sets of records that its ids name, if it does not hold the records."""

    @classmethod
    def open(cls, source: Source, form: Form, sets: Sequence[Contents], switches: Sequence[str] = ()) -> Self:
        """`sets` are the source's own, or none if the file holds the records."""
        assert source.judgements
        file = SideFile.of(form.flag, source.judgements, [*form.roles, *(["id"] if sets else []), *switches])
        if not (sets or source.options.header):
            file = replace(file, said={"header": ["false"], **file.said})
        keys = told([each.keys(found) for each, found in zip(source.sets, sets, strict=False)], file)
        drop = unmatched(source.options.drop, [name for each in keys for name in each.table.columns])
        table = read_table(
            file, source.options, HeaderRow(file, form, keys, file.options(source.options).missing), drop
        )
        if not sets and (absent := [each for each in drop if each not in table.claimed]):
            raise unknown("column", absent[0], table.cells.columns)
        if form is ANSWERS:
            table, keys = as_answers(table, keys)
        elif is_simlabs(table):
            raise InputError(f"{file} holds answers, which say nothing of the other pairs. Give it to --answers.")
        fit, offered, remarks = Fit(table, keys), list[Reading](), list[str]()
        if form is TRIPLETS:
            table, offered, remarks = with_choices(fit)
            fit = fit if table is fit.table else Fit(table, keys)
        return cls(table, decide(fit, form, offered, remarks), keys)

    def kept(self, joint: FoundIds | None, empty: np.ndarray, unknown_at: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """A mask of the rows that count, and the notes on how it was read. `unknown_at` marks the ids of no record."""
        table, lost = self.table, ~empty & unknown_at.any(axis=1)
        examples = some(joint.ids[unknown_at & ~empty[:, None]]) if joint else ""
        if empty.all():
            raise InputError(f"Every row of {table.file} has an empty cell. Fill them in.")
        if lost.sum() >= (~empty).sum() / (1 if "query" in self.reading else 2):  # A few queries may be a sample.
            raise InputError(
                f"Most rows of {table.file} have an id that no record has, such as {examples}. Spell them alike."
            )
        kept, words = ~empty & ~lost, refusals.as_typed(table, self.reading)
        roles = ", ".join(f"{role}={'+'.join(names)}" for role, names in words.items())
        said = [f"Read {table.file} as {roles}."]
        if joint:
            ways = [f"to {each.title} by {key}" for each, key in zip(self.keys, joint.keys, strict=True)]
            said.append(f"Joined {table.part(int(kept.sum()))} {joined(ways)}.")
        else:
            said.append(f"Took {table.part(int(kept.sum()))}.")
        if empty.any():
            said.append(f"Left out {count(int(empty.sum()), 'row')} with an empty cell.")
        if lost.any():
            said.append(f"Left out {count(int(lost.sum()), 'row')} with unknown ids: {examples}.")
        return kept, [*table.notes, " ".join(said)]


def load_by(source: Source, load: Load, keys: Keys, key: Key, table: Table) -> Data:
    """The dataset, in which the column that a side file was joined by is not measured."""
    options = replace(source.options.without(table.claimed), id=id_option(keys, key, source.options))
    return load(source.holding([keys.found], options))


def id_option(keys: Keys, key: Key, options: ReadOptions) -> str | None:
    """Names and words that serve as ids are still part of their records. So is a column that the user asks for."""
    if key.rank != Rank.OTHER_COLUMN:
        return key.name if key.name and key.rank == Rank.CALLED_ID else None
    names = [name for name in keys.table.columns if not is_id_name(name)]
    is_asked_for = any(
        key.name in matches(names, it) for it in (options.column, *options.numeric, *options.categorical) if it
    )
    return key.name if are_codes(key.ids) and names[1:] and not is_asked_for else None
