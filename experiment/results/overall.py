"""The answer across datasets. Its ranking, its verdicts and its diagram's bars all rest on ranks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from statistics import mode

import numpy as np
import pandas as pd

from simlab.evaluation.across import fewest_datasets, holm, p_value, signed_ranks
from simlab.evaluation.score import score_has_units, score_sign, score_title
from simlab.evaluation.verdict import ALPHA, Pair, Verdict, finding
from simlab.experiment.planning.naming import TWIN
from simlab.experiment.results.conclusion import Overall, Standing, concluded, subject_of, with_recipe
from simlab.experiment.results.fairness import left_out, unequal_tuning
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.pairs import pairs_to_judge, pairs_to_keep
from simlab.lib import count, joined, listing

Scores = dict[str, dict[str, float]]
"""By dataset, and then by measure."""


def overall(findings: Findings) -> Overall | None:
    if len(findings.answers) < 2:
        return None
    scores = Counter(answer.score for answer in findings.answers.values())
    score = "balanced-accuracy" if {"accuracy", "balanced-accuracy"} <= set(scores) else scores.most_common(1)[0][0]
    rows = {dataset: findings.results[answer.cell] for dataset, answer in findings.answers.items()}
    every = {
        dataset: {name: cell.metrics[score].mean or 0.0 for name, cell in row.items() if score in cell.metrics}
        for dataset, row in rows.items()
    }
    own, shown = findings.own, {name for each in findings.answers.values() for name in each.shown}
    if not (means := _covered(every, own, shown)):
        return None
    repeated, baseline = _repeated(findings, means), usual_baseline(findings, means)
    table = pd.DataFrame.from_dict(means, "index").drop(index=list(repeated))
    ranking, withheld = _ranking(table, score, shown), _withheld(findings, list(table.index))
    names = [each.measure for each in ranking if each.shown]
    subject, margin = subject_of(names, own), findings.study.margin
    pairs, kept = pairs_to_judge(names, own, baseline), pairs_to_keep(names, own, baseline, subject)
    tested = [] if withheld else judge(table, pairs, score, margin)
    others = judge(table, list(combinations(names, 2)), score) if subject in own and not withheld else []
    # Each pair has one verdict. Pairs of rivals, which only the diagram shows, have theirs among all the pairs.
    verdict = {each.pair: each for it in (*others, *tested) for each in (it, it.mirrored())}
    found = Overall(
        score=score,
        title=f"mean {score_title(score)}",
        ranking=ranking,
        verdicts=[verdict[pair] for pair in kept if pair in verdict],
        cautions=list(_cautions(findings, table, score, len(tested), repeated, subject)),
        left_out=[*left_out(findings, list(table.index)), *_not_covered(every, means, shown)],
        subject=subject,
        margin=margin,
        withheld=withheld,
        means=means,
        alike=_alike(sorted(ranking, key=lambda it: it.mean_rank), {pair for pair, it in verdict.items() if it.loser}),
        baseline=baseline,
        repeated=repeated,
        tests=len(tested),
    )
    beaten = {it.measure: it.rival for it in verdict.values() if it.verdict == "worse"}
    return with_recipe(concluded(found, own, beaten), str(table.index[0]))


def _covered(every: Scores, own: set[str], shown: set[str]) -> Scores:
    """The datasets on which all the user's measures ran, with the measures that ran on all of those.

    It is empty if that leaves one dataset, or one measure of several.
    """
    ran = {name for row in every.values() for name in row}
    wanted = {name for name in own & ran if not name.endswith(TWIN)}
    rows = {dataset: row for dataset, row in every.items() if row and wanted <= row.keys()}
    everywhere = ran.intersection(*rows.values())
    if len(rows) < 2 or len(everywhere & shown) < min(2, len(ran & shown)):
        return {}
    return {dataset: {name: row[name] for name in row if name in everywhere} for dataset, row in rows.items()}


def _not_covered(every: Scores, means: Scores, shown: set[str]) -> list[str]:
    covered = next(iter(means.values()))
    names = list(dict.fromkeys(it for dataset in means for it in every[dataset] if it in shown and it not in covered))
    return (
        [f"This covers only the measures that ran on all its datasets, and so not {joined(names, 'or')}."]
        if names
        else []
    )


def usual_baseline(findings: Findings, datasets: Iterable[str]) -> str:
    return mode(findings.datasets[name].baseline for name in datasets)


def relative(table: pd.DataFrame, score: str) -> pd.DataFrame:
    """Scores with units, as multiples of each dataset's best. An error of 0 counts as a billionth of the largest."""
    table = table.clip(lower=(1e-9 * table.max(axis=1)).replace(0, 1), axis=0)
    return table.div(table.max(axis=1) if score_sign(score) > 0 else table.min(axis=1), axis=0)


def _withheld(findings: Findings, datasets: Sequence[str]) -> str:
    doubted = [name for name in datasets if findings.procedures[name].withheld]
    return f"on {doubted[0]} {findings.procedures[doubted[0]].withheld}" if doubted else ""


