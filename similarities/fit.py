"""Which of a measure's numbers are to be fitted, as in "mine.py:distance:weight=fit"."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import inf

from simlab.lib import InputError

FIT = "fit"


class Fit(tuple[float]):
    """In a grid, a number that is fitted. Its one value is the user's, from which the fitting starts."""

    def __repr__(self) -> str:
        return f"Fit({self[0]})"


def starts_in(grid: Mapping[str, Sequence[object]]) -> dict[str, float]:
    return {name: values[0] for name, values in grid.items() if isinstance(values, Fit)}


def split_fit(option_text: str) -> tuple[bool, str]:
    """Whether the options begin with the word that fits all numbers, and the rest of them."""
    first, _, rest = option_text.partition(",")
    return (True, rest) if first.strip().lower() == FIT else (False, option_text)


def to_fit(source: Callable[..., object], options: Mapping[str, Sequence[object]], fits_all: bool) -> dict[str, Fit]:
    """A parameter whose default is text takes "fit" as a value like any other."""
    bound = source.keywords if isinstance(source, partial) else {}
    defaults = _defaults(source.func if isinstance(source, partial) else source)
    defaults |= {key: value for key, value in bound.items() if not _is_fit(value)}
    given = {key: [value] for key, value in bound.items() if _is_fit(value)} | dict(options)
    asked = [key for key in given if any(map(_is_fit, given[key])) and not isinstance(defaults.get(key), str)]
    if fits_all:
        asked += [key for key, value in defaults.items() if isinstance(value, float) and key not in given]
        if not asked:
            raise InputError(
                "fit needs a number to fit. Give the function an argument with a default, as in weight=1.0."
            )
    for key in asked:
        if len(given.get(key, ())) > 1:
            raise InputError(
                f"{key} takes either values or fit. To fit the other numbers, put fit first: NAME:fit,{key}=2."
            )
        if type(start := defaults.get(key)) is bool or not (isinstance(start, int | float) and 0 < abs(start) < inf):
            raise InputError(f"Fitting multiplies the default of {key}, so give it one other than 0, as in {key}=1.0.")
    return {key: Fit([float(str(defaults[key]))]) for key in asked}


def parameters_of(source: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(source.__init__ if isinstance(source, type) else source).parameters  # type: ignore[misc]
    except (TypeError, ValueError):
        return {}


def _defaults(source: Callable[..., object]) -> dict[str, object]:
    return {name: each.default for name, each in parameters_of(source).items() if each.default is not each.empty}


def _is_fit(value: object) -> bool:
    return isinstance(value, str) and value.lower() == FIT
