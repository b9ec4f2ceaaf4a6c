"""A study's answers, as a fitted measure keeps them. Users' pickles hold these."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simlab.data.answers.known import Known
from simlab.data.collection import pair_numbers
from simlab.data.record_set import RecordSet


@dataclass(frozen=True, eq=False)
class Answered:
    sets: Sequence[RecordSet]
    """The study's one or two."""
    rows: np.ndarray
    """Those of each pair's two records. The second set's rows follow the first's."""
    same: np.ndarray

    def among(self, ours: RecordSet, theirs: RecordSet | None) -> Known:
        """The answers whose records are here, by their contents. Ids are no guide, since they may count the rows."""
        rows, same = self.rows - [0, len(self.sets[0]) * (len(self.sets) - 1)], self.same
        if len(self.sets) == 1:
            rows, same = np.vstack([rows, rows[:, ::-1]]), np.tile(same, 2)
        first, second = _places(self.sets[0], ours)[rows[:, 0]], _places(self.sets[-1], theirs or ours)[rows[:, 1]]
        here = (first >= 0) & (second >= 0)
        pairs, once = np.unique(pair_numbers(first, second + (len(ours) if theirs else 0))[here], return_index=True)
        return Known(pairs, same[here][once])


def _places(known: RecordSet, new: RecordSet) -> np.ndarray:
    """Each known record's place among the new ones, or −1."""
    if new is known:
        return np.arange(len(known))
    rows, places = known.joined_by(new)[1], np.full(len(known) + len(new), -1)
    places[rows] = np.arange(len(new))
    return places[: len(known)]
