"""A task is the unit that is sent to a worker: some steps of one measure on one sample."""

import hashlib
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import cloudpickle
import numpy as np

from simlab.data.data import Data
from simlab.data.splits import Sample
from simlab.evaluation.known import WholeMatrix
from simlab.evaluation.search import Chosen
from simlab.evaluation.steps import Draw, Outcome, Step
from simlab.evaluation.trial import Trial
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.running.cache import Cache, code_digest, digest, versions
from simlab.lib import InputError, Skip, TooSlow
from simlab.similarities.engine.kept import Keeping
from simlab.similarities.engine.resources import Resources, own_threads_only
from simlab.similarities.faults import MeasureError, describe

DEPTH = 30  # The most neighbours that a built-in method asks for, so that one search serves them all.


@dataclass(frozen=True, eq=False)
class Task:
    data: Data
    measure: NamedMeasure
    sample: Sample
    steps: Sequence[Step[object]]
    memory: float
    cache_key: str | None
    """The measure's. Figures use the key that the study saved, since their measure has its choices fixed."""
    chosen: Chosen | None = None
    """What an earlier task chose on this sample."""
    known: WholeMatrix | None = None

    @cached_property
    def keys(self) -> list[str | None]:
        """Each step's name in the cache: a hash of everything that its outcome depends on."""
        trial = digest(self.context(*vars(self.sample).values()), self.cache_key, self.memory)
        return [digest(trial, step) if self.cache_key and step.cacheable else None for step in self.steps]

    def context(self, *rows: np.ndarray) -> str:
        """A hash of all that the measure's distances depend on, where it is fitted on these rows, if it can be had."""
        measure = self.measure
        if not measure.fingerprint:
            return ""
        places = hashlib.sha256(b" ".join(each.tobytes() for each in rows)).hexdigest()
        code = code_digest(type(measure.estimator).__module__)
        return digest(
            measure.fingerprint, measure.surroundings, measure.options, self.data.digest, places, code, versions()
        )

    @property
    def pairs(self) -> float:
        """About how many distances it needs."""
        if not self.shares_spaces:
            candidates = math.prod(map(len, self.measure.grid.values()))
            return candidates * sum(step.own_pairs or 0 for step in self.steps)
        n, m = len(self.sample.train), len(self.sample.test)
        training = [step for step in self.steps if step.uses_training]
        among_test = m * m / 2 if len(training) < len(self.steps) else 0
        tuning = self.measure.tuning.pairs(n) if self.measure.tuning and not self.chosen else 0
        among_training = max(tuning, n * n / 2 * any(step.transformations for step in training))
        return among_test + (n * m if training else 0) + among_training

    @property
    def shares_spaces(self) -> bool:
        """Whether its steps read the distances between a sample's records, and work out none of their own."""
        return all(step.own_pairs is None for step in self.steps)

    @property
    def only_predicts(self) -> bool:
        """Whether it needs no more than the neighbours of the test records."""
        predicts = all(step.uses_training and not step.transformations for step in self.steps)
        return predicts and self.shares_spaces and not self.measure.tuning

    @property
    def depth(self) -> int:
        return DEPTH if any(step.transformations for step in self.steps) else 0

    @property
    def plots(self) -> bool:
        return any(isinstance(step, Draw) for step in self.steps)

    def trial(self) -> Trial:
        """A trial that holds only the records that it needs."""
        parts = vars(self.sample).values()
        rows = np.arange(len(self.data)) if self.known else np.unique(np.concatenate([*parts]))
        sample, data = Sample(*(np.searchsorted(rows, part) for part in parts)), self.measure.data or self.data
        worth_keeping = self.measure.probed and not self.measure.data
        return Trial(
            data if len(rows) == len(data) else data.subset(rows),
            sample,
            self.measure.estimator,
            self.measure.tuning,
            self.steps,
            self.depth,
            self.plots,
            self.known,
            self.chosen,
            self.context(self.sample.fitting) if worth_keeping else "",
        )

    def packed(self) -> bytes:
        """The trial as bytes, so that a scheduler in between need not be able to import a user's code."""
        try:
            return bytes(cloudpickle.dumps(self.trial()))
        except Exception as error:
            raise InputError(
                f"The measure {self.measure.name} cannot be sent to another process ({error}). Run with --jobs 1."
            ) from error


def keeping(cache: Cache | None, context: str) -> AbstractContextManager[None]:
    return Keeping(cache, context).applied() if cache else nullcontext()


def perform(
    trial: Trial, keys: list[str | None], cache: Cache | None, resources: Resources
) -> Iterator[Outcome[object]]:
    """Take a trial's steps in turn. One that fails does not stop the next, unless the measure itself is at fault."""
    fault: Outcome[object] | None = None
    with resources.applied(), own_threads_only(), keeping(cache, trial.context):
        for key, step in zip(keys, cast(Sequence[Step[object]], trial.steps), strict=True):
            start = time.perf_counter()
            try:
                outcome = fault or Outcome(result=step.take(trial), seconds=time.perf_counter() - start)
            except Skip as reason:
                outcome = Outcome("skipped", str(reason))
            except TooSlow as reason:
                outcome = Outcome("refused", str(reason))
            except MeasureError as error:
                outcome = fault = Outcome("failed", str(error), crashed=error.exits)
            except Exception as error:
                outcome = Outcome("failed", describe(error))
            if cache and key:
                cache.put(key, outcome)
            yield outcome
