"""The answer across datasets."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from simlab.evaluation.across import holm, p_value, signed_ranks
from simlab.evaluation.score import score_sign, score_title
from simlab.evaluation.verdict import ALPHA, Pair, Verdict, finding
from simlab.experiment.results.conclusion import Overall, Standing, concluded, pairs_to_judge
from simlab.experiment.results.findings import Findings
from simlab.lib import count, listing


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
    means = {dataset: row for dataset, row in every.items() if row}
    table, sign = pd.DataFrame.from_dict(means, "index").round(12), score_sign(score)
    ranking = _ranking(table, sign)
    baseline = usual_baseline(findings, means)
    verdicts = _judge(table, pairs_to_judge([each.measure for each in ranking], findings.own, baseline), score)
    found = Overall(
        score=score,
        title=f"mean {score_title(score)}",
        ranking=ranking,
        verdicts=verdicts,
        cautions=list(_cautions(findings, table, score, len(verdicts))),
        means=means,
        alike=_alike(table, ranking, verdicts, score),
        baseline=baseline,
    )
    return concluded(found, findings.own, baseline)


def usual_baseline(findings: Findings, datasets: Iterable[str]) -> str:
    return Counter(findings.datasets[name].baseline for name in datasets).most_common(1)[0][0]


def _ranking(table: pd.DataFrame, sign: int) -> list[Standing]:
    """By mean score, allowing for how hard the datasets are that a measure ran on. Those that ran on few come last."""
    ran = table.notna().sum()
    level = table.loc[:, ran == ran.max()].mean(axis=1).fillna(table.mean(axis=1))
    lead = (sign * table.sub(level, axis=0)).mean().round(12)
    # Where some measures are absent, the others' ranks are stretched over the same range.
    stretch = (table.shape[1] + 1) / (table.notna().sum(axis=1) + 1)
    ranks = (-sign * table).rank(axis=1).mul(stretch, axis=0).mean()
    names = sorted(table.columns, key=lambda name: (2 * ran[name] < ran.max(), -lead[name]))
    return [Standing(it, float(table[it].mean()), rank=float(ranks[it]), datasets=int(ran[it])) for it in names]


def _judge(table: pd.DataFrame, pairs: Sequence[Pair], score: str) -> list[Verdict]:
    """One family of tests."""
    columns = {name: column.to_numpy() for name, column in table.items()}
    every = {pair: (columns[pair[0]] - columns[pair[1]]).round(12) for pair in pairs}
    shared = {pair: gaps[~np.isnan(gaps)] for pair, gaps in every.items() if not np.isnan(gaps).all()}
    verdicts = []
    for (pair, gaps), p in zip(shared.items(), holm(list(map(p_value, shared.values()))), strict=True):
        leads = score_sign(score) * gaps
        clear = p < ALPHA and leads.mean() * signed_ranks(leads).sum() > 0  # The mean must not say otherwise.
        wins, ties, losses = int(sum(leads > 0)), int(sum(leads == 0)), int(sum(leads < 0))
        found = finding(leads.mean()) if clear else "inconclusive"
        verdicts.append(
            Verdict(*pair, float(gaps.mean()), found, score=score, wins=wins, ties=ties, losses=losses, p=p)
        )
    return verdicts


def _alike(table: pd.DataFrame, ranking: list[Standing], verdicts: list[Verdict], score: str) -> list[list[str]]:
    """The bars of a critical-difference diagram. None joins two measures that a verdict tells apart."""
    names = [each.measure for each in sorted(ranking, key=lambda each: each.rank or 0)]
    tested = [*verdicts, *_judge(table, list(combinations(names, 2)), score)]
    apart = {frozenset((each.measure, each.rival)) for each in tested if each.verdict != "inconclusive"}
    runs: list[list[str]] = []
    for start in range(len(names)):
        run = [names[start]]
        for name in names[start + 1 :]:
            if any(frozenset((name, other)) in apart for other in run):
                break
            run.append(name)
        if len(run) > 1 and not (runs and run[-1] == runs[-1][-1]):
            runs.append(run)
    return runs


def _cautions(findings: Findings, table: pd.DataFrame, score: str, tests: int) -> Iterator[str]:
    fewest = int(np.floor(np.log2(2 * tests / ALPHA))) + 1 if tests else 0
    if len(table) < fewest:
        yield f"A verdict on {count(tests, 'comparison')} takes at least {fewest} datasets, and here are {len(table)}."
    if any(answer.score != score for answer in findings.answers.values()):
        yield f"The datasets' own answers differ in their scores. This one uses {score_title(score)}."
    if findings.partial:
        yield "The study was interrupted, so this rests on the part of it that had finished."
    if absent := [*findings.failures, *(name for name in findings.study.sizes if name not in table.index)]:
        yield f"{listing(absent)} gave no score, and {'is' if len(absent) == 1 else 'are'} left out."
    if doubted := [name for name, answer in findings.answers.items() if answer.cautions]:
        yield f"See the cautions on {listing(doubted)}."
