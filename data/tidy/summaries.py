"""Rows of a table that are no records: units under the header, and totals."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.tidy import columns
from simlab.data.tidy.checks import ID_NAME
from simlab.lib import InputError, count

TOTAL = re.compile(r"(?i)\W*(\w+ )?(sub.?|grand.?)?(totals?|totale|totaal|sums?|summe|gesamt|итого|合计|合計)\b.{0,20}")
MEAN = re.compile(r"(?i)\W*(mean|average|avg|median|all|overall)\W*")
FEWEST_RECORDS, MOST_COLUMNS, NAMING_COLUMNS, SAMPLED = 4, 30, 10, 200
FEWEST_UNMARKED = 10
"""One of fewer records could be the sum of the others by chance."""
MOST_UNIT_ROWS, LONGEST_UNIT, MOST_MEANS = 2, 24, 3
NO_UNIT = {"-", "–"}
Summary = Callable[..., np.ndarray]


def without_summaries(found: Contents, options: ReadOptions) -> Contents:
    if options.every_row or not isinstance(found.records, pd.DataFrame) or len(found.records) <= FEWEST_RECORDS:
        return found
    for _ in range(MOST_UNIT_ROWS if options.header else 0):
        if not _starts_with_units(pd.DataFrame(found.records), options.missing):
            break
        found = _without(found, [0], "of units")
    totals = _totals(pd.DataFrame(found.records), found.names)
    return _without(found, totals, "of totals or means") if totals else found


def _without(found: Contents, rows: list[int], what: str) -> Contents:
    where = "" if found.lines is None else f", on line {found.lines[rows[0]]}" + (" and below" if rows[1:] else "")
    return replace(found.without(rows), notes=(*found.notes, f"Left out {count(len(rows), 'row')} {what}{where}."))


def _numbers(column: pd.Series) -> np.ndarray | None:
    """None unless it holds numbers, and nothing else but gaps."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    with suppress(InputError):
        text = columns.as_text(column)
        if (
            columns.present(text)
            and (found := columns.to_numbers(text, columns.decimal_mark([text], None) or ".")) is not None
        ):
            return found.to_numpy(float)
    return None


def _starts_with_units(table: pd.DataFrame, missing: tuple[str, ...]) -> bool:
    """Whether the first row is dashes, or has words and no number above the columns of numbers, and little else."""
    first = {str(cell).strip() for cell in table.iloc[0].dropna()} - {""}
    if first and first <= NO_UNIT:  # It could be a record with only gaps, unless it also lacks the id that others have.
        return any(ID_NAME.search(str(name)) for name in table.columns)
    words, others = [], []
    for place in range(min(table.shape[1], MOST_COLUMNS)):
        cell, below = table.iloc[0, place], table.iloc[1:SAMPLED, place]
        if not isinstance(cell, str):
            if pd.api.types.is_scalar(cell) and pd.isna(cell):
                continue
            return False
        if cell.strip().casefold() in columns.MISSING or cell.strip() in missing:
            continue
        if _numbers(below) is None:
            others.append((below == cell).any() or len(cell) > LONGEST_UNIT)
        elif re.match(r"\W*\d(?!.*[/=])", cell) or len(cell) > LONGEST_UNIT or _numbers(pd.Series([cell])) is not None:
            return False
        else:
            words.append(cell)
    is_enough = len(words) > 1 or (len(words) == 1 and not others and table.shape[1] > 1)
    return len(set(words)) > 2 or (is_enough and not any(others))


def _totals(table: pd.DataFrame, names: np.ndarray | None) -> list[int]:
    """The rows whose numbers sum up the others'. One that no word marks must be the first or the last, and a sum."""
    cells = [
        table.iloc[:, place]
        for place in {*range(min(NAMING_COLUMNS, table.shape[1])), table.shape[1] - 1}
        if place >= 0
    ]
    cells += [] if names is None else [pd.Series(names)]
    totals, means = _marked(cells, TOTAL, len(table) // 3), _marked(cells, MEAN, MOST_MEANS)
    marked = sorted(totals | means)
    ends = [
        it for it in (0, len(table) - 1) if len(table) > FEWEST_UNMARKED and it not in marked and _towers(table, it)
    ]
    if not (marked or ends):
        return []
    numbers = [it for _, column in table.iloc[:, :MOST_COLUMNS].items() if (it := _numbers(column)) is not None]
    if not numbers:
        return []
    values, is_record = np.array(numbers).T, ~np.isin(np.arange(len(table)), [*marked, *ends])
    found = []
    for previous, row in zip([-1, *marked], marked, strict=False):
        parts = values[is_record], values[previous + 1 : row][is_record[previous + 1 : row]]
        ways: list[Summary] = [np.nansum] if row in totals else [np.nansum, np.nanmean, np.nanmedian]
        is_last = row in totals and len(totals) == 1 and not is_record[row:].any() and _towers(table, row)
        if is_last or any(_agree(values[row], part, way, 1) for part in parts for way in ways):
            found.append(row)
    return sorted([*found, *(row for row in ends if _agree(values[row], values[is_record], np.nansum, 2))])


def _marked(cells: list[pd.Series], word: re.Pattern[str], most: int) -> set[int]:
    """The rows that have the word. In a column where more have it, it is a category."""
    found: set[int] = set()
    for column in cells:
        if column.dtype.kind == "O" and isinstance(column.iloc[-1], str):
            with suppress(TypeError):  # It holds lists.
                words = [it for it in column.unique() if isinstance(it, str) and len(it) < 50 and word.fullmatch(it)]
                rows = np.flatnonzero(column.isin(words)).tolist() if words else []
                found.update(rows if len(rows) <= most else ())
    return found


def _towers(table: pd.DataFrame, row: int) -> bool:
    """A quick test of whether a row could be a sum: in half its columns, it is over twice the usual size."""
    rows, sizes = [row, *range(1, min(len(table) - 1, 20))], []
    for place in range(min(table.shape[1], MOST_COLUMNS)):
        if (values := _numbers(table.iloc[rows, place])) is not None and np.isfinite(values[0]):
            sizes.append(abs(values[0]) > 2 * np.nanmedian(np.abs(values)))
    return bool(sizes) and 2 * sum(sizes) >= len(sizes)


def _agree(row: np.ndarray, others: np.ndarray, summary: Summary, fewest: int) -> bool:
    """Whether, rounding aside, it is their summary in at least half its columns, and in the `fewest`."""
    usable = ~np.isnan(row) & (np.count_nonzero(np.nan_to_num(others), axis=0) > 1)
    if not usable.any():
        return False
    expected = summary(others[:, usable], axis=0)
    spread = np.nanmean(np.abs(others[:, usable] - np.nanmedian(others[:, usable], axis=0)), axis=0)
    equal = np.isclose(row[usable], expected, rtol=0.002, atol=0.005 * spread)
    return bool(equal.sum() >= max(fewest, usable.sum() / 2))
