"""Columns that give the truth away."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from simlab.lib import InputError, joined

MOST_RECORDS, FEWEST_ERRORS, FEWEST_CASES, FEW_VALUES = 5000, 8, 30, 10
MOST_JOINED = 20
NEARLY, STANDS_OUT, WEAK = 0.04, 0.24, 0.6
"""Shares of the errors that chance would make. Under the first, a column is suspect. So is one of few values under the
second, if every other column is over the third."""


@dataclass(frozen=True)
class Giveaway:
    """How far one column gives the truth away."""

    errors: float = 1
    """Those that it alone leaves, as a share of chance's."""
    recodes: bool = False
    """Whether it is the truth under other names, or in other units."""
    is_number: bool = True
    has_few_values: bool = False


def leaks_among(found: Mapping[str, Giveaway], kept: set[str], truth: str) -> list[str]:
    """The columns to leave out. One that could as well be an honest predictor stops the study.

    Where most of the columns tell the truth, the task is easy, and none stands out as a leak.
    """
    leaks = [name for name, each in found.items() if each.recodes and name not in kept]
    rest = {name: each for name, each in found.items() if name not in leaks}
    if not rest:
        return []
    strong = [name for name, each in rest.items() if each.errors <= NEARLY]
    fair = [name for name, each in rest.items() if each.errors <= WEAK]
    if len(fair) == 1 and rest[fair[0]].has_few_values and rest[fair[0]].errors <= STANDS_OUT:
        strong = fair
    suspects = [name for name in strong if name not in kept]
    if suspects and (2 * len(strong) < len(rest) or (len(strong), len(rest)) == (1, 2)):
        raise InputError(_two_readings(suspects, found, truth))
    return leaks


def _two_readings(names: list[str], found: Mapping[str, Giveaway], truth: str) -> str:
    who = f"Each of the columns {joined(list(map(repr, names)))}" if names[1:] else f"Column {names[0]!r}"
    return (
        f"{who} alone all but gives {truth} away. If it is known only afterwards, it is a leak: add --drop "
        f"{shlex.join(names)}. If it is an honest predictor, add {words_to_keep(names, found)}."
    )


def words_to_keep(names: list[str], found: Mapping[str, Giveaway]) -> str:
    flags = {"--numeric": True, "--categorical": False}
    by_flag = {flag: [name for name in names if found[name].is_number == it] for flag, it in flags.items()}
    return " ".join(shlex.join([flag, *own]) for flag, own in by_flag.items() if own)


def of_labels(table: pd.DataFrame, labels: np.ndarray, continuous: bool) -> dict[str, Giveaway]:
    rows = np.random.default_rng(0).permutation(len(table))[:MOST_RECORDS]
    truth = labels[rows] if continuous else pd.factorize(labels[rows])[0]
    of_one, found, marks = _of_quantity if continuous else _of_classes, {}, {}
    for name, column in table.items():
        is_number = pd.api.types.is_numeric_dtype(column)
        values = column.to_numpy(float)[rows] if is_number else pd.factorize(column)[0][rows]
        found[str(name)] = of_one(values, truth, is_number)
        if not continuous and (marked := _marked_class(values, truth)) is not None:
            marks[str(name)] = marked
    if len(set(marks.values())) >= max(2, truth.max()):  # Together they are the classes, one-hot encoded.
        found |= {name: Giveaway(0, True, found[name].is_number) for name in marks}
    strong = [name for name, each in found.items() if each.errors <= NEARLY and not each.recodes]
    weak = table.iloc[rows, [each.errors > NEARLY for each in found.values()]] if strong else None
    if weak is not None and not continuous and _tell_classes(weak, truth):  # The strong ones give nothing away.
        found |= {name: Giveaway(is_number=found[name].is_number) for name in strong}
    return found


def _tell_classes(table: pd.DataFrame, classes: np.ndarray) -> bool:
    """Whether, by these columns together, nearly every record's nearest is of its class."""
    numbers = table.select_dtypes("number").iloc[:, :MOST_JOINED]
    if not numbers.shape[1]:
        return False
    points = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy()
    nearest = KDTree(points).query(points, 2)[1]
    return bool((classes[nearest] != classes[:, None]).any(axis=1).mean() <= NEARLY * _chance(classes))


def _chance(classes: np.ndarray) -> float:
    """That two records differ in class."""
    return float(1 - np.square(np.bincount(classes) / len(classes)).sum())


