"""Giving new cells the types that a dataset's columns have."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from simlab.data.options import ReadOptions
from simlab.data.schema import Spelling
from simlab.data.tidy import columns, types
from simlab.lib import InputError, count, listing

MARKS = {".": "point", ",": "comma"}
HOLDS = {None: "numbers", "date": "dates", "time": "times"}


def typed_like(
    table: pd.DataFrame,
    spelling: Spelling,
    categories: Mapping[str, pd.CategoricalDtype],
    options: ReadOptions,
    separator: str | None,
    notes: list[str],
) -> pd.DataFrame:
    """The columns that are not among `categories` become floats. The options and the separator are the new table's."""
    numbers = [name for name in table.columns if name not in categories]
    worded = [name for name in numbers if not pd.api.types.is_numeric_dtype(table[name])][: types.SAMPLED]
    # The dataset's mark serves a table that is written as the dataset is, unless its own cells prove the other.
    # Between semicolons no mark is the usual one, so there only the cells count.
    is_alike = separator in (None, spelling.separator)
    mark = columns.decimal_mark([columns.as_text(table[name]) for name in worded], ";" if is_alike else separator)
    mark = options.decimal_mark or mark or (spelling.decimal if is_alike else None)
    typed = _numbers(table[[name for name in numbers if name not in spelling.dates]], spelling, mark, options.dates)
    for name in (name for name in numbers if name in spelling.dates):
        typed |= _numbers(table[[name]], spelling, mark, options.dates or spelling.dates[name])
    known = {name: _categories(table[name], categories[name], spelling, notes) for name in categories}
    return pd.DataFrame({name: known[name] if name in known else typed[name] for name in table.columns})


def _numbers(table: pd.DataFrame, spelling: Spelling, mark: str | None, order: str | None) -> dict[str, np.ndarray]:
    filled = table.loc[:, table.notna().any().to_numpy()]
    filled = filled.astype({name: object for name, dtype in filled.dtypes.items() if dtype == "category"})
    options = ReadOptions(decimal=MARKS.get(mark or ""), dates=order)
    typed, found = types.type_columns(filled, set(spelling.numeric), set(), options, ";", [])
    numbers = {name: np.full(len(table), np.nan) for name in table.columns if name not in typed}
    for name, column in typed.items():
        if isinstance(column, pd.Series):  # It holds words, or only digits that start with 0.
            column = _digits(column, name, spelling)
        wanted, ours, theirs = spelling.units.get(name), spelling.signs.get(name), found.signs.get(name)
        if found.units.get(name) != wanted and not np.isnan(column).all():
            raise _unlike(name, f"has {HOLDS[found.units.get(name)]}", spelling)
        if theirs and theirs != ours:
            unit = f"in {ours!r}" if ours else "bare"
            raise InputError(f"Column {name!r} is in {theirs!r}, and the dataset's is {unit}. Write them alike.")
        if ours == "%" and not theirs and 0 < np.nanmax(np.abs(column), initial=0) <= 1:
            raise InputError(f"Column {name!r} could hold shares, or the dataset's percentages. Write them as in 5%.")
        numbers[name] = column
    return numbers


def _digits(column: pd.Series, name: str, spelling: Spelling) -> np.ndarray:
    numbers = pd.to_numeric(column.astype(object), errors="coerce")
    if odd := columns.present(columns.as_text(column[numbers.isna()])):
        raise _unlike(name, f"has {odd[0]!r} in record {(column == odd[0]).argmax()}", spelling)
    return numbers.to_numpy(float)


def _unlike(name: str, fault: str, spelling: Spelling) -> InputError:
    held = HOLDS[spelling.units.get(name)]
    return InputError(f"Column {name!r} {fault}, where the dataset has {held}. Correct it, or leave the cell empty.")


def _categories(cells: pd.Series, known: pd.CategoricalDtype, spelling: Spelling, notes: list[str]) -> pd.Categorical:
    """A value may be another spelling of a known one, such as YES of yes, or 1.0 of 01."""

    def gist(value: str) -> str:
        whole = value.removesuffix(".0")
        if whole.isdecimal():
            return whole.lstrip("0")
        return value.casefold() if columns.is_word(value) and cells.name not in spelling.categorical else value

    text, levels = columns.as_text(cells), list(known.categories)
    by_gist = pd.Series(levels, list(map(gist, levels)), object)
    spellings = by_gist[~by_gist.index.duplicated(keep=False)].to_dict() | dict(zip(levels, levels, strict=True))
    given = [value for value in text.unique() if value not in columns.BLANK]
    meant = {value: spellings.get(value) or spellings.get(gist(value), value) for value in given}
    if unseen := [value for value in given if meant[value] not in spellings]:
        records = count(int(text.isin(unseen).sum()), "record")
        notes.append(
            f"Column {cells.name!r} has values that the dataset lacks, in {records}: {listing(map(repr, unseen))}."
        )
    dtype = pd.CategoricalDtype(pd.Index([*levels, *unseen], dtype="object"), known.ordered)
    return pd.Categorical(text.astype(object).map(meant.get), dtype=dtype)
