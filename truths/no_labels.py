"""What the truths without labels share. A measure is fitted once, so the study has one sample and one step."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import cast

from simlab.data.splits import Sample
from simlab.evaluation.details import Listing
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

    def listing(self, title: str, header: list[str], cases: Iterable[Sequence[object]]) -> Listing:
        """Each cell of a case is text, or else the row of a record."""
        data, cases = self.data, list(cases)
        records = [[None if isinstance(it, str) else int(cast(int, it)) for it in case] for case in cases]

        def cell(given: object, row: int | None) -> str:
            if row is None:
                return str(given)
            return str(data.names[row]) if data.names is not None and data.names_are_ids else data.record_id(row)

        return Listing(title, header, [list(map(cell, *each)) for each in zip(cases, records, strict=True)], records)

    def shown(self, row: int) -> str:
        """A record as a person would know it."""
        data = self.data
        name = data.record_name(int(row)) if data.names is None else str(data.names[row])
        if not data.kind.in_one_column:
            return name
        text = data.kind.sketch(data.records[row : row + 1])[0]
        return ("" if data.names is None else f"{name}: ") + (text if len(text) <= 160 else f"{text[:159]}…")
