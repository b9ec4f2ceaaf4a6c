"""Getting tasks' outcomes: from the cache where it has them, and otherwise from workers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TypeAlias

from simlab.evaluation.known import WholeMatrix
from simlab.evaluation.steps import Outcome, Step
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.study import Study
from simlab.experiment.running.cache import Cache
from simlab.experiment.running.one_matrix import known_for, pairs_with_one_matrix
from simlab.experiment.running.tasks import Task, perform
from simlab.experiment.running.workers import Batches, execute, memory_budget
from simlab.lib import count, duration, log, printable, progress, quietly
from simlab.similarities.engine import machine
from simlab.similarities.engine.resources import Resources, can_fork
from simlab.similarities.user.function import Function
from simlab.similarities.user.wrapper import unwrapped

Done: TypeAlias = tuple[Task, Step[object], Outcome[object]]
SECONDS_A_PAIR = 3e-7  # Roughly what the models cost, for each distance that they use.
SECONDS_A_STEP = 0.005


class Runner:
    """Serves a study of so many datasets, one at a time. With none, it only fetches for figures, and says nothing."""

    def __init__(self, study: Study, datasets: int = 0) -> None:
        self.study, self.datasets, self.memory = study, datasets, memory_budget(study)
        self.cache = Cache(Path(study.out) / "cache") if study.cache else None
        self._known: dict[NamedMeasure, WholeMatrix | None] = {}
        self._seconds_a_pair: dict[NamedMeasure, float] = {}

    def outcomes(self, tasks: Sequence[Task], later: Sequence[Task] = ()) -> Iterator[Done]:
        """The outcome of every step: first those in the cache, then the rest as they are computed.

        The `later` tasks are those that will follow on the same dataset.
        """
        rests: dict[Task, Task] = {}
        for task in tasks:
            missing = list(task.steps)
            for step, key in zip(task.steps, task.keys, strict=True) if self.cache else ():
                if self.cache and key and (outcome := self.cache.get(key, step.gives)):
                    missing.remove(step)
                    yield task, step, outcome
            if missing:
                rests[replace(task, steps=missing)] = task
        waiting = [*rests, *filter(None, map(self._uncached, later))]
        scores, left = _scores_in([*tasks, *later]), _scores_in(waiting)
        if self.datasets and tasks and left < scores and tasks[0].measure not in self._seconds_a_pair:
            where = f" on {tasks[0].data.name}" if self.datasets > 1 else ""
            log.info(f"Reused {count(scores - left, 'score')} from the cache, with {left:,} left to compute{where}.")
        with quietly(self.study.is_suite):
            for measure in dict.fromkeys(task.measure for task in tasks):
                if measure not in self._seconds_a_pair:
                    self._prepare(measure, [task for task in waiting if task.measure is measure])
        seconds = {task: self._seconds(task) for task in rests}
        with progress(printable(tasks[0].data.name) if tasks else "", sum(seconds.values())) as advance:
            for rest, outcomes in self._execute(list(rests), sum(seconds.values())):
                for outcome, step in zip(outcomes, rest.steps, strict=True):
                    advance(seconds[rest] / len(rest.steps))
                    yield rests[rest], step, outcome
        for measure in {task.measure for task in tasks} - {task.measure for task in later}:
            self._known.pop(measure, None)
            del self._seconds_a_pair[measure]

    def _uncached(self, task: Task) -> Task | None:
        keys = zip(task.steps, task.keys, strict=True)
        steps = [step for step, key in keys if not (self.cache and key and self.cache.read(key))]
        return replace(task, steps=steps) if steps else None

    def _prepare(self, measure: NamedMeasure, tasks: Sequence[Task]) -> None:
        """Decide whether one matrix serves a measure. A user's function is timed, and compiled if that pays."""
        self._seconds_a_pair[measure] = 0
        served = [task for task in tasks if measure.probed or task.only_predicts]
        in_workers = self.study.scheduler or (self.study.jobs or 1) > 1
        pairs = pairs_with_one_matrix(served) if served and not in_workers else None
        if pairs:
            self._known[measure] = None
        if tasks and isinstance(function := unwrapped(measure.estimator), Function) and measure.probed:
            needed = pairs or sum(task.pairs for task in tasks)
            a_pair, how = function.accelerate(measure.probed.rows, needed * max(1, self.datasets))
            self._seconds_a_pair[measure] = 0 if pairs else a_pair
            if measure.shown and (wait := needed * a_pair / machine.cores()) > 1:
                log.info(f"{measure.name} {how}.")
                log.info(f"  It takes {a_pair * 1e6:,.2f} µs a pair: up to {duration(wait)} for {needed:,.0f} pairs.")

    def _seconds(self, task: Task) -> float:
        return task.pairs * (self._seconds_a_pair[task.measure] + SECONDS_A_PAIR) + SECONDS_A_STEP * len(task.steps)

    def _execute(self, tasks: list[Task], seconds: float) -> Batches:
        """Tasks that only look up neighbours are too small for a worker. One built-in matrix is held at a time."""
        served = dict.fromkeys(
            it for it in tasks if it.measure in self._known and (it.measure.probed or it.only_predicts)
        )
        local = dict.fromkeys(task for task in served if task.only_predicts)
        sent = {self._with_known(it) if it in served else it: it for it in tasks if it not in local}
        # Workers that start for this dataset serve the others too, unless they are forks.
        work = seconds * len(sent) / max(1, len(tasks)) * (1 if can_fork() else max(1, self.datasets))
        for task, outcomes in execute(list(sent), work, self.study, self.cache):
            yield sent[task], outcomes
        for measure, own in groupby(local, lambda task: task.measure):
            for task in own:
                resources = Resources(machine.cores(), task.memory)
                yield task, perform(self._with_known(task).trial(), task.keys, self.cache, resources)
            if not measure.probed:
                self._known.pop(measure, None)

    def _with_known(self, task: Task) -> Task:
        if task.measure in self._known and not self._known[task.measure]:
            if known := known_for(task, self.cache):
                self._known[task.measure] = known
            else:
                del self._known[task.measure]
        return replace(task, known=self._known.get(task.measure))


def _scores_in(tasks: Iterable[Task]) -> int:
    return sum(step.is_score for task in tasks for step in task.steps)
