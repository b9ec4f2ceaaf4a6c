"""How numbers are written."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from simlab.evaluation.score import score_has_units
from simlab.evaluation.verdict import Verdict

MOST_DECIMALS = 7


@dataclass(frozen=True)
class Numbers:
    """Scores that stand together, and the gaps between them, have the same number of decimals."""

    form: str = ".3f"

    @classmethod
    def of(cls, score: str, values: Iterable[float | None]) -> "Numbers":
        """A score with units keeps three or four significant digits, whatever its size."""
        size = min((abs(each) for each in values if each and math.isfinite(each)), default=0)
        if not (size and score_has_units(score)):
            return cls()
        power = math.floor(math.log10(size))
        decimals = 3 - power if size >= 1 else 2 - power
        return cls(f",.{max(decimals, 0)}f" if abs(decimals) <= MOST_DECIMALS else ".2e")

    def plain(self, value: float) -> str:
        return f"{value:z{self.form}}".replace("-", "−")

    def signed(self, value: float) -> str:
        return f"{value:+z{self.form}}".replace("-", "−")

    def gap(self, found: Verdict) -> str:
        """'+0.080 (0.061 to 0.099)'."""
        if found.low is None or found.high is None:
            return self.signed(found.difference)
        return f"{self.signed(found.difference)} ({self.never_zero(found.low)} to {self.never_zero(found.high)})"

    def never_zero(self, value: float) -> str:
        """A verdict turns on which side of 0 an interval's end lies, so that is never rounded to 0."""
        if abs(value) < 1e-12 or self.plain(value) != self.plain(0):
            return self.plain(value)
        return f"{Decimal(f'{value:.1g}'):f}".replace("-", "−")


def quantity(value: float) -> str:
    """A label or its estimate, to five digits or to the unit."""
    return (f"{value:,.0f}" if 10**4 <= abs(value) < 10**12 else f"{value:z.5g}").replace("-", "−")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def p_equals(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def cost(seconds: float | None) -> str:
    """'4.2 ns', '6 µs'."""
    if not seconds:
        return ""
    unit, size = next((it for it in [("s", 1), ("ms", 1e-3), ("µs", 1e-6)] if seconds >= it[1]), ("ns", 1e-9))
    return f"{float(f'{seconds / size:.2g}'):g} {unit}"
