"""Giving every column of a table its type."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simlab.data.kinds.tables import is_number
from simlab.data.options import ReadOptions
from simlab.data.schema import Spelling
from simlab.data.tidy import columns, dates
from simlab.lib import InputError, listing

SAMPLED = 10  # The columns that show which decimal mark to try on all.


def plain_numbers(table: pd.DataFrame, mark: str) -> dict[str, np.ndarray]:
    """The columns of text that hold just bare numbers and gaps, converted in one pass. It is only a shortcut."""
    text = table.loc[:, (table.dtypes == np.dtype(object)).to_numpy()]
    try:
        cells = pa.array(text.to_numpy().ravel("F"), pa.large_string(), from_pandas=True)
    except (pa.ArrowException, UnicodeError):
        return {}
    gap = pc.or_(pc.is_null(cells), pc.is_in(cells, pa.array(["", "?", "NA", "NaN", "nan"], pa.large_string())))
    number = pc.match_substring_regex(cells, rf"^-?(0|[1-9]\d*)([{mark}]\d+)?([eE][+-]?\d\d?)?$")
    chosen = pc.if_else(number, pc.replace_substring(cells, ",", ".") if mark == "," else cells, None)
    values = pc.cast(chosen, pa.float64()).to_numpy(zero_copy_only=False).reshape(text.shape[::-1])
    plain = (~np.isnan(values) | gap.to_numpy(zero_copy_only=False).reshape(values.shape)).all(axis=1)
    return {name: column for name, column, fits in zip(text.columns, values, plain, strict=True) if fits}


def incomplete(table: pd.DataFrame) -> np.ndarray:
    """Which rows have a missing cell."""
    plain = plain_numbers(table, ".")
    others = [columns.gaps(table[name]).to_numpy(bool) for name in table.columns if name not in plain]
    return np.asarray(np.any([np.zeros(len(table), bool), *map(np.isnan, plain.values()), *others], axis=0))


def without_words(table: pd.DataFrame, words: tuple[str, ...]) -> pd.DataFrame:
    """The table with these words made missing. A number counts however it is written: -9 is also -9.0."""
    if not (words and len(table.columns)):
        return table
    spellings = [" ".join(word.split()) for word in words]
    numbers = pd.to_numeric(pd.Series(spellings), errors="coerce").dropna().tolist()
    cells = pd.Series(table.to_numpy(object).ravel()).astype(str).str.strip()
    bare = cells.str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
    found = cells.isin(spellings) | bare.isin(spellings) | pd.to_numeric(cells, errors="coerce").isin(numbers)
    # Integers with a gap would pass through floats.
    exact = table.astype({name: "Int64" for name, dtype in table.dtypes.items() if dtype == np.int64})
    return exact.mask(found.to_numpy().reshape(table.shape))


def without_codes(values: np.ndarray, missing: tuple[str, ...]) -> np.ndarray:
    """With NaN for each number that --missing names."""
    codes = pd.to_numeric(pd.Series(missing, dtype=object), errors="coerce").to_numpy(float)
    return np.where(found, np.nan, values) if missing and (found := np.isin(values, codes)).any() else values


def with_comma_if_proven(table: pd.DataFrame, options: ReadOptions, separator: str | None) -> ReadOptions:
    """So that a column that is typed apart from its table, such as a label of 1.295, has the table's decimal mark."""
    head = table.head(1000).select_dtypes(["object", "string"])
    if options.decimal or not any(isinstance(cell, str) and "," in cell for cell in head.to_numpy().ravel()):
        return options
    worded = [column for _, column in head.items() if pd.api.types.infer_dtype(column) == "string"]
    mark = columns.decimal_mark(list(map(columns.as_text, worded)), separator)
    return replace(options, decimal="comma") if mark == "," else options


def type_columns(
    table: pd.DataFrame,
    numeric: set[str],
    categorical: set[str],
    options: ReadOptions,
    separator: str | None,
    notes: list[str],
) -> tuple[dict[str, np.ndarray | pd.Series], Spelling]:
    """Each column as an array of floats or a Series of categories, and how they were written."""
    dtypes = dict(zip(table.columns, table.dtypes, strict=True))
    worded = [
        name
        for name, dtype in dtypes.items()
        if name in categorical or not (pd.api.types.is_numeric_dtype(dtype) or dtype.kind in "mM")
    ]
    given = options.decimal_mark
    texts = {name: columns.as_text(table[name]) for name in worded[:SAMPLED]}
    likely = given or columns.decimal_mark(texts.values(), separator)
    plain = plain_numbers(table[[name for name in worded if name not in categorical]], likely) if likely else {}
    texts |= {name: columns.as_text(table[name]) for name in worded[SAMPLED:] if name not in plain}
    mark = likely if given or len(texts) <= SAMPLED else columns.decimal_mark(texts.values(), separator)
    if mark != likely:
        plain, texts = {}, {name: columns.as_text(table[name]) for name in worded}
        mark = columns.decimal_mark(texts.values(), separator)
    units: dict[str, str] = {}
    padded: list[str] = []

    def typed(name: str) -> pd.Series:
        column, dtype = table[name], dtypes[name]
        if name not in texts:
            if dtype.kind not in "mM":
                return column.astype(float)
            units[name] = "date" if dtype.kind == "M" else "time"
            return dates.days_since_1970(column) if dtype.kind == "M" else column.dt.total_seconds() / 86_400
        text = texts[name]
        if isinstance(dtype, pd.CategoricalDtype) and name not in numeric:
            return columns.in_order(columns.to_categories(text, notes, forced=True), dtype)
        if name in categorical:
            return columns.to_categories(text, notes, forced=True)
        for unit, days in ("date", dates.to_days(text, options.dates)), ("time", dates.clock_to_days(text)):
            if days is not None:
                units[name] = unit
                return days
        numbers = columns.to_numbers(text, mark, forced=name in numeric)
        if numbers is None and all(map(str.isdigit, columns.present(text))):
            padded.append(repr(name))
        return columns.to_categories(text, notes) if numbers is None else numbers

    result: dict[str, np.ndarray | pd.Series] = {}
    for name in dtypes:
        column = plain[name] if name in plain else typed(name)
        if isinstance(column, np.ndarray) or is_number(column):
            column = np.asarray(column, float)
            if (infinite := np.isinf(column)).any():
                raise InputError(
                    f"Column {name!r} is infinite in record {table.index[infinite.argmax()]}. "
                    "Make that cell empty, or --drop the column."
                )
        result[name] = column
    if padded:
        notes.append(f"Read as categories for their leading zeros: {listing(padded)}. Name any amounts in --numeric.")
    numbers = {
        name: text for name, text in texts.items() if name not in plain and not isinstance(result[name], pd.Series)
    }
    orders = {
        name: options.dates or dates.order_of(text) for name, text in numbers.items() if units.get(name) == "date"
    }
    signs = {name: columns.unit_of(columns.present(text)) for name, text in numbers.items() if name not in units}
    declared = {name for name, dtype in dtypes.items() if isinstance(dtype, pd.CategoricalDtype)}
    return result, Spelling(
        decimal=mark,
        separator=separator,
        dates={name: order for name, order in orders.items() if order},
        signs={name: sign for name, sign in signs.items() if sign},
        units=units,
        numeric=frozenset(numeric),
        categorical=frozenset(categorical | declared),
    )
