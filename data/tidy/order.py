"""A column that gives the records' order in time."""

import numpy as np
import pandas as pd

from simlab.data.kinds.tables import time_text
from simlab.data.options import ReadOptions
from simlab.data.tidy import columns, types
from simlab.lib import InputError


def read_times(column: pd.DataFrame, options: ReadOptions, separator: str | None) -> np.ndarray:
    if np.isnan(times := as_times(column, options, separator)).any():
        name = str(column.columns[0])
        raise InputError(f"Record {column.index[np.isnan(times)][0]} has no {name!r}. Give every record its time.")
    return times


def as_written(column: pd.Series) -> np.ndarray:
    cells = column.map(time_text, na_action="ignore") if column.dtype.kind in "Mm" else columns.as_text(column)
    return cells.to_numpy(object)


def as_times(column: pd.DataFrame, options: ReadOptions, separator: str | None) -> np.ndarray:
    """Numbers that grow with time, and NaN for a gap."""
    name = str(column.columns[0])
    times = types.type_columns(column, set(), set(), options, separator, [])[0][name]
    if isinstance(times, np.ndarray):
        return times
    text = columns.as_text(column[name]).astype(str)
    months = pd.to_datetime(text, format="%Y-%m", errors="coerce")
    numbers = (months.dt.year * 12 + months.dt.month).fillna(pd.to_numeric(text, errors="coerce")).to_numpy(float)
    if np.isnan(numbers).all():
        raise InputError(
            f"--time needs dates or numbers, and column {name!r} has {text.iloc[0]!r}. "
            "Sort the file from early to late, and use --time row."
        )
    return numbers
