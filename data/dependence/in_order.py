"""Finding that records depend on their neighbours in time, and by what they are put in order."""

import calendar
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.dependence.copies import joined_groups
from simlab.data.dependence.likeness import CLEAR, Signals, centred
from simlab.data.options import ReadOptions
from simlab.data.tidy import columns, dates
from simlab.data.tidy.groups import in_words
from simlab.data.tidy.order import as_times
from simlab.lib import InputError, joined

ROW = "row"
DATE = re.compile(r"(^| )(date|datetime|timestamp)( |$)")
CLOCK = re.compile(
    r"^t( |$)|(^| )(time|ts|year|quarter|month|week|day|hour|minute|second|period|step|frame|tick|cycle)s?( |$)"
)
PARTS = "year|yr", "quarter|qtr", "month|mnth|mon", "week|weekofyear", "day|dayofyear|doy", "hour|hr", "minute"
MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}
FEWEST_RECORDS, FEWEST_TIMES, MOST_RECORDS = 30, 10, 5000
WINDOWS, TREND = (1, 4, 16), 5
"""The numbers of following records that each is set against, and the degree of the trend that is taken out first."""
IN_LABEL, IN_COLUMN = 0.08, 0.2
"""The least correlations between neighbours that count."""
STRETCHES, FEWEST_STRETCHES = 20, 4
"""Of all the records, and of each class."""
MOST_BACKWARD = 0.05
"""A table of several places goes back in time where each starts."""


def time_columns(data: Data, table: pd.DataFrame, options: ReadOptions) -> tuple[dict[str, np.ndarray], set[str]]:
    """The columns that could give the time, as numbers, and which of them are dates."""
    found, dated = {}, set()
    for name, column in ((str(name), column) for name, column in table.items()):
        with suppress(InputError):
            is_date = data.units.get(name) == "date" or column.dtype.kind == "M"
            if not (is_date or pd.api.types.is_numeric_dtype(column)):
                is_date = dates.are_dates(columns.as_text(column.head(1000)))
            if is_date or DATE.search(in_words(name)) or CLOCK.search(in_words(name)):
                found[name] = as_times(table[[name]], options, None)
                dated |= {name} if is_date or DATE.search(in_words(name)) else set()
    if len(parts := _parts_of_date(table)) > 1:
        name = joined(list(parts))
        found[name] = pd.DataFrame(parts).groupby(list(parts)).ngroup().to_numpy(float)
        dated.add(name)
    return found, dated


def _parts_of_date(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns of a date that is given in parts, as numbers, from the year down."""
    parts, words = {}, {str(name): in_words(str(name)) for name in table.columns}
    for part in PARTS:
        for name in (name for name in words if re.search(f"(^| )({part}|{part} of (the )?(month|year))$", words[name])):
            text = table[name].astype(str)
            numbers = pd.to_numeric(text, errors="coerce").fillna(text.str[:3].str.lower().map(MONTHS))
            if name not in parts and numbers.notna().mean() > 0.5 and not (numbers.dropna() % 1).any():
                parts[name] = numbers
                break
    return parts


def row_order(data: Data, dated: Mapping[str, np.ndarray]) -> tuple[np.ndarray, str | None]:
    """The rows' places in time, and the column of dates by which each file is newest first, if there is one."""
    rows, backward = np.arange(len(data), dtype=float), None
    for name, days in dated.items():
        steps = np.diff(days[~np.isnan(days)])
        if (steps < 0).sum() >= FEWEST_TIMES / 2 and (steps > 0).sum() <= max(1, MOST_BACKWARD * (steps < 0).sum()):
            backward = name
            break
    if backward:
        rows = np.concatenate([part[::-1] for part in np.split(rows, [data.test_start or 0])])
    return rows, backward


def counters(table: pd.DataFrame) -> dict[str, np.ndarray]:
    """The columns that give each record a whole number of its own, in another order than the rows'."""
    found = {}
    for name, column in table.items():
        if column.head(50).astype(str).str.fullmatch(r"\d+(\.0)?").all():
            numbers = pd.to_numeric(column, errors="coerce").astype(float)
            if numbers.is_unique and not (numbers.hasnans or numbers.is_monotonic_increasing):
                found[str(name)] = numbers.to_numpy()
    return found


def with_time_column(data: Data, times: Mapping[str, np.ndarray], dated: set[str], kept: set[str]) -> Data:
    """The dataset in time, if its records depend on their neighbours by one of these columns. Dates come first."""
    signals = Signals.of(data) if times else None
    for name in sorted(times, key=lambda name: name not in dated):
        is_date = name in dated or (np.diff(times[name]) >= 0).all()  # A clock by which the file is sorted is as sure.
        if signals and depend_on_neighbours(data, signals, times[name], name, bool(is_date)):
            if (gaps := np.isnan(times[name])).any():
                raise InputError(
                    f"The records depend on their neighbours by {name!r}, but {data.record_name(int(gaps.argmax()))} "
                    "has none. Give every record its time or, if order does not matter, add --time none."
                )
            return in_order(data if name in kept else data.without_column(name), times[name], name)
    return data


def depend_on_neighbours(data: Data, signals: Signals, times: np.ndarray, name: str, is_date: bool) -> bool:
    """By dates, the labels must, or half the columns. By anything else, the labels and a quarter of the columns."""
    places = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times[signals.rows])))
    places = places[np.argsort(times[signals.rows][places], kind="stable")]
    is_sorted = sorted_by_label(data, signals.rows[places])
    if len(places) < FEWEST_RECORDS or len(np.unique(times[signals.rows][places])) < FEWEST_TIMES:
        return False
    if is_sorted and (data.continuous or not is_date):
        return False
    places = places[:MOST_RECORDS]
    values = pd.DataFrame(data.records)[signals.names].to_numpy(float) if signals.names else np.empty((len(data), 0))
    of_time = [it == name or (is_date and bool(CLOCK.search(in_words(it)))) for it in signals.names]
    others = [i for i in np.flatnonzero(~run_one_way(values[signals.rows[places]])) if not of_time[i]]
    blocks = np.zeros(len(places)) if is_date else _sorted_categories(data, signals.rows[places])
    local = Signals(
        signals.rows[places],
        _without_trend(signals.label[places], blocks),
        _without_trend(signals.columns[np.ix_(places, others)], blocks),
        [signals.names[i] for i in others],
    )
    in_label, *in_columns = _serial(local, local.rows if data.groups is None else data.groups[local.rows])
    in_label, dependent = in_label and not is_sorted, sum(in_columns)
    if is_date:
        return bool(in_label or dependent >= max(2, len(in_columns) / 2))
    return bool(in_label and dependent >= max(1, len(in_columns) / 4))


