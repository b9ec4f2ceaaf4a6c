"""Cells that hold lists of numbers: an embedding, a series, or the ids of a set's items."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.tidy.table import USUAL_LABELS, matches
from simlab.lib import InputError


def with_vectors(sets: Sequence[Contents], options: ReadOptions) -> tuple[list[Contents], ReadOptions]:
    """A column of vectors becomes a column for each coordinate. If --column names it, just those are measured."""
    tables = [each.records for each in sets if isinstance(each.records, pd.DataFrame)]
    if len(tables) < len(sets) or not (found := _lists(tables[0], options)):
        return list(sets), options
    vectors = [name for name in found if options.kind != "sets" and _are_vectors(tables[0][name], options)]
    if options.column and not matches(vectors, options.column):
        vectors = []
    elif options.column:
        labels = [options.label] if options.label else USUAL_LABELS
        roles = *labels, options.id, options.group_column, options.time_column
        names = list(map(str, tables[0].columns))
        kept = {name for each in (options.column, *roles) if each for name in matches(names, each)}
        options = replace(options, column=None, drop=(*options.drop, *(name for name in names if name not in kept)))
        vectors = [name for name in vectors if name in kept]
    changed = []
    for each, table in zip(sets, tables, strict=True):
        parts = [
            _spread(column) if name in vectors else column.map(as_set) if name in found else column
            for name, column in table.items()
        ]
        changed.append(replace(each, records=pd.concat(parts, axis=1)))
    return changed, options


def _lists(table: pd.DataFrame, options: ReadOptions) -> list[str]:
    names = [name for name, dtype in table.dtypes.items() if isinstance(name, str) and dtype == np.dtype(object)]
    dropped = {name for each in options.drop for name in matches(names, each)}
    head = table.head(20).loc[:, ~table.columns.duplicated(keep=False)]
    firsts = zip(head.columns, head.to_numpy(object).T, strict=True)
    return [str(name) for name, cells in firsts if name not in dropped and any(map(_holds_numbers, cells))]


def _is_list(cell: object) -> bool:
    return isinstance(cell, list) or (isinstance(cell, np.ndarray) and cell.ndim == 1)


def _holds_numbers(cell: object) -> bool:
    return isinstance(cell, list | np.ndarray) and _is_list(cell) and any(isinstance(it, Real) for it in cell[:9])


def _are_vectors(column: pd.Series, options: ReadOptions) -> bool:
    """Items are whole numbers, in lists that differ in length or hold none twice."""
    cells = [np.asarray(cell, float) for cell in column if _is_list(cell)]
    is_even, are_whole = len(set(map(len, cells))) == 1, all((cell == cell.round()).all() for cell in cells)
    if not (options.kind == "series" or is_even or are_whole):
        raise InputError(
            f"Column {column.name!r} holds lists of numbers that differ in length. Add --kind series or --kind sets."
        )
    if options.kind or not are_whole:
        return True
    return is_even and any(len(np.unique(cell)) < len(cell) for cell in cells)


def _spread(column: pd.Series) -> pd.DataFrame:
    rows = [np.asarray(cell, float) if _is_list(cell) else np.empty(0) for cell in column]
    values = np.full((len(rows), max(map(len, rows))), np.nan)
    for place, row in enumerate(rows):
        values[place, : len(row)] = row
    return pd.DataFrame(values, column.index).add_prefix(str(column.name))


def as_set(cell: object) -> object:
    return frozenset(map(str, cell)) if isinstance(cell, list | np.ndarray) else cell
