"""The label column, read as it is written."""

import re

import numpy as np
import pandas as pd

from simlab.data.tidy import columns
from simlab.lib import InputError

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")


def read_labels(column: pd.Series, forced: bool, notes: list[str]) -> pd.Series:
    """Labels that are all numbers stay numbers, so that 1 and 1.0 are one class and 2 sorts before 10."""
    if column.dtype.kind == "f":
        return column.astype(getattr(column.dtype, "numpy_dtype", column.dtype))
    text = columns.as_text(column)
    values = columns.present(text)
    worded = set(text.unique()) - set(values) - columns.BLANK
    in_words = any(value.casefold() in ("true", "false", "none") for value in text.unique())
    forced = forced or bool(worded and isinstance(column.dtype, pd.CategoricalDtype))  # They were declared.
    if in_words or (forced and worded) or len(values) < 2:  # Beside just one number, NA must be the other class.
        return columns.to_categories(text, notes, forced)
    if all(INTEGER.fullmatch(value) and abs(int(value)) < 2**63 for value in values):
        exact = {value: int(value) for value in values}  # Long ones would merge as floats.
        return pd.Series(pd.array([exact.get(value) for value in text.tolist()], "Int64"), text.index, name=text.name)
    try:
        numbers = None if forced else columns.to_numbers(text, ".")
    except InputError:  # Classes such as 1, 2, 3, 4 and "other" are no mistake.
        numbers = None
    if numbers is not None and numbers.nunique() > 1 and np.abs(numbers).max() < 2**53:
        fractions = numbers % 1 > 0
        if numbers[fractions].nunique() == text[fractions].nunique():  # 1.1 and 1.10 are not one class.
            return numbers
    return columns.to_categories(text, notes, forced)