def _serial(signals: Signals, groups: np.ndarray) -> np.ndarray:
    """For the label and each column, whether records that stand close, and in different groups, are clearly alike."""
    n, found = len(groups), []
    least = np.r_[IN_LABEL, np.full(len(signals.names), IN_COLUMN)]
    for window in WINDOWS:
        first = np.repeat(np.arange(n), window)
        second = first + np.tile(np.arange(1, window + 1), n)
        first, second = first[second < n], second[second < n]
        apart = groups[first] != groups[second]
        low, high = np.sort([groups[first][apart], groups[second][apart]], axis=0)
        alike = signals.likeness(first[apart], second[apart], low * (groups.max() + 1) + high)
        found.append((alike.z > CLEAR) & (alike.correlation > least))
    return np.asarray(np.any(found, axis=0))


def _without_trend(values: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """A label that rises steadily with a date of birth, say, does not make the records depend on one another."""
    curves = centred(np.polynomial.legendre.legvander(np.linspace(-1, 1, len(values)), TREND)[:, 1:], blocks)
    values = centred(values, blocks)
    return np.asarray(values - curves @ np.linalg.lstsq(curves, values, rcond=None)[0])


def _sorted_categories(data: Data, rows: np.ndarray) -> np.ndarray:
    """Each row's block, where the rows are sorted by columns of few values, such as a region."""
    starts = np.zeros(len(rows) - 1, bool)
    table = data.records.iloc[rows, :100] if isinstance(data.records, pd.DataFrame) else pd.DataFrame()
    for _, column in table.items():
        codes = pd.factorize(column)[0]
        if np.count_nonzero(np.diff(codes)) <= codes.max() + 1 <= len(rows) / 5:
            starts |= np.diff(codes) != 0
    return np.append(0, starts.cumsum())


def run_one_way(values: np.ndarray) -> np.ndarray:
    """For each column, whether it is sorted, up or down, as a whole or within a few parts."""
    steps = np.diff(values, axis=0)
    backward, forward = np.sort([(steps < 0).sum(axis=0), (steps > 0).sum(axis=0)], axis=0)
    return np.asarray(backward <= MOST_BACKWARD * forward)


def sorted_by_label(data: Data, rows: np.ndarray) -> bool:
    """Classes may each stand in two runs, as where two sorted files were joined."""
    if data.continuous:
        steps = np.diff(data.known_labels[rows])
        return bool((steps >= 0).all() or (steps <= 0).all())
    return bool(np.count_nonzero(np.diff(data.strata.codes[rows])) < 2 * len(data.strata.names))


def in_order(data: Data, times: np.ndarray, name: str) -> Data:
    """For records that depend on their neighbours in this order. If it sorts their classes, they have no fair past."""
    by, order = "in the rows' order" if name == ROW else f"by {name}", np.argsort(times, kind="stable")
    why, undo = f"since they depend on their neighbours {by}", "If order does not matter, add --time none."
    if not sorted_by_label(data, order):
        groups = data.groups if data.grouped_by or data.found_groups else None  # An exact copy is fairly in the past.
        timed = replace(data, groups=groups, times=times, timed_by=None if name == ROW else name, ordered_by=name)
        return timed.noted(f"Records are scored from those before them, {why}. {undo}")
    by_class, sizes = pd.Series(times).groupby(data.strata.codes), np.bincount(data.strata.codes)[data.strata.codes]
    parts = np.maximum(FEWEST_STRETCHES, sizes * STRETCHES // len(data))
    stretch = (by_class.rank(method="first").to_numpy() - 1) * parts // sizes
    stretches = pd.factorize(stretch * len(data.strata.names) + data.strata.codes)[0]
    groups = stretches if data.groups is None else joined_groups(stretches, data.groups)
    groups = groups if np.bincount(groups).max() <= len(data) / 4 else stretches
    grouped = replace(data, groups=groups, found_groups="Stretches of consecutive records", ordered_by=name)
    return grouped.noted(f"Stretches of consecutive records stay on one side of each split, {why}. {undo}")
