"""Doubts about a dataset: labels that are not classes, and columns that say nothing."""

import re
import shlex
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from simlab.data.kinds.tables import is_number
from simlab.lib import InputError, listing

Column = np.ndarray | pd.Series  # Floats, or categories.
IDENTIFIER = "identifier-like"
DAILY = "a date for each record"
MOST_CLASSES = 1000
FEWEST_IDS = 20
"""Fewer values than this may count up, as 0 to 9 do, or all differ, and still be measurements."""
FEWEST_CONSTANT = 4
"""Among fewer records than a study needs, equal values say nothing about a column."""
UNNAMED_LABEL = "(label)"
"""The column of labels that were given beside the records."""
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uid|uuid|index)$|^unnamed: \d+$|^column 1$)|[a-z]I[dD]$")


def class_labels(labels: pd.Series, forced: bool, notes: list[str]) -> np.ndarray:
    """The labels as integers or text, once it is clear that they are classes."""
    name, sizes = labels.name, labels.astype(object).value_counts()
    whole = is_number(labels) and bool(((labels % 1 == 0) & (labels.abs() < 2**63)).all())
    if len(sizes) < 2:
        raise InputError(
            f"The label {name!r} has {len(sizes)} distinct values in {len(labels):,} records. "
            "A study needs two classes or more; check --label."
        )
    scattered = (is_number(labels) and not whole) or (sizes == 1).mean() > (0.25 if whole and len(sizes) > 20 else 0.5)
    if len(sizes) > MOST_CLASSES or (len(sizes) > 10 and scattered and not forced):
        looks, cure = (
            ("continuous", "Use --score mae") if is_number(labels) else ("like an identifier", "Check --label")
        )
        raise InputError(
            f"The label {name!r} looks {looks}: "
            f"{len(sizes):,} distinct values in {len(labels):,} records. {cure}, group it or, if it "
            f"really holds classes (at most {MOST_CLASSES:,}), name it in --categorical."
        )
    if whole and len(sizes) > 20 and sizes.max() > 5 * sizes.min() and not forced:
        if name != UNNAMED_LABEL:
            raise InputError(
                f"The label {name!r} has {len(sizes)} whole numbers. If it is a quantity, add --score mae. "
                f"If they are classes, add --categorical {shlex.quote(str(name))}."
            )
        notes.append(f"The labels' {len(sizes)} whole numbers are taken as classes. For a quantity, add --score mae.")
    if lonely := list(sizes.index[sizes == 1]):
        notes.append(
            f"Classes too small to split, with one record each: {listing(lonely)}. k-NN cannot get them right."
        )
    return labels.to_numpy(np.int64) if whole else labels.astype(str).to_numpy(str)


def useless_columns(
    columns: Mapping[str, Column], forced: set[str], notes: list[str], dates: Collection[str] = ()
) -> dict[str, str]:
    """The columns to leave out, each with its fault."""
    faults = {name: fault for name, column in columns.items() if name not in forced and (fault := _fault(name, column))}
    for name in (name for name in dates if faults.get(name) == IDENTIFIER):
        faults[name] = DAILY
        notes.append(f"Column {name!r} has {DAILY}, and is not measured. To keep it, name it in --numeric.")
    for fault in dict.fromkeys(fault for fault in faults.values() if fault != DAILY):
        names = [repr(name) for name, own in faults.items() if own == fault]
        notes.append(f"Left out as {fault}: {listing(names)}. To keep one, name it in --numeric or --categorical.")
    return faults


def _fault(name: str, column: Column) -> str | None:
    numbers = isinstance(column, np.ndarray)
    values = column[~np.isnan(column)] if isinstance(column, np.ndarray) else column.dropna().cat.codes.to_numpy()
    if (n := len(values)) == 0:
        return "empty"
    if values.min() == values.max() and (n == len(column) or numbers) and len(column) >= FEWEST_CONSTANT:
        return "constant"
    if (values != values.round()).any():
        return None
    distinct = len(np.unique(values))
    if ID_NAME.search(name) and distinct > n / 2:
        return IDENTIFIER
    if numbers:
        counts_rows = n >= FEWEST_IDS and (np.diff(values) == 1).all()
        fills_its_range = distinct == n >= 50 and values.max() - values.min() < 1.25 * n
        return IDENTIFIER if counts_rows or fills_its_range else None
    return IDENTIFIER if n >= FEWEST_IDS and distinct > 0.9 * n else None


def is_symmetric(values: np.ndarray) -> bool:
    """Whether this is a matrix between more than a few records."""
    return values.shape == (len(values),) * 2 and len(values) > 4 and np.allclose(values, values.T, equal_nan=True)


def not_a_dataset(name: str) -> InputError:
    return InputError(
        f"{name} is square and symmetric, so it seems to hold distances, not records. Give it as a measure, with the "
        "labels as the dataset: --dataset labels.csv --measure matrix.csv, or run_study(None, labels, "
        "measures=[matrix]). If its columns really are features, add --kind table."
    )
