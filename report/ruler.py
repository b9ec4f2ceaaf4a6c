"""The axes of the page's own small charts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from simlab.evaluation.verdict import Verdict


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
    def around(cls, gaps: Iterable[Verdict]) -> "Ruler":
        tight = cls.over(end for each in gaps for end in (each.low, each.difference, each.high))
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
