"""What classes and a quantity share: models predict each record's label, in a grid of cells."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import cast

import numpy as np

from simlab.data.splits import Resampling, Sample
from simlab.evaluation.cases import NO_RECORD, Cases, Outcomes, packed
from simlab.evaluation.cells import cell_key
from simlab.evaluation.clusterings import ARI
from simlab.evaluation.methods import Method, Models, algorithms
from simlab.evaluation.score import Predictions, Score
from simlab.evaluation.search import tune_k
from simlab.evaluation.trial import Trial
from simlab.evaluation.votes import BRIER
from simlab.lib import Skip
from simlab.model.base import Model
from simlab.model.knn import KNN
from simlab.model.knn_regressor import KNNRegressor
from simlab.model.model import Clusterer, Regressor, Transformer
from simlab.similarities.engine.space import Space
from simlab.similarities.shapes import Norm
from simlab.similarities.user.surroundings import code_fingerprint
from simlab.truths.design import Cell, Observed, Scored
from simlab.truths.model_steps import Cluster, ModelStep
from simlab.truths.truth import NEEDS_CLASSES, Truth, names

MOST_VOTERS, MOST_VOTED_ON = 15, 2000
"""The voters that are kept of one record, and the records whose voters are kept."""


class Labels(Truth):
    settings = Truth.settings | names("preset transforms algorithms k components neighbours")

    @classmethod
    def takes(cls, score: Score) -> bool:
        return score.of_labels and score.continuous == cls.continuous

    @classmethod
    def task(cls, label: str | None) -> str:
        verb, what = ("estimate", "value") if cls.continuous else ("tell", "class")
        what = f"“{label}”" if label else what
        return f"The task is to {verb} each record’s {what} from its distances to other records."

    def cells(self, models: Models, score: Score) -> list[Cell]:
        return [
            self._cell(cell_key(self.data.name, algorithm.title, title), transformation, algorithm, models, score)
            for algorithm in algorithms(models.algorithms, self.continuous).values()
            for title, transformation in models.transformations.items()
        ]

    def _cell(
        self, key: str, before: Method[Transformer] | None, algorithm: Method[Model], models: Models, score: Score
    ) -> Cell:
        repeats = range(len(models.seeds))
        adapted = [(before and models.adapted(before, i), models.adapted(algorithm, i)) for i in repeats]
        if isinstance(algorithm.model, Clusterer):
            return Cell(key, ARI, [Cluster(*each) for each in adapted])
        model, tunes_k = adapted[0][1].model, bool(models.ks) and algorithm.fingerprint == "knn"
        second = BRIER if score.uses_votes and not self.continuous and score is not BRIER else None
        code = code_fingerprint(type(self)), code_fingerprint(score.observe)
        steps = [Predict(*each, type(self), score, code, second, tunes_k) for each in adapted]
        if not (isinstance(model, KNN | KNNRegressor) and score.uses_votes):
            return Cell(key, score, steps, second=second)
        fresh = 1 if models.folds > 1 and self.data.times is None else len(steps)  # The repeats that score new records.
        steps = [replace(each, keeps_votes=before is None and i < fresh) for i, each in enumerate(steps)]
        return Cell(key, score, steps, models.ks if tunes_k else (model.k,), second)

    def summarise(self, cell: Cell, resampling: Resampling, results: Mapping[Sample, object]) -> Scored:
        folds = []
        for fold in resampling.folds:
            if votes := cast(Observed, results[fold]).votes:
                folds.append(votes | {"neighbours": np.append(fold.train, NO_RECORD)[votes["neighbours"]]})
        votes = {key: np.concatenate([each[key] for each in folds]) for key in (folds[0] if folds else ())}
        return replace(super().summarise(cell, resampling, results), votes=votes)

    def votes_to_keep(self, scored: np.ndarray, row: Mapping[str, Scored]) -> dict[str, bytes]:
        """From the first time that each record is `scored`. Of many, those of the worst errors and the widest gaps."""
        first, outcomes = np.sort(np.unique(scored, return_index=True)[1]), {}
        for name, each in ((name, each) for name, each in row.items() if each.votes):
            assert each.predicted is not None
            error = np.abs(each.predicted[first] - self.targets[scored[first]])
            support = each.votes["support"][first] if "support" in each.votes else np.zeros(len(first))
            outcomes[name] = Outcomes(error=error if self.continuous else np.minimum(error, 1), severity=support)
        kept = np.sort(first[Cases.of(first[:, None], {}, outcomes).foremost()[:MOST_VOTED_ON]])
        return {
            name: packed({"scorings": kept} | {key: it[kept] for key, it in row[name].votes.items()})
            for name in outcomes
        }

    def guess(self, score: Score, resampling: Resampling) -> np.ndarray | None:
        def voters(fold: Sample, folds: Sequence[Sample]) -> np.ndarray:
            # A fold's own training records would make a poor guess: they lack most what it holds out.
            return Resampling([folds]).trained if score.uses_votes else fold.train

        if score.guess and (score.name, resampling) not in self._guesses:
            self._guesses[score.name, resampling] = self._guessed(score, resampling, voters)
        return self._guesses.get((score.name, resampling))

    def last_known(self, score: Score, resampling: Resampling) -> np.ndarray | None:
        if self.data.times is None or not (score.guess and score.uses_votes):
            return None
        return self._guessed(score, resampling, lambda fold, _: fold.train[-1:])

    def _guessed(
        self, score: Score, resampling: Resampling, voters: Callable[[Sample, Sequence[Sample]], np.ndarray]
    ) -> np.ndarray:
        assert score.guess
        targets, classes, found = self.targets, len(self.classes), []
        for folds in resampling.repeats:
            observed = [score.guess(targets[voters(fold, folds)], targets[fold.test], classes) for fold in folds]
            found.append(self.contributions(score, folds, observed))
        return np.concatenate(found)

    @cached_property
    def _guesses(self) -> dict[tuple[str, Resampling], np.ndarray]:
        return {}


@dataclass(frozen=True, eq=False)
class Predict(ModelStep[Observed]):
    """Fits a classifier or a regressor on the training records, and scores its answers for the test records."""

    truth: type[Truth]
    score: Score
    code: tuple[str | None, ...]
    """The fingerprints of the truth and the score, which may be from outside the package."""
    second: Score | None = None
    tunes_k: bool = False
    keeps_votes: bool = False
    gives = Observed

    @property
    def cacheable(self) -> bool:
        return super().cacheable and None not in self.code

    def take(self, trial: Trial) -> Observed:
        if not trial.held_out:
            raise Skip("It needs held-out records. Use --sampling random.")
        if isinstance(self.algorithm.model, Regressor) != self.truth.continuous:
            raise Skip(NEEDS_CLASSES if self.truth.continuous else "It estimates a quantity. Use --score mae.")
        truth, (train, cross) = self.truth(trial.data), self._spaces(trial)
        voters, targets = truth.targets[trial.sample.train], truth.targets[trial.sample.test]
        model, k = copy.deepcopy(self.algorithm.model), self._best_k(trial, train, voters) if self.tunes_k else None
        model = (model.set_params(k=k) if k else model).fit(train, voters)

        @cache
        def shares() -> np.ndarray:
            every_class = np.zeros((len(targets), len(truth.classes)))
            every_class[:, model.classes_] = model.predict_proba(cross)
            return every_class

        predicted = shares().argmax(axis=1) if type(model) is KNN else model.predict(cross)  # One vote serves both.
        found = Predictions(targets, predicted, shares, cross, voters)
        assert self.score.observe
        observed = np.asarray(self.score.observe(found), dtype=float)
        second = self.second.observe(found).tolist() if self.second and self.second.observe else []
        votes = _votes(cross, model) if self.keeps_votes else {}
        if votes and not truth.continuous:
            votes["support"] = shares().max(axis=1).astype(np.float32)
        return Observed(
            Observed.packed(observed), found.predicted.tolist(), self.approximations(trial, model), k, second, votes
        )

    def _best_k(self, trial: Trial, train: Space, voters: np.ndarray) -> int | None:
        """An embedding gets a k of its own, unless the measure has seen the labels that would choose it."""
        assert trial.chosen
        assert trial.tuning
        if self.transformation is None or trial.measure.uses_labels:
            return trial.chosen.k
        return tune_k(train, voters, trial.tuning, trial.training_groups, trial.training_timeline)

    def _spaces(self, trial: Trial) -> tuple[Space, Space]:
        if not (transformation := self.transformation):
            return trial.train, trial.cross
        if not transformation.model.places_new_records:
            raise Skip(
                f"{transformation.title} cannot place test records in the training embedding. Use pcoa or isomap."
            )
        embedding = trial.embedding(transformation, on_training=True)
        return Space(Norm(), embedding.fitted), Space(Norm(), embedding.placed[: len(trial.test)], embedding.fitted)


def _votes(cross: Space, model: KNN | KNNRegressor) -> dict[str, np.ndarray]:
    """The nearest few that voted, with those that tie for the last place. "more" is whether there may be others."""
    k, shares_ties = int(model.k), getattr(model, "ties", "share") == "share"
    distances, indices = cross.nearest(k + 3)
    voted = distances <= distances[:, [k - 1]] if shares_ties else np.indices(distances.shape)[1] < k
    more = voted[:, MOST_VOTERS:].any(axis=1) | (voted[:, -1] & (voted.shape[1] < cross.most_neighbours))

    def padded(values: np.ndarray, absent: int) -> np.ndarray:
        listed = np.where(voted, values, absent)[:, :MOST_VOTERS]
        return np.pad(listed, [(0, 0), (0, MOST_VOTERS - listed.shape[1])], constant_values=absent)

    return {
        "neighbours": padded(indices, NO_RECORD).astype(np.int32),
        "distances": padded(distances, 0).astype(np.float32),
        "more": more,
    }
