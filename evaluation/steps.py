"""What can be done to a trial: one class for each thing, with a result type of its own."""

import timeit
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

import numpy as np
from msgspec import Struct

from simlab.data.splits import Sample
from simlab.evaluation.diagnostics import Diagnosis, diagnose
from simlab.evaluation.methods import Method, Models
from simlab.evaluation.search import Chosen
from simlab.evaluation.trial import Trial
from simlab.lib import Skip
from simlab.model.model import Transformer
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.engine.resources import Resources, resources
from simlab.similarities.user.function import Function
from simlab.similarities.user.wrapper import unwrapped

R = TypeVar("R", covariant=True)
FEW_PLOTTED, MOST_MAPPED, NEIGHBOURS = 250, 1000, 5


class Outcome(Struct, Generic[R], frozen=True, omit_defaults=True):
    """How a step ended, and what it made if it ended well."""

    status: Literal["ok", "skipped", "failed", "refused"] = "ok"
    """A refusal ends the study."""
    reason: str | None = None
    seconds: float = 0.0
    result: R | None = None
    crashed: bool = False
    """Whether it failed by ending its process, or trying to."""


class Step(ABC, Generic[R]):
    """A subclass is a dataclass whose repr sets it apart from any other step on the same trial."""

    gives: ClassVar[object]
    """The type of its result, by which the cache reads it back."""
    uses_training: ClassVar[bool] = True
    """Whether it needs distances to the training records, and not only those among the test records."""
    is_score: ClassVar[bool] = False
    """Whether a user would count it among the study's results."""

    @abstractmethod
    def take(self, trial: Trial) -> R: ...

    @property
    def transformations(self) -> tuple[Method[Transformer], ...]:
        return ()

    @property
    def own_pairs(self) -> float | None:
        """The distances that it computes by itself, on every core, if it does not use the trial's spaces."""
        return None

    @property
    def cacheable(self) -> bool:
        """Whether the cache would notice a change to its code."""
        return all(each.fingerprint for each in self.transformations)


@dataclass(frozen=True, eq=False)
class Tune(Step[Chosen]):
    gives = Chosen

    def take(self, trial: Trial) -> Chosen:
        assert trial.chosen
        return trial.chosen


@dataclass(frozen=True, eq=False)
class Diagnose(Step[Diagnosis]):
    embeddings: tuple[Method[Transformer], ...]
    k: int
    n_neighbors: int
    gives = Diagnosis
    uses_training = False

    @property
    def transformations(self) -> tuple[Method[Transformer], ...]:
        return self.embeddings

    def take(self, trial: Trial) -> Diagnosis:
        points = {}
        for each in self.embeddings:
            with suppress(Skip):
                points[each.title] = trial.embedding(each, on_training=False).fitted
        return diagnose(trial.test, points, self.k, self.n_neighbors)


def mapped(sample: Sample) -> np.ndarray:
    """The plotted records and, where they are few, training records to fill out the map."""
    is_sparse = len(sample.plotted) < FEW_PLOTTED and not np.array_equal(sample.train, sample.test)
    return np.concatenate([sample.plotted, sample.train])[: MOST_MAPPED if is_sparse else len(sample.plotted)]


@dataclass(frozen=True, eq=False)
class FindNeighbours(Step[Neighbours]):
    """Each mapped record's nearest, as places among them."""

    gives = Neighbours
    uses_training = False

    def take(self, trial: Trial) -> Neighbours:
        return trial.among(mapped(trial.sample)).nearest(NEIGHBOURS)


class Picture(Struct, frozen=True):
    """Two coordinates for each plotted record, and for each training record where there are few."""

    points: list[list[float]]
    training: list[list[float]]
    shares: list[float]


@dataclass(frozen=True, eq=False)
class Draw(Step[Picture]):
    transformation: Method[Transformer]
    gives = Picture

    @classmethod
    def of(cls, transformation: Method[Transformer], models: Models) -> "Draw":
        """The first two coordinates of the embedding that the cells use, unless that has only one."""
        return cls(models.adapted(transformation, n_components=max(2, models.parameters["n_components"])))

    @property
    def transformations(self) -> tuple[Method[Transformer], ...]:
        return (self.transformation,)

    def take(self, trial: Trial) -> Picture:
        def flat(points: np.ndarray) -> list[list[float]]:
            listed: list[list[float]] = np.pad(points[:, :2], [(0, 0), (0, max(0, 2 - points.shape[1]))]).tolist()
            return listed

        if not self.transformation.model.places_new_records:
            return Picture(flat(trial.embedding(self.transformation, on_training=False).fitted), [], [])
        embedding = trial.embedding(self.transformation, on_training=trial.held_out)
        training = flat(embedding.fitted) if trial.held_out and len(trial.sample.plotted) < FEW_PLOTTED else []
        return Picture(flat(embedding.placed[: len(trial.sample.plotted)]), training, embedding.shares[:2])


@dataclass(frozen=True, eq=False)
class Clock(Step[float]):
    """The seconds that one more distance takes on one core. What a block of any size costs is not counted."""

    gives = float
    uses_training = False

    def take(self, trial: Trial) -> float:
        measure, test, train = trial.measure, trial.test.rows, trial.train.rows
        if isinstance(function := unwrapped(measure), Function):
            return float(f"{function.seconds_a_call(train[:32]):.2g}")

        def seconds(size: int) -> float:
            a, b = test[np.arange(size) % len(test)], train[np.arange(size) % len(train)]
            return min(timeit.repeat(lambda: measure.pairwise(a, b), number=1, repeat=3))

        with Resources(1, resources().memory).applied():
            size, least = 2, seconds(1)
            while (taken := seconds(size)) < max(0.002, 5 * least) and size < 512:
                size *= 4
        return float(f"{max(taken - least, taken / 2) / size**2:.2g}")
