"""One cell of one measure, from the outcomes of its samples."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from simlab.data.splits import Sample
from simlab.evaluation.score import Score, get_score
from simlab.evaluation.votes import count_table, majority_vote
from simlab.experiment.planning.criterion import Cell
from simlab.experiment.planning.plan import Plan
from simlab.experiment.results.findings import CellResult, Summary
from simlab.experiment.running.steps import Classified, Clustered, Outcome

MOST_COUNTS = 60 * 60
CHANCE_ARI = 0.05


@dataclass(frozen=True)
class Tally:
    """A cell's result and, for a classifier, what it made of each record each time that it was scored."""

    result: CellResult
    predicted: np.ndarray | None = None
    contributions: np.ndarray | None = None
    halves: np.ndarray | None = None


def tally(plan: Plan, cell: Cell, outcomes: Mapping[Sample, Outcome[object]]) -> Tally:
    for status in "failed", "skipped":
        for outcome in (outcomes[sample] for sample in plan.samples_of(cell)):
            if outcome.status == status:
                return Tally(CellResult(outcome.status, outcome.reason))
    if cell.is_clustering:
        return Tally(_clustering(plan, [cast(Clustered, outcomes[sample].result) for sample in plan.samples]))
    return _classification(plan, cell, {sample: cast(Classified, each.result) for sample, each in outcomes.items()})


def guesses(plan: Plan, passes: Sequence[Sequence[Sample]]) -> np.ndarray | None:
    """The contributions of an answer that ignores the records."""
    truth, score = plan.data.truth, plan.vote_score
    if (guess := score.guess) is None:
        return None
    observed = {
        fold: guess(truth[_voters(folds) if score.uses_votes else fold.train], truth[fold.test], len(plan.data.classes))
        for folds in passes
        for fold in folds
    }
    return np.concatenate([_pooled(plan, score, folds, [observed[fold] for fold in folds]) for folds in passes])


def _voters(folds: Sequence[Sample]) -> np.ndarray:
    """The training rows of a whole pass. A fold's own would make a poor guess: they lack most what it holds out."""
    return np.unique(np.concatenate([fold.train for fold in folds]))


def _pooled(plan: Plan, score: Score, folds: Sequence[Sample], observed: Sequence[object]) -> np.ndarray:
    truth = plan.data.truth[np.concatenate([fold.test for fold in folds])]
    return score.contributions(np.concatenate([np.asarray(each) for each in observed]), truth)


def _accuracies(plan: Plan, folds: Sequence[Sample], found: Mapping[Sample, Classified]) -> dict[str, np.ndarray]:
    """The contributions to the metrics that every classifier gets, whatever the score."""
    codes = plan.data.codes
    right = [codes[fold.test] == found[fold].assigned for fold in folds]
    return {
        "accuracy": np.concatenate(right),
        "majority": majority_vote(codes[_voters(folds)], np.concatenate([codes[fold.test] for fold in folds])),
        "balanced-accuracy": _pooled(plan, get_score("balanced-accuracy"), folds, right),
    }


def _classification(plan: Plan, cell: Cell, found: Mapping[Sample, Classified]) -> Tally:
    score, passes = plan.vote_score, plan.passes(cell)
    metrics, contributions = defaultdict(list), []
    for folds in passes:
        contributions.append(_pooled(plan, score, folds, [found[fold].observed for fold in folds]))
        values = ({} if score.continuous else _accuracies(plan, folds, found)) | {score.name: contributions[-1]}
        for name, each in values.items():
            metrics[name].append(float(np.mean(each)))
    samples = [fold for folds in passes for fold in folds]
    predicted, guessed = np.concatenate([found[each].assigned for each in samples]), guesses(plan, passes)
    result = CellResult(
        "ok",
        metrics={name: _summary(values) for name, values in metrics.items()},
        counts=_counts(plan, samples, predicted, len(plan.data.classes)),
        approximations=list(dict.fromkeys(note for each in samples for note in found[each].approximations)),
        score=None if score.name == "accuracy" else score.name,
        chance=guessed is not None and bool(score.sign * (np.mean(metrics[score.name]) - guessed.mean()) < 1e-9),
        chosen=_chosen([found[each].chosen for each in samples]),
    )
    halves = [_pooled(plan, score, [half], [found[half].observed]) for half in plan.halves if half in found]
    return Tally(result, predicted, np.concatenate(contributions), np.array(halves) if halves else None)


def _clustering(plan: Plan, repeats: list[Clustered]) -> CellResult:
    sizes = [sorted(np.bincount(each.assigned).tolist(), reverse=True) for each in repeats]
    giant = max(0.9, (1 + np.bincount(plan.data.codes).max() / len(plan.data)) / 2)
    metrics = {name: _summary([each.metrics[name] for each in repeats]) for name in repeats[0].metrics}
    ari = metrics["ari"]
    return CellResult(
        "ok",
        metrics=metrics,
        cluster_sizes=sizes,
        counts=_counts(plan, plan.samples[:1], np.array(repeats[0].assigned), len(sizes[0])),
        degenerate=sum(bool(each[0] > giant * sum(each) or len(each) < repeats[0].asked) for each in sizes),
        approximations=list(dict.fromkeys(note for each in repeats for note in each.approximations)),
        chance=(ari.mean or 0) < max(CHANCE_ARI, 2 * (ari.sd or 0) / math.sqrt(len(repeats))),
        chosen=_chosen([each.chosen for each in repeats]),
    )


def _chosen(choices: Sequence[Mapping[str, str]]) -> dict[str, dict[str, int]]:
    return {name: dict(Counter(each[name] for each in choices if name in each).most_common()) for name in choices[0]}


def _counts(plan: Plan, samples: Sequence[Sample], assigned: np.ndarray, columns: int) -> list[list[int]]:
    shape = len(plan.data.classes), columns
    if math.prod(shape) > MOST_COUNTS or plan.data.targets is not None:
        return []
    truth = np.concatenate([plan.data.codes[sample.test] for sample in samples])
    counts: list[list[int]] = count_table(truth, assigned, shape).tolist()
    return counts


def _summary(values: Sequence[float | None]) -> Summary:
    defined = [value for value in values if value is not None]
    deviation = float(np.std(defined, ddof=1)) if len(defined) > 1 else None
    return Summary(float(np.mean(defined)) if defined else None, deviation, list(values))
