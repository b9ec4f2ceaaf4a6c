"""The distances among a whole dataset, which its samples look up in place of computing them again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simlab.similarities.engine.neighbours import Neighbours, smallest
from simlab.similarities.engine.space import Space
from simlab.similarities.measure import Measure


@dataclass(frozen=True)
class WholeMatrix:
    measure: Measure
    """Fitted on the whole dataset."""
    rows: np.ndarray
    matrix: np.ndarray
    exact: bool
    """Whether the measure learns nothing. If it does, it is a function, whose distances depend on the rows alone."""

    def differing(self, places: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Which of a sample's rows are not the dataset's, as where a gap takes the training mean."""
        if self.exact:
            return places[:0]
        ours, theirs = (
            np.ascontiguousarray(each).view(np.uint8).reshape(len(rows), -1) for each in (rows, self.rows[places])
        )
        return np.flatnonzero((ours != theirs).any(axis=1)) if ours.shape == theirs.shape else np.arange(len(rows))


class PartOfWhole(Space):
    """`down` and `across` are the places in the dataset of its rows and its columns."""

    def __init__(self, space: Space, known: WholeMatrix, down: np.ndarray, across: np.ndarray) -> None:
        super().__init__(space.measure, space.rows, None if space.square else space.columns, space.depth)
        self._known, self._down, self._across = known, down, across

    @cached_property
    def matrix(self) -> np.ndarray:
        known = self._known
        matrix = np.asarray(known.matrix.take(self._down, axis=0).take(self._across, axis=1))
        if len(rows := known.differing(self._down, self.rows)):
            matrix[rows] = Space(self.measure, self.rows[rows], self.columns).matrix
        if self.square:
            matrix[:, rows] = matrix[rows].T
            matrix[rows, rows] = 0
        elif len(columns := known.differing(self._across, self.columns)):
            matrix[:, columns] = Space(self.measure, self.rows, self.columns[columns]).matrix
        return matrix

    def _search(self, k: int) -> Neighbours:
        return smallest(self.matrix, k)
