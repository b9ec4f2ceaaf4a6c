"""Compiling a user's function with numba, in such a way that Python keeps the last word."""

import inspect
import linecache
import math
import re
import threading
import warnings
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType

import joblib
import numba
import numpy as np
from numba.typed import List

from simlab.similarities.engine.resources import resources, slices
from simlab.similarities.faults import is_users
from simlab.similarities.user import categories  # noqa: F401
from simlab.similarities.user.loops import frozen, on_pairs

CHECKED_PAIRS = 1024  # Of each block, unless it has more rows.
PARTIAL_FUNCTIONS = "sqrt", "log", "log2", "log10", "log1p", "exp", "expm1", "acos", "asin", "acosh", "atanh"

_loops: dict[Hashable, Callable[..., None]] = {}


class CompiledFunction:
    """A function's loop over a block. Options that are text are built into it, since they may name a field."""

    def __init__(self, function: Callable[..., object], options: Mapping[str, object]) -> None:
        self.function, self.options = function, dict(options)
        fixed = {name: value for name, value in options.items() if isinstance(value, str | None)}
        self._free = [name for name in options if name not in fixed]
        words = [f"{name}={value!r}" for name, value in fixed.items()]
        call = ", ".join(["a, b", *words, *(f"{name}=options[{i}]" for i, name in enumerate(self._free))])
        key = _identity(function, ()), call
        if key not in _loops:
            _loops[key] = _loop(eval(f"lambda a, b, options: f({call})", {"f": _jit(function, {})}))
        self._loop = _loops[key]

    def block(self, a: np.ndarray, b: np.ndarray, triangle: bool) -> np.ndarray:
        """All the distances, or those above the diagonal. It raises whatever numba does."""
        out, options = np.zeros((len(a), len(b))), tuple(self.options[name] for name in self._free)

        def fill(part: slice) -> None:
            # numba writes to a record even if its array is read-only.
            given = [rows.copy() if rows.dtype.names else rows for rows in (a[part], b)]
            # Series of unlike lengths make no array of numbers.
            sides = [List(map(frozen, rows)) if rows.dtype == object else frozen(rows) for rows in given]
            self._loop(*sides, part.start + 1 if triangle else -len(a), out[part], options)
            if a.dtype.names and [rows.tobytes() for rows in given] != [a[part].tobytes(), b.tobytes()]:
                raise ValueError("The function changes its records.")

        _interruptibly(fill, slices(len(a), 64))
        return out

    def agrees(self, a: np.ndarray, b: np.ndarray, triangle: bool, block: np.ndarray) -> bool:
        """Whether Python gives the same on a sample of pairs. Each row of `a` is in it, and up to 1,024 of `b`."""
        places = np.arange(max(len(a), min(len(b), CHECKED_PAIRS)) if block.size else 0)
        if triangle:
            i, j = places[:-1], places[1:]
        else:
            rng = np.random.default_rng(list(block[:1, :4].tobytes()))  # Each block draws others.
            i, j = places % len(a), np.resize(rng.permutation(len(b)), len(places))
        expected = on_pairs(lambda x, y: self.function(x, y, **self.options), a[i], b[j])
        return alike(block[i, j], expected) and bool(np.isfinite(block.sum()))


def alike(actual: np.ndarray, expected: np.ndarray) -> bool:
    """Whether they differ by no more than the order of a sum can explain, at any scale."""
    scale = min(1, np.abs(expected).max(initial=0, where=np.isfinite(expected)))
    return bool(np.allclose(actual, expected, rtol=1e-11, atol=1e-13 * scale))


