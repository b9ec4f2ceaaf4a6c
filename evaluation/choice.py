"""The one rule by which a candidate is picked: a value of k, a measure's parameters, or `auto`'s measure."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

C = TypeVar("C")
MARGIN = 2
"""The standard errors by which a candidate must beat a default."""


@dataclass(frozen=True, order=True)
class Merit:
    """How a candidate did on the training units. More is better."""

    score: float
    tie_break: float = 0
    contributions: np.ndarray | None = field(default=None, compare=False)
    """Each unit's, which show whether a lead over a default is more than chance."""

    @classmethod
    def of(cls, contributions: np.ndarray) -> "Merit":
        return cls(rounded(contributions.mean()), contributions=contributions)

    def clearly_beats(self, other: "Merit") -> bool:
        assert self.contributions is not None
        gains = self.contributions - other.contributions
        return bool(gains.sum() > MARGIN * np.linalg.norm(gains))


def choose(candidates: Iterable[C], merit: Callable[[C], Merit], first_is_default: bool = False) -> C:
    """The one of most merit, and of equals the earliest. A default stays unless another clearly beats it.

    Only the leader is held, so the candidates may be made as they are needed.
    """
    rest = iter(candidates)
    leader = next(rest)
    first = best = merit(leader)
    for candidate in rest:
        if (own := merit(candidate)) > best and (not first_is_default or own.clearly_beats(first)):
            leader, best = candidate, own
    return leader


def rounded(value: float) -> float:
    """So that values which differ only by the order of a sum tie, in whatever unit they are."""
    return float(f"{value:.12g}")
