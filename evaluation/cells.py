"""A cell's scores, as a results file holds them. A cell is one algorithm after one transformation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

NO_MODEL = "Distances"
"""The algorithm in the key of a cell that scores the distances themselves."""
SPOKEN = {"KNN": "k-NN", "K-Medoids": "k-medoids", "K-Means": "k-means", "Binary-Partition": "binary partition"}


class Summary(Struct, frozen=True):
    mean: float | None
    sd: float | None
    values: list[float | None]

    @classmethod
    def of(cls, values: Sequence[float | None]) -> "Summary":
        defined = [value for value in values if value is not None]
        deviation = float(np.std(defined, ddof=1)) if len(defined) > 1 else None
        return cls(float(np.mean(defined)) if defined else None, deviation, list(values))


class CellResult(Struct, frozen=True, omit_defaults=True):
    status: Literal["ok", "skipped", "failed"]
    reason: str | None = None
    metrics: dict[str, Summary] = {}
    cluster_sizes: list[list[int]] = []
    counts: list[list[int]] = []
    """Classes (down) by predicted classes over all repeats, or by the clusters of the first."""
    degenerate: int = 0
    """The repeats in which clustering gave one giant cluster, or fewer than were asked for."""
    approximations: list[str] = []
    score: str | None = None
    """The metric that it is judged by, if that is neither accuracy nor ARI."""
    chance: bool = False
    """Whether its score is no better than guessing."""
    p: float | None = None
    """The chance of so good a result by guessing, where a permutation test gives it."""
    chosen: dict[str, dict[str, int]] = {}
    """For each parameter that was tuned, in how many samples each value was chosen."""
    crashed: bool = False
    """Whether it failed by ending its process, or trying to."""

    @property
    def uninformative(self) -> bool:
        """Such a cell is never the best of its row."""
        return self.chance or self.degenerate > 0

    @property
    def main_metric(self) -> str:
        """The metric that verdicts rest on. Silhouette never is: squaring a measure would raise it."""
        return self.score or ("accuracy" if "accuracy" in self.metrics else "ari")

    @property
    def mean(self) -> float:
        return self.metrics[self.main_metric].mean or 0.0


def cell_key(dataset: str, algorithm: str, transformation: str = "None") -> str:
    return f"{dataset}_{algorithm}_{transformation}"


def is_plain_knn(key: str) -> bool:
    """Whether the cell is k-NN on the measure's own distances."""
    return split_key(key)[1:] == ["KNN", "None"]


def counted(values: Iterable[object]) -> dict[str, int]:
    """How often each value was chosen, as a cell's `chosen` holds it."""
    return dict(Counter(map(str, values)).most_common())


def split_key(key: str) -> list[str]:
    """The dataset, the algorithm and the transformation."""
    return key.rsplit("_", 2)


def cell_name(key: str) -> str:
    """'k-NN', or 'k-medoids after Isomap'."""
    _, algorithm, transformation = split_key(key)
    name = SPOKEN.get(algorithm, algorithm)
    return name if transformation == "None" else f"{name} after {transformation}"
