"""Exact nearest neighbours, without ever holding all the distances."""

from typing import NamedTuple

import numpy as np

from simlab.lib import in_threads, slices
from simlab.similarities.kernels import compiled, floats, squared_distance, suits_product, tile_norms, tiled


class Neighbours(NamedTuple):
    """For each row, its nearest columns from near to far. Of two equally near, the earlier comes first."""

    distances: np.ndarray
    indices: np.ndarray

    @classmethod
    def unknown(cls, n: int, k: int) -> "Neighbours":
        return cls(np.full((n, k), np.inf), np.zeros((n, k), np.int64))


@compiled
def _insert(distance: float, index: int, distances: np.ndarray, indices: np.ndarray) -> None:
    place = len(distances) - 1
    while place > 0 and distances[place - 1] > distance:
        distances[place], indices[place] = distances[place - 1], indices[place - 1]
        place -= 1
    distances[place], indices[place] = distance, index


@compiled
def _offer(row: np.ndarray, start: int, distances: np.ndarray, indices: np.ndarray) -> None:
    """Let the candidates in `row`, numbered from `start`, displace any farther neighbours."""
    # Most stretches hold no better candidate, which a count (it vectorises) shows soonest.
    for first in range(0, len(row), 64):
        stretch, worst, better = row[first : first + 64], distances[-1], 0
        for j in range(len(stretch)):
            better += stretch[j] < worst
        for j in range(len(stretch) if better else 0):
            if stretch[j] < distances[-1]:
                _insert(stretch[j], start + first + j, distances, indices)


@compiled
def _select(block: np.ndarray, distances: np.ndarray, indices: np.ndarray) -> None:
    for i in range(len(block)):
        _offer(block[i], 0, distances[i], indices[i])


def smallest(block: np.ndarray, k: int) -> Neighbours:
    """The k smallest entries in each row of a block of distances."""
    found = Neighbours.unknown(len(block), k)
    in_threads(lambda part: _select(block[part], found.distances[part], found.indices[part]), len(block), 256)
    return found


@compiled
def _scan(a: np.ndarray, tiles: np.ndarray, n: int, p: float, distances: np.ndarray, indices: np.ndarray) -> None:
    width = tiles.shape[2]
    row = np.empty(width, a.dtype)
    for t in range(len(tiles)):
        tile, real = tiles[t], row[: n - t * width]
        for i in range(len(a)):
            tile_norms(a[i], tile, p, row)
            _offer(real, t * width, distances[i], indices[i])


def nearest(a: np.ndarray, b: np.ndarray, p: float, k: int) -> Neighbours:
    """The k rows of b nearest to each row of a, in the L^p distance."""
    a, b = floats(a), floats(b)
    found = Neighbours.unknown(len(a), k)
    if suits_product(a, p):
        _nearest_by_product(a, b, found)
        return found
    if p == 1 and _sums_exactly_in_single(a) and _sums_exactly_in_single(b):
        a, b = a.astype(np.float32), b.astype(np.float32)
    tiles = tiled(b)

    def scan(part: slice) -> None:
        _scan(a[part], tiles, len(b), float(p), found.distances[part], found.indices[part])

    in_threads(scan, len(a), 128)
    return found


def _sums_exactly_in_single(rows: np.ndarray) -> bool:
    """Small whole numbers, such as pixels, lose nothing in single precision, which is twice as fast."""
    blocks = (rows[part] for part in slices(len(rows), 1024))
    return all((block == np.rint(block)).all() and np.abs(block).sum(axis=1).max() < 2**23 for block in blocks)


def _nearest_by_product(a: np.ndarray, b: np.ndarray, found: Neighbours) -> None:
    """Screen all pairs by a single-precision product, and measure exactly those that it cannot rule out."""
    centre = b[:: 1 + len(b) // 1000].mean(axis=0)
    unit = max(a.max(), b.max()) - min(a.min(), b.min()) or 1.0
    # This bounds the rounding error of the product, as a share of the two squared lengths.
    trusted = 1 - (a.shape[1] + 8) * float(np.finfo(np.float32).eps)

    def single(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        small, squares = np.empty(rows.shape, np.float32), np.empty(len(rows))
        in_threads(lambda part: _shrink(rows[part], centre, unit, small[part], squares[part]), len(rows), 2048)
        return small, trusted * squares - 1e-30

    small_b, b_floors = single(b)
    small_a, a_floors = (small_b, b_floors) if a is b else single(a)

    def screen(part: slice) -> None:
        squares, indices = found.distances[part], found.indices[part]
        for others in slices(len(b), 2048):
            products = small_a[part] @ small_b[others].T
            _screen(products, a_floors[part], b_floors[others], unit, a[part], b, others.start, squares, indices)
        np.sqrt(squares, out=squares)

    in_threads(screen, len(a), 1000)


@compiled
def _shrink(rows: np.ndarray, centre: np.ndarray, unit: float, small: np.ndarray, squares: np.ndarray) -> None:
    for i in range(len(rows)):
        for f in range(len(centre)):
            small[i, f] = (rows[i, f] - centre[f]) / unit
        squares[i] = squared_distance(rows[i], centre) / unit**2


@compiled
def _screen(
    products: np.ndarray,
    a_floors: np.ndarray,
    b_floors: np.ndarray,
    unit: float,
    a: np.ndarray,
    b: np.ndarray,
    start: int,
    squares: np.ndarray,
    indices: np.ndarray,
) -> None:
    for i in range(len(a)):
        limit = squares[i, -1] / unit**2 - a_floors[i]
        for j in range(len(b_floors)):
            if b_floors[j] - 2 * products[i, j] < limit:
                square = squared_distance(a[i], b[start + j])
                if square < squares[i, -1]:
                    _insert(square, start + j, squares[i], indices[i])
                    limit = squares[i, -1] / unit**2 - a_floors[i]
