"""How far a column gives the truth away, and whether it is therefore left out or stops the study."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from simlab.lib import InputError, joined

MOST_RECORDS, FEWEST_ERRORS = 5000, 8
NEARLY, STANDS_OUT, WEAK = 0.04, 0.24, 0.6
"""Shares of the errors that chance would make. Under the first, a column is suspect. So is one of few values under the
second, if every other column makes four times as many, or is over the third."""


@dataclass(frozen=True)
class Giveaway:
    errors: float = 1
    """Those that the column alone leaves, as a share of chance's."""
    recodes: bool = False
    """Whether it is the truth under other names, in other units, or as a mean."""
    is_number: bool = True
    has_few_values: bool = False
    may_name_subjects: bool = False
    """Whether its values are many, whole and repeated."""
    sign: Literal["", "one-sided", "formula"] = ""
    """Whether it settles the class of many records and says little of the rest, or is in a formula for the label."""


def leaks_among(found: Mapping[str, Giveaway], kept: set[str], truth: str) -> list[str]:
    """The columns to leave out. One that could as well be an honest predictor stops the study."""
    leaks = [name for name, each in found.items() if each.recodes and name not in kept]
    rest = {name: each for name, each in found.items() if name not in leaks}
    if not rest:
        return []
    if suspects := [name for name in _standing_out(rest) if name not in kept]:
        raise InputError(_two_readings(suspects, found, truth))
    return leaks


def _standing_out(found: Mapping[str, Giveaway]) -> list[str]:
    """Where most of the columns tell the truth, the task is easy, and none stands out as a leak."""
    strong = [name for name, each in found.items() if each.errors <= NEARLY]
    fair = [name for name, each in found.items() if each.errors <= WEAK]
    if strong and 2 * len(strong) < len(found):
        return strong
    best, *others = sorted(found, key=lambda name: found[name].errors)
    is_alone = others and found[others[0]].errors > np.clip(4 * found[best].errors, STANDS_OUT, WEAK)
    if is_alone and found[best].has_few_values and found[best].errors <= STANDS_OUT:
        return [best]
    one_sided = [name for name, each in found.items() if each.sign == "one-sided"]
    if one_sided and 2 * len(one_sided) < len(found) and len(set(fair) - set(one_sided)) <= 1:
        return one_sided
    in_formula = [name for name, each in found.items() if each.sign == "formula"]
    return in_formula if len(in_formula) < len(found) else []


def _two_readings(names: list[str], found: Mapping[str, Giveaway], truth: str) -> str:
    quoted, first, keep = joined(list(map(repr, names))), found[names[0]], words_to_keep(names, found)
    if first.sign == "formula" and names[1:]:
        return (
            f"The columns {quoted} give {truth} by a formula. If any is known only afterwards, it is a leak: leave "
            f"it out, as with --drop {shlex.quote(names[-1])}. If all are honest predictors, add {keep}."
        )
    who = f"Each of the columns {quoted}" if names[1:] else f"Column {quoted}"
    is_partly = first.sign == "one-sided" and first.errors > STANDS_OUT
    what = "has many values that occur in one class only" if is_partly else f"alone all but gives {truth} away"
    return (
        f"{who} {what}. If it is known only afterwards, it is a leak: add --drop {shlex.join(names)}. "
        f"If it is an honest predictor, add {keep}."
    )


def words_to_keep(names: list[str], found: Mapping[str, Giveaway]) -> str:
    flags = {"--numeric": True, "--categorical": False}
    by_flag = {flag: [name for name in names if found[name].is_number == it] for flag, it in flags.items()}
    return " ".join(shlex.join([flag, *own]) for flag, own in by_flag.items() if own)


def of_ranks(values: np.ndarray, truth: np.ndarray, either_way: bool = False) -> Giveaway:
    """From Spearman's correlation. It is suspect from 0.99."""
    if not (np.ptp(values) and np.ptp(truth)):
        return Giveaway()
    correlation = pd.Series(values).rank().corr(pd.Series(truth).rank())
    left = 1 - (abs(correlation) if either_way else correlation)
    return Giveaway(min(1, left * NEARLY / 0.01), left < 1e-5)


def standardised(numbers: pd.DataFrame) -> np.ndarray:
    """A gap is 0. The columns are first made small, so that their squares cannot overflow."""
    small = numbers / numbers.abs().max()
    return ((small - small.mean()) / small.std()).fillna(0).to_numpy(float)
