"""Lazy distances between two sets of encoded rows."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import cast

import numpy as np

from simlab.data.kinds.kind import Records
from simlab.lib import Skip
from simlab.similarities.engine import kernels, neighbours, sparse
from simlab.similarities.engine.kept import kept, kept_key
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.engine.resources import require_memory, resources, slices
from simlab.similarities.faults import ROUNDING, MeasureError, as_measure_error
from simlab.similarities.measure import Measure

MATRIX_SHARE = 1 / 8
"""The share of the memory budget that one matrix may take. A task holds up to seven at a time."""


def fits(rows: int, columns: int) -> bool:
    return 8 * rows * columns <= MATRIX_SHARE * resources().memory


class Space:
    """The distances from `rows` to `columns`, or among the rows if there are no columns.

    Where the matrix fits the memory budget it is computed once and kept. Otherwise every answer
    streams through blocks, and is just as exact. A search keeps at least `depth` neighbours a row,
    for whoever asks next.

    Parameters:
        measure: A fitted measure.
        rows, columns: What its `encode` gave.
        depth: The fewest neighbours that a search keeps.

    Examples:
        >>> import simlab
        >>> measure = simlab.get_measure("manhattan")
        >>> simlab.Space(measure, measure.encode([[0], [1], [5]])).nearest(1).indices.ravel()
        array([1, 0, 1])
    """

    def __init__(self, measure: Measure, rows: np.ndarray, columns: np.ndarray | None = None, depth: int = 0):
        self.measure = measure
        self.rows = rows
        self.columns = rows if columns is None else columns
        self.square = columns is None
        self.depth = depth
        self._found = Neighbours.unknown(len(rows), 0)
        self._p = None if sparse.is_sparse(np.asarray(rows)) else measure._power

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def fits(self) -> bool:
        """Whether the whole matrix fits the memory budget."""
        return fits(len(self.rows), len(self.columns))

    @property
    def most_neighbours(self) -> int:
        """How many neighbours a row can have. It is not its own."""
        return len(self.columns) - 1 if self.square else len(self.columns)

    @property
    def is_euclidean(self) -> bool:
        return self._p == 2

    @property
    def vectors(self) -> np.ndarray:
        """The rows as points whose Euclidean distances are this space's. Sparse rows give a CSR array."""
        if self.measure._power == 2 and sparse.is_sparse(self.rows):
            return cast(np.ndarray, sparse.stacked(self.rows))
        if not self.is_euclidean:
            raise Skip(
                "It needs vectors, and this measure has no Euclidean geometry. "
                "Use euclidean, or cluster after an embedding such as --transform pcoa."
            )
        return np.asarray(self.rows)

    @cached_property
    def matrix(self) -> np.ndarray:
        """All the distances. Every cell shares this array, so copy it before changing it."""
        n, m = len(self.rows), len(self.columns)
        require_memory(8 * n * m, f"A {n:,} × {m:,} distance matrix", "use fewer records", MATRIX_SHARE)
        if self._p is not None:
            return self._computed()
        return kept(
            self._computed, self.measure._identity, np.asarray(self.rows), self.square or np.asarray(self.columns)
        )

    def _computed(self) -> np.ndarray:
        n, matrix = len(self.rows), np.empty((len(self.rows), len(self.columns)))
        if not self.square:
            for part in slices(n, self._height):
                matrix[part] = self._compute(self.rows[part], self.columns)
            return matrix
        for part, corner, rest in self._upper_blocks():
            matrix[part, part] = corner + corner.T
            matrix[part, part.stop :], matrix[part.stop :, part] = rest, rest.T
        return matrix

    def condensed(self) -> np.ndarray:
        """The distances above the diagonal, row after row, as a new array. This is SciPy's form."""
        out, filled = np.empty(len(self) * (len(self) - 1) // 2), 0
        kept = [(self.matrix, np.empty((len(self), 0)))] if self.fits else None
        for corner, rest in kept or (block[1:] for block in self._upper_blocks()):
            for i in range(len(corner)):
                for stretch in corner[i, i + 1 :], rest[i]:
                    out[filled : filled + len(stretch)] = stretch
                    filled += len(stretch)
        return out

    def _upper_blocks(self) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """A few rows at a time: the triangle among them, and their distances to all later rows."""
        for part in slices(len(self), self._height):
            rows, later = self.rows[part], self.rows[part.stop :]
            rest = self._compute(rows, later) if len(later) else np.empty((len(rows), 0))
            yield part, np.triu(self._compute(rows), 1), rest

    def blocks(
        self, rows: np.ndarray | None = None, columns: np.ndarray | None = None
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """The distances, a few rows at a time: each block with its place among the chosen rows."""
        chosen = np.arange(len(self)) if rows is None else rows
        others = self.columns if columns is None or self.fits else self.columns[columns]
        for part in slices(len(chosen), self._height):
            if self.fits:
                block = self.matrix[part if rows is None else chosen[part]]
                yield part, block if columns is None else block[:, columns]
                continue
            block = self._compute(self.rows[chosen[part]], others)
            if self.square:
                block[chosen[part, None] == (np.arange(len(self)) if columns is None else columns)] = 0
            yield part, block

    def paired(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The distance from each of some rows to the column beside it. No other is computed, and none twice."""
        keys, places = np.unique(first.astype(np.int64) * len(self.columns) + second, return_inverse=True)
        rows, columns = np.divmod(keys, len(self.columns))
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        runs = zip(rows[starts], np.split(columns, starts[1:]), strict=True)
        return np.concatenate([self._compute(self.rows[i : i + 1], self.columns[run])[0] for i, run in runs])[places]

    def block(self, part: slice | np.ndarray) -> np.ndarray:
        """The distances from some of the rows. The matrix is neither computed nor kept."""
        rows = self.rows[part]
        return np.concatenate([self._compute(rows[each], self.columns) for each in slices(len(rows), self._height)])

    def part(self, rows: slice, columns: slice) -> np.ndarray:
        """A stretch of the matrix. If that has not been computed, only this much is."""
        down, across = self.rows[rows], self.columns[columns]
        if not (len(down) and len(across)):
            return np.empty((len(down), len(across)))
        if "matrix" in vars(self):
            return self.matrix[rows, columns]
        return Space(self.measure, down, None if self.square and rows == columns else across).matrix

    def between(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The distances between some rows and some columns, as a new array."""
        out = np.empty((len(rows), len(columns)))
        for part, block in self.blocks(rows, columns):
            out[part] = block
        return out

    def nearest(self, k: int) -> Neighbours:
        """Each row's k nearest columns, or all if there are fewer. A row is not its own neighbour."""
        if self._found.indices.shape[1] < min(k, self.most_neighbours):
            depth = min(max(k, self.depth), self.most_neighbours)
            self._found = self._search(depth + 1).without_themselves() if self.square else self._search(depth)
        return Neighbours(self._found.distances[:, :k], self._found.indices[:, :k])

    def _search(self, k: int) -> Neighbours:
        require_memory(32 * len(self) * k, f"Finding {k:,} neighbours a record", "ask for fewer")
        if self._p is not None and not self.fits:
            found = neighbours.nearest(self.rows, self.columns, self._p, k)
            self._rounded(found.distances)
            return found
        blocks = (block for _, block in self.blocks())
        if "matrix" not in vars(self) and (screen := self.measure._screen(self.columns, k)):
            blocks = (self._rounded(screen(self.rows[part])) for part in slices(len(self), self._height))
        return Neighbours.stacked(neighbours.smallest(block, k) for block in blocks)

    @property
    def _height(self) -> int:
        """The rows in a block."""
        copies = 1 if self.measure._low_memory else self.columns[:1].size
        room = min(4_000_000, resources().memory // 256)  # Below 32 MB, the allocator reuses a block's pages.
        return int(np.clip(room // (len(self.columns) * copies), 1, 512))

    def _compute(self, a: np.ndarray, b: np.ndarray | None = None) -> np.ndarray:
        if _is_foreign(self.measure.pairwise):
            a, b = copy.copy(a), copy.copy(a if b is None else b)
        with as_measure_error():
            block = kernels.floats(self.measure._triangle(a) if b is None else self.measure.pairwise(a, b))
        b = a if b is None else b
        if block.shape != (len(a), len(b)):
            raise MeasureError(
                f"pairwise gave shape {block.shape} for {len(a)} and {len(b)} rows. "
                "It must give one distance for each pair."
            )
        if needs_checking(self.measure) and block.min(initial=0) < 0:
            block = np.where((block < 0) & (block > -ROUNDING), 0.0, block)
        return self._rounded(block)

    def _rounded(self, distances: np.ndarray) -> np.ndarray:
        if not kernels.round_and_check(distances):
            value = distances[~(np.isfinite(distances) & (distances >= 0))][0]
            raise MeasureError(f"The measure gave {value:g} for a pair. A distance is finite and not negative.")
        return distances


def needs_checking(measure: Measure) -> bool:
    """Whether its values come from a user's code or file, and so need checking."""
    return measure._may_round_below_zero or not type(measure).__module__.startswith("simlab.")


def _is_foreign(method: object) -> bool:
    """Whether a user wrote it. It may then change its arguments, so it gets copies."""
    return not str(getattr(method, "__module__", "")).startswith("simlab.similarities.")


def fitted_copy(measure: Measure, records: Records, labels: np.ndarray | None = None) -> Measure:
    fitted = copy.deepcopy(measure)
    with as_measure_error():
        fitted.fit(records, labels)
    fitted.__dict__["_fitted_on"] = kept_key(records, labels)  # It may be a frozen dataclass.
    return fitted


def encoded(measure: Measure, records: Records) -> np.ndarray:
    """The measure's rows for some records, checked."""

    def encode() -> np.ndarray:
        with as_measure_error():
            return np.asanyarray(measure.encode(copy.copy(records) if _is_foreign(measure.encode) else records))

    rows = kept(encode, measure._identity, records) if _is_foreign(measure.encode) else encode()
    if rows.shape[:1] != (len(records),):
        raise MeasureError(f"encode gave shape {rows.shape} for {len(records)} records. It must give a row each.")
    points = np.concatenate([row.values for row in rows[:100]])[None] if sparse.is_sparse(rows) else rows
    if measure._power is not None and not (points.ndim == 2 and np.isfinite(points.sum(dtype=float))):
        cure = "Fill in missing values, or give the records as a table, whose gaps a built-in measure fills."
        raise MeasureError(f"encode must give a row of finite numbers for each record. {cure}")
    if measure._power == 2 and len(rows) > 1:
        size = np.abs(points[:100]).max(initial=0) or 1
        if not 1e-140 < size < 1e140:
            cure = "Change their unit, or standardise them."
            raise Skip(f"The squares of numbers near {size:.0e} do not fit a float. {cure}")
    return rows
