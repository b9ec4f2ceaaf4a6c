"""Checking one value of a setting. A parser takes the flag's name and the value, and gives its standard form."""

import math
import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Literal, TypeAlias

from simlab.data.kinds import KINDS
from simlab.data.options import InMemory
from simlab.lib import InputError, unknown
from simlab.similarities.named import Named

Parse: TypeAlias = Callable[[str, object], object]
Size: TypeAlias = int | Literal["all"]


def text(name: str, value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, str | int | os.PathLike) or value == "":
        raise InputError(f"{name} takes text, not {value!r}.")
    return str(value)


def side_file(name: str, value: object) -> object:
    return value if isinstance(value, InMemory) else text(name, value)


def measure(name: str, value: object) -> object:
    return value if callable(value) or isinstance(value, Named) else text(name, value)


def with_name(name: str, measure: object) -> object:
    """A measure under a name of the user's, as text where that can be."""
    if not isinstance(measure, str | os.PathLike) and not callable(measure):
        raise InputError(f"{name!r} names {measure!r}, which is no measure.")
    named = Named(name, measure if callable(measure) else str(measure))
    return f"{name}={measure}" if Named.of(f"{name}={measure}") == named else named


def above_zero(name: str, value: object) -> float:
    with suppress(ValueError):
        if 0 < float(str(value)) < math.inf:
            return float(str(value))
    raise InputError(f"{name} takes a number above 0, such as 0.02, not {value!r}.")


def share(name: str, value: object) -> float:
    with suppress(ValueError):
        if 0 < float(str(value)) < 1:
            return float(str(value))
    raise InputError(
        f"{name} takes a number between 0 and 1, such as {0.2 if name == '--seal' else 0.95}, not {value!r}."
    )


def any_file(name: str, value: object) -> object:
    """True stands for the flag with no file."""
    if not isinstance(value, bool | str | os.PathLike):
        raise InputError(f"{name} takes a file, or True. For records in memory, use results.best().")
    return value or None if isinstance(value, bool) else text(name, value)


def named(name: str, value: object) -> object:
    return text(name, str(value.__name__).strip("<>") if hasattr(value, "__name__") else value)


def switch(name: str, value: object) -> object:
    if not isinstance(value, bool):
        raise InputError(f"{name} is True or False, not {value!r}.")
    return value


def choice(choices: Collection[str]) -> Parse:
    def parse(name: str, value: object) -> object:
        if str(value).lower() not in choices:
            raise unknown(name.lstrip("-"), str(value), choices)
        return str(value).lower()

    return parse


def method(*tables: Collection[str]) -> Parse:
    """A name from these tables, FILE.py:NAME, or an estimator."""

    def parse(name: str, value: object) -> object:
        if not isinstance(value, str) or ".py" in value.lower():
            return value
        return choice([*(each for table in tables for each in table), "FILE.py:NAME"])(name, value)

    return parse


def whole(least: int, most: int = 10**9, other: str = "") -> Callable[[str, object], int]:
    def parse(name: str, value: object) -> int:
        if not (str(value).isdecimal() and least <= int(str(value)) <= most):
            span = f"from {least} " + (f"to {most:,}" if most < 10**9 else "up")
            raise InputError(f"{name} takes a whole number {span}{other}, not {value!r}.")
        return int(str(value))

    return parse


def one_or_more(name: str, value: object) -> int | tuple[int, ...]:
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    words = [word for item in items for word in str(item).split(",")]
    numbers = sorted({whole(1)(name, each) for each in words or [str(value)]})
    return tuple(numbers) if len(numbers) > 1 else numbers[0]


def size(name: str, value: object) -> Size:
    return "all" if str(value).lower() == "all" else whole(2, other=", or all")(name, value)


def kind(name: str, value: object) -> object:
    return choice(KINDS)(name, {"table": "tables"}.get(str(value).lower(), value))


def shape(name: str, value: object) -> str:
    written = "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    if not (found := re.fullmatch(r"([1-9][0-9]{0,5}) ?[xX×,] ?([1-9][0-9]{0,5})", written)):
        raise InputError(f"{name} takes a height and a width, such as 28x28, not {value!r}.")
    return f"{found[1]}x{found[2]}"


def gigabytes(name: str, value: object) -> object:
    number = str(value).upper().removesuffix("B").removesuffix("G").strip()
    if not (number.replace(".", "", 1).isdecimal() and float(number) > 0):
        raise InputError(f"{name} takes a number of gigabytes, such as 2 or 0.5, not {value!r}.")
    return float(number)
