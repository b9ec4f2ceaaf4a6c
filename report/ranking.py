"""The ranking as a picture: each measure's score, and its gap with an interval."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simlab.evaluation.score import score_sign
from simlab.experiment.results.findings import Answer, Comparison, Contest, Findings, Gap, Overall, Rank, Standing
from simlab.lib import count
from simlab.report.sentences import MIRRORED, RELATIONS, place, turn


@dataclass(frozen=True)
class Ruler:
    """An axis that takes in 0 and some values."""

    low: float
    high: float

    @classmethod
    def over(cls, values: Iterable[float | None]) -> "Ruler":
        ends = [0, *(value for value in values if value is not None)]
        return cls(min(ends), max(ends)) if any(ends) else cls(-0.02, 0.02)

    @classmethod
    def around(cls, gaps: Iterable[Comparison | Gap | Contest]) -> "Ruler":
        ends = [(it.difference,) if isinstance(it, Contest) else (it.low, it.difference, it.high) for it in gaps]
        tight = cls.over(end for each in ends for end in each)
        margin = 0.07 * (tight.high - tight.low)
        return cls(tight.low - margin, tight.high + margin)

    def at(self, value: float) -> str:
        return f"{np.clip((value - self.low) / (self.high - self.low), 0, 1):.2%}"

    @property
    def ticks(self) -> list[float]:
        span = self.high - self.low
        steps = 10 ** np.floor(np.log10(span)) * np.array([0.2, 0.5, 1, 2, 5])
        step = steps[span < 4.5 * steps][0]
        return [float(f"{i * step:.3g}") for i in range(-5, 6) if self.low < i * step < self.high]


@dataclass(frozen=True)
class Ranking:
    """An answer's measures from best to worst. A gap is the user's lead over each, or else its lead on the baseline."""

    results: Findings
    answer: Answer | Overall
    datasets: list[str]

    @cached_property
    def own(self) -> set[str]:
        return {name for it in self.datasets for name, each in self.results.datasets[it].measures.items() if each.own}

    @cached_property
    def labelled(self) -> set[str]:
        facts = [self.results.datasets[name] for name in self.datasets]
        return {name for it in facts for name, each in it.measures.items() if each.uses_labels}

    @cached_property
    def subject(self) -> str:
        """The best of the user's measures, or else the baseline: the one that has a verdict against the others."""
        names, verdicts = [each.measure for each in self.answer.ranking], self.answer.verdicts
        return next((name for name in names if name in self.own), verdicts[0].rival if verdicts else names[0])

    @cached_property
    def gaps(self) -> dict[str, Gap | Contest]:
        """By the measure that is not the subject."""
        if not self.own:
            return {each.measure: each for each in self.answer.verdicts}
        turned = [_turned(each) for each in self.answer.verdicts if each.rival == self.subject]
        return {each.rival: each for each in (*turned, *self.answer.verdicts) if each.measure == self.subject}

    @property
    def sign(self) -> int:
        return score_sign(self.answer.score)

    @property
    def guess(self) -> float | None:
        return self.answer.guess if isinstance(self.answer, Answer) else None

    @cached_property
    def score_ruler(self) -> Ruler:
        return Ruler.over([self.guess, *(each.mean for each in self.answer.ranking)])

    @cached_property
    def gap_ruler(self) -> Ruler:
        return Ruler.around(self.gaps.values())

    def rank(self, standing: Standing | Rank) -> int:
        """From 1. Equal scores share a rank."""
        means = [each.mean for each in self.answer.ranking]
        return next(i for i, mean in enumerate(means, 1) if abs(mean - standing.mean) < 1e-12)

    @property
    def featured(self) -> Standing | Rank:
        """The best of the user's measures, or else the best of all."""
        return next((it for it in self.answer.ranking if it.measure in self.own), self.answer.ranking[0])

    @property
    def place(self) -> str:
        """'joint first of 6'."""
        rank, ranking = self.rank(self.featured), self.answer.ranking
        return "joint " * (sum(self.rank(each) == rank for each in ranking) > 1) + place(rank, len(ranking))

    @property
    def record(self) -> str:
        """'It beats 3 rivals, and cannot be told from 2.'"""
        verdicts = [each.verdict if self.own else MIRRORED[each.verdict] for each in self.gaps.values()]
        found = [(words, verdicts.count(verdict)) for verdict, words in RELATIONS.items() if verdict in verdicts]
        if not found:
            return ""
        *rest, last = (f"{words} {n if i else count(n, 'rival')}" for i, (words, n) in enumerate(found))
        last = f"{found[0][0]} {next(iter(self.gaps))}" if len(verdicts) == 1 else last
        who = "It" if self.subject == self.featured.measure else f"The baseline, {self.subject},"
        return f"{who} {', '.join([*rest, f'and {last}' if rest else last])}."


def _turned(gap: Gap | Contest) -> Gap | Contest:
    if isinstance(gap, Gap):
        return turn(gap)
    names, verdict = (gap.rival, gap.measure), MIRRORED[gap.verdict]
    return Contest(*names, -gap.difference, gap.losses, gap.ties, gap.wins, gap.p, verdict)
