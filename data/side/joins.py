"""Joining a side file's ids to the records that they name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlab.data.options import ROW_NUMBERS
from simlab.data.side import refusals
from simlab.data.side.file import SideFile
from simlab.data.side.keys import NAMES, Key, Keys, Rank
from simlab.data.side.layouts import Reading
from simlab.data.side.table import Table, some
from simlab.data.tidy.ids import require_distinct
from simlab.lib import InputError, joined


@dataclass(frozen=True, eq=False)
class FoundIds:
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
    if len(said) not in (1, len(keys)):
        raise InputError(f"In {file.words}, id= takes a word for the dataset, and may take one for --against.")
    return [replace(each, given=word) for each, word in zip(keys, said * len(keys), strict=False)]


def find_ids(table: Table, reading: Reading, keys: Sequence[Keys]) -> FoundIds:
    """With two sets, the first role is of the first. With one, all are of that."""
    names = [columns[0] for role, columns in reading.items() if role not in ("rating", "grade")]
    texts, by_set = list(map(table.text, names)), [[name] for name in names] if keys[1:] else [names]
    ids = [_present(table, its) for its in by_set]
    ways = [_best_keys(table, *each) for each in zip(keys, ids, strict=True)]
    bases = {key.name for each in ways for key in each if key.rank == Rank.ROW_NUMBER}
    if len(bases) == 1:
        ways = [_with_rows(*each, bases) for each in zip(ways, keys, ids, strict=True)]
    ways = _on_one_base(ways, from_zero=table.file.in_memory and not keys[0].in_file)
    if any(each[1:] for each in ways):
        raise _stop(table, reading, keys, ways)
    chosen = [each[0] for each in ways]
    for key, each, its in zip(chosen, keys, ids, strict=True):
        require_distinct(each.title, key.index.repeated)
        if key.rank == Rank.ROW_NUMBER and (other := each.numbered_otherwise(key, its)):
            rows = table.file.saying({"id": list(dict.fromkeys(it.name or NAMES for it in chosen))}).words
            raise refusals.numbers_or_ids(
                table, each, other, "leave the ids out" if table.file.in_memory else f"write {rows}"
            )
    indexes = [key.index for key, its in zip(chosen, by_set, strict=True) for _ in its]
    places = np.column_stack([index.find(np.asarray(text)) for index, text in zip(indexes, texts, strict=True)])
    empty = np.column_stack([table.gaps(name, among_ids=True) for name in names]) & (places < 0)
    return FoundIds(chosen, np.column_stack([np.asarray(text, object) for text in texts]), places, empty.any(axis=1))


def _present(table: Table, names: list[str]) -> np.ndarray:
    ids = pd.unique(np.concatenate([np.asarray(table.text(name).cat.categories, object) for name in names]))
    return np.asarray(ids[~table.likely_gaps(ids)])


def _best_keys(table: Table, keys: Keys, ids: np.ndarray) -> list[Key]:
    """Those that could join these distinct ids, each in its own way."""
    if (rank := keys.rank_of(ids)) is None:
        ours = keys.all[0]
        raise InputError(
            f"Most ids in {table.file}, such as {some(ids[ours.index.find(ids) < 0][:3])}, are not among "
            f"those of {keys.title}, such as {some(ours.ids[:3])}. Spell them alike."
        )
    fitting = {key: key.found(ids) for key in keys.all if key.rank == rank and key.fits(ids)}
    best = [key for key, found in fitting.items() if found == max(fitting.values())]
    best = [key for key in best if not key.index.repeated] or best
    is_plain = rank == Rank.CALLED_ID or best[0].name in keys.table.columns[:1]  # Another may be a rank, say.
    if not is_plain or fitting[best[0]] < len(ids):
        rows = [key for key in keys.all if key.rank == Rank.ROW_NUMBER and key.found(ids) == len(ids)]
        if rank == Rank.ROW_NUMBER:  # A number past the last row leaves the base in doubt.
            best = rows or list(fitting)
        elif not is_plain or len(rows) == 1:  # Numbers of rows that are off by one look like such ids.
            best += rows
    return _distinct(best, ids)


def _with_rows(ways: list[Key], keys: Keys, ids: np.ndarray, bases: set[str]) -> list[Key]:
    """If one set's rows may be meant by their numbers, so may the other's."""
    rows = [key for key in keys.all if key.rank == Rank.ROW_NUMBER and key.name in bases and key.found(ids) == len(ids)]
    return _distinct([*ways, *rows], ids)


def _distinct(keys: list[Key], ids: np.ndarray) -> list[Key]:
    ways: dict[bytes, Key] = {}
    for key in keys:
        ways.setdefault(key.index.find(ids).tobytes(), key)
    return list(ways.values())


def _on_one_base(ways: list[list[Key]], from_zero: bool) -> list[list[Key]]:
    """Where just the first row's number is in doubt, the other set may show it."""
    certain = [each[0].name for each in ways if len(each) == 1 and each[0].name in ROW_NUMBERS]
    base = certain[0] if certain else "row0" if from_zero else None
    is_open = [base and {key.name for key in each} == ROW_NUMBERS.keys() for each in ways]
    return [[key for key in each if key.name == base] if it else each for each, it in zip(ways, is_open, strict=True)]


def _stop(table: Table, reading: Reading, keys: Sequence[Keys], ways: list[list[Key]]) -> InputError:
    title, choices = next((each.title, its) for each, its in zip(keys, ways, strict=True) if its[1:])
    why = f"Its ids could name the records of {title} by {joined(list(map(str, choices)), 'or by')}."
    if table.file.in_memory:
        return InputError(f"{table.file} can be read in more than one way. {why} Give the records a column called id.")
    combined = [[first, last] for first in ways[0] for last in ways[-1]] if ways[1:] else [[it] for it in ways[0]]
    words = [[key.name or NAMES for key in each] for each in combined]
    words = [each for each in words if set(each) != ROW_NUMBERS.keys()] or words
    words.sort(key=lambda each: len({name in ROW_NUMBERS for name in each}))
    said = refusals.as_typed(table, reading)
    return refusals.stop(table, [table.file.saying(said | {"id": list(dict.fromkeys(it))}).words for it in words], why)
