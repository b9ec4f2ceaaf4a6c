"""How far each column of a table gives its labels away."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import fdtr

from simlab.data.leaks.giveaway import FEWEST_ERRORS, MOST_RECORDS, NEARLY, Giveaway, of_ranks, standardised

FEW_VALUES, MOST_JOINED, MOST_IN_FORMULA = 10, 20, 50
ONE_SIDED, PURE = 0.75, 0.98
"""A one-sided column leaves at most the first share of chance's errors. A value is PURE if so many have one class."""
EASY = 0.2
"""It does no harm if the other columns leave this share."""
ROUNDING = 0.02
"""What a formula may miss by, as a share of the label's deviation."""


def of_labels(table: pd.DataFrame, labels: np.ndarray, continuous: bool) -> dict[str, Giveaway]:
    rows = np.random.default_rng(0).permutation(len(table))[:MOST_RECORDS]
    whole = labels if continuous else pd.factorize(labels)[0]
    truth = whole[rows] if continuous else pd.factorize(whole[rows])[0]
    of_one, found, marks = _of_quantity if continuous else _of_classes, {}, {}
    for name, column in table.items():
        is_number = pd.api.types.is_numeric_dtype(column)
        values = column.to_numpy(float)[rows] if is_number else pd.factorize(column)[0][rows]
        found[str(name)] = of_one(values, truth, is_number)
        if is_number and (continuous or truth.max() == 1) and _is_mean_label(column.to_numpy(float), whole):
            found[str(name)] = Giveaway(0, True)
        if not continuous and (marked := _marked_class(values, truth)) is not None:
            marks[str(name)] = marked
    if len(set(marks.values())) >= max(2, truth.max()):  # Together they are the classes, one-hot encoded.
        found |= {name: Giveaway(0, True, found[name].is_number) for name in marks}
    if continuous:
        others = table.iloc[rows, [not each.recodes for each in found.values()]]
        return found | {name: replace(found[name], sign="formula") for name in _in_formula(others, truth)}
    is_weak = [each.errors > NEARLY and not each.sign for each in found.values()]
    suspects = [name for name, weak in zip(found, is_weak, strict=True) if not (weak or found[name].recodes)]
    left = _joint_errors(table.iloc[rows, is_weak], truth) if suspects else 1
    # A column gives nothing away that the weak ones tell together.
    harmless = [name for name in suspects if left <= (EASY if found[name].errors > NEARLY else NEARLY)]
    return found | {name: Giveaway(is_number=found[name].is_number) for name in harmless}


def _joint_errors(table: pd.DataFrame, classes: np.ndarray) -> float:
    """Those of each record's nearest by all these columns, as a share of chance's."""
    numbers = table.select_dtypes("number").iloc[:, :MOST_JOINED]
    if not numbers.shape[1]:
        return 1
    points = standardised(numbers)
    nearest = KDTree(points).query(points, 2)[1]
    return float((classes[nearest] != classes[:, None]).any(axis=1).mean() / _chance(classes))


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
    found = Giveaway(
        is_number=is_number,
        may_name_subjects=distinct >= 2 * (classes.max() + 1) and same.mean() > 0.3 and not (values[~gaps] % 1).any(),
        sign="one-sided" if _is_one_sided(codes, classes) else "",
    )
    if is_number and distinct > max(FEW_VALUES, 2 * (classes.max() + 1)):
        return replace(found, errors=max(0, changes.sum() - classes.max()) / (chance * (len(changes) - classes.max())))
    if same.mean() < 0.5:
        return found
    errors = changes[same].mean() / chance
    return replace(found, errors=errors, recodes=errors == 0 and distinct == classes.max() + 1, has_few_values=True)


def _is_one_sided(codes: np.ndarray, classes: np.ndarray) -> bool:
    """Whether each common value but one settles the class, with the rare values counted as one more.

    So it is with a sum that is 0 unless a loan failed, and with gaps that were filled with their class's mean.
    """
    codes = pd.factorize(codes)[0]
    codes = pd.factorize(np.where(np.bincount(codes)[codes] >= max(FEWEST_ERRORS, 0.04 * len(codes)), codes, -1))[0]
    counts = np.zeros((codes.max() + 1, classes.max() + 1))
    np.add.at(counts, (codes, classes), 1)
    is_mixed = counts.max(axis=1) < PURE * counts.sum(axis=1)
    if is_mixed.sum() != 1 or (mixed := is_mixed[codes]).sum() > len(codes) - 2 * FEWEST_ERRORS:
        return False
    return bool(mixed.mean() * _chance(classes[mixed]) <= ONE_SIDED * _chance(classes))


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
    sizes = np.unique(codes, return_counts=True)[1]
    if len(codes) - sizes.max() - (len(sizes) - 1) < FEWEST_ERRORS:  # Too few records share a value to tell.
        return False
    low, high = pd.Series(quantity).groupby(codes).agg(["min", "max"]).sort_values("min").to_numpy().T
    return bool((high > low).any() and (high[:-1] <= low[1:]).all())


def _is_mean_label(values: np.ndarray, label: np.ndarray) -> bool:
    """Whether it is a target encoding: the mean labels of its values lie far nearer to a line than chance allows."""
    values, label = values[~np.isnan(values)], label[~np.isnan(values)]
    if not len(values) or np.abs(values.mean() - np.array([label.mean(), 1 - label.mean()])).min() > 0.1 * label.std():
        return False
    sizes = np.bincount(codes := pd.factorize(values)[0])
    means, distinct = (np.bincount(codes, label) / sizes)[codes], len(sizes)
    is_even = not np.ptp(sizes)  # As in a designed experiment.
    if is_even or not FEW_VALUES / 2 <= distinct <= 0.75 * len(values) or not np.ptp(means):
        return False
    off_line = max(0, 1 - np.corrcoef(means, values)[0, 1] ** 2) * means.var() / (distinct - 2)
    within = (label - means).var() / (len(values) - distinct)
    return bool(off_line < within / 4 and fdtr(distinct - 2, len(values) - distinct, off_line / within) < 1e-5)


def _in_formula(table: pd.DataFrame, quantity: np.ndarray) -> list[str]:
    """The columns whose weighted sum, or whose product of powers, is the quantity but for rounding."""
    numbers = table.select_dtypes("number").iloc[:, : min(MOST_IN_FORMULA, len(table) // 5)].astype(float)
    numbers = numbers.loc[:, numbers.isna().mean() < 0.1]
    known = numbers.notna().all(axis=1).to_numpy()
    forms = [(numbers[known], quantity[known])]
    if (positive := known & (quantity > 0)).mean() > 0.5:
        forms.append((numbers.loc[positive, (numbers[positive] > 0).all()].apply(np.log), np.log(quantity[positive])))
    for terms, target in forms:
        if len(terms) >= 5 * terms.shape[1] > 0 and _gives(terms, target):
            for name in terms.columns[::-1]:
                terms = fewer if _gives(fewer := terms.drop(columns=name), target) else terms
            return list(map(str, terms.columns))
    return []


def _gives(terms: pd.DataFrame, target: np.ndarray) -> bool:
    points, target = standardised(terms), target - target.mean()
    left = target - points @ np.linalg.lstsq(points, target, rcond=None)[0]
    return bool(left.std() < ROUNDING * target.std())
