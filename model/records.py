"""From the X and y that an estimator is given to records and labels."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import column_or_1d

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.lib import InputError
from simlab.similarities.encoding import is_quantity
from simlab.similarities.engine.space import encoded
from simlab.similarities.faults import MeasureError
from simlab.similarities.measure import Measure

# Some messages hold scikit-learn's own phrases, which its tools look for.


def checked_records(X: Records) -> Records:
    """The records as a measure gets them."""
    X = as_records(X)
    if isinstance(X, np.ndarray) and X.dtype.kind == "c":
        raise InputError("Complex data not supported. Give the real and imaginary parts as separate columns.")
    if not X.ndim or not len(X):
        raise InputError("There are no records. Give an array or a DataFrame with a row for each.")
    if not X.size:
        raise InputError(f"The records have 0 feature(s) (shape={X.shape}) while a minimum of 1 is required.")
    return kind_of(X).floats(X)


def encoded_rows(measure: Measure, records: Records) -> np.ndarray:
    try:
        return encoded(measure, records)
    except MeasureError as error:
        if isinstance(records, np.ndarray) and records.dtype.kind == "f" and not np.isfinite(records).all():
            raise MeasureError(f"The records hold NaN or inf: {error}") from error
        raise


def as_labels(y: ArrayLike | None) -> np.ndarray:
    """One class for each record."""
    if y is None:
        raise InputError("A classifier requires y to be passed, but the target y is None.")
    labels = np.asarray(column_or_1d(y, warn=True))
    if pd.isna(labels).any() or (labels.dtype.kind == "f" and np.isinf(labels).any()):
        raise InputError("Some labels are missing, NaN or infinite. Leave those records out.")
    if labels.dtype.kind == "f" and (labels % 1).any() and len(np.unique(labels)) > max(10, len(labels) / 2):
        raise InputError("The labels are continuous values, not classes. Bin them first.")
    return labels


def as_classes(labels: np.ndarray) -> np.ndarray:
    """As a measure gets them. It would take many classes that are floats for a quantity."""
    return np.unique(labels, return_inverse=True)[1] if is_quantity(labels) else labels


def as_targets(y: ArrayLike | None) -> np.ndarray:
    """One number for each record."""
    if y is None:
        raise InputError("A regressor requires y to be passed, but the target y is None.")
    targets = np.asarray(column_or_1d(y, dtype=float, warn=True))
    if not np.isfinite(targets).all():
        raise InputError("Some targets are missing, NaN or infinite. Leave those records out.")
    return targets
