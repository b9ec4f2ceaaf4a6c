"""A class for each record, which its neighbours should share and clusters should find."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import cast

import numpy as np
from msgspec import structs

from simlab.data.splits import Resampling, Sample
from simlab.evaluation.cells import CellResult, Summary
from simlab.evaluation.score import Score
from simlab.evaluation.votes import ACCURACY, BALANCED_ACCURACY, count_table
from simlab.lib import count, listing
from simlab.truths.design import Cell, Observed, Scored
from simlab.truths.labels import Labels
from simlab.truths.model_steps import Clustered
from simlab.truths.truth import names

IMBALANCED = 0.8
"""The share of the records above which one class makes plain accuracy misleading."""
MOST_COUNTS = 60 * 60
CHANCE_ARI = 0.05


class Classes(Labels):
    name = "classes"
    scores = ("accuracy", "balanced-accuracy", "auc", "brier", "map", "precision@K", "ari")
    settings = Labels.settings | names("ties clusters engine")

    @property
    def targets(self) -> np.ndarray:
        """Each record's class, counted from 0."""
        return self.data.strata.codes

    @property
    def classes(self) -> list[str]:
        return list(map(str, self.data.strata.names))

    @property
    def _largest_share(self) -> float:
        return float(np.bincount(self.targets).max() / len(self.data))

    def score(self, asked: Score | None) -> Score:
        if asked and not asked.of_clusters:
            return asked
        return BALANCED_ACCURACY if self._largest_share > IMBALANCED else ACCURACY

    def cautions(self, asked: Score | None) -> list[str]:
        if self._largest_share <= IMBALANCED or asked not in (None, ACCURACY):
            return []
        fact = f"One class holds {self._largest_share:.0%} of the records"
        if asked:
            return [f"{fact}, so accuracy rewards naming it. Try --score balanced-accuracy."]
        return [f"{fact}, so the score is balanced accuracy, which always naming that class cannot win."]

    def headline(self) -> str:
        return count(len(self.classes), "class")

    def values(self) -> str:
        return listing((f"{name} ({n:,})" for name, n in zip(self.classes, np.bincount(self.targets), strict=True)), 10)

    def summarise(self, cell: Cell, resampling: Resampling, results: Mapping[Sample, object]) -> Scored:
        if cell.score.of_clusters:
            return Scored(self._clustering([cast(Clustered, results[each]) for each in resampling.folds], resampling))
        scored = super().summarise(cell, resampling, results)
        assert scored.predicted is not None
        metrics = self._accuracies(resampling, cast(Mapping[Sample, Observed], results)) | scored.result.metrics
        counts = self._counts(resampling.scored, scored.predicted, len(self.classes))
        return replace(scored, result=structs.replace(scored.result, metrics=metrics, counts=counts))

    def _accuracies(self, resampling: Resampling, found: Mapping[Sample, Observed]) -> dict[str, Summary]:
        """The metrics that every classifier gets, whatever the score."""
        means: dict[str, list[float]] = {"accuracy": [], "majority": [], "balanced-accuracy": []}
        ends = np.cumsum([sum(len(fold.test) for fold in folds) for folds in resampling.repeats])
        guessed = np.split(cast(np.ndarray, self.guess(ACCURACY, resampling)), ends[:-1])
        for folds, majority in zip(resampling.repeats, guessed, strict=True):
            right = [self.targets[fold.test] == found[fold].predicted for fold in folds]
            for score in ACCURACY, BALANCED_ACCURACY:
                means[score.name].append(float(self.contributions(score, folds, right).mean()))
            means["majority"].append(float(majority.mean()))
        return {name: Summary.of(values) for name, values in means.items()}

    def _clustering(self, repeats: list[Clustered], resampling: Resampling) -> CellResult:
        sizes = [sorted(np.bincount(each.assigned).tolist(), reverse=True) for each in repeats]
        giant = max(0.9, (1 + self._largest_share) / 2)
        metrics = {name: Summary.of([each.metrics[name] for each in repeats]) for name in repeats[0].metrics}
        ari = metrics["ari"]
        return CellResult(
            "ok",
            metrics=metrics,
            cluster_sizes=sizes,
            counts=self._counts(resampling.folds[0].test, np.array(repeats[0].assigned), len(sizes[0])),
            degenerate=sum(bool(each[0] > giant * sum(each) or len(each) < repeats[0].asked) for each in sizes),
            approximations=list(dict.fromkeys(note for each in repeats for note in each.approximations)),
            chance=(ari.mean or 0) < max(CHANCE_ARI, 2 * (ari.sd or 0) / math.sqrt(len(repeats))),
        )

    def _counts(self, rows: np.ndarray, assigned: np.ndarray, columns: int) -> list[list[int]]:
        shape = len(self.classes), columns
        if math.prod(shape) > MOST_COUNTS:
            return []
        return cast(list[list[int]], count_table(self.targets[rows], assigned, shape).tolist())
