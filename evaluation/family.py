"""Testing many gaps in one score at once, with one chance of ALPHA over them all."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from simlab.evaluation.paired import Contributions, Gap
from simlab.evaluation.verdict import ALPHA, Pair, Verdict

DRAWS = 20_000
MOST_SIMULATED = 8_000_000
"""Gaps times draws. A very large family takes fewer draws."""


@dataclass(frozen=True)
class Family:
    contributions: Contributions

    def judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        """A verdict for each pair.

        It steps down: gaps whose |t| passes the 95% point of the largest |t| are settled, and the point is found again
        among the rest (Romano and Wolf, 2005).
        """
        gaps = list(map(self.contributions.gap, pairs))
        if not gaps or self._freedom < 1:
            return [Verdict(*gap.pair, gap.mean, score=gap.score.name) for gap in gaps]
        sizes, settled_at = np.abs([gap.t for gap in gaps]), dict[int, float]()
        simulated = np.abs(self._simulated(gaps)) if len(gaps) > 1 else np.zeros((1, 1))
        widest = critical = self._critical(simulated, ALPHA / 2)
        unsettled = np.ones(len(gaps), bool)
        while (passing := unsettled & (sizes > critical)).any():
            settled_at |= dict.fromkeys(np.flatnonzero(passing).tolist(), critical)
            unsettled &= ~passing
            critical = self._critical(simulated[unsettled], ALPHA / 2)
        return [gap.verdict(widest, settled_at.get(i)) for i, gap in enumerate(gaps)]

    def better_rival(self, name: str, rivals: Sequence[str], counted: Collection[str]) -> str | None:
        """Which of the `counted` most clearly beats a measure, by Hsu's one-sided test among all its `rivals`."""
        if not counted or self._freedom < 1:
            return None
        gaps = [self.contributions.gap((rival, name)) for rival in rivals]
        clearest = max((gap for gap in gaps if gap.pair[0] in counted), key=lambda gap: gap.t)
        if clearest.t <= self._quantile(ALPHA):
            return None
        surely = clearest.t > self._quantile(ALPHA / len(gaps))  # Bonferroni's point is never lower.
        return clearest.pair[0] if surely or clearest.t > self._critical(self._simulated(gaps), ALPHA) else None

    @property
    def _freedom(self) -> int:
        return self.contributions.freedom

    def _quantile(self, tail: float) -> float:
        return float(-stdtrit(self._freedom, tail))

    def _critical(self, simulated: np.ndarray, tail: float) -> float:
        """The point that the largest of these t passes with a chance of ALPHA. It is never below that of one t."""
        if len(simulated) < 2:
            return self._quantile(tail)
        return max(self._quantile(tail), float(np.quantile(simulated.max(axis=0), 1 - ALPHA)))

    def _simulated(self, gaps: Sequence[Gap]) -> np.ndarray:
        """A row of t for each gap, as they would fall together if all the measures were equally good."""
        (loadings, draws), rows = self._model, []
        for gap in gaps:
            row = gap.score.sign * np.subtract(*(loadings[name] for name in gap.pair))
            length = np.linalg.norm(row)
            rows.append(row / length if length > 1e-6 * gap.error else 0 * row)
        return np.asarray(np.array(rows) @ draws[:, : max(2000, MOST_SIMULATED // len(gaps))])

    @cached_property
    def _model(self) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The error of each measure's mean, as its loadings on independent draws; and those draws."""
        found = self.contributions
        residuals = {name: found.by_item(found.residuals(sums)) for name, sums in found.sums.items()}
        loadings = np.transpose(np.linalg.qr(np.transpose(list(residuals.values())), mode="r"))
        rng = np.random.default_rng(0)
        spread = np.sqrt(rng.chisquare(self._freedom, DRAWS) / self._freedom)
        return dict(zip(residuals, loadings, strict=True)), rng.standard_normal((loadings.shape[1], DRAWS)) / spread
