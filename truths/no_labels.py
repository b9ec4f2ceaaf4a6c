"""What the truths without labels share. A measure is fitted once, so the study has one sample and one step."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

from simlab.data.splits import Sample
from simlab.evaluation.cases import Cases
from simlab.evaluation.score import Score
from simlab.similarities.catalogue.customs import Customs
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure
from simlab.truths.design import Design
from simlab.truths.truth import Truth

LEARNS_LABELS = "It learns from labels, and this study has none."
Grid = Mapping[str, Sequence[object]]


class WithoutLabels(Truth, ABC):
    labelled = False
    seed = 0

    def prepare(self, asked: Score | None, seed: int) -> None:
        self.seed = seed

    @property
    @abstractmethod
    def sample(self) -> Sample:
        """Measures are fitted on its `fitting` rows, and its `test` rows are measured."""

    @abstractmethod
    def grid(self, measure: Measure, tune: bool) -> Grid:
        """What is chosen among for a measure. For `auto`, these are its candidates."""

    @abstractmethod
    def design(self, chooses: bool) -> Design:
        """`chooses` is whether any measure has a grid."""

    def unsuited(self, measure: Measure) -> str | None:
        return LEARNS_LABELS if measure.uses_labels else super().unsuited(measure)

    @property
    def customs(self) -> Customs:
        usual = super().customs
        standard = tuple(name for name in usual.standard if not get_measure(name).uses_labels)
        return replace(usual, standard=standard, defaults=())

    @property
    def contents(self) -> str:
        return self.data.digest

    @property
    def signature(self) -> dict[str, str]:
        return {}

    def record_id(self, row: int) -> tuple[str, str]:
        """Its name in a results file."""
        data = self.data
        if data.names is not None and data.names_are_ids:
            return "id", str(data.names[row])
        return "record", str(data.ids[row])

    def packed(self, cases: Cases) -> bytes:
        """As many as a results file keeps, with their records' names."""
        kept = cases.kept()
        return replace(kept, ids={row: self.record_id(row) for row in kept.rows.tolist()}).packed()
