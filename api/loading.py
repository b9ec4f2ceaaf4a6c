"""Reading records as a study does, for use outside one."""

from dataclasses import replace
from os import PathLike

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simlab.api.distances import matrix_between
from simlab.api.inputs import Given, prepared
from simlab.data.kinds.kind import Records
from simlab.data.new import Reader
from simlab.data.source import Source
from simlab.experiment.planning.datasets import read_options, truth_of
from simlab.experiment.planning.measures import choose_measures
from simlab.experiment.planning.study import Study
from simlab.lib import InputError, log
from simlab.similarities.engine.space import fitted_copy
from simlab.truths.truth import truth_named


def load_data(
    data: Given | None,
    labels: ArrayLike | None = None,
    *,
    strict: bool = True,
    matrix: Given | None = None,
    **options: object,
) -> tuple[Records, np.ndarray | None]:
    """The records and labels as a study sees them: columns typed, useless ones left out, and an array made a table.

    Parameters:
        data, labels: As for `run_study`. With a fixed test set, these are the training records.
            With `unlabelled=True` there are no labels, and None stands in their place.
        strict: Whether it is an error to name a column that the data lacks.
        matrix: A matrix or its file. It is joined and checked as in a study, and given in place of the records.
        **options: The settings on reading, such as `label`, `drop` and `missing`.

    Examples:
        >>> import simlab
        >>> X, y = simlab.load_data("uci:iris")
        >>> X.shape, len(set(y))
        ((150, 4), 3)
    """
    study, source = _one_source(data, labels, strict, options if matrix is None else options | {"measures": [matrix]})
    truth = truth_of(source, study)
    found, rows = truth.data, truth.data.pools[0]
    if matrix is None:
        return found.take(rows), found.labels_of(rows)
    measures, left_out, _ = choose_measures(study, truth, rows)
    if not (measures and (seen := measures[0].data)):
        raise InputError(left_out[0].reason if left_out else f"{matrix!r} is not a matrix, or a file that holds one.")
    for caution in (*found.cautions, *measures[0].cautions):
        log.warning(caution)
    return matrix_between(fitted_copy(measures[0].estimator, seen.take(rows)), seen.take(rows)), found.labels_of(rows)


def load_new(
    data: str | PathLike[str] | pd.DataFrame, like: Given, *, strict: bool = True, **options: object
) -> Records:
    """Records to predict, with their columns typed and chosen as `load_data` does for a dataset. No row is dropped.

    Parameters:
        data: A file or a DataFrame with the dataset's columns. It needs no labels.
        like: The dataset that the model was fitted on.
        strict, **options: As they were given to `load_data`.

    Examples:
        >>> import pandas as pd, simlab
        >>> known = pd.DataFrame({"share": ["10%", "25%", "70%", "95%"], "label": ["low", "low", "high", "high"]})
        >>> simlab.load_new(pd.DataFrame({"share": ["40%"]}), like=known)["share"].tolist()
        [40.0]
    """
    study, source = _one_source(like, None, strict, options)
    reader = Reader.of(truth_of(source, study).data, source)
    return reader.typed(*reader.open(data, every_row=True), []).measured


def _one_source(
    data: Given | None, labels: ArrayLike | None, strict: bool, options: dict[str, object]
) -> tuple[Study, Source]:
    study, (source, *others) = prepared(data, labels, options)
    if others:
        raise InputError(f"{source.location} is one of {len(others) + 1} datasets. Name one of them.")
    shared = read_options(study, truth_named(source.truth), several=not strict).shared
    return study, replace(source, options=replace(source.options, shared=shared))
