"""Distances that were computed elsewhere, as a Measure."""

import numpy as np

from simlab.data.kinds.kind import Records
from simlab.data.stored_matrix import StoredMatrix
from simlab.similarities.engine.resources import slices
from simlab.similarities.measure import Measure


class Precomputed(Measure):
    """Its records are row and column numbers, and their distances are in `values`."""

    _may_round_below_zero = True
    _low_memory = True

    def __init__(self, values: np.ndarray) -> None:
        self.values = values

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {}

    def encode(self, records: Records) -> np.ndarray:
        return np.asarray(records).astype(np.intp).reshape(-1, 1)

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(self.values[a, b.T], dtype=float)

    def suspects(self, rows: np.ndarray) -> list[int]:
        """The places among these rows of the least value, the most asymmetric pair and the largest on the diagonal."""
        found: dict[str, tuple[float, int, int]] = {}
        for part in slices(len(rows), 256):
            there, back = self.values[np.ix_(rows[part], rows)], self.values[np.ix_(rows, rows[part])].T
            for fault, size in ("negative", -there), ("asymmetric", np.abs(there - back) - 1e-6 * np.abs(back)):
                i, j = divmod(int(size.argmax()), len(rows))
                found[fault] = max(found.get(fault, (-np.inf, 0, 0)), (float(size[i, j]), part.start + i, j))
        return [int(self.values[rows, rows].argmax()), *(place for _, *pair in found.values() for place in pair)]


class Matrix(Precomputed):
    """Distances that were computed elsewhere, and given as a matrix."""

    def __init__(self, stored: StoredMatrix) -> None:
        self.stored = stored

    @property
    def values(self) -> np.ndarray:  # type: ignore[override]
        return self.stored.values

    def _as_similarity(self) -> Measure:
        return Matrix(self.stored.as_similarity())

    def __repr__(self) -> str:
        return f"<matrix {self.stored.name}>"
