"""Showing records that read as a line of text: texts, sets, sparse rows and bare ids."""

from functools import cached_property

import numpy as np

from simlab.lib import printable
from simlab.report.records.display import Display


class LineDisplay(Display):
    marks_words = True
    key = "What two records share is marked in yellow, in any letter case. A measure may read the words otherwise."

    def fields(self, row: int) -> dict[str, str]:
        return {"": printable(self.data.kind.sketch(self.data.records[row : row + 1])[0])}


class TextDisplay(LineDisplay):
    def fields(self, row: int) -> dict[str, str]:
        """The whole text."""
        return {"": printable(" ".join(self._texts[row].split()))}

    @cached_property
    def _texts(self) -> np.ndarray:
        return np.asarray(self.data.kind.rows(self.data.records))


class IdDisplay(Display):
    def fields(self, row: int) -> dict[str, str]:
        """A matrix's record has none beyond its name."""
        return {}
