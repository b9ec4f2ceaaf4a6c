"""Serving all the samples of a measure from one matrix of the whole dataset, where that gives the same distances."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from simlab.evaluation.known import WholeMatrix
from simlab.evaluation.search import with_params
from simlab.experiment.running.cache import Cache
from simlab.experiment.running.tasks import Task, keeping
from simlab.lib import Skip
from simlab.similarities.engine import machine
from simlab.similarities.engine.resources import Resources, own_threads_only
from simlab.similarities.engine.space import MATRIX_SHARE, Space, encoded
from simlab.similarities.faults import MeasureError, as_measure_error
from simlab.similarities.user.function import Function
from simlab.similarities.user.symmetrised import Symmetrised


def pairs_with_one_matrix(tasks: Sequence[Task]) -> float | None:
    """The distances that one measure's tasks would then compute, if that is under half of what they otherwise do."""
    measure, data, needed = tasks[0].measure, tasks[0].data, sum(task.pairs for task in tasks)
    if not tasks[0].shares_spaces:
        return None
    if measure.data or (measure.tuning and measure.tuning.grid) or 8 * len(data) ** 2 > MATRIX_SHARE * tasks[0].memory:
        return None
    if not (measure.probed or all(task.only_predicts for task in tasks)):
        return None  # A built-in measure's grid costs far more than its distances.
    again = 0.0
    if measure.learns(data):
        function = measure.estimator.inner if isinstance(measure.estimator, Symmetrised) else measure.estimator
        if type(function) is not Function or measure.tuning or function.rescales:
            return None
        again = 2 * needed * pd.DataFrame(data.records).select_dtypes("number").isna().any(axis=1).mean()
    pairs = len(data) ** 2 / 2 + again
    return pairs if pairs < needed / 2 else None


def known_for(task: Task, cache: Cache | None) -> WholeMatrix | None:
    """None if the measure fails. Each task then meets the fault itself, and reports it."""
    data, fitted = task.data, with_params(task.measure.estimator, {})
    records, resources = data.take(np.arange(len(data))), Resources(machine.cores(), task.memory)
    try:
        with resources.applied(), own_threads_only(), keeping(cache, task.context()), as_measure_error():
            fitted.fit(records, data.labels)
            space = Space(fitted, encoded(fitted, records))
            return WholeMatrix(fitted, space.rows, space.matrix, exact=not task.measure.learns(data))
    except (MeasureError, Skip):
        return None
