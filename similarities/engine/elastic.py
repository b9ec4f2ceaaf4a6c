"""The compiled loop for "a recurrence over the table of two series". It is built for each recurrence.

A cell depends on the one to its left, so one table cannot be vectorised, but 32 tables can: the innermost loop runs
across the pairs. Only one row of each table is kept, which the next overwrites from the left.
"""

import inspect
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

import numba
import numpy as np

from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.lanes import LANES, at, band, load, registers, side_by_side, squares
from simlab.similarities.engine.resources import in_threads, slices

Recurrence: TypeAlias = Callable[..., float]
VALUES = "x", "y", "last_x", "last_y"
GAPS = "gap", "last_gap", "x_step", "y_step", "x_size", "y_size"
OFFERED = "diagonal", "above", "left", *VALUES, "squared", *GAPS, "lag", "weight"
FAST = {"nnan", "nsz", "contract"}  # Without the first two, min does not vectorise. The last fuses × and +.


class Packed(NamedTuple):
    """Series end to end. Below their channels, `values` has the table's border, unless that is all infinite."""

    values: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    channels: int

    @classmethod
    def of(cls, series: list[np.ndarray], edge: Callable[[np.ndarray], np.ndarray | float]) -> "Packed":
        lengths = np.array([each.shape[1] for each in series])
        values, border = np.concatenate(series, axis=1, dtype=float), np.empty(lengths.sum())
        starts = lengths.cumsum() - lengths
        for each, start in zip(series, starts.tolist(), strict=True):
            border[start : start + each.shape[1]] = edge(each)
        stacked = values if (border == np.inf).all() else np.vstack([values, border])
        return cls(np.ascontiguousarray(stacked), starts, lengths, len(values))


class Rule(NamedTuple):
    """How to fill a table. `curve` has the `weight` at each half step of lag − length / 2, with 0 at its middle."""

    recurrence: Recurrence
    options: tuple[float, ...]
    window: float
    curve: np.ndarray


def all_pairs(a: Packed, b: Packed) -> np.ndarray:
    """The rows and the columns of a whole matrix, ordered so that a lane's lengths and column seldom change."""
    rows, columns = (np.argsort(each.lengths, kind="stable").astype(np.int32) for each in (a, b))
    tiles = (np.meshgrid(rows, columns[part], indexing="ij") for part in slices(len(columns), LANES))
    return np.concatenate([np.reshape(tile, (2, -1)) for tile in tiles], axis=1)


