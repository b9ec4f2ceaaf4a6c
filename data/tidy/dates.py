"""Dates as days since 1970, and times of day and durations as days too."""

import re

import numpy as np
import pandas as pd

from simlab.data.tidy.columns import convert, present
from simlab.lib import InputError

CLOCK = r"(?:[ T,]+\d{1,2}:\d\d.*)?"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
NUMBERED = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d\d|\d{{4}}){CLOCK}")
CLEAR = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|(?:\w+, )?(?:\d\d?[- ]{MONTH}|{MONTH} \d\d?),?[- ]\d{{2,4}}){CLOCK}",
    re.IGNORECASE,
)
TIME = re.compile(r"(-?)(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?([ap])\.?m\.?)?", re.IGNORECASE)
DOTTED = re.compile(r"([01]\d|2[0-3])\.[0-5]\d\.[0-5]\d")


def clock_to_days(text: pd.Series) -> pd.Series | None:
    """A column such as 08:30, 8:30 pm or 26:00:05 as days, or None if it is not made of times."""
    values = present(text)
    if _are_dotted_times(values):
        return convert(text, {it: pd.Timedelta(it.replace(".", ":")) / pd.Timedelta(days=1) for it in values})
    times = [found for value in values if (found := TIME.fullmatch(value))]
    if 2 * len(times) <= len(values):
        return None
    days = {}
    for time in times:
        sign, hours, minutes, seconds, half = time.groups("")
        hour = int(hours) % 12 + (12 if half.lower() == "p" else 0) if half else int(hours)
        total = 3600 * hour + 60 * int(minutes) + float(seconds.replace(",", ".") or 0)
        days[time[0]] = (-total if sign else total) / 86_400
    return _converted(text, days, "times")


def _are_dotted_times(values: list[str]) -> bool:
    """As in 08.00.00, where some could be no date."""
    return all(map(DOTTED.fullmatch, values)) and any(not 0 < int(value[3:5]) <= 31 for value in values)


def are_dates(text: pd.Series) -> bool:
    """Whether most of a column's first values look like dates."""
    first = present(text.head(1000)) or present(text)
    return 2 * sum(bool(NUMBERED.fullmatch(value) or CLEAR.fullmatch(value)) for value in first) > len(first)


def to_days(text: pd.Series, order: str | None) -> pd.Series | None:
    """A column of text as days, or None if it is not made of dates."""
    if not are_dates(text) or _are_dotted_times(values := present(text)):
        return None
    numbered = [found for value in values if (found := NUMBERED.fullmatch(value))]
    day_first = order != "year-first" and _day_comes_first(text.name, numbered, order)
    days: dict[str, float] = {}
    for group, dayfirst in (
        ([found[0] for found in numbered], day_first),
        (list(filter(CLEAR.fullmatch, values)), False),
    ):
        written = [_year_in_full(value) for value in group] if order == "year-first" else group
        dates = pd.to_datetime(pd.Series(written), format="mixed", dayfirst=dayfirst, utc=True, errors="coerce")
        # A year of two digits is taken to be at most next year, so that 55 in a birth date is 1955.
        short = np.array([not re.search(r"\d{4}", value) for value in group], bool)
        early = short & (dates.dt.year > pd.Timestamp.now().year + 1)
        days |= zip(group, days_since_1970(dates) - 36_525 * early, strict=True)
    return _converted(text, days, "dates")


def order_of(text: pd.Series) -> str | None:
    """Whether the day or the month comes first, if some date shows it."""
    for found in filter(None, map(NUMBERED.fullmatch, present(text))):
        if max(int(found[1]), int(found[3])) > 12:
            return "day-first" if int(found[1]) > 12 else "month-first"
    return None


def _year_in_full(value: str) -> str:
    found = NUMBERED.fullmatch(value)
    return f"20{value}" if found and len(found[1]) == len(found[4]) == 2 else "" if found else value


def _converted(text: pd.Series, days: dict[str, float], what: str) -> pd.Series:
    if wrong := [value for value in present(text) if np.isnan(days.get(value, np.nan))]:
        raise InputError(
            f"Column {text.name!r} holds {what}, but record {text.isin(wrong).idxmax()} has {wrong[0]!r}. "
            "Correct it, or name the column in --categorical or --drop."
        )
    return convert(text, days)


def _day_comes_first(name: object, dates: list[re.Match[str]], order: str | None) -> bool:
    year_fits = all(len(d[1]) == len(d[4]) == 2 and 0 < int(d[3]) <= 12 and 0 < int(d[4]) <= 31 for d in dates)
    if order is None and dates and year_fits:
        raise InputError(
            f"Column {name!r}: dates such as {dates[0][0]!r} could start with the year. "
            "Write years in full, or say --dates year-first, day-first or month-first."
        )
    day_first = any(int(date[1]) > 12 for date in dates) or order == "day-first"
    month_first = any(int(date[3]) > 12 for date in dates) or order == "month-first"
    if day_first == month_first and any(int(date[1]) != int(date[3]) for date in dates):
        cure = "Write them all one way." if day_first else "Say which with --dates day-first or month-first."
        raise InputError(
            f"Column {name!r}: dates such as {dates[0][0]!r} could start with the day or the month. {cure}"
        )
    return day_first


def days_since_1970(dates: pd.Series) -> pd.Series:
    moments = pd.to_datetime(dates, utc=True).dt.tz_localize(None).to_numpy().astype("datetime64[ms]")
    return pd.Series((moments - np.datetime64(0, "ms")) / np.timedelta64(1, "D"), dates.index, name=dates.name)
