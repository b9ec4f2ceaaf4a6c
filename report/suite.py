"""The answer across datasets, as its figures and its table look at it."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from simlab.evaluation.score import score_has_units, score_sign, score_title
from simlab.evaluation.verdict import Verdict
from simlab.experiment.results.conclusion import Overall, Standing
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.overall import relative
from simlab.report.numbers import Numbers


@dataclass(frozen=True)
class Suite:
    results: Findings = field(repr=False)
    overall: Overall

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Datasets down, and measures across from best to worst. It is NaN where a measure did not run."""
        table = pd.DataFrame.from_dict(self.overall.means, "index")
        return table.loc[self.overall.datasets, self.overall.shown]

    @cached_property
    def means(self) -> pd.DataFrame:
        """The same, in a form that compares across datasets."""
        return relative(self.scores, self.overall.score) if score_has_units(self.overall.score) else self.scores

    @property
    def title(self) -> str:
        title = score_title(self.overall.score)
        return f"relative {title}" if score_has_units(self.overall.score) else title

    @property
    def ranking(self) -> list[Standing]:
        return [each for each in self.overall.ranking if each.shown]

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """The subject's, by rival."""
        return self.overall.against(self.overall.subject)

    @property
    def sign(self) -> int:
        return score_sign(self.overall.score)

    def cells(self, dataset: str, rivals: list[str]) -> list[list[tuple[float | None, str]]]:
        """For each rival, its score on a dataset and its gap to the subject, each as a number and as text."""
        means, subject = self.overall.means[dataset], self.overall.subject
        numbers, absent = Numbers.of(self.overall.score, means.values()), (None, "–")
        return [
            [
                (means[name], numbers.plain(means[name])) if name in means else absent,
                (gap := means[name] - means[subject], numbers.signed(gap))
                if {name, subject} <= means.keys()
                else absent,
            ]
            for name in rivals
        ]

    def foremost(self, n: int) -> list[str]:
        """The subject, the baseline, the user's other measures and the strongest, to n in all, from best to worst."""
        overall, names = self.overall, self.overall.shown
        wanted = dict.fromkeys([overall.subject, overall.baseline, *overall.own[: n // 2], *names])
        return sorted([name for name in wanted if name in names][:n], key=names.index)
