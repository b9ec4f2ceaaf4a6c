"""The contract of a truth's twin, and the pairs of measures that it is shown for."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import ClassVar

import pandas as pd

from simlab.evaluation.verdict import Pair
from simlab.experiment.figures.material import Material
from simlab.experiment.results.findings import Findings
from simlab.report.truths import TWINS


@dataclass(frozen=True)
class Why(ABC):
    """One measure beside a rival on one dataset. There is no `material` if the records cannot be had again."""

    results: Findings
    dataset: str
    name: str
    rival: str
    material: Material | None

    template: ClassVar[str]
    """In report/web. It is given this object as `why`."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame | None:
        """Every case in which the two differ, if the results hold them."""


def subject_pairs(results: Findings, dataset: str) -> list[Pair]:
    """The subject with each of the others, from the strongest to the weakest."""
    answer = results.answers.get(dataset)
    return [(answer.subject, rival) for rival in answer.against(answer.subject)] if answer else []


def explained(results: Findings, dataset: str, material: Material | None) -> list[Why]:
    twin = TWINS.get(results.datasets[dataset].truth)
    return [resolve_name(twin)(results, dataset, *pair, material) for pair in subject_pairs(results, dataset) if twin]
