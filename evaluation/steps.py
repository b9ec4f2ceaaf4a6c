"""What can be done to a trial: one class for each thing, with a result type of its own."""

import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

import numpy as np
from msgspec import Struct

from simlab.evaluation.diagnostics import Diagnosis, diagnose
from simlab.evaluation.methods import Method, Models
from simlab.evaluation.search import Tried, as_text
from simlab.evaluation.trial import Trial
from simlab.lib import Skip
from simlab.model.model import Transformer

R = TypeVar("R", covariant=True)


class Outcome(Struct, Generic[R], frozen=True, omit_defaults=True):
    """How a step ended, and what it made if it ended well."""

    status: Literal["ok", "skipped", "failed"] = "ok"
    reason: str | None = None
    seconds: float = 0.0
    result: R | None = None


class Step(ABC, Generic[R]):
    """A subclass is a dataclass whose repr sets it apart from any other step on the same trial."""

    gives: ClassVar[object]
    """The type of its result, by which the cache reads it back."""
    uses_training: ClassVar[bool] = True
    """Whether it needs distances to the training records, and not only those among the test records."""

    @abstractmethod
    def take(self, trial: Trial) -> R: ...

    @property
    def transformations(self) -> tuple[Method[Transformer], ...]:
        return ()

    @property
    def cacheable(self) -> bool:
        """Whether the cache would notice a change to its code."""
        return all(each.fingerprint for each in self.transformations)


class Chosen(Struct, frozen=True):
    """What a search chose on one sample, how, and what else it tried."""

    params: dict[str, str]
    k: int
    method: str
    criterion: str
    tried: list[Tried]


@dataclass(frozen=True, eq=False)
class Choose(Step[Chosen]):
    gives = Chosen

    def take(self, trial: Trial) -> Chosen:
        assert trial.choice
        best = trial.choice.validated
        return Chosen(as_text(trial.choice.params), best.k, best.method, best.criterion, trial.choice.tried)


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
        training = flat(embedding.fitted) if trial.held_out and len(trial.sample.plotted) < 250 else []
        return Picture(flat(embedding.placed[: len(trial.sample.plotted)]), training, embedding.shares[:2])


@dataclass(frozen=True, eq=False)
class Clock(Step[float]):
    """The seconds that one distance takes, on as many pairs as take a moment."""

    gives = float
    uses_training = False

    def take(self, trial: Trial) -> float:
        trial.measure.pairwise(trial.test.rows[:8], trial.train.rows[:8])  # A kernel loads on its first use.
        for size in 8, 32, 128, 256:
            a, b, start = trial.test.rows[:size], trial.train.rows[:size], time.perf_counter()
            trial.measure.pairwise(a, b)
            if (seconds := time.perf_counter() - start) > 0.002:
                break
        return float(f"{seconds / len(a) / len(b):.2g}")
