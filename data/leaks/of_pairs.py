"""How far a column gives away a truth about pairs: ratings, triplets, relevance or matches."""

import numpy as np
import pandas as pd

from simlab.data.leaks.giveaway import FEWEST_ERRORS, MOST_RECORDS, NEARLY, Giveaway, of_ranks

FEWEST_CASES = 30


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
