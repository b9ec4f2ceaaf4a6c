"""Pairs of records that are known to be one entity, or to be two."""

from typing import NamedTuple

import numpy as np

from simlab.data.pairs import pair_rows


class Known(NamedTuple):
    pairs: np.ndarray
    """As `pair_numbers` gives them, each once."""
    same: np.ndarray

    @property
    def same_rows(self) -> np.ndarray:
        return pair_rows(self.pairs[self.same])

    def only(self, some: np.ndarray) -> "Known":
        return Known(self.pairs[some], self.same[some])


NOTHING = Known(np.empty(0, np.int64), np.empty(0, bool))
