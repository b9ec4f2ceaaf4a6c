"""The order of records in time: the column that gives it, and dates that suggest it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.options import ReadOptions
from simlab.data.tidy import columns, dates, types
from simlab.lib import InputError

FEWEST_STEPS = 20
MOST_BACKWARD = 0.05
"""A table of several places goes back in time where each starts."""


def read_times(column: pd.DataFrame, options: ReadOptions, separator: str | None) -> np.ndarray:
    name = str(column.columns[0])
    times = types.type_columns(column, set(), set(), options, separator, [])[0][name]
    if not isinstance(times, np.ndarray):
        text = columns.as_text(column[name]).astype(str)
        months = pd.to_datetime(text, format="%Y-%m", errors="coerce")
        times = (months.dt.year * 12 + months.dt.month).fillna(pd.to_numeric(text, errors="coerce")).to_numpy(float)
        if np.isnan(times).all():
            raise InputError(
                f"--time needs dates or numbers, and column {name!r} has {text.iloc[0]!r}. "
                "Sort the file from early to late, and use --time row."
            )
    if np.isnan(times).any():
        raise InputError(f"Record {column.index[np.isnan(times)][0]} has no {name!r}. Give every record its time.")
    return times


def with_times(data: Data, options: ReadOptions) -> Data:
    if str(options.time).lower() == "row":
        data = replace(data, times=np.arange(len(data), dtype=float))
    if options.time_gap and (options.time or "none").lower() == "none":
        raise InputError("--time-gap goes with --time. Add --time row, or --time with a column.")
    return replace(data, time_gap=options.time_gap)


def date_columns(table: pd.DataFrame, options: ReadOptions) -> dict[str, np.ndarray]:
    """For a table whose columns are not otherwise typed."""
    found = {}
    for name, column in table.select_dtypes(exclude="number").items():
        with suppress(InputError):
            if (days := dates.to_days(columns.as_text(column), options.dates)) is not None:
                found[str(name)] = days.to_numpy()
    return found


def is_sorted(days: np.ndarray) -> bool:
    """From early to late, or the reverse."""
    steps = np.diff(days[~np.isnan(days)])
    backward, forward = sorted([np.sum(steps < 0), np.sum(steps > 0)])
    return bool(forward >= FEWEST_STEPS and backward <= MOST_BACKWARD * forward)
