"""The paper on its statistical tests."""

import math
from collections.abc import Iterator

from simlab.evaluation.across import fewest_datasets
from simlab.evaluation.ecology import PERMUTATIONS
from simlab.evaluation.score import get_score, score_title
from simlab.evaluation.verdict import ALPHA, Verdict
from simlab.experiment.results.conclusion import Overall
from simlab.lib import count
from simlab.report import latex
from simlab.report.paper.scope import Scope, cases

LEVEL, SURE = rf"{100 * ALPHA:g}\%", rf"{100 * (1 - ALPHA):g}\%"
SHARING = {"a reference": "pairs", "ratings": "pairs", "triplets": "triplets"}
"""The cases that share records with each other."""


def section(scope: Scope) -> Iterator[str]:
    yield from _on_one(scope)
    if (overall := scope.results.overall) and overall.verdicts:
        yield from _across(scope, overall)


def _on_one(scope: Scope) -> Iterator[str]:
    """A file from an earlier release names no cell, and its tests were simpler."""
    rankings = [it for it in scope.rankings if it.dataset and any(gap.low is not None for gap in it.answer.verdicts)]
    tested = {str(each.dataset): scope.done[str(each.dataset)] for each in rankings}
    if not tested:
        return
    own = [name for name in scope.names if name in scope.results.own]
    family = f"{scope.measures(own)} against every other measure" if own else "every pair of measures"
    paired = "" if scope.truth in SHARING else "paired "
    yield f"{'on each dataset, ' * (len(scope.done) > 1)}we tested {family}, by two-sided {paired}$t$ tests."
    yield "We call the difference between two measures' scores their gap."
    unit = "group" if any(each.grouping for each in tested.values()) else "record"
    if sharing := SHARING.get(scope.truth):
        sizes = {name: f"{it.judgements.cases:,}" for name, it in tested.items() if it.judgements}
        yield "The $t$ statistic is a gap divided by its standard error."
        yield f"Let $M$ be the number of {sharing} of records{f', which is {scope.by_case(sizes)}' if sizes else ''}."
        yield from _sharing(sharing, unit, rankings[0].answer.score)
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
    if judged:
        freedom = scope.by_case({name: f"{it.freedom:,} degrees of freedom" for name, it in judged.items()})
        yield f"The tests had {freedom}."
    if judged and sharing:
        yield from _freedom(scope, sharing, unit)
    if any(each.units == "samples" for each in tested.values()):
        yield rf"They were corrected for overlap~\cite{{nadeau2003}}, and their level was {LEVEL}."
        yield r"Holm's method~\cite{holm1979} allowed for their number."
    by_record = [each for each in tested.values() if each.cell and each.units != "samples"]
    if any(each.trained and not each.halvings for each in by_record):
        yield (
            "The training records add to the uncertainty too, so we took the variance of a gap as $s^2 (1/m + 1/n)$ "
            "or more, where $s$ is the standard deviation of the differences, $m$ were scored and $n$ were trained on."
        )
    for times, names in cases({name: str(each.halvings or "") for name, each in tested.items()}).items():
        where = scope.where(names, scope.done)
        yield f"{where}to find how much a gap owes to the fixed training set, we also halved that set {times} times."
    if by_record:
        yield (
            rf"The chance of any false finding{' on a dataset' * (len(scope.done) > 1)} was held to {LEVEL} by "
            r"stepping down on the largest $t$ statistic~\cite{romano2005}, whose distribution was simulated."
        )
        yield f"The {SURE} intervals are simultaneous over these comparisons."
        if any(map(_was_settled_later, (gap for each in rankings for gap in each.answer.verdicts))):
            yield "Where a gap became significant at a later step, its end nearer to 0 uses that step's critical value."
        yield "A measure was ruled out as the best if one of these tests showed another to be better."
        subjects = {name: scope.measure(scope.results.answers[name].subject) for name in tested}
        if len(scope.names) > 2:
            yield (
                rf"Among the measures other than {scope.by_case(subjects)}, we also ruled out any that another of them "
                r"beat in Hsu's one-sided multiple comparisons with the best~\cite{hsu1984}, at the same level."
            )
        yield from _against_guessing(scope, [str(each.dataset) for each in rankings if each.guesses])
    if names := [name for name, each in tested.items() if each.second_score == "brier"]:
        where = scope.where(names, scope.done)
        yield rf"{where}the Brier score~\cite{{brier1950}} of the same votes was tested too, in the same way."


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


def _was_settled_later(gap: Verdict) -> bool:
    """Its interval is then lopsided."""
    return bool(gap.loser and gap.low and gap.high and abs(gap.low + gap.high - 2 * gap.difference) > 1e-9)


def guess(scope: Scope) -> str:
    """What the measures were tested against."""
    if scope.truth == "classes" and {each.score for each in scope.done.values()} <= {"accuracy", "balanced-accuracy"}:
        return "always predicting the commonest class"
    return "a constant estimate" if scope.truth == "quantity" else "a guess that ignores the distances"


def _against_guessing(scope: Scope, datasets: list[str]) -> Iterator[str]:
    ran = {(dataset, name) for dataset in datasets for name in scope.done[dataset].measures}
    permuted = {(dataset, name) for dataset in datasets for name in scope.permuted(dataset)}
    mantel = (
        rf"Mantel's one-sided test~\cite{{mantel1967}} of Pearson's correlation, with {PERMUTATIONS} permutations "
        f"of the records, at the {LEVEL} level"
    )
    if ran - permuted:
        yield f"Each measure was also tested against {guess(scope)}, by a $t$ test as above."
        yield "Those tests were not corrected for their number."
        yield from [f"Where a $p$-value is given for that, it was instead by {mantel}."] if permuted else []
    elif permuted:
        yield f"We tested each measure for association with the reference distances by {mantel}."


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


def _across(scope: Scope, overall: Overall) -> Iterator[str]:
    what = f"{'logarithm of the ' if overall.ranking[0].relative else ''}{score_title(overall.score)}"
    yield (
        rf"Across datasets, we compared the {latex.text(what)} of two measures by the exact two-sided Wilcoxon "
        rf"signed-rank test~\cite{{wilcoxon1945}}, with Pratt's handling of zero differences~\cite{{pratt1959}}."
    )
    own = [name for name in scope.names if name in overall.own]
    family = f"every pair that includes {' or '.join(map(scope.measure, own))}" if own else "every pair of measures"
    yield (
        rf"Holm's correction~\cite{{holm1979}} held the chance of any false finding to {LEVEL} "
        f"over {count(overall.tests, 'comparison')}: {family}."
    )
    if own and len(overall.shown) > len(own) + 1:
        pairs = math.comb(len(overall.shown), 2)
        yield f"The pairs among the other measures had the same test, with Holm's correction over all {pairs} pairs."
    yield "A measure was ruled out as the best if another was significantly better."
    if not any(each.dataset for each in scope.rankings) and any(
        it.guess is not None for it in scope.results.answers.values()
    ):
        yield (
            f"On each dataset, we also tested each measure against {guess(scope)}, by a two-sided paired $t$ test "
            f"at the {LEVEL} level, without correction."
        )
        if all(each.trained for each in scope.done.values()):
            yield "Its units were the held-out records or, where records were kept together, their groups."
    yield "On each dataset the best measure has rank 1, and measures that tie share their mean rank."
    if len(overall.datasets) < (fewest := fewest_datasets(overall.tests)):
        yield f"The test could not find a gap of any size here, since that takes at least {fewest} datasets."
    elif len(overall.datasets) == fewest:
        yield f"The test has little power here, since it takes a win on each of {fewest} datasets to find a gap."
