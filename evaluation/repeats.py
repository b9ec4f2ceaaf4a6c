"""The test over repeats: paired t tests, corrected for overlapping samples and for many cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import structs
from scipy.special import stdtr, stdtrit

from simlab.evaluation.cells import CellResult
from simlab.evaluation.score import get_score
from simlab.evaluation.verdict import ALPHA, Pair, Verdict, finding

MOST_REPEATS = 100

OVER_SAMPLES = "samples"
"""The units of this test, as a results file names them."""


@dataclass(frozen=True)
class RepeatsTest:
    overlap: Sequence[float]
    """By the number of repeats, the variance that shared records add to a mean over them."""
    scored: int
    """The test records of a repeat."""

    def judge(self, family: Sequence[tuple[Pair, CellResult, CellResult]]) -> list[Verdict]:
        """Judge pairs of measures, each by its two results in some cell.

        Holm's procedure holds the chance of any false verdict in the family to ALPHA. Each interval is at
        the level that its pair was tested at, so it excludes 0 whenever there is a verdict.
        """
        gaps = [np.subtract(*(np.array(it.metrics[it.main_metric].values) for it in cells)) for _, *cells in family]
        verdicts = [
            Verdict(*pair, float(gap.mean()), score=ours.main_metric)
            for (pair, ours, _), gap in zip(family, gaps, strict=True)
        ]
        if gaps and (reason := self._why_none(len(gaps[0]))):
            return [structs.replace(each, reason=reason) for each in verdicts]
        p_values = [2 * stdtr(len(gap) - 1, -abs(gap.mean()) / self._error(gap, len(gap))) for gap in gaps]
        undecided = len(family)
        for i in map(int, np.argsort(p_values, kind="stable")):
            verdicts[i] = self._tested(verdicts[i], gaps[i], ALPHA / undecided)
            if verdicts[i].verdict != "inconclusive":
                undecided -= 1
                winner = family[i][1] if verdicts[i].verdict == "better" else family[i][2]
                if winner.cluster_sizes and winner.uninformative:
                    reason = "The clusters that score higher are degenerate or no better than chance, which is no win."
                    verdicts[i] = structs.replace(verdicts[i], verdict="inconclusive", reason=reason)
        return verdicts

    def _why_none(self, repeats: int) -> str | None:
        if math.isinf(self.overlap[2]):
            return (
                "Scoring the same records each time gives no verdict. "
                "Use --sampling random, with a smaller --n-test and --repeats 5 or more."
            )
        return "One run gives no verdict. Use --repeats 5 or more." if repeats == 1 else None

    def _error(self, gap: np.ndarray, repeats: np.ndarray | int) -> np.ndarray:
        # Scores move in steps of about one record. A gap that happens never to vary is not known more finely.
        spread = max(float(gap.std(ddof=1)), 1 / self.scored)
        return np.asarray(spread * np.sqrt(1 / repeats + np.take(self.overlap, repeats)))

    def _tested(self, verdict: Verdict, gap: np.ndarray, level: float) -> Verdict:
        counts = np.arange(len(gap), max(len(gap), MOST_REPEATS) + 1)
        margins = -stdtrit(counts - 1, level / 2) * self._error(gap, counts)

        mean, score = verdict.difference, get_score(verdict.score)
        low, high = max(mean - float(margins[0]), -score.span), min(mean + float(margins[0]), score.span)
        if low > 0 or high < 0:
            return structs.replace(verdict, verdict=finding(mean * score.sign), low=low, high=high)
        needed = next(iter(counts[abs(mean) > margins].tolist()), None)
        if not gap.any():
            reason = "The scores are identical, so more repeats would not help."
        elif needed:
            reason = f"About {needed} repeats could give a verdict, if this gap is real."
        else:
            reason = "More repeats are unlikely to give a verdict; a gap this small takes a larger dataset."
        return structs.replace(verdict, low=low, high=high, reason=reason, repeats_needed=needed)
