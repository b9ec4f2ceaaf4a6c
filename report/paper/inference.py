"""The paper on its statistical tests."""

import math
from collections.abc import Iterator

from simlab.evaluation.across import fewest_datasets
from simlab.evaluation.ecology import PERMUTATIONS
from simlab.evaluation.score import score_title
from simlab.evaluation.verdict import Verdict
from simlab.experiment.results.conclusion import Overall
from simlab.lib import count
from simlab.report import latex
from simlab.report.paper import answers, standard_errors
from simlab.report.paper.scope import LEVEL, SURE, Scope
from simlab.report.paper.standard_errors import SHARING, is_by_record
from simlab.report.ranking import Ranking


def section(scope: Scope) -> Iterator[str]:
    rankings = [it for it in scope.rankings if it.dataset and any(gap.low is not None for gap in it.answer.verdicts)]
    rankings = [it for it in rankings if not scope.done[str(it.dataset)].is_audited]
    yield from answers.statistics(scope)
    if rankings:
        yield from _on_one(scope, rankings)
    if (overall := scope.results.overall) and overall.verdicts:
        yield from _across(scope, overall)
    if not rankings:
        found = {name: scope.results.answers[name] for name, it in scope.done.items() if is_by_record(it)}
        tested = [name for name, it in found.items() if it.guess is not None and not it.withheld]
        yield from _against_guessing(scope, tested, is_described=False)


def _on_one(scope: Scope, rankings: list[Ranking]) -> Iterator[str]:
    tested = {str(each.dataset): scope.done[str(each.dataset)] for each in rankings}
    own = [name for name in scope.names if name in scope.results.own]
    family = f"{scope.measures(own)} against every other measure" if own else "every pair of measures"
    paired = "" if scope.truth in SHARING else "paired "
    yield f"{'on each dataset, ' * (len(scope.done) > 1)}we tested {family}, by two-sided {paired}$t$ tests."
    yield from standard_errors.section(scope, tested)
    if any(each.is_over_samples for each in tested.values()):
        yield rf"They were corrected for overlap~\cite{{nadeau2003}}, and their level was {LEVEL}."
        yield r"Holm's method~\cite{holm1979} allowed for their number."
    if any(map(is_by_record, tested.values())):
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
        yield from _against_guessing(scope, [str(each.dataset) for each in rankings if each.guesses], is_described=True)
    if names := [name for name, each in tested.items() if each.second_score == "brier"]:
        where = scope.where(names, scope.done)
        yield rf"{where}the Brier score~\cite{{brier1950}} of the same votes was tested too, in the same way."


def _was_settled_later(gap: Verdict) -> bool:
    """Its interval is then lopsided."""
    return bool(gap.loser and gap.low and gap.high and abs(gap.low + gap.high - 2 * gap.difference) > 1e-9)


def guess(scope: Scope) -> str:
    """What the measures were tested against."""
    in_time = [scope.results.answers[name].guess_is_last_known for name in scope.done]
    if not any(in_time):
        return _blind_guess(scope)
    return f"both {_blind_guess(scope)} and{'' if all(in_time) else ', for records in time,'} the last known label"


def _blind_guess(scope: Scope) -> str:
    if scope.truth == "classes" and {each.score for each in scope.done.values()} <= {"accuracy", "balanced-accuracy"}:
        return "always predicting the commonest class"
    if scope.truth == "answers":
        return "matching every pair"
    return "a constant estimate" if scope.truth == "quantity" else "a guess that ignores the distances"


def _against_guessing(scope: Scope, datasets: list[str], is_described: bool) -> Iterator[str]:
    """`is_described` says whether the paper has already given the t test on one dataset."""
    ran = {(dataset, name) for dataset in datasets for name in scope.done[dataset].measures}
    permuted = {(dataset, name) for dataset in datasets for name in scope.permuted(dataset)}
    mantel = (
        rf"Mantel's one-sided test~\cite{{mantel1967}} of Pearson's correlation, with {PERMUTATIONS} permutations "
        f"of the records, at the {LEVEL} level"
    )
    if ran - permuted:
        if is_described:
            yield f"Each measure was also tested against {guess(scope)}, by a $t$ test as above."
        else:
            where = "on each dataset, " * (len(scope.done) > 1)
            yield f"{where}we tested each measure against {guess(scope)}, by a two-sided $t$ test."
            yield from standard_errors.section(scope, {name: scope.done[name] for name in datasets})
        yield f"Those tests were at the {LEVEL} level, and were not corrected for their number."
        yield from [f"Where a $p$-value is given for that, it was instead by {mantel}."] if permuted else []
    elif permuted:
        yield f"We tested each measure for association with the reference distances by {mantel}."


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
        yield (
            "The pairs among the other measures had the same test, and took their $p$-values from a separate "
            f"correction over all {pairs} pairs of the {len(overall.shown)} measures."
        )
    yield "A measure was ruled out as the best if another was significantly better."
    yield "On each dataset the best measure has rank 1, and measures that tie share their mean rank."
    if len(overall.datasets) < (fewest := fewest_datasets(overall.tests)):
        yield f"The test could not find a gap of any size here, since that takes at least {fewest} datasets."
    elif len(overall.datasets) == fewest:
        yield f"The test has little power here, since it takes a win on each of {fewest} datasets to find a gap."
