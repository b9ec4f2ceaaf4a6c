"""The matrix between records, for use in other tools."""

import copy
from os import PathLike

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simlab.api.inputs import Given
from simlab.api.records import source_of, study_of
from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.experiment.planning.measures import named_measures
from simlab.experiment.planning.study import Study
from simlab.lib import InputError, tell_notes
from simlab.similarities.engine.resources import Resources, own_threads_only, resources
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.lookup import Metric, get_measure
from simlab.similarities.measure import ONLY_SEARCHES, Measure
from simlab.similarities.user.guards import refuse_asymmetry, refuse_similarity
from simlab.truths.truth import READING, names
from simlab.truths.unlabelled import Unlabelled


def distances(
    X: Given,
    Y: Given | None = None,
    measure: Metric = "euclidean",
    labels: ArrayLike | None = None,
    **options: object,
) -> np.ndarray:
    """The distance from each record of X to each of Y, as `metric="precomputed"` takes it in UMAP and the like.

    Parameters:
        X, Y: Records, or their files. Without Y, the matrix is square and symmetric, and its diagonal is 0.
            A table is read as in a study: its columns are typed, and ids and labels are left out.
            An array of numbers is taken as it is. With `kind="table"`, it is standardised as in a study.
        measure: As for `get_measure`. It learns from Y, or else from X. One that is already fitted is used as it is,
            on records that are in the form that it was fitted on.
        labels: The classes of the records that it learns from, for a measure that uses labels.
        **options: `scale`, `symmetrise`, `similarity`, and the settings on reading, such as `drop` and `kind`.

    Examples:
        >>> import simlab
        >>> simlab.distances([[0, 0], [3, 4]])
        array([[0., 5.],
               [5., 0.]])
    """
    study = study_of([measure], options)
    sets = _read([X] if Y is None else [X, Y], study, is_fitted=get_measure(measure)._has_been_fitted)
    [built] = named_measures(study, sets[-1])
    if built.local_scaling or (built._only_searches and Y is None):
        raise InputError(ONLY_SEARCHES)
    if not built._has_been_fitted:
        built = copy.deepcopy(built)
        built._adapt_to_dataset(_together(sets))
        built.fit(sets[-1], None if labels is None else np.asarray(labels))
    refuse_similarity(built, sets[-1])
    return matrix_between(built, *sets)


def matrix_between(
    fitted: Measure, records: Records, others: Records | None = None, *, by_side: bool = False
) -> np.ndarray:
    """With `by_side`, the records are queries and the others documents, which a measure may encode differently."""
    ours, theirs = (fitted._on_side("query"), fitted._on_side("document")) if by_side else (fitted, fitted)
    space = Space(fitted, encoded(ours, records), None if others is None else encoded(theirs, others))
    # The caller asked for the whole matrix, so a study's budget does not limit it.
    memory = max(resources().memory, 64 * len(space) * len(space.columns))
    with Resources(resources().threads, memory).applied(), own_threads_only():
        if space.square:
            refuse_asymmetry(
                space,
                "Give the records twice, as X and as Y, "
                "or say how to combine d(a, b) and d(b, a) with symmetrise='mean', 'min' or 'max'.",
            )
        return space.matrix


def _read(given: list[Given], study: Study, is_fitted: bool) -> list[Records]:
    """Only files and tables have anything to read. What a fitted measure is given has been read already."""
    sets = [as_records(each) for each in given if not isinstance(each, str | PathLike)]
    has_columns = not is_fitted and any(kind_of(each).has_columns for each in sets)
    if len(sets) == len(given) and not has_columns and names(READING, "label").isdisjoint(study.given):
        return [kind_of(each).floats(each) for each in sets]
    source = source_of(given[0], given[1] if given[1:] else None, study, Unlabelled)
    data = source.load()
    if data.dropped:
        raise data.unreadable()
    tell_notes(data.notes)
    return [data.take(rows) for rows in data.pools] if given[1:] else [data.take(np.arange(len(data)))]


def _together(sets: list[Records]) -> Records:
    is_table = all(isinstance(each, pd.DataFrame) for each in sets)
    return pd.concat(list(map(pd.DataFrame, sets)), ignore_index=True) if is_table else sets[-1]