def _repeated(findings: Findings, datasets: Iterable[str]) -> dict[str, str]:
    first: dict[str, str] = {}
    same = {it: first.setdefault(findings.datasets[it].contents or findings.datasets[it].digest, it) for it in datasets}
    return {name: earlier for name, earlier in same.items() if name != earlier}


def _comparable(table: pd.DataFrame, score: str) -> pd.DataFrame:
    """Scores whose gaps mean the same on every dataset, signed so that more is better."""
    values = relative(table, score).apply(np.log) if score_has_units(score) else table
    return (score_sign(score) * values).round(12)


def _ranking(table: pd.DataFrame, score: str, shown: set[str]) -> list[Standing]:
    """By mean rank, and then by mean lead over the others."""
    leads = _comparable(table, score)

    def mean_ranks(among: pd.DataFrame) -> pd.Series:
        return among.rank(axis=1, ascending=False).mean().round(12)

    ranks = mean_ranks(leads[[name for name in table if name in shown]]).combine_first(mean_ranks(leads))
    lead = leads.sub(leads.mean(axis=1), axis=0).mean()
    ratios = np.exp(score_sign(score) * leads.mean()).to_dict() if score_has_units(score) else {}
    return [
        Standing(it, float(table[it].mean()), False, float(ranks[it]), len(table), ratios.get(it), it in shown)
        for it in sorted(table.columns, key=lambda name: (ranks[name], -lead[name]))
    ]


def judge(table: pd.DataFrame, pairs: Sequence[Pair], score: str, margin: float | None = None) -> list[Verdict]:
    """One family of tests."""
    scores, leads = ({name: it.to_numpy() for name, it in each.items()} for each in (table, _comparable(table, score)))
    by_pair = {(a, b): (leads[a] - leads[b]).round(11) for a, b in pairs}

    def within_margin(gaps: np.ndarray) -> bool:
        """Whether they are shown to be both above −margin and below it."""
        sides = [margin + gaps, margin - gaps] if margin and not score_has_units(score) else []
        return bool(sides) and all(signed_ranks(it).sum() > 0 and p_value(it) < ALPHA / len(by_pair) for it in sides)

    return [
        Verdict(
            a,
            b,
            float(np.mean(scores[a] - scores[b]).round(12)),
            finding(signed_ranks(gaps).sum()) if p < ALPHA else "inconclusive",
            score=score,
            wins=int(np.sum(gaps > 0)),
            ties=int(np.sum(gaps == 0)),
            losses=int(np.sum(gaps < 0)),
            p=p,
            equivalent=p >= ALPHA and within_margin(gaps),
        )
        for ((a, b), gaps), p in zip(by_pair.items(), holm(list(map(p_value, by_pair.values()))), strict=True)
    ]


def _alike(ranking: list[Standing], apart: set[Pair]) -> list[list[str]]:
    """The bars of a critical-difference diagram. None joins two measures that a verdict tells apart."""
    names, runs = [each.measure for each in ranking if each.shown], list[list[str]]()
    for start in range(len(names)):
        run = [names[start]]
        for name in names[start + 1 :]:
            if any((name, other) in apart for other in run):
                break
            run.append(name)
        if len(run) > 1 and not (runs and run[-1] == runs[-1][-1]):
            runs.append(run)
    return runs


def _cautions(
    findings: Findings, table: pd.DataFrame, score: str, tests: int, repeated: Mapping[str, str], subject: str
) -> Iterator[str]:
    for first in dict.fromkeys(repeated.values()):
        same = [first, *(name for name in repeated if repeated[name] == first)]
        yield f"{listing(same, 4)} hold the same records, so they count as one dataset."
    if len(table) < (fewest := fewest_datasets(tests)):
        cure = " Add datasets, or name fewer --rivals." if len(table) >= fewest_datasets(1) else ""
        needs = f"A verdict on {count(tests, 'comparison')} takes at least {fewest} datasets"
        yield f"{needs}, and this has {len(table)}.{cure}"
    if any(answer.score != score for answer in findings.answers.values()):
        yield f"The datasets' own answers differ in their scores. This one uses {score_title(score)}."
    yield from unequal_tuning(findings, list(table.index), subject)
    if findings.partial:
        yield "The study was interrupted, so this rests on the part of it that had finished."
    if absent := [
        *findings.failures,
        *(it for it in findings.study.sizes | findings.datasets if it not in (*table.index, *repeated)),
    ]:
        whose = " for a measure of yours" if any(it in findings.answers for it in absent) and findings.own else ""
        yield f"{listing(absent)} gave no score{whose}, and {'is' if len(absent) == 1 else 'are'} left out."
    said = {name: unequal_tuning(findings, [name], findings.answers[name].subject) for name in table.index}
    others = {name: [it for it in findings.answers[name].cautions if it not in said[name]] for name in table.index}
    if doubted := [name for name in others if others[name]]:
        rest = f" The report gives the cautions on {count(len(doubted) - 1, 'more dataset')}." if doubted[1:] else ""
        yield f"On {doubted[0]}: {' '.join(others[doubted[0]])}{rest}"
