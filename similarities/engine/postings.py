"""The largest dot products between sparse rows, through an inverted index."""

import numpy as np
from scipy.sparse import csr_array

from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.neighbours import Neighbours, offer
from simlab.similarities.engine.resources import in_threads
from simlab.similarities.engine.sparse import Joined


class Postings:
    """For each coordinate, the rows that have it, so that a dot product touches only what two rows share."""

    def __init__(self, rows: csr_array) -> None:
        self.size, self.index = rows.shape[0], _arrays(rows.tocsc())

    def largest(self, rows: csr_array, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row's k largest products, and the indexed rows that give them. Of equal ones, the earlier is first."""
        found, queries = Neighbours.unknown(rows.shape[0], k), _arrays(rows)

        def search(part: slice) -> None:
            _search(queries, self.index, self.size, part.start, part.stop, *found)

        in_threads(search, rows.shape[0], 1 + rows.shape[0] // 16)
        return -found.distances, found.indices


def _arrays(matrix: csr_array) -> Joined:
    """Unsigned indices spare the loop a test for negative ones."""
    return matrix.data, matrix.indices.astype(np.int32, copy=False).view(np.uint32), matrix.indptr.astype(np.uint64)


@compiled
def _search(
    rows: Joined, index: Joined, size: int, start: int, stop: int, smallest: np.ndarray, indices: np.ndarray
) -> None:
    weights, having, starts = index
    negated, numbers = np.empty(size), np.arange(size)
    for i in range(start, stop):
        negated[:] = 0
        for entry in range(rows[2][i], rows[2][i + 1]):
            value, coordinate = rows[0][entry], rows[1][entry]
            for posting in range(starts[coordinate], starts[coordinate + 1]):
                negated[having[posting]] -= value * weights[posting]
        offer(negated, numbers, smallest[i], indices[i])
