"""Saying what went wrong in a measure, and at which line of the user's code."""

import linecache
import site
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from simlab.lib import Skip

_LIBRARIES = [
    Path(folder).resolve()
    for folder in (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
]
_ROOT = Path(__file__).resolve().parent.parent
_OWN = "__init__.py lib.py api cli data evaluation experiment model report similarities truths"
_NOT_USERS = [*_LIBRARIES, *map(_ROOT.joinpath, _OWN.split())]


ROUNDING = 1e-6
"""How far from 0 rounding can leave a distance that should be 0, as in 1 − cos with 32-bit floats."""


class MeasureError(ValueError):
    """A measure raised an exception, or gave something that is not a distance."""

    @property
    def exits(self) -> bool:
        """Whether the measure tried to end the process."""
        cause = self.__cause__
        return isinstance(cause, SystemExit) or (isinstance(cause, MeasureError) and cause.exits)


@contextmanager
def as_measure_error() -> Iterator[None]:
    """Turn whatever a measure raises into a MeasureError that names the line at fault."""
    try:
        yield
    except (MeasureError, Skip):
        raise
    except (Exception, SystemExit) as error:
        raise MeasureError(describe(error)) from error


def describe(error: BaseException) -> str:
    """An exception in a line, with the last line of the user's own code that it passed through."""
    if isinstance(error, SyntaxError):
        return f"{error.msg}, at {Path(error.filename or '').name} line {error.lineno}."
    text = f"{type(error).__name__}: {str(error).strip()}".removesuffix(": ").splitlines()[0]
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_users(file := _file_of(frame)):
            linecache.checkcache(file)
            return f"{text}, at {Path(file).name} line {line}: {linecache.getline(file, line).strip()}"
    return text


def _file_of(frame: FrameType) -> str:
    """cloudpickle drops the file's name from the code that it carries, but keeps its lines and its `__file__`."""
    file = frame.f_code.co_filename
    return str(frame.f_globals.get("__file__")) if file == "<dynamic-code>" else file


def is_users(file: str) -> bool:
    """Whether a file is Python source from neither a library nor simlab's own folders."""
    path = Path(file).resolve()
    return path.suffix == ".py" and not any(map(path.is_relative_to, _NOT_USERS))
