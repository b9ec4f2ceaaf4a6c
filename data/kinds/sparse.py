"""The rows of a SciPy sparse matrix: a flat array of CSR arrays, each of shape (1, features)."""

import hashlib
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, issparse

from simlab.data.kinds.kind import Kind, Records
from simlab.lib import InputError


@dataclass(frozen=True, eq=False, slots=True)
class Entries:
    """The coordinates of a point that are not 0, by increasing index."""

    indices: np.ndarray
    values: np.ndarray
    features: int = 0
    """How many coordinates there are, where that is known."""


def entries_of(matrix: csr_array) -> np.ndarray:
    """The Entries of each row."""
    matrix = csr_array(matrix, dtype=float, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    indices, values, (n, width) = matrix.indices.astype(np.int64), matrix.data, matrix.shape
    bounds = pairwise(matrix.indptr.tolist())
    return np.fromiter((Entries(indices[start:stop], values[start:stop], width) for start, stop in bounds), object, n)


class Sparse(Kind):
    name = "sparse"
    is_sparse = True

    def holds(self, records: Records) -> bool:
        return records.ndim == 1 and records.dtype == object and len(records) > 0 and all(map(issparse, records))

    def validated(self, records: Records) -> Records:
        self.entries(records)
        return records

    def floats(self, records: Records) -> Records:
        """Copies, since a selection shares its rows with the dataset."""
        rows = ((it.values, it.indices, [0, len(it.values)]) for it in self.entries(records))
        return np.fromiter((csr_array(row, (1, self.features(records))) for row in rows), object)

    def entries(self, records: Records) -> np.ndarray:
        rows, features = list(np.asarray(records)), self.features(records)
        for i, row in enumerate(rows):
            if row.shape not in ((1, features), (features,)):
                raise InputError(f"Record {i} has shape {row.shape}, not {(1, features)}. Give one sparse matrix.")
            rows[i] = row = row.tocsr()
            if row.dtype.kind == "c" or not np.isfinite(row.data).all():
                raise InputError(f"Record {i} has a value that is NaN, inf or complex. Replace it, or drop the record.")
        values, indices = np.concatenate([row.data for row in rows]), np.concatenate([row.indices for row in rows])
        return entries_of(csr_array((values, indices, np.cumsum([0, *(it.nnz for it in rows)])), (len(rows), features)))

    def features(self, records: Records) -> int:
        return int(np.asarray(records)[0].shape[-1])

    def why_no_vectors(self, records: Records) -> str | None:
        return "It needs dense vectors, and these are sparse. Use euclidean, manhattan or cosine, or else toarray()."

    def hashes(self, records: Records) -> np.ndarray:
        return entry_hashes(self.entries(records))

    def width(self, records: Records, encoded: bool = False) -> int:
        return 100 + int(2 * _sizes(records).mean())

    def edge_cases(self, records: Records) -> list[int]:
        """The emptiest and the fullest."""
        return [int(_sizes(records).argmin()), int(_sizes(records).argmax())]

    def headline(self, records: Records) -> str:
        return f"{self.features(records):,} sparse columns, with {_sizes(records).mean():,.1f} values a record"

    def sketch(self, records: Records) -> list[str]:
        first = self.entries(records[:1])[0]
        return [", ".join(map("{}: {:.3g}".format, first.indices[:40], first.values)) or "all 0"]

    def describe_input(self, records: Records, to_function: bool) -> str:
        return f"{'two' if to_function else 'a flat array of'} CSR arrays of shape (1, {self.features(records)})"


def entry_hashes(rows: np.ndarray) -> np.ndarray:
    return np.array([hashlib.sha256(row.indices.tobytes() + row.values.tobytes()).digest() for row in rows])


def _sizes(records: Records) -> np.ndarray:
    return np.array([row.nnz for row in np.asarray(records)])
