"""A study's answers, as a fitted measure keeps them. Users' pickles hold these."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlab.data.answers.known import Known
from simlab.data.data import Data
from simlab.data.pairs import pair_numbers
from simlab.data.record_set import RecordSet
from simlab.data.tidy.ids import spelled


@dataclass(frozen=True, eq=False)
class Obeyed:
    sets: Sequence[RecordSet]
    """The study's one or two."""
    rows: np.ndarray
    """Those of each pair's two records. The second set's rows follow the first's."""
    same: np.ndarray

    def among(self, ours: RecordSet, theirs: RecordSet | None) -> Known:
        """The answers whose records are here."""
        rows, same = self.rows - [0, len(self.sets[0]) * (len(self.sets) - 1)], self.same
        if len(self.sets) == 1:
            rows, same = np.vstack([rows, rows[:, ::-1]]), np.tile(same, 2)
        first, second = _places(self.sets[0], ours)[rows[:, 0]], _places(self.sets[-1], theirs or ours)[rows[:, 1]]
        here = (first >= 0) & (second >= 0)
        pairs, once = np.unique(pair_numbers(first, second + (len(ours) if theirs else 0))[here], return_index=True)
        return Known(pairs, same[here][once])


def _places(known: RecordSet, new: RecordSet) -> np.ndarray:
    """Each known record's place among the new ones, or −1. It has the same contents there, and the same id.

    Ids that only count the rows are asked to agree only where they alone can tell copies apart.
    """
    if new is known:
        return np.arange(len(known))
    copies = Data.of(RecordSet.stacked([known, new]).records).copies
    ours, theirs = (pd.Series(each) for each in np.split(copies, [len(known)]))
    has_ids = not any(each.ids.equals(pd.RangeIndex(len(each))) for each in (known, new))
    repeated = np.r_[ours[ours.duplicated()], theirs[theirs.duplicated()]]
    wanted, found = (
        pd.Index(codes.astype(str) + " " + np.where(codes.isin(repeated) | has_ids, spelled(each.ids), ""))
        for codes, each in ((ours, known), (theirs, new))
    )
    once = np.flatnonzero(~found.duplicated())
    return np.append(once, -1)[found[once].get_indexer(wanted)]
