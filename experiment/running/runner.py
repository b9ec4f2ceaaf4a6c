"""Getting tasks' outcomes: from the cache where it has them, and otherwise from workers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from simlab.evaluation.steps import Outcome, Step
from simlab.experiment.planning.study import Study
from simlab.experiment.running import one_matrix
from simlab.experiment.running.cache import Cache
from simlab.experiment.running.tasks import Task
from simlab.experiment.running.workers import execute, memory_budget
from simlab.lib import count, log, printable, progress, quietly
from simlab.similarities.engine import machine
from simlab.similarities.user.check import duration
from simlab.similarities.user.function import Function
from simlab.similarities.user.symmetrised import unwrapped
from simlab.truths.model_steps import Clustered
from simlab.truths.truth import Observed

SECONDS_A_PAIR = 3e-7  # Roughly what the models cost, for each distance that they use.
SECONDS_A_STEP = 0.005


class Runner:
    """Serves a study of so many datasets, one at a time. With none, it only fetches for figures, and says nothing."""

    def __init__(self, study: Study, datasets: int = 0) -> None:
        self.study, self.datasets, self.memory = study, datasets, memory_budget(study)
        self.cache = Cache(Path(study.out) / "cache") if study.cache else None

    def outcomes(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Step[object], Outcome[object]]]:
        """The outcome of every step: first those in the cache, then the rest as they are computed."""
        rests: dict[Task, Task] = {}
        for task in tasks:
            missing = list(task.steps)
            for step, key in zip(task.steps, task.keys, strict=True) if self.cache else ():
                if self.cache and key and (outcome := self.cache.get(key, step.gives)):
                    missing.remove(step)
                    yield task, step, outcome
            if missing:
                rests[replace(task, steps=missing)] = task
        scores, left = _scores_in(tasks), _scores_in(rests)
        if self.datasets and left < scores:
            where = f" on {tasks[0].data.name}" if self.datasets > 1 else ""
            log.info(f"Reused {count(scores - left, 'score')} from the cache, with {left:,} left to compute{where}.")
        in_workers = self.study.scheduler or (self.study.jobs or 1) > 1
        from_matrix = [] if in_workers else one_matrix.served_by_one_matrix(list(rests))
        served = set(from_matrix)
        with quietly(self.study.is_suite):
            seconds = _estimate(list(rests), served, max(1, self.datasets))
        others = [task for task in rests if task not in served]
        # Workers that start for this dataset serve the others too.
        work = sum(seconds[task] for task in others) * max(1, self.datasets)
        batches = chain(execute(others, work, self.study, self.cache), one_matrix.execute(from_matrix, self.cache))
        with progress(printable(tasks[0].data.name) if tasks else "", sum(seconds.values())) as advance:
            for rest, outcomes in batches:
                for outcome, step in zip(outcomes, rest.steps, strict=True):
                    advance(seconds[rest] / len(rest.steps))
                    yield rests[rest], step, outcome


def _scores_in(tasks: Iterable[Task]) -> int:
    return sum(step.gives in (Observed, Clustered) for task in tasks for step in task.steps)


def _estimate(tasks: Sequence[Task], from_matrix: set[Task], datasets: int) -> dict[Task, float]:
    """Guess each task's seconds. Users' functions are timed for it, and compiled if that pays over all the datasets."""
    seconds: dict[Task, float] = {}
    for measure in dict.fromkeys(task.measure for task in tasks):
        own, a_pair = [task for task in tasks if task.measure is measure], 0.0
        looked_up = sum(task in from_matrix for task in own)
        computed = {task: len(task.data) ** 2 / 2 / looked_up if task in from_matrix else task.pairs for task in own}
        if isinstance(function := unwrapped(measure.estimator), Function) and measure.probed:
            pairs = sum(computed.values())
            a_pair, how = function.accelerate(measure.probed.rows, pairs * datasets)
            wait = duration(pairs * a_pair / machine.cores())
            say = log.info if measure.shown else log.debug
            say(f"{measure.name} {how}: {a_pair * 1e6:,.2f} µs a pair, about {wait} for {pairs:,.0f} pairs.")
        for task in own:
            seconds[task] = computed[task] * a_pair + task.pairs * SECONDS_A_PAIR + SECONDS_A_STEP * len(task.steps)
    return seconds
