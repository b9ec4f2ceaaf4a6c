"""Exact tests between measures that are each right or wrong on a random sample of pairs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from simlab.evaluation.pair_scores import NOT_KNOWN
from simlab.evaluation.paired import Contributions
from simlab.evaluation.verdict import ALPHA, Finding, Pair, Verdict, exact_interval


@dataclass(frozen=True)
class SignTests:
    """It takes the place of a `Family`, with Bonferroni's correction."""

    contributions: Contributions

    def judge(self, pairs: Sequence[Pair]) -> list[Verdict]:
        return [self._verdict(pair, ALPHA / len(pairs)) for pair in pairs]

    def better_rival(self, name: str, rivals: Sequence[str], counted: Collection[str]) -> str | None:
        verdicts = self.judge([(rival, name) for rival in rivals])
        return next((it.measure for it in verdicts if it.loser == name and it.measure in counted), None)

    def _verdict(self, pair: Pair, alpha: float) -> Verdict:
        """The gap is the share of the pairs on which the two differ, times the first one's lead on those."""
        ours, theirs = (self.contributions.sums[name] for name in pair)
        wins, losses, unsure = (int(each.sum()) for each in (ours > theirs, ours < theirs, ours == NOT_KNOWN))
        alike = len(ours) - wins - losses - unsure
        always_differ = not alike and self.contributions.sums.keys() == set(pair)
        shares = (1, 1) if always_differ else exact_interval(len(ours) - alike, alike, alpha=alpha)
        least, most = (2 * each - 1 for each in exact_interval(wins, losses, unsure, alpha))
        low, high = min(least * share for share in shares), max(most * share for share in shares)
        found: Finding = "better" if least > 0 else "worse" if most < 0 else "inconclusive"
        return Verdict(*pair, (wins - losses) / len(ours), found, low, high, self.contributions.score.name)
