"""Checks of the values that a measure's options are given."""

from numbers import Real

import numpy as np

from simlab.lib import InputError


def within(name: str, value: float, most: float = np.inf, least: float = 0) -> float:
    """An option's value, if it is a finite number in this range."""
    if not (isinstance(value, Real) and least <= value <= most and np.isfinite(value)):
        raise InputError(f"{name} is {value!r}. Give a finite number from {least:g} to {most:g}, as in {name}=0.1.")
    return value


def switch(name: str, value: bool) -> bool:
    if value not in (True, False):
        raise InputError(f"{name} is {value!r}. Give {name}=true or {name}=false.")
    return bool(value)