def refusal(error: Exception) -> str:
    """numba's long message, as the line of the user's code that it rejects and the reason."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    noise = "Failed in ", "During:", "File ", "<source", "There are ", "- Of which", "Overload "
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.strip().startswith(noise)]
    call = next((f" {line[4:]}" for line in lines if line.startswith(">>> ")), "")
    name = re.sub(r"of function Function\(.*\) found for signature:", "of", (lines or [repr(error)])[0])
    reason = f"{name}{call}"[:300].rstrip(".: ")
    for file, line in re.findall(r'File "(.+?)", line (\d+)', text):
        if source := linecache.getline(file, int(line)).strip() if is_users(str(Path(file).absolute())) else "":
            return f"{reason}. See {Path(file).name}, line {line}: {source}"
    return reason


def _interruptibly(work: Callable[[slice], None], parts: list[slice]) -> None:
    """Compiled code never sees Ctrl-C, so it runs in threads that the process can leave behind."""
    errors: list[Exception] = []

    def serve() -> None:
        try:
            while not errors and (part := next(waiting, None)):
                work(part)
        except Exception as error:
            errors.append(error)

    waiting = iter(parts)
    threads = [threading.Thread(target=serve, daemon=True) for _ in parts[: resources().threads]]
    try:
        with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
            for thread in threads:
                thread.start()
            for thread in threads:
                while thread.is_alive():
                    thread.join(0.2)
    finally:
        parts.clear()
    if errors:
        raise errors[0]


def _loop(function: Callable[..., object]) -> Callable[..., None]:
    pair = numba.njit(function)

    def loop(a: np.ndarray, b: np.ndarray, skip: int, out: np.ndarray, options: tuple[object, ...]) -> None:
        for i in range(len(a)):
            for j in range(max(0, i + skip), len(b)):
                out[i, j] = pair(a[i], b[j], options)

    compiled: Callable[..., None] = numba.njit(loop, nogil=True)
    return compiled


def _jit(function: object, done: dict[object, Callable[..., object]]) -> Callable[..., object]:
    """Compile a copy of a function in which the plain functions that it calls are compiled too."""
    function = getattr(function, "py_func", function)
    if not isinstance(function, FunctionType):
        raise TypeError("numba compiles only plain functions.")
    if function not in done:
        scope = dict(function.__globals__)
        done[function] = numba.njit(_positional(in_scope(function, scope)), boundscheck=True)
        for name, value in inspect.getclosurevars(function).globals.items():
            if isinstance(value, FunctionType):
                scope[name] = _jit(value, done)
            elif value is math:
                scope[name] = _strict_math()
            elif getattr(value, "__self__", None) is math:
                scope[name] = getattr(_strict_math(), value.__name__)
    return done[function]


def _positional(function: FunctionType) -> FunctionType:
    """Make keyword-only parameters ordinary ones, since numba binds them wrongly."""
    code, defaults = function.__code__, function.__kwdefaults__ or {}
    names = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    function.__code__ = code.replace(co_argcount=code.co_argcount + len(names), co_kwonlyargcount=0)
    function.__defaults__ = *(function.__defaults__ or ()), *map(defaults.get, names)
    function.__kwdefaults__ = None
    return function


@cache
def _strict_math() -> ModuleType:
    """`math`, raising outside a function's domain as in Python. numba's gives NaN, which max could then hide."""

    def strict(function: Callable[[float], float]) -> object:
        def checked(x: float) -> float:
            y = function(x)
            if not math.isfinite(y) and not math.isnan(x):
                raise ValueError("math domain error")
            return y

        return numba.njit(checked)

    module = ModuleType("strict_math")
    vars(module).update({name: value for name, value in vars(math).items() if not name.startswith("_")})
    vars(module).update({name: strict(getattr(math, name)) for name in PARTIAL_FUNCTIONS})
    return module


def in_scope(function: FunctionType, scope: dict[str, object]) -> FunctionType:
    """A copy of a function that has other globals."""
    copied = FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)
    copied.__kwdefaults__ = function.__kwdefaults__
    return copied


def _identity(value: object, within: tuple[FunctionType, ...]) -> Hashable:
    """A function's code with all that it reads from outside, which numba takes for constant."""
    value = getattr(value, "py_func", value)
    if isinstance(value, ModuleType):
        read = {name: vars(value).get(name) for name in within[-1].__code__.co_names}
        return value, joblib.hash({k: v for k, v in read.items() if not (callable(v) or isinstance(v, ModuleType))})
    if not isinstance(value, FunctionType):
        return value if callable(value) else str(joblib.hash(value))
    if value in within:
        return value.__code__
    cells = [cell.cell_contents for cell in value.__closure__ or ()]
    codes, names = [value.__code__], set[str]()
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
        names.update(code.co_names)
    outside = [value.__defaults__, value.__kwdefaults__, *cells, *map(value.__globals__.get, sorted(names))]
    return value.__code__, *(_identity(each, (*within, value)) for each in outside)
