"""What every test gives: one measure against a rival, on one dataset or across many."""

from typing import Literal, TypeAlias

from msgspec import Struct, structs
from scipy.special import betaincinv

ALPHA = 0.05
Finding: TypeAlias = Literal["better", "worse", "inconclusive"]
Pair: TypeAlias = tuple[str, str]
OPPOSITE: dict[Finding, Finding] = {"better": "worse", "worse": "better", "inconclusive": "inconclusive"}


class Verdict(Struct, frozen=True):
    measure: str
    rival: str
    difference: float
    """The measure's mean score less the rival's."""
    verdict: Finding = "inconclusive"
    low: float | None = None
    high: float | None = None
    """The difference's interval, on one dataset. Those of one answer hold all at once."""
    score: str = ""
    reason: str | None = None
    """Why it is inconclusive, or what would settle it."""
    records_needed: int | None = None
    repeats_needed: int | None = None
    wins: int | None = None
    ties: int | None = None
    losses: int | None = None
    """Across datasets, counts of those that both ran on."""
    p: float | None = None
    """Across datasets, Wilcoxon's p after Holm's correction."""
    equivalent: bool = False
    """Whether it is inconclusive, and shown to be within the study's margin."""

    @property
    def pair(self) -> Pair:
        return self.measure, self.rival

    @property
    def loser(self) -> str | None:
        return {"better": self.rival, "worse": self.measure}.get(self.verdict)

    @property
    def winner(self) -> str:
        """If there is a loser."""
        return self.rival if self.verdict == "worse" else self.measure

    def within(self, margin: float | None) -> "Verdict":
        """The same, marked as equivalent if it is inconclusive and its interval lies within the margin."""
        if margin is None or self.low is None or self.high is None or self.verdict != "inconclusive":
            return self
        return structs.replace(self, equivalent=-margin <= self.low and self.high <= margin)

    def mirrored(self) -> "Verdict":
        """The same, from the rival's side."""
        low, high = (None if end is None else -end for end in (self.high, self.low))
        turned = structs.replace(self, measure=self.rival, rival=self.measure, wins=self.losses, losses=self.wins)
        return structs.replace(turned, difference=-self.difference, verdict=OPPOSITE[self.verdict], low=low, high=high)


def finding(lead: float) -> Finding:
    """For a gap that is more than chance, signed so that more is better."""
    return "better" if lead > 0 else "worse"


def exact_interval(true: float, false: float, unsure: float = 0, alpha: float = ALPHA) -> tuple[float, float]:
    """Clopper and Pearson's, for the share that is true. Each end counts the unsure in the way that widens it."""
    low = betaincinv(true, false + unsure + 1, alpha / 2) if true else 0
    return float(low), float(betaincinv(true + unsure + 1, false, 1 - alpha / 2) if false else 1)
