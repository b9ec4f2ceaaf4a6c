"""Serving all the samples of a measure that learns nothing from one matrix of the whole dataset."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from simlab.evaluation.search import with_params
from simlab.evaluation.steps import Outcome
from simlab.evaluation.trial import Known, Trial
from simlab.experiment.running.cache import Cache
from simlab.experiment.running.tasks import Task, perform
from simlab.lib import Skip
from simlab.similarities.engine import machine
from simlab.similarities.engine.resources import Resources, own_threads_only
from simlab.similarities.engine.space import MATRIX_SHARE, Space, encoded
from simlab.similarities.faults import MeasureError, as_measure_error


def served_by_one_matrix(tasks: Sequence[Task]) -> list[Task]:
    """Those for which that saves most of the work. A built-in measure's grid is better spread over processes."""
    served = []
    for measure, group in groupby(tasks, lambda task: task.measure):
        own = [task for task in group if measure.probed or task.only_predicts]
        if not own or measure.data or (measure.tuning and measure.tuning.grid):
            continue
        pairs = len(own[0].data) ** 2
        fits = 8 * pairs <= MATRIX_SHARE * own[0].memory
        if fits and sum(task.pairs for task in own) > pairs and not measure.learns(own[0].data):
            served += own
    return served


def execute(tasks: Sequence[Task], cache: Cache | None) -> Iterator[tuple[Task, Iterator[Outcome[object]]]]:
    """In this process, and one measure at a time."""
    for measure, group in groupby(tasks, lambda task: task.measure):
        own = list(group)
        data, resources = own[0].data, Resources(machine.cores(), own[0].memory)
        try:
            with resources.applied(), own_threads_only(), as_measure_error():
                fitted, records = with_params(measure.estimator, {}), data.take(np.arange(len(data)))
                fitted.fit(records, data.labels)
                space = Space(fitted, encoded(fitted, records))
                known = Known(space.rows, space.matrix)
            trials = (Trial(data, it.sample, fitted, measure.tuning, it.steps, it.depth, it.plots, known) for it in own)
        except (MeasureError, Skip):  # Each task then meets the fault itself, and reports it.
            trials = (task.trial() for task in own)
        for task, trial in zip(own, trials, strict=True):
            yield task, perform(trial, task.keys, cache, resources)
