"""The answer across datasets, as its figures and its table look at it."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from simlab.evaluation.score import score_sign
from simlab.evaluation.verdict import Verdict
from simlab.experiment.results.conclusion import Overall
from simlab.experiment.results.findings import Findings


@dataclass(frozen=True)
class Suite:
    results: Findings = field(repr=False)
    overall: Overall

    @cached_property
    def means(self) -> pd.DataFrame:
        """Datasets down, and measures across from best to worst. It is NaN where a measure did not run."""
        table = pd.DataFrame.from_dict(self.overall.means, "index")
        return table.loc[list(self.overall.means), self.overall.measures]

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """The subject's, by rival."""
        return self.overall.against(self.overall.subject)

    @property
    def sign(self) -> int:
        return score_sign(self.overall.score)

    def foremost(self, n: int) -> list[str]:
        """The subject, the baseline, the user's other measures and the strongest, to n in all, from best to worst."""
        overall, names = self.overall, self.overall.measures
        wanted = dict.fromkeys([overall.subject, overall.baseline, *overall.own[: n // 2], *names])
        return sorted([name for name in wanted if name in names][:n], key=names.index)
