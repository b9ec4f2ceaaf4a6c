"""Spaces from the matrices that an estimator with metric="precomputed" is given in place of records."""

import numpy as np
from scipy.sparse import issparse

from simlab.data.kinds.kind import Records
from simlab.lib import InputError
from simlab.model.records import checked_records
from simlab.similarities.engine.space import Space
from simlab.similarities.faults import ROUNDING
from simlab.similarities.user.matrix import Precomputed


def training_space(X: Records) -> Space:
    values = _distances(X)
    if len(values) != values.shape[1]:
        raise InputError(f"A precomputed matrix must be square, not of shape {values.shape}. Give X[train][:, train].")
    measure, noise = Precomputed(values), ROUNDING * values.max()
    rows = measure.encode(np.arange(len(values)))
    own, _, _, i, j = measure.suspects(rows.ravel())
    if values[own, own] > noise:
        raise InputError(
            f"The precomputed matrix has {values[own, own]:g} at [{own}, {own}], but a record is at 0 from itself. "
            "If it holds similarities, give X.max() - X."
        )
    if abs(values[i, j] - values[j, i]) > noise:
        raise InputError(
            f"The precomputed matrix is not symmetric: it has {values[i, j]:g} at [{i}, {j}] and "
            f"{values[j, i]:g} at [{j}, {i}]. Give (X + X.T) / 2, say."
        )
    return Space(measure, rows)


def new_space(X: Records, training: np.ndarray, model: str) -> Space:
    values = _distances(X)
    if values.shape[1] != len(training):
        raise InputError(
            f"X has {values.shape[1]} features, but {model} is expecting {len(training)} features as input. "
            "Give each new record's distance to each training record."
        )
    measure = Precomputed(values)
    return Space(measure, measure.encode(np.arange(len(values))), training)


def _distances(X: Records) -> np.ndarray:
    if issparse(X):
        raise InputError("The precomputed matrix is sparse. Give a distance for every pair, in a dense array.")
    values = np.asarray(checked_records(X), dtype=float)
    if values.ndim != 2:
        raise InputError(f"A precomputed matrix has two axes, not shape {values.shape}. Reshape your data.")
    if not np.isfinite(values).all():
        raise InputError("The precomputed matrix holds NaN or inf. Give a distance for every pair.")
    if values.min() <= -ROUNDING:
        raise InputError(f"Negative values in data, such as {values.min():g}, are not distances. Check their sign.")
    return values
