"""The matrix between records, for use in other tools."""

import copy

import numpy as np
from numpy.typing import ArrayLike

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.lib import InputError
from simlab.similarities.engine.resources import Resources, own_threads_only, resources
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.lookup import Metric, get_measure
from simlab.similarities.search import LocallyScaled
from simlab.similarities.user.symmetrised import unwrapped


def distances(
    X: ArrayLike, Y: ArrayLike | None = None, measure: Metric = "euclidean", labels: ArrayLike | None = None
) -> np.ndarray:
    """The distance from each record of X to each of Y, as `metric="precomputed"` takes it in UMAP and the like.

    Parameters:
        X, Y: Records. Without Y, the matrix is square and symmetric, and its diagonal is 0.
        measure: As for `get_measure`. One that is already fitted is used as it is. Any other learns
            from Y, or else from X.
        labels: The classes of the records that it learns from, for a measure that uses labels.

    Example:
        >>> import simlab
        >>> simlab.distances([[0, 0], [3, 4]])
        array([[0., 5.],
               [5., 0.]])
    """
    rows, columns = _records(X), None if Y is None else _records(Y)
    fitted = get_measure(measure)
    if isinstance(fitted, LocallyScaled) or (fitted._only_searches and columns is None):
        raise InputError("This measure needs queries and a collection. Use simlab.nearest or simlab.link.")
    if not any(name.endswith("_") for name in vars(fitted) | vars(unwrapped(fitted))):
        fitted = copy.deepcopy(fitted)
        fitted.fit(rows if columns is None else columns, None if labels is None else np.asarray(labels))
    space = Space(fitted, encoded(fitted, rows), None if columns is None else encoded(fitted, columns))
    # The caller asked for the whole matrix, so a study's budget does not limit it.
    with (
        Resources(resources().threads, max(resources().memory, 64 * len(space) * len(space.columns))).applied(),
        own_threads_only(),
    ):
        return space.matrix


def _records(given: ArrayLike) -> Records:
    records = as_records(given)
    return kind_of(records).floats(records)
