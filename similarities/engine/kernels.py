"""Compiled loops over pairs of encoded rows. They release the interpreter's lock, and run in threads.

Reference rows are transposed in tiles, so that the inner loop runs across rows: it vectorises, and
each pair still adds its terms in one fixed order, wherever in the tile it stands.
"""

import math

import numpy as np

from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.resources import in_threads, slices

BARELY_NEGATIVE, INFINITE = map(int, np.array([-1e-12, np.inf]).view(np.int64))


@compiled
def lesser(a: float, b: float) -> float:
    """min(a, b), which numba would not vectorise."""
    return b if a > b else a


def tile_width(rows: np.ndarray) -> int:
    """The rows in a tile, which is sized to stay in the cache."""
    return min(len(rows), 256 if rows.shape[1] <= 256 else 64)


def tiled(rows: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
    """Rows as (tile, feature, row in the tile), in their own order or another, and padded with zeros."""
    (n, features), width = rows.shape, tile_width(rows)
    tiles = np.zeros((math.ceil(n / width), features, width), rows.dtype)
    for tile, part in zip(tiles, slices(n, width), strict=True):
        tile[:, : n - part.start] = rows[part if order is None else order[part]].T
    return tiles


@compiled
def tile_norms(x: np.ndarray, tile: np.ndarray, p: float, out: np.ndarray) -> None:
    """The L^p distance from x to each row of a tile. For p = 0, the number of differing coordinates."""
    features, width = tile.shape
    out[:] = 0
    # The common norms take four features a pass, since the loop is bound by its loads and stores of `out`.
    unrolled = features - features % 4 if p == 1 or p == 2 or p == np.inf else 0
    for f in range(0, unrolled, 4):
        x0, x1, x2, x3 = x[f], x[f + 1], x[f + 2], x[f + 3]
        t0, t1, t2, t3 = tile[f], tile[f + 1], tile[f + 2], tile[f + 3]
        if p == 1:
            for j in range(width):
                out[j] = out[j] + abs(x0 - t0[j]) + abs(x1 - t1[j]) + abs(x2 - t2[j]) + abs(x3 - t3[j])
        elif p == np.inf:
            for j in range(width):
                least = lesser(lesser(-out[j], -abs(x0 - t0[j])), -abs(x1 - t1[j]))
                out[j] = -lesser(lesser(least, -abs(x2 - t2[j])), -abs(x3 - t3[j]))
        else:
            for j in range(width):
                d0, d1, d2, d3 = x0 - t0[j], x1 - t1[j], x2 - t2[j], x3 - t3[j]
                out[j] = out[j] + d0 * d0 + d1 * d1 + d2 * d2 + d3 * d3
    for f in range(unrolled, features):
        value, column = x[f], tile[f]
        if p == 1:
            for j in range(width):
                out[j] += abs(value - column[j])
        elif p == 2:
            for j in range(width):
                out[j] += (value - column[j]) * (value - column[j])
        elif p == 0:
            for j in range(width):
                out[j] += value != column[j]
        elif p == 0.5:
            for j in range(width):
                out[j] += np.sqrt(abs(value - column[j]))
        else:
            for j in range(width):
                out[j] = -lesser(-out[j], -abs(value - column[j]))
    if p == 2:
        for j in range(width):
            out[j] = np.sqrt(out[j])
    elif p == 0.5:
        for j in range(width):
            out[j] *= out[j]
    elif p != 0 and p != 1 and p != np.inf:
        _powers(x, tile, p, out)


@compiled
def _powers(x: np.ndarray, tile: np.ndarray, p: float, largest: np.ndarray) -> None:
    """Turn each largest difference into the L^p distance. Dividing by it keeps the powers in range."""
    whole = int(p) if p < 100 and p == int(p) else 0
    for j in range(tile.shape[1]):
        total = 0.0
        for f in range(len(x)):
            if x[f] != tile[f, j]:
                ratio = abs(x[f] - tile[f, j]) / largest[j]
                total += ratio**whole if whole else ratio**p
        largest[j] *= total ** (1 / p)


@compiled
def _norms(a: np.ndarray, tiles: np.ndarray, p: float, out: np.ndarray) -> None:
    width = tiles.shape[2]
    row = np.empty(width)  # Sums build up here, in the cache, and go to `out` once.
    for t in range(len(tiles)):
        for i in range(len(a)):
            tile_norms(a[i], tiles[t], p, row)
            target = out[i, t * width : (t + 1) * width]
            for j in range(len(target)):
                target[j] = row[j]


def floats(rows: np.ndarray) -> np.ndarray:
    """Rows in the one layout that the kernels are compiled for."""
    return np.require(rows, np.float64, ["C", "W", "E"])


def suits_product(rows: np.ndarray, p: float) -> bool:
    """Whether the matrix product is faster than the plain loop."""
    return p == 2 and rows.shape[1] > 24


def minkowski(a: np.ndarray, b: np.ndarray, p: float) -> np.ndarray:
    """The L^p distance between each row of a and each row of b."""
    a, b = floats(a), floats(b)
    out = np.empty((len(a), len(b)))
    if suits_product(a, p) and len(a) > 4:
        _euclidean_by_product(a, b, out)
    else:
        tiles = tiled(b)
        in_threads(lambda part: _norms(a[part], tiles, float(p), out[part]), len(a), 32)
    return out


def _euclidean_by_product(a: np.ndarray, b: np.ndarray, out: np.ndarray) -> None:
    # Moving the origin onto a record removes any large offset, and keeps whole pixels whole.
    near_a = a - b[0]
    a_squares = np.einsum("ij,ij->i", near_a, near_a)

    def fill(part: slice) -> None:
        near_b = b[part] - b[0]
        products = near_a @ near_b.T
        _roots(products, a_squares, np.einsum("ij,ij->i", near_b, near_b), a, b[part])
        out[:, part] = products

    in_threads(fill, len(b), 256)


@compiled
def squared_distance(x: np.ndarray, y: np.ndarray) -> float:
    # Four running sums, so that each addition need not wait for the last.
    s0 = s1 = s2 = s3 = 0.0
    for f in range(0, len(x) - 3, 4):
        s0 += (x[f] - y[f]) ** 2
        s1 += (x[f + 1] - y[f + 1]) ** 2
        s2 += (x[f + 2] - y[f + 2]) ** 2
        s3 += (x[f + 3] - y[f + 3]) ** 2
    for f in range(len(x) - len(x) % 4, len(x)):
        s0 += (x[f] - y[f]) ** 2
    return s0 + s1 + s2 + s3


@compiled
def _roots(products: np.ndarray, a_squares: np.ndarray, b_squares: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    """Turn dot products into distances, and redo directly those that cancellation has spoiled."""
    for i in range(len(a)):
        for j in range(len(b)):
            scale = a_squares[i] + b_squares[j]
            square = scale - 2 * products[i, j]
            products[i, j] = np.sqrt(square if square > 1e-3 * scale else squared_distance(a[i], b[j]))


@compiled
def _gower(a: np.ndarray, tiles: np.ndarray, caps: np.ndarray, gappy: np.ndarray, out: np.ndarray) -> None:
    width = tiles.shape[2]
    totals, counts = np.empty(width), np.empty(width)
    for t in range(len(tiles)):
        for i in range(len(a)):
            totals[:] = 0
            counts[:] = len(caps)
            for f in range(len(caps)):
                value, column, cap = a[i, f], tiles[t, f], caps[f]
                if not gappy[f]:
                    for j in range(width):
                        totals[j] += lesser(abs(value - column[j]), cap)
                    continue
                for j in range(width):
                    gap = abs(value - column[j])
                    totals[j] += lesser(gap, cap) if gap == gap else 0.0
                    counts[j] -= 0.0 if gap == gap else 1.0
            row = out[i, t * width : (t + 1) * width]
            for j in range(len(row)):
                row[j] = totals[j] / counts[j] if counts[j] else 1.0


def gower(a: np.ndarray, b: np.ndarray, caps: np.ndarray) -> np.ndarray:
    """The mean of min(|difference|, cap) over the columns that both rows have, or 1 if there is none."""
    a, tiles, gappy = floats(a), tiled(floats(b)), np.isnan(a).any(axis=0) | np.isnan(b).any(axis=0)
    out = np.empty((len(a), len(b)))
    in_threads(lambda part: _gower(a[part], tiles, caps, gappy, out[part]), len(a), 32)
    return out


@compiled
def round_and_check(distances: np.ndarray) -> bool:
    """Round distances in place to 32 bits of precision, and tell whether all are finite and not negative.

    0.1 + 0.2 and 0.3 then tie, as they should, and the order of a measure's sums cannot change a result.
    """
    # On the bits as integers, the loop vectorises. Negative floats are then the integers below 0, in reverse order.
    bits, faults = distances.reshape(-1).view(np.int64), 0
    for i in range(len(bits)):
        value = 0 if bits[i] < BARELY_NEGATIVE else bits[i]
        faults += (value < 0) | (value >= INFINITE)
        bits[i] = (value + (1 << 19)) >> 20 << 20
    return faults == 0
