"""The steps that a trial can be asked for, and what comes of them."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from simlab.evaluation.diagnostics import Diagnosis
from simlab.evaluation.score import Score
from simlab.model.model import Model, Transformer


class Picture(Struct, frozen=True):
    """Two coordinates for each plotted record, and for each training record where there are few."""

    points: list[list[float]]
    training: list[list[float]]
    shares: list[float]


class Outcome(Struct, frozen=True, omit_defaults=True):
    """How a step ended. If it ended well, the field named after its kind holds what it made."""

    status: Literal["ok", "skipped", "failed"] = "ok"
    reason: str | None = None
    seconds: float = 0.0
    score: Score | None = None
    diagnosis: Diagnosis | None = None
    picture: Picture | None = None
    neighbours: list[list[int]] | None = None


@dataclass(frozen=True, eq=False)
class Step:
    kind: Literal["score", "diagnosis", "picture", "neighbours"]
    transformers: tuple[Transformer, ...] = ()
    """At most one, except for a diagnosis, which looks at every embedding."""
    algorithm: Model | None = None
    sizes: tuple[int, ...] = ()
    """For a diagnosis, k and Isomap's neighbours."""

    def __str__(self) -> str:
        """All that sets the step apart from any other on the same trial."""
        models = [(type(model).__name__, model.get_params()) for model in (*self.transformers, self.algorithm) if model]
        return repr((self.kind, models, self.sizes))
