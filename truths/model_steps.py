"""The base of the steps that run an algorithm after a transformation, and the step that clusters."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from sklearn.base import clone

from simlab.evaluation.clusterings import agreement, silhouettes
from simlab.evaluation.methods import Method
from simlab.evaluation.steps import R, Step
from simlab.evaluation.trial import Trial
from simlab.lib import Skip
from simlab.model.base import Model
from simlab.model.model import Transformer
from simlab.truths.truth import NEEDS_CLASSES


@dataclass(frozen=True, eq=False)
class ModelStep(Step[R]):
    transformation: Method[Transformer] | None
    algorithm: Method[Model]
    is_score = True

    @property
    def transformations(self) -> tuple[Method[Transformer], ...]:
        return (self.transformation,) if self.transformation else ()

    @property
    def cacheable(self) -> bool:
        return super().cacheable and bool(self.algorithm.fingerprint)

    def approximations(self, trial: Trial, model: Model) -> list[str]:
        embeddings = [trial.embedding(each, self.uses_training) for each in self.transformations]
        return list(filter(None, [*(each.approximation for each in embeddings), model.approximation_]))


class Clustered(Struct, frozen=True):
    assigned: list[int]
    metrics: dict[str, float | None]
    asked: int
    """The number of clusters that the algorithm was to find, or 1 if it chooses."""
    approximations: list[str]


@dataclass(frozen=True, eq=False)
class Cluster(ModelStep[Clustered]):
    gives = Clustered
    uses_training = False

    def take(self, trial: Trial) -> Clustered:
        if trial.data.continuous:
            raise Skip(NEEDS_CLASSES)
        clusters, asked, approximations = self._clusters(trial)
        metrics = agreement(trial.data.strata.codes[trial.sample.test], clusters)
        return Clustered(clusters.tolist(), metrics | {"silhouette": self._silhouette(trial)}, asked, approximations)

    def _clusters(self, trial: Trial) -> tuple[np.ndarray, int, list[str]]:
        def find() -> tuple[np.ndarray, int, list[str]]:
            space = trial.space_of(trial.embedding(self.transformation, False)) if self.transformation else trial.test
            model = clone(self.algorithm.model).fit(space)
            clusters = np.unique(model.labels_, return_inverse=True)[1]
            return clusters, int(model.n_clusters), self.approximations(trial, model)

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
