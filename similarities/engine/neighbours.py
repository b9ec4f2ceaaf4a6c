"""Exact nearest neighbours, without ever holding all the distances."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from simlab.similarities.engine import coarse
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.kernels import (
    floats,
    lesser,
    squared_distance,
    suits_product,
    tile_norms,
    tile_width,
    tiled,
)
from simlab.similarities.engine.resources import in_threads, slices

QUERIES = 128


class Neighbours(NamedTuple):
    """For each row, its nearest columns from near to far. Of two equally near, the earlier comes first."""

    distances: np.ndarray
    indices: np.ndarray

    @classmethod
    def unknown(cls, n: int, k: int) -> "Neighbours":
        return cls(np.full((n, k), np.inf), np.zeros((n, k), np.int64))

    @classmethod
    def stacked(cls, parts: Iterable["Neighbours"]) -> "Neighbours":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def ordered(cls, distances: np.ndarray, indices: np.ndarray) -> "Neighbours":
        """From lists in any order."""
        order = np.argsort(distances, axis=1, kind="stable")
        return cls(np.take_along_axis(distances, order, 1), np.take_along_axis(indices, order, 1))

    def of(self, rows: np.ndarray) -> "Neighbours":
        return Neighbours(self.distances[rows], self.indices[rows])

    def first(self, k: int) -> "Neighbours":
        """As a copy, so that the rest can be freed."""
        return Neighbours(self.distances[:, :k].copy(), self.indices[:, :k].copy())

    def without_themselves(self, rows: np.ndarray | None = None) -> "Neighbours":
        """Among many duplicates a row may be missing from its own list. Then the last one goes."""
        other = self.indices != (np.arange(len(self.indices)) if rows is None else rows)[:, None]
        other[other.all(axis=1), -1] = False
        return Neighbours(*(values[other].reshape(len(other), -1) for values in self))


@compiled
def _before(distance: float, index: int, other_distance: float, other_index: int) -> bool:
    return distance < other_distance or (distance == other_distance and index < other_index)


@compiled
def _insert(distance: float, index: int, distances: np.ndarray, indices: np.ndarray) -> None:
    place = len(distances) - 1
    while place > 0 and _before(distance, index, distances[place - 1], indices[place - 1]):
        distances[place], indices[place] = distances[place - 1], indices[place - 1]
        place -= 1
    distances[place], indices[place] = distance, index


@compiled
def offer(row: np.ndarray, numbers: np.ndarray, distances: np.ndarray, indices: np.ndarray) -> None:
    """Let the candidates with these numbers, at the distances in `row`, displace any farther neighbours."""
    # Most stretches hold no candidate near enough, which a count (it vectorises) shows soonest.
    for first in range(0, len(numbers), 64):
        stretch, worst, near = row[first : min(first + 64, len(numbers))], distances[-1], 0
        for j in range(len(stretch)):
            near += stretch[j] <= worst
        for j in range(len(stretch) if near else 0):
            if _before(stretch[j], numbers[first + j], distances[-1], indices[-1]):
                _insert(stretch[j], numbers[first + j], distances, indices)


@compiled
def _select(block: np.ndarray, distances: np.ndarray, indices: np.ndarray) -> None:
    numbers = np.arange(block.shape[1])
    for i in range(len(block)):
        offer(block[i], numbers, distances[i], indices[i])


def smallest(block: np.ndarray, k: int) -> Neighbours:
    """The k smallest entries in each row of a block of distances."""
    found = Neighbours.unknown(len(block), k)
    in_threads(lambda part: _select(block[part], found.distances[part], found.indices[part]), len(block), 256)
    return found


def nearest(a: np.ndarray, b: np.ndarray, p: float, k: int) -> Neighbours:
    """The k rows of b nearest to each row of a, in the L^p distance."""
    a, b = floats(a), floats(b)
    found = Neighbours.unknown(len(a), k)
    if suits_product(a, p):
        _nearest_by_product(a, b, found)
    elif p == 1 and _sums_exactly_in_single(a) and _sums_exactly_in_single(b):
        a, b = a.astype(np.float32), b.astype(np.float32)
        (_nearest_by_bytes if coarse.suits(b) else partial(_nearest_by_tiles, p=1.0))(a, b, found=found)
    else:
        _nearest_by_tiles(a, b, float(p), found)
    return found


def _nearest_by_tiles(a: np.ndarray, b: np.ndarray, p: float, found: Neighbours) -> None:
    """Put rows that lie close together in one tile, so that most tiles can be passed over by their bounds."""
    queries, numbers = _grouped(a, np.arange(len(a)), QUERIES), _grouped(b, np.arange(len(b)), tile_width(b))
    tiles = tiled(b, numbers)
    lows, highs = tiles.min(axis=2).T.copy(), tiles.max(axis=2).T.copy()

    def scan(part: slice) -> None:
        rows = a[queries[part]]
        lower_bounds = _lower_bounds(rows, lows, highs, p)
        _scan(rows, queries[part], tiles, numbers, lower_bounds, lower_bounds.sum(axis=0).argsort(), p, *found)

    in_threads(scan, len(a), QUERIES)


def _nearest_by_bytes(a: np.ndarray, b: np.ndarray, found: Neighbours) -> None:
    """As by tiles in L1, but a pair is first measured on its values rounded to bytes, which is many times as quick."""
    low, step = coarse.grid(b)
    (small_a, a_errors), (small_b, b_errors) = (coarse.rounded(rows, low, step) for rows in (a, b))
    queries, numbers = _grouped(small_a, np.arange(len(a)), QUERIES), _grouped(small_b, np.arange(len(b)), coarse.TILE)
    small_b, b_errors, starts = small_b[numbers], b_errors[numbers], np.arange(0, len(b), coarse.TILE)
    bounds = np.minimum.reduceat(small_b, starts), np.maximum.reduceat(small_b, starts)
    worst = np.maximum.reduceat(b_errors, starts)

    def scan(part: slice) -> None:
        rows = queries[part]
        _scan_bytes(a, b, small_a, small_b, a_errors, b_errors, worst, *bounds, rows, numbers, step, *found)

    in_threads(scan, len(a), QUERIES)


@compiled
def _scan_bytes(
    a: np.ndarray,
    b: np.ndarray,
    small_a: np.ndarray,
    small_b: np.ndarray,
    a_errors: np.ndarray,
    b_errors: np.ndarray,
    worst: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    queries: np.ndarray,
    numbers: np.ndarray,
    step: float,
    distances: np.ndarray,
    indices: np.ndarray,
) -> None:
    """A distance is at least that between the bytes, less what rounding moved the two rows. All count in steps."""
    to_tiles = np.empty((len(queries), len(lows)), np.int64)
    for t in range(len(lows)):
        extent = coarse.distance(lows, t, highs, t)
        for i, query in enumerate(queries):
            ends = coarse.distance(small_a, query, lows, t) + coarse.distance(small_a, query, highs, t)
            to_tiles[i, t] = (ends - extent) // 2 - worst[t]
    for t in to_tiles.sum(axis=0).argsort():
        for i, query in enumerate(queries):
            limit = int(min(distances[query, -1] / step, 1e9)) + 1 + a_errors[query]
            for j in range(t * coarse.TILE, min((t + 1) * coarse.TILE, len(b)) if to_tiles[i, t] <= limit else 0):
                if coarse.distance(small_a, query, small_b, j) - b_errors[j] <= limit:
                    exact = coarse.manhattan(a[query], b[numbers[j]])
                    if _before(exact, numbers[j], distances[query, -1], indices[query, -1]):
                        _insert(exact, numbers[j], distances[query], indices[query])
                        limit = int(min(distances[query, -1] / step, 1e9)) + 1 + a_errors[query]


def _grouped(rows: np.ndarray, chosen: np.ndarray, size: int) -> np.ndarray:
    """The chosen row numbers, in the order of a k-d tree's leaves. All leaves but the last hold `size` rows."""
    if len(chosen) <= size:
        return chosen
    widest = rows[chosen[:: 1 + len(chosen) // 64]].var(axis=0).argmax()
    half = max(1, len(chosen) // (2 * size)) * size
    chosen = chosen[rows[chosen, widest].argpartition(half)]
    return np.concatenate([_grouped(rows, chosen[:half], size), _grouped(rows, chosen[half:], size)])


@compiled
def _lower_bounds(a: np.ndarray, lows: np.ndarray, highs: np.ndarray, p: float) -> np.ndarray:
    """The distance from each row to the nearest point within each tile's bounds."""
    lower_bounds, points = np.empty((len(a), lows.shape[1]), a.dtype), np.empty_like(lows)
    for i in range(len(a)):
        for f in range(len(lows)):
            value, low, high, point = a[i, f], lows[f], highs[f], points[f]
            for t in range(len(point)):
                point[t] = lesser(high[t], -lesser(-low[t], -value))
        tile_norms(a[i], points, p, lower_bounds[i])
    return lower_bounds


@compiled
def _scan(
    a: np.ndarray,
    queries: np.ndarray,
    tiles: np.ndarray,
    numbers: np.ndarray,
    lower_bounds: np.ndarray,
    order: np.ndarray,
    p: float,
    distances: np.ndarray,
    indices: np.ndarray,
) -> None:
    width = tiles.shape[2]
    row = np.empty(width, a.dtype)
    for t in order:
        tile, which = tiles[t], numbers[t * width : (t + 1) * width]
        for i, query in enumerate(queries):
            if lower_bounds[i, t] <= distances[query, -1] * (1 + 1e-9):  # The margin is for rounding.
                tile_norms(a[i], tile, p, row)
                offer(row, which, distances[query], indices[query])


@compiled
def _sums_exactly_in_single(rows: np.ndarray) -> bool:
    """Small whole numbers, such as pixels, lose nothing in single precision, which is twice as fast."""
    most, odd = 2**23 / rows.shape[1], 0
    for value in rows.reshape(-1):
        odd += (value != np.rint(value)) | (abs(value) >= most)
    return odd == 0


def _nearest_by_product(a: np.ndarray, b: np.ndarray, found: Neighbours) -> None:
    """Screen all pairs by a single-precision product, and measure exactly those that it cannot rule out."""
    some = b[:: 1 + len(b) // 1000]
    centre, spread = some.mean(axis=0), some.var(axis=0)
    # Leaving features out can only shorten a distance, so the screen may ignore those that hardly vary.
    kept = np.flatnonzero(spread >= 0.1 * np.median(spread))
    unit = max(a.max(), b.max()) - min(a.min(), b.min()) or 1.0
    # This bounds the rounding error of the product, as a share of the two squared lengths.
    trusted = 1 - (a.shape[1] + 8) * float(np.finfo(np.float32).eps)

    def single(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        small, squares = np.empty((len(rows), len(kept)), np.float32), np.empty(len(rows))
        in_threads(lambda part: _to_single(rows[part], kept, centre, unit, small[part], squares[part]), len(rows), 2048)
        return small, trusted * squares - 1e-30

    small_b, b_bounds = single(b)
    small_a, a_bounds = (small_b, b_bounds) if a is b else single(a)

    def screen(part: slice) -> None:
        squares, indices = found.distances[part], found.indices[part]
        for others in slices(len(b), 2048):
            products = small_a[part] @ small_b[others].T
            _screen(products, a_bounds[part], b_bounds[others], unit, a[part], b, others.start, squares, indices)
        np.sqrt(squares, out=squares)

    in_threads(screen, len(a), 1000)


@compiled
def _to_single(
    rows: np.ndarray, kept: np.ndarray, centre: np.ndarray, unit: float, small: np.ndarray, squares: np.ndarray
) -> None:
    for i in range(len(rows)):
        total = 0.0
        for place, f in enumerate(kept):
            small[i, place] = value = (rows[i, f] - centre[f]) / unit
            total += value * value
        squares[i] = total


@compiled
def _screen(
    products: np.ndarray,
    a_bounds: np.ndarray,
    b_bounds: np.ndarray,
    unit: float,
    a: np.ndarray,
    b: np.ndarray,
    start: int,
    squares: np.ndarray,
    indices: np.ndarray,
) -> None:
    for i in range(len(a)):
        limit = squares[i, -1] / unit**2 - a_bounds[i]
        for j in range(len(b_bounds)):
            if b_bounds[j] - 2 * products[i, j] < limit:
                square = squared_distance(a[i], b[start + j])
                if square < squares[i, -1]:
                    _insert(square, start + j, squares[i], indices[i])
                    limit = squares[i, -1] / unit**2 - a_bounds[i]
