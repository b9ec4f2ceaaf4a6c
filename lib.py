"""Errors, logging and progress, and the wording that their messages share."""

import difflib
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing import parent_process

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

GB = 10**9

log = logging.getLogger("simlab")
# Users' names pass through here, so nothing in them may be read as markup.
console = Console(markup=False, emoji=False, highlight=False)


class InputError(ValueError):
    """Something that the user can fix. The message, its one parameter, names the cause and the cure.

    Examples:
        >>> import simlab
        >>> try:
        ...     simlab.get_measure("minkowski:p=0")
        ... except simlab.InputError as error:
        ...     print(error)
        minkowski needs a number p above 0, not 0. For p = 0, use l0.
    """


class Skip(InputError):
    """A method cannot serve this input. The message says why, and what to do instead."""


class TooSlow(InputError):
    """A job that would take hours. It ends the study, so that no verdict depends on a clock."""


class Unanswered(InputError):
    """There was nobody to ask, so the questions wait in a file."""


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among the choices."""
    choices = list(choices)
    close = difflib.get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {listing(choices, 20)}.")


def listing(items: Iterable[object], most: int = 6) -> str:
    """Items joined by commas, or by semicolons if they hold commas, and cut short after the first few."""
    names = [str(item) for item in items]
    if len(names) == most + 1:  # The last one is shorter than "and 1 more".
        most += 1
    separator = "; " if any(", " in name for name in names[:most]) else ", "
    return separator.join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def joined(items: Sequence[str], word: str = "and") -> str:
    """'a, b and c'."""
    return f"{listing(items[:-1], 7)} {word} {items[-1]}" if 1 < len(items) <= 8 else listing(items, 5)


def duration(seconds: float) -> str:
    if seconds > 7200:
        return f"{seconds / 3600:,.0f} hours"
    return f"{seconds / 60:,.0f} min" if seconds > 120 else f"{max(seconds, 1):.0f} s"


def count(n: int, noun: str) -> str:
    """'1 record', '1,500 records', '2 classes'."""
    return f"{n:,} {noun}" + ("" if n == 1 else "es" if noun.endswith("s") else "s")


def printable(text: object) -> str:
    """Text with its control characters spelled out, so that it cannot steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: ascii(found[0])[1:-1], str(text))


class _Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warning = record.levelno >= logging.WARNING
        text = printable(record.getMessage())
        if warning and (heading := getattr(record, "heading", "Warning")):
            text = f"{heading}: {text}"
        console.print(text, style="yellow" if warning else None, soft_wrap=True)


def tell_notes(notes: Iterable[str], dataset: str = "") -> None:
    """They are shown wherever warnings are."""
    for note in notes:
        log.warning(note, extra={"heading": f"Note on {dataset}" if dataset else "Note"})


def start_logging(level: str) -> None:
    """Send the log to the terminal, above any progress bar."""
    log.handlers = [_Terminal()]
    log.propagate = False
    log.setLevel(level.upper())


@contextmanager
def quietly(wanted: bool) -> Iterator[None]:
    """Leave what would be said for each of many datasets to the debug level."""
    level = log.level
    log.setLevel(logging.WARNING if wanted and level == logging.INFO else level)
    try:
        yield
    finally:
        log.setLevel(level)


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[[float], None]]:
    """Show a bar with the time left, and give the function that advances it. A worker process shows none."""
    columns = TextColumn(title, markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    hidden = not (log.isEnabledFor(logging.INFO) and console.is_terminal) or parent_process() is not None
    with Progress(*columns, "left", console=console, transient=True, disable=hidden, speed_estimate_period=3600) as bar:
        task = bar.add_task(title, total=total)
        yield lambda amount: bar.advance(task, amount)
