"""Series in a table: a row for each series, or a row for each point."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.schema import Schema
from simlab.data.tidy import checks, types
from simlab.data.tidy.columns import as_text
from simlab.data.tidy.groups import OTHER_ID, SUBJECT, in_words
from simlab.data.tidy.table import find_label, matches, stacked
from simlab.lib import InputError, listing

TIME = re.compile(r"(?i)t|ds|time.*|date.*|step|frame|cycle|second|minute|hour|day|week|month|year")
MOST_CHANNELS = 100


def as_series_table(found: Contents, options: ReadOptions) -> Contents:
    """With just the columns that are points, and a note that names them."""
    table = stacked([pd.DataFrame(found.records)])
    names = list(table.columns)
    named = options.label or (found.labels if isinstance(found.labels, str) else None)
    label = find_label(names, named) if options.labelled else None
    labels = table[label] if label else None
    roles = [name for it in (options.group_column, options.time_column) if it for name in matches(names, it)]
    dropped = {label, options.time_column, *(name for it in options.drop for name in matches(names, it))}
    free = [name for name in names if name not in dropped]
    times = [name for name in free if TIME.fullmatch(name)] if len(free) < MOST_CHANNELS else []
    for time in times:
        if key := _key(table[free].drop(columns=time), labels, table[time]):
            rest = [name for name in free if name not in (key, time, *roles)]
            return _long(found, table, (key, time, label), rest, roles, options)
    points = _points([name for name in free if name not in roles])
    key = _key(table[free], labels, pd.Series(table.index)) if len(points) < 4 else None
    if key and (SUBJECT.search(in_words(key)) or OTHER_ID.search(in_words(key))):
        raise InputError(
            f"A row could be a series, or one point of the series that {key!r} names. For the first, add "
            f"--drop {key!r}. For the second, call the column of times 'time'."
        )
    others = [name for name in free if name not in (*points, *roles)]
    note = f"Each row is a series of the columns {listing(points[:1])} to {listing(points[-1:])}."
    note += f" Left out: {listing(others)}. To keep one, name it in --numeric." if others else ""
    return replace(found, records=table, aside=(*found.aside, *others), notes=(*found.notes, note))


def with_channels_of(first: Contents, second: Contents) -> Contents:
    """Where each row was a point, the second set's channels are put in the order of the first's."""
    if not (first.schema and second.schema):
        return second
    ours, theirs = ([name.casefold() for name in it.measured] for it in (first.schema, second.schema))
    if sorted(ours) != sorted(theirs):
        raise InputError(
            f"The first set's series are of {listing(ours)}, and the second's of {listing(theirs)}. "
            "Give both the same columns, or name the others in --drop."
        )
    order = list(map(theirs.index, ours))
    return replace(second, records=np.fromiter((each[order] for each in np.asarray(second.records)), object))


def stem_of(name: str) -> str:
    """What columns that are numbered alike have in common."""
    return re.sub(r"[-+]?\d+([.,]\d+)?", "#", name)


def _points(names: list[str]) -> list[str]:
    """Columns that are numbered alike, where most are. Otherwise all but ids."""
    stems = {name: stem_of(name) for name in names}
    sizes = Counter(stems.values())
    numbered = [name for name in names if sizes[stems[name]] > 2]
    return numbered if 2 * len(numbered) > len(names) else [it for it in names if not checks.ID_NAME.search(it)]


def _key(table: pd.DataFrame, labels: pd.Series | None, times: pd.Series) -> str | None:
    """The first column that gathers rows into series, each with one label and no time twice."""
    for name, column in table.items():
        keys = as_text(column).cat.codes
        gathers = 4 <= keys.nunique() <= len(keys) / 3
        gathers = gathers and (labels is None or as_text(labels).groupby(keys).nunique().max() == 1)
        if gathers and not pd.DataFrame({"key": keys, "time": times}).duplicated().any():
            return str(name)
    return None


def _long(
    found: Contents,
    table: pd.DataFrame,
    named: tuple[str, str, str | None],
    rest: list[str],
    roles: list[str],
    options: ReadOptions,
) -> Contents:
    """The channels are the columns of numbers that change within a series."""
    key, time, label = named
    measured = types.without_words(table[[time, *rest]], options.missing)
    typed, spelling = types.type_columns(measured, set(), set(), options, found.separator, [])
    numbers = pd.DataFrame({name: it for name, it in typed.items() if isinstance(it, np.ndarray)})
    changes = numbers.groupby(as_text(table[key]).cat.codes.to_numpy()).nunique().max() > 1
    channels = [name for name in rest if changes.get(name)]
    series, ids, order, starts = gathered(table[key], numbers, time, channels)
    note = f"Each {key!r} is a series of {listing(channels)}, in the order of {time!r}."
    note += f" Left out: {listing(others)}." if (others := [it for it in rest if it not in channels]) else ""
    steps = np.delete(np.diff(numbers[time].to_numpy()[order]), starts[1:] - 1)
    note += " The steps in time differ, and are taken as equal." if steps.max() > 1.5 * steps.min() else ""
    first, lines = table.iloc[order[starts]], None if found.lines is None else found.lines[order[starts]]
    labels, notes = first[label].to_numpy(object) if label else None, (*found.notes, note)
    schema = Schema(
        names=tuple(table.columns),
        measured=tuple(channels),
        label=label,
        id_column=key,
        spelling=spelling,
        time_column=time,
    )
    return Contents(series, labels, notes, lines=lines, names=ids, roles=first[[*roles, *others]], schema=schema)


def gathered(
    keys: pd.Series, numbers: pd.DataFrame, time: str, channels: list[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """From a row for each point: the series, their ids, the rows in order, and where each series starts among those."""
    if time not in numbers or numbers[time].isna().any() or not channels:
        raise InputError(f"Each row of a series needs a number or a date in {time!r}, and a value. Fill them in.")
    codes, ids = pd.factorize(as_text(keys).astype(object))
    order = np.lexsort((numbers[time], codes))
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    series = np.fromiter((each.T for each in np.split(numbers[channels].to_numpy()[order], starts[1:])), object)
    return series, np.array(ids, str), order, starts
