"""What every folder shares: errors, the terminal, the resources of a task, and safe writing."""

import difflib
import logging
import os
import re
import signal
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

GB = 10**9
T = TypeVar("T")

log = logging.getLogger("simlab")
# Users' names pass through here, so nothing in them may be read as markup.
console = Console(markup=False, emoji=False, highlight=False)


class InputError(ValueError):
    """Something that the user can fix. The message names the cause and the cure."""


class Skip(ValueError):
    """A method cannot serve this input. The message says why, and what to do instead."""


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among the choices."""
    choices = list(choices)
    close = difflib.get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {listing(choices, 20)}.")


def listing(items: Iterable[object], most: int = 6) -> str:
    """Items joined by commas, cut short after the first few."""
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def count(n: int, noun: str) -> str:
    """'1 record', '1,500 records', '2 classes'."""
    return f"{n:,} {noun}" + ("" if n == 1 else "es" if noun.endswith("s") else "s")


def printable(text: object) -> str:
    """Text with its control characters spelled out, so that it cannot steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e]", lambda found: ascii(found[0])[1:-1], str(text))


def ascii_image(image: Iterable[Sequence[float]]) -> list[str]:
    """The lines of a grey image as ASCII art, two characters to a pixel."""
    shades = " .:-=+*#%@"
    rows = [[max(float(pixel), 0.0) for pixel in row] for row in image]
    top = max(map(max, rows)) or 1.0
    return ["".join(2 * shades[round(9 * pixel / top)] for pixel in row) for row in rows]


class _Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warning = record.levelno >= logging.WARNING
        text = ("Warning: " if warning else "") + printable(record.getMessage())
        console.print(text, style="yellow" if warning else None, soft_wrap=True)


def start_logging(level: str) -> None:
    """Send the log to the terminal, above any progress bar."""
    log.handlers = [_Terminal()]
    log.propagate = False
    log.setLevel(level.upper())


@contextmanager
def progress(title: str, total: float) -> Iterator[Callable[[float], None]]:
    """Show a bar with the time left, and give the function that advances it."""
    columns = TextColumn(title, markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    hidden = not (log.isEnabledFor(logging.INFO) and console.is_terminal)
    with Progress(*columns, "left", console=console, transient=True, disable=hidden, speed_estimate_period=3600) as bar:
        task = bar.add_task(title, total=total)
        yield lambda amount: bar.advance(task, amount)


@dataclass(frozen=True)
class Resources:
    """The threads and the bytes of memory that the work in hand may use."""

    threads: int = os.cpu_count() or 1
    memory: float = 4 * GB

    @contextmanager
    def applied(self) -> Iterator[None]:
        token = _resources.set(self)
        try:
            yield
        finally:
            _resources.reset(token)


_resources = ContextVar("resources", default=Resources())  # noqa: B039 (it is frozen)
resources = _resources.get


def require_memory(size: float, what: str, cure: str, share: float = 0.5) -> None:
    """Skip, before allocating, whatever would take more than its share of the memory budget."""
    if size > share * resources().memory:
        raise Skip(f"{what} needs a memory budget of {size / share / GB:.3g} GB. Raise --memory, or {cure}.")


def slices(n: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, n)) for start in range(0, n, step)]


def in_threads(work: Callable[[slice], object], n: int, step: int) -> None:
    """Call `work` on consecutive slices of range(n).

    The slices do not depend on the number of threads, and so neither does any rounding.
    """
    if n <= step or resources().threads == 1:
        for part in slices(n, step):
            work(part)
    else:
        with ThreadPoolExecutor(resources().threads) as pool:
            list(pool.map(work, slices(n, step)))


def in_processes(jobs: Iterable[Callable[[], T]], processes: int, ordered: bool = True) -> Iterator[T]:
    """Run jobs in worker processes, and yield what they return."""
    import joblib

    with joblib.parallel_config("loky", initializer=_follow_parent, inner_max_num_threads=1):
        order = "generator" if ordered else "generator_unordered"
        pool = joblib.Parallel(processes, return_as=order, batch_size=1, max_nbytes=None)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # It objects to being left early, as on Ctrl-C.
        yield from pool(joblib.delayed(job)() for job in jobs)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and do not outlive it if it is killed."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def write_file(path: Path, content: bytes) -> Path:
    """Write a file whole or not at all."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write in {path.parent}: {error.strerror}. Make room there, or choose another --out."
        ) from error
    return path


def require_writable(folder: Path) -> None:
    write_file(folder / f".{uuid.uuid4().hex}.tmp", b" ").unlink()
