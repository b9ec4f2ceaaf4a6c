"""The answer across datasets, as its figures and its table look at it."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from simlab.evaluation.score import score_sign
from simlab.experiment.results.findings import Findings, Overall


@dataclass(frozen=True)
class Suite:
    results: Findings = field(repr=False)
    overall: Overall

    @cached_property
    def means(self) -> pd.DataFrame:
        """Datasets down, and measures across from best to worst. It is NaN where a measure did not run."""
        table = pd.DataFrame.from_dict(self.overall.means, "index")
        return table.loc[list(self.overall.means), [each.measure for each in self.overall.ranking]]

    @cached_property
    def own(self) -> list[str]:
        facts = self.results.datasets.values()
        own = {name for it in facts for name, measure in it.measures.items() if measure.own}
        return [each.measure for each in self.overall.ranking if each.measure in own]

    @property
    def subject(self) -> str:
        """The best of the user's measures, or else the best of all."""
        return (self.own or [self.overall.ranking[0].measure])[0]

    @property
    def baseline(self) -> str:
        return Counter(self.results.datasets[name].baseline for name in self.overall.means).most_common(1)[0][0]

    @property
    def sign(self) -> int:
        return score_sign(self.overall.score)

    def foremost(self, n: int) -> list[str]:
        """The subject, the baseline, the user's other measures and the strongest, to n in all, from best to worst."""
        names = list(self.means)
        kept = [
            name for name in dict.fromkeys([self.subject, self.baseline, *self.own[: n // 2], *names]) if name in names
        ]
        return sorted(map(str, kept[:n]), key=names.index)

    def record(self, measure: str, rival: str) -> tuple[int, int, int]:
        """A measure's wins, ties and losses."""
        leads = self.sign * (self.means[measure].round(12) - self.means[rival].round(12))
        return int(sum(leads > 0)), int(sum(leads == 0)), int(sum(leads < 0))

    def p(self, measure: str, rival: str) -> float | None:
        """The corrected p-value, if the two were tested."""
        return next((it.p for it in self.overall.verdicts if {it.measure, it.rival} == {measure, rival}), None)
