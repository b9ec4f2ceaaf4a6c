"""Records with no truth, on which measures can only be described."""

from dataclasses import replace

import numpy as np

from simlab.similarities.catalogue.customs import Customs
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure
from simlab.truths.truth import Truth

LEARNS_LABELS = "It learns from labels, and this study has none."


class Unlabelled(Truth):
    """Records alone."""

    name = "nothing"

    def unsuited(self, measure: Measure) -> str | None:
        return LEARNS_LABELS if measure.uses_labels else super().unsuited(measure)

    @property
    def customs(self) -> Customs:
        usual = super().customs
        standard = tuple(name for name in usual.standard if not get_measure(name).uses_labels)
        return replace(usual, standard=standard, defaults=())

    @property
    def fitting(self) -> np.ndarray:
        """The rows that measures are fitted on."""
        return np.arange(len(self.data))

    def headline(self) -> str:
        return "no truth"

    def values(self) -> str:
        return "the measures are described, and not judged"

    def shown(self, row: int) -> str:
        """A record as a person would know it."""
        data = self.data
        name = data.record_name(int(row)) if data.names is None else str(data.names[row])
        if not data.kind.in_one_column:
            return name
        text = data.kind.sketch(data.records[row : row + 1])[0]
        return ("" if data.names is None else f"{name}: ") + (text if len(text) <= 160 else f"{text[:159]}…")
