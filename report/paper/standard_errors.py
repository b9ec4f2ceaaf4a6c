"""The paper on the standard error of a gap on one dataset."""

import math
from collections.abc import Iterator, Mapping

from simlab.evaluation.score import get_score
from simlab.experiment.results.procedure import Procedure
from simlab.report import latex
from simlab.report.paper.scope import Scope, cases

SHARING = {"a reference": "pairs", "ratings": "pairs", "triplets": "triplets", "answers": "pairs"}
"""The cases that share records with each other."""


def is_by_record(procedure: Procedure) -> bool:
    """A clustering is tested over samples. A file from an earlier release names no cell, and its tests were simpler."""
    return bool(procedure.cell) and not procedure.is_over_samples


def section(scope: Scope, tested: Mapping[str, Procedure]) -> Iterator[str]:
    yield "We call the difference between two measures' scores their gap."
    unit = "group" if any(each.grouping for each in tested.values()) else "record"
    if sharing := SHARING.get(scope.truth):
        sizes = {name: f"{it.judgements.cases:,}" for name, it in tested.items() if it.judgements}
        yield "The $t$ statistic is a gap divided by its standard error."
        yield f"Let $M$ be the number of {sharing} of records{f', which is {scope.by_case(sizes)}' if sizes else ''}."
        yield from _sharing(sharing, unit, scope.results.answers[next(iter(tested))].score)
    else:
        units = scope.by_case({name: f"the {latex.text(it.units)}" for name, it in tested.items()})
        yield f"The paired differences were over {units}."
    judged = {name: it.judgements for name, it in tested.items() if it.judgements}
    if any(each.allowance for each in judged.values()):
        factors = scope.by_case({name: f"{1 + it.allowance:.4g}" for name, it in judged.items()})
        if sharing:
            yield (
                f"As a heuristic allowance for the uncertainty of this estimate, we multiplied it by $1 + 4/n$, "
                f"which is {factors}, where $n$ is the number of {unit}s."
            )
        else:
            yield f"The variance was multiplied by {factors}, to allow for the choice of a threshold and shared errors."
    if doubled := [name for name, it in judged.items() if it.doubled]:
        yield f"{scope.where(doubled, judged)}we also doubled the variance, since a measure learned from the cases."
    if judged:
        freedom = scope.by_case({name: f"{it.freedom:,} degrees of freedom" for name, it in judged.items()})
        yield f"The tests had {freedom}."
    if judged and sharing:
        yield from _freedom(scope, sharing, unit)
    if any(each.trained and not each.halvings for each in filter(is_by_record, tested.values())):
        yield (
            "The training records add to the uncertainty too, so we took the variance of a gap as $s^2 (1/m + 1/n)$ "
            "or more, where $s$ is the standard deviation of the $m$ differences, and $n$ is the number of records, "
            "or of groups, that were ever trained on."
        )
    for times, names in cases({name: str(each.halvings or "") for name, each in tested.items()}).items():
        where = scope.where(names, scope.done)
        yield f"{where}to find how much a gap owes to the fixed training set, we also halved that set {times} times."


def _sharing(noun: str, unit: str, score: str) -> Iterator[str]:
    case = noun.removesuffix("s")
    ranks = f", including the {case}'s effect on the ranks of the others" if score == "spearman" else ""
    yield rf"We estimated a gap's variance from each {case}'s empirical influence~\cite{{hampel1974}} on it{ranks}."
    yield (
        f"Since {noun} that share a {unit} are not independent, that variance was clustered by {unit}, "
        r"after the estimator for dyadic data of Aronow et al.~\cite{aronow2015}."
    )
    yield rf"Let $e_j$ be the influence of {case} $j$, less the mean influence and divided by $\sqrt{{M (M - 1)}}$."
    yield f"Let $E_r$ be the sum of $e_j$ over the {noun} that hold {unit} $r$, and $h_r$ their share of all {noun}."
    yield (
        rf"The variance was $\sum_r E_r^2 / (1 - h_r) - {'2 ' * (noun == 'triplets')}\sum_j e_j^2$, but at least "
        rf"$\sum_j e_j^2$ and at least $({get_score(score).span:g} / M)^2$."
    )


def _freedom(scope: Scope, noun: str, unit: str) -> Iterator[str]:
    """Among all the pairs of the records, either place gives the same."""
    sizes = {name: scope.results.datasets[name].records for name in scope.done}
    is_whole = all(
        it.judgements and it.judgements.cases == math.comb(sizes[name], 2) for name, it in scope.done.items()
    )
    formula = rf"That is an effective number of {unit}s less one, $(\sum_r s_r^2)^{{-1}} - 1$, rounded, where"
    if scope.truth == "a reference" and unit == "record" and is_whole:
        yield rf"{formula} $s_r = (n - r) / M$ is the share of the pairs whose first record is the $r$-th."
    else:
        yield f"{formula} $s_r$ is the share of the {noun} that list {unit} $r$ in a given place."
        yield f"We computed it for each of the {3 if noun == 'triplets' else 2} places, and took the smallest."
