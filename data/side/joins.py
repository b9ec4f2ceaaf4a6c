"""Joining a side file's ids to the records that they name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlab.data.options import ROW_NUMBERS
from simlab.data.side import refusals
from simlab.data.side.file import SideFile
from simlab.data.side.keys import Key, Keys, Rank
from simlab.data.side.layouts import Reading
from simlab.data.side.table import Table, some
from simlab.lib import InputError, count, joined


@dataclass(frozen=True, eq=False)
class Joined:
    """A column for each role of a record."""

    keys: list[Key]
    """That of each set."""
    ids: np.ndarray
    places: np.ndarray
    """Each id's place in its set, or −1."""
    gaps: np.ndarray
    """Which rows lack an id."""


def told(keys: Sequence[Keys], file: SideFile) -> list[Keys]:
    """In a file of judgements, `id=` says what its ids are: one word for all sets, or one for each."""
    if not (said := list(file.said.get("id", ()))):
        return list(keys)
    if not keys or len(said) not in (1, len(keys)):
        raise InputError(f"In {file.words}, id= takes a word for the dataset, and may take one for --against.")
    return [replace(each, given=word) for each, word in zip(keys, said * len(keys), strict=False)]


def join(table: Table, reading: Reading, keys: Sequence[Keys]) -> Joined:
    roles = [role for role in reading if role not in ("rating", "grade")]
    sets = [place if len(keys) > 1 else 0 for place in range(len(roles))]
    texts = [table.text(reading[role][0]) for role in roles]
    ways = []
    for place, each in enumerate(keys):
        ids = pd.unique(
            np.concatenate([_present(table, text) for text, at in zip(texts, sets, strict=True) if at == place])
        )
        ways.append(_best_keys(table, each, ids))
    ways = _on_one_base(ways, from_zero=table.file.in_memory and not keys[0].in_file)
    if any(each[1:] for each in ways):
        raise _stop(table, reading, keys, ways)
    chosen = [each[0] for each in ways]
    for key, each in zip(chosen, keys, strict=True):
        if twice := key.index.repeated:
            raise InputError(
                f"{each.title} has {count(len(twice), 'repeated id')}, such as {twice[0]!r}. Give each its own."
            )
    found = [
        chosen[at].index.find(np.asarray(it.cat.categories))[it.cat.codes] for it, at in zip(texts, sets, strict=True)
    ]
    places, empty = (
        np.column_stack(found),
        np.column_stack([table.gaps(reading[role][0], among_ids=True) for role in roles]),
    )
    ids = np.column_stack([text.to_numpy(object) for text in texts])
    return Joined(chosen, ids, places, (empty & (places < 0)).any(axis=1))


def _present(table: Table, text: pd.Series) -> np.ndarray:
    ids = np.asarray(text.cat.categories, object)
    return np.asarray(ids[~table.likely_gaps(ids)])


def _best_keys(table: Table, keys: Keys, ids: np.ndarray) -> list[Key]:
    """Those that could join these distinct ids, each in its own way."""
    named: list[Key] = []
    for rank in Rank.CALLED_ID, Rank.OTHER_COLUMN:
        named = named or [key for key in keys.all if key.rank == rank and key.fits(ids)]
    most = max((key.found(ids) for key in named), default=0)
    named = [key for key in named if key.found(ids) == most]
    rows = [key for key in keys.all if key.rank == Rank.ROW_NUMBER and len(ids) and key.found(ids) == len(ids)]
    if named and named[0].rank == Rank.CALLED_ID and (most == len(ids) or len(rows) != 1):
        rows = []
    if not (named or rows):
        numbers = [key for key in keys.all if key.rank == Rank.ROW_NUMBER and key.fits(ids)]
        if not (rows := numbers):
            raise InputError(
                f"Most ids in {table.file}, such as {some(ids[keys.all[0].index.find(ids) < 0][:3])}, are not among "
                f"those of {keys.title}, such as {some(keys.all[0].ids[:3])}. Spell them alike."
            )
    ways = {key.index.find(ids).tobytes(): key for key in reversed([*named, *rows])}
    return list(reversed(ways.values()))


def _on_one_base(ways: list[list[Key]], from_zero: bool) -> list[list[Key]]:
    """Where just the first row's number is in doubt, the other set may show it."""
    certain = [each[0].name for each in ways if len(each) == 1 and each[0].name in ROW_NUMBERS]
    base = certain[0] if certain else "row0" if from_zero else None
    is_open = [base and {key.name for key in each} == ROW_NUMBERS.keys() for each in ways]
    return [[key for key in each if key.name == base] if it else each for each, it in zip(ways, is_open, strict=True)]


def _stop(table: Table, reading: Reading, keys: Sequence[Keys], ways: list[list[Key]]) -> InputError:
    title, choices = next((each.title, its) for each, its in zip(keys, ways, strict=True) if its[1:])
    why = f"Its ids could name the records of {title} by {joined(list(map(str, choices)), 'or by')}."
    if table.file.in_memory or not all(key.name for each in ways for key in each):
        return InputError(f"{table.file} can be read in more than one way. {why} Give the records a column called id.")
    combined = [[first, last] for first in ways[0] for last in ways[-1]] if ways[1:] else [[it] for it in ways[0]]
    words = [[key.name for key in each] for each in combined]
    words = [each for each in words if set(each) != ROW_NUMBERS.keys()] or words
    said = refusals.as_typed(table, reading)
    return refusals.stop(table, [table.file.saying(said | {"id": list(dict.fromkeys(it))}).words for it in words], why)
