"""Numbers such as −999, which stand for a gap and would pass for a value."""

import re

import numpy as np

from simlab.data.side.file import SideFile
from simlab.lib import InputError

NINES = re.compile(r"-9+|99+")


def require_no_gap_code(file: SideFile, values: np.ndarray, name: str, are_distances: bool = False) -> None:
    """Such a code lies off the scale of the other values. With `missing=`, the user has said what the file's are."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 3 or "missing" in file.said:
        return
    for code, others in (distinct[0], distinct[1:]), (distinct[-1], distinct[:-1]):
        word = f"{code:g}"
        is_far = NINES.fullmatch(word) and abs(others - code).min() > np.ptp(others)
        is_unrated = word == "-1" and (others[0] == 1 or (name.lower() == "label" and others.tolist() == [0, 1]))
        if is_far or is_unrated or (are_distances and code < -1e-6 and others[0] >= 0):
            keep = "add 2 to every value" if file.in_memory else f"write {file.saying({'missing': ['']}).words}"
            raise InputError(
                f"In {file}, {name} has {word}, far from its other values. If that marks a gap, add --missing={word}. "
                f"If it is a real value, {keep}."
            )