def totals(rule: Rule, a: Packed, b: Packed, pairs: np.ndarray, table: np.ndarray | None = None) -> np.ndarray:
    """The last cell of each pair's table. With `table`, the whole of the one pair's is written into it."""
    loop, out = _loop(rule.recurrence, a.channels > 1), np.empty(pairs.shape[1])
    rows, columns = np.ascontiguousarray(pairs, np.int32)
    kept = np.empty((0, 0)) if table is None else table

    def fill(part: slice) -> None:
        size = 1 + max(a.lengths[rows[part]].max(), b.lengths[columns[part]].max())
        xs, ys, work = (side_by_side(height, size) for height in (a.channels + 1, a.channels + 1, 4))
        xs[-1, LANES:] = ys[-1, LANES:] = np.inf
        room = xs, ys, work[0], work[1], work[2:], np.empty((size, 4), np.int64), *np.full((2, 2, LANES), -1)
        loop(a, b, rows[part], columns[part], *rule[1:], *room, out[part], kept)

    cells = int(a.lengths.max()) * int(b.lengths.max()) * min(1, 2 * rule.window + 0.01)
    in_threads(fill, len(out), LANES * int(np.clip(2e6 // cells, 1, 256)))
    return out


@lru_cache(128)
def _loop(recurrence: Recurrence, several: bool) -> Callable[..., None]:
    jit = partial(numba.njit, error_model="numpy", forceinline=True, fastmath=FAST)
    inner = jit(getattr(recurrence, "py_func", recurrence))
    names = list(inspect.signature(recurrence).parameters)
    options = [name for name in names if name not in OFFERED]
    call = ", ".join(name if name in OFFERED else f"options[{options.index(name)}]" for name in names)
    cell = jit(eval(f"lambda {', '.join(OFFERED)}, options: inner({call})", {"inner": inner}))
    weighs, looks_back = "weight" in names, several and "last_gap" in names
    steps, sizes = (several and bool({f"x_{what}", f"y_{what}"} & {*names}) for what in ("step", "size"))

    def loop(
        a: Packed,
        b: Packed,
        rows: np.ndarray,
        columns: np.ndarray,
        options: tuple[float, ...],
        window: float,
        curve: np.ndarray,
        xs: np.ndarray,
        ys: np.ndarray,
        row: np.ndarray,
        weights: np.ndarray,
        bounds: np.ndarray,
        spans: np.ndarray,
        held_a: np.ndarray,
        held_b: np.ndarray,
        out: np.ndarray,
        table: np.ndarray,
    ) -> None:
        diagonal, left, x_now, x_before = registers(), registers(), registers(), registers()
        gaps, last_gaps, x_steps, y_steps = registers(), registers(), registers(), registers()
        x_sizes, y_sizes = registers(), registers()
        channels, ns, ms, shortest, longest = a.channels, held_a[1], held_b[1], 0, 0
        for start in range(0, len(out), LANES):
            changed = load(a.values, a.starts, a.lengths, rows[start:], held_a, xs)
            if load(b.values, b.starts, b.lengths, columns[start:], held_b, ys) or changed:
                band(ns, ms, window, bounds, spans)
                shortest, longest = len(spans), 0
                for lane in range(LANES):
                    shortest, longest = min(shortest, ns[lane]), max(longest, ns[lane])
                    for lag in range(len(spans) - 1 if weighs else 0):
                        weights[at(lag, lane)] = curve[len(curve) // 2 + 2 * lag - max(ns[lane], ms[lane])]
            for j in range(len(spans)):
                for lane in range(LANES):
                    row[at(j, lane)] = ys[channels, at(j, lane)] if j <= bounds[1, at(1, lane)] else np.inf
            for i in range(1, longest + 1):
                first, last, all_from, all_to = spans[i, 0], spans[i, 1], spans[i, 2], spans[i, 3]
                for lane in range(LANES):
                    diagonal[lane] = row[at(first - 1, lane)]
                    left[lane] = xs[channels, at(i, lane)] if first == 1 else np.inf
                    x_now[lane], x_before[lane] = xs[0, at(i, lane)], xs[0, at(i - 1, lane)]
                for lane in range(LANES):
                    row[at(first - 1, lane)] = left[lane]
                if steps:
                    squares(xs, i, xs, i - 1, channels, x_steps)
                if sizes:
                    squares(xs, i, xs, 0, channels, x_sizes)
                for j in range(first, last + 1):
                    lag = abs(i - j)
                    if several:
                        squares(xs, i, ys, j, channels, gaps)
                    if looks_back:
                        squares(xs, i - 1, ys, j - 1, channels, last_gaps)
                    if steps:
                        squares(ys, j, ys, j - 1, channels, y_steps)
                    if sizes:
                        squares(ys, j, ys, 0, channels, y_sizes)
                    for lane in range(LANES):
                        x, y, last_x, last_y = x_now[lane], ys[0, at(j, lane)], x_before[lane], ys[0, at(j - 1, lane)]
                        if several:
                            squared, gap, last_gap = gaps[lane], np.sqrt(gaps[lane]), np.sqrt(last_gaps[lane])
                            x_step, y_step = np.sqrt(x_steps[lane]), np.sqrt(y_steps[lane])
                            x_size, y_size = np.sqrt(x_sizes[lane]), np.sqrt(y_sizes[lane])
                        else:
                            squared, gap, last_gap = (x - y) * (x - y), abs(x - y), abs(last_x - last_y)
                            x_step, y_step, x_size, y_size = abs(x - last_x), abs(y - last_y), abs(x), abs(y)
                        above = row[at(j, lane)]
                        left[lane] = cell(
                            diagonal[lane], above, left[lane], x, y, last_x, last_y, squared, gap, last_gap,
                            x_step, y_step, x_size, y_size, float(lag), weights[at(lag, lane)], options,
                        )  # fmt: skip
                        diagonal[lane] = above
                    if j < all_from or j > all_to:
                        for lane in range(LANES):
                            inside = (bounds[0, at(i, lane)] <= j) & (j <= bounds[1, at(i, lane)])
                            left[lane] = left[lane] if inside else np.inf
                    for lane in range(LANES):
                        row[at(j, lane)] = left[lane]
                for lane in range(min(LANES, len(out) - start) if i >= shortest else 0):
                    if i == ns[lane]:
                        out[start + lane] = row[at(ms[lane], lane)]
                for j in range(first, last + 1 if len(table) else 0):
                    table[i, j] = row[at(j, 0)]

    if several:
        loop.__qualname__ += ".several"
    return compiled(loop, around=inner, fastmath=FAST)