def _of_classes(values: np.ndarray, classes: np.ndarray, is_number: bool) -> Giveaway:
    """From how often the class changes between neighbours in the column's order, or among records of one value."""
    chance, codes = _chance(classes), pd.factorize(values, sort=True)[0]  # Gaps come first, as one value.
    order = np.argsort(codes, kind="stable")
    changes, same = np.diff(classes[order]) != 0, np.diff(codes[order]) == 0
    distinct, gaps = len(codes) - same.sum(), codes < 0 if is_number else values < 0
    if len(codes) * chance < FEWEST_ERRORS:
        return Giveaway(is_number=is_number)
    if classes.max() == 1 and gaps.any() and len(set(classes[gaps])) == len(set(classes[~gaps])) == 1:
        return Giveaway(0, True, is_number)
    if is_number and distinct > max(FEW_VALUES, 2 * (classes.max() + 1)):
        return Giveaway(max(0, changes.sum() - classes.max()) / (chance * (len(changes) - classes.max())))
    if same.mean() < 0.5:
        return Giveaway(is_number=is_number)
    errors = changes[same].mean() / chance
    return Giveaway(errors, bool(errors == 0 and distinct == classes.max() + 1), is_number, has_few_values=True)


def _marked_class(values: np.ndarray, classes: np.ndarray) -> int | None:
    """The class that a column of two values marks exactly, if there is one."""
    first = values == values[0]
    if first.all() or (values[~first] != values[~first][0]).any():
        return None
    sides = [side for side in (first, ~first) if np.array_equal(side, classes == classes[side][0])]
    return int(classes[sides[0]][0]) if sides and classes.max() > 1 else None


def _of_quantity(values: np.ndarray, quantity: np.ndarray, is_number: bool) -> Giveaway:
    known = ~np.isnan(values) if is_number else values >= 0
    if known.mean() < 0.5 or known.sum() < 2 * FEWEST_ERRORS:
        return Giveaway(is_number=is_number)
    codes, quantity = pd.factorize(values[known], sort=True)[0], quantity[known]
    if are_bands(codes, quantity):
        return Giveaway(0, True, is_number)
    if not is_number:
        return Giveaway(is_number=False)
    return of_ranks(values[known], quantity, either_way=True)


def are_bands(codes: np.ndarray, quantity: np.ndarray) -> bool:
    """Whether each value stands for a range of the quantity that no other overlaps. Some range must be wide."""
    ranges = pd.Series(quantity).groupby(codes).agg(["min", "max", "size"]).sort_values("min")
    low, high = ranges["min"].to_numpy(), ranges["max"].to_numpy()
    spare = len(codes) - ranges["size"].max() - (len(ranges) - 1)
    return bool(spare >= FEWEST_ERRORS and (high > low).any() and (high[:-1] <= low[1:]).all())


def of_ranks(values: np.ndarray, truth: np.ndarray, either_way: bool = False) -> Giveaway:
    """From Spearman's correlation. It is suspect from 0.99."""
    if not (np.ptp(values) and np.ptp(truth)):
        return Giveaway()
    correlation = float(np.corrcoef(pd.DataFrame({0: values, 1: truth}).rank().to_numpy().T)[0, 1])
    left = 1 - (abs(correlation) if either_way else correlation)
    return Giveaway(min(1, left * NEARLY / 0.01), left < 1e-5)


def of_pairs(column: pd.Series, rows: np.ndarray, likeness: np.ndarray) -> Giveaway:
    """`rows` has two records for each rated pair, or three for each triplet. An error is a wrong order."""
    is_number, rng = pd.api.types.is_numeric_dtype(column), np.random.default_rng(0)
    some = rng.permutation(len(rows))[:MOST_RECORDS]
    values = (column.to_numpy(float) if is_number else pd.factorize(column)[0])[rows[some]]
    gaps = np.abs(values[:, 1:] - values[:, :1]).round(9) if is_number else 1.0 * (values[:, 1:] != values[:, :1])
    if len(some) < FEWEST_CASES or np.isnan(gaps).any():
        return Giveaway(is_number=is_number)
    if gaps.shape[1] == 2:
        errors = float(1 - np.sign(gaps[:, 1] - gaps[:, 0]).mean())
        return Giveaway(errors, errors == 0, is_number)
    first, second = rng.integers(len(some), size=(2, MOST_RECORDS))
    truly = np.sign(likeness[some][first] - likeness[some][second])
    errors = float(1 - truly @ np.sign(gaps[second, 0] - gaps[first, 0]) / max(1, np.abs(truly).sum()))
    return Giveaway(errors, of_ranks(-gaps[:, 0], likeness[some]).recodes, is_number)


def of_key(column: pd.Series, right: int, found: int, wanted: int) -> Giveaway:
    """From the pairs of records that are equal in a column: those that are right, all of them, and the true pairs.

    It is suspect from an F1 of 0.98. Only a code is taken to recode the truth, since an address may be as exact.
    """
    is_number = pd.api.types.is_numeric_dtype(column)
    if wanted < FEWEST_ERRORS:
        return Giveaway(is_number=is_number)
    left = 1 - 2 * right / (found + wanted)
    is_code = bool(column.dropna().head(200).astype(str).str.fullmatch(r"[\w-]*(\.0)?").all())
    return Giveaway(min(1, left * NEARLY / 0.02), left == 0 and is_code, is_number)
