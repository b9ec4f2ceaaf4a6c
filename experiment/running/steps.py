"""What can be done to a trial: one class for each thing, with a result type of its own."""

import copy
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

import numpy as np
from msgspec import Struct
from sklearn.base import clone

from simlab.data.data import NEEDS_CLASSES
from simlab.evaluation.clusterings import agreement, silhouettes
from simlab.evaluation.diagnostics import Diagnosis, diagnose
from simlab.evaluation.methods import Method
from simlab.evaluation.score import Predictions, Score
from simlab.evaluation.trial import Trial
from simlab.evaluation.tuning import tune_k
from simlab.experiment.figures.material import Picture
from simlab.lib import Skip
from simlab.model.model import Model, Regressor, Transformer
from simlab.similarities.engine.space import Space
from simlab.similarities.shapes import Norm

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
    def methods(self) -> tuple[Method[Model], ...]:
        return self.transformations


@dataclass(frozen=True, eq=False)
class CellStep(Step[R]):
    transformation: Method[Transformer] | None
    algorithm: Method[Model]

    @property
    def transformations(self) -> tuple[Method[Transformer], ...]:
        return (self.transformation,) if self.transformation else ()

    @property
    def methods(self) -> tuple[Method[Model], ...]:
        return *self.transformations, self.algorithm

    def _approximations(self, trial: Trial, model: Model) -> list[str]:
        embeddings = [trial.embedding(each, self.uses_training) for each in self.transformations]
        return list(filter(None, [*(each.approximation for each in embeddings), model.approximation_]))


class Classified(Struct, frozen=True):
    assigned: list[int | float]
    """Each test record's class or, from a regressor, its value."""
    observed: list[float | list[float]]
    """What the score observes of each test record."""
    approximations: list[str]
    chosen: dict[str, str]


@dataclass(frozen=True, eq=False)
class Classify(CellStep[Classified]):
    score: Score
    tunes_k: bool = False
    gives = Classified

    def take(self, trial: Trial) -> Classified:
        if not trial.held_out:
            raise Skip("It needs held-out records. Use --sampling random.")
        if isinstance(self.algorithm.model, Regressor) != self.score.continuous:
            raise Skip(NEEDS_CLASSES if self.score.continuous else "It estimates a quantity. Use --score mae.")
        train, cross = self._spaces(trial)
        voters, truth = trial.data.truth[trial.sample.train], trial.data.truth[trial.sample.test]
        k = {"k": self._best_k(trial, train, voters)} if self.tunes_k else {}
        model = copy.deepcopy(self.algorithm.model).set_params(**k).fit(train, voters)

        def shares() -> np.ndarray:
            every_class = np.zeros((len(truth), len(trial.data.classes)))
            every_class[:, model.classes_] = model.predict_proba(cross)
            return every_class

        ballot = Predictions(truth, model.predict(cross), shares, cross, voters)
        assert self.score.observe
        observed = np.asarray(self.score.observe(ballot), dtype=float)
        chosen = trial.chosen | {name: str(value) for name, value in k.items()}
        return Classified(ballot.predicted.tolist(), observed.tolist(), self._approximations(trial, model), chosen)

    def _best_k(self, trial: Trial, train: Space, voters: np.ndarray) -> int:
        """An embedding gets a k of its own, unless the measure has seen the labels that would choose it."""
        assert trial.choice
        assert trial.tuning
        if self.transformation is None or trial.measure.uses_labels:
            return trial.choice.k
        return tune_k(train, voters, trial.tuning.ks, self.score, trial.training_groups, trial.tuning.ties)

    def _spaces(self, trial: Trial) -> tuple[Space, Space]:
        if not (transformation := self.transformation):
            return trial.train, trial.cross
        if not transformation.model.places_new_records:
            raise Skip(
                f"{transformation.title} cannot place test records in the training embedding. Use pcoa or isomap."
            )
        embedding = trial.embedding(transformation, on_training=True)
        return Space(Norm(), embedding.fitted), Space(Norm(), embedding.placed[: len(trial.test)], embedding.fitted)


class Clustered(Struct, frozen=True):
    assigned: list[int]
    metrics: dict[str, float | None]
    asked: int
    """The number of clusters that the algorithm was to find, or 1 if it chooses."""
    approximations: list[str]
    chosen: dict[str, str]


@dataclass(frozen=True, eq=False)
class Cluster(CellStep[Clustered]):
    gives = Clustered
    uses_training = False

    def take(self, trial: Trial) -> Clustered:
        if trial.data.targets is not None:
            raise Skip(NEEDS_CLASSES)
        clusters, asked, approximations = self._clusters(trial)
        metrics = agreement(trial.data.codes[trial.sample.test], clusters) | {"silhouette": self._silhouette(trial)}
        return Clustered(clusters.tolist(), metrics, asked, approximations, trial.chosen)

    def _clusters(self, trial: Trial) -> tuple[np.ndarray, int, list[str]]:
        def find() -> tuple[np.ndarray, int, list[str]]:
            space = trial.space_of(trial.embedding(self.transformation, False)) if self.transformation else trial.test
            model = clone(self.algorithm.model).fit(space)
            clusters = np.unique(model.labels_, return_inverse=True)[1]
            return clusters, int(model.n_clusters), self._approximations(trial, model)

        return trial.shared(self, find)

    def _silhouette(self, trial: Trial) -> float | None:
        """It is in the measure itself, not in an embedding."""
        if trial.test.fits:
            return silhouettes(trial.test, [self._clusters(trial)[0]])[0]

        def of_all() -> dict[Cluster, float | None]:
            """The distances are not kept, so the trial's clusterings share one pass over them."""
            found = {}
            for step in (step for step in trial.steps if isinstance(step, Cluster)):
                with suppress(Exception):  # It is reported on its own turn.
                    found[step] = step._clusters(trial)[0]
            return dict(zip(found, silhouettes(trial.test, list(found.values())), strict=True))

        return trial.shared("silhouettes", of_all)[self]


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


@dataclass(frozen=True, eq=False)
class Draw(Step[Picture]):
    transformation: Method[Transformer]
    gives = Picture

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
