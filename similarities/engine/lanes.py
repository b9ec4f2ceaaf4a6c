"""What a compiled loop needs to work on 32 pairs of series at once.

The series lie side by side in a flat array, point t of lane l at t * LANES + l. Points count from 1, and point 0 is
zero. Indices are unsigned, or numba would test each for being negative.
"""

from collections.abc import Callable
from functools import partial

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.extending import intrinsic

from simlab.similarities.engine.jit import compiled

LANES = 32


@intrinsic  # type: ignore[untyped-decorator]
def registers(_: object) -> tuple[object, Callable[..., object]]:
    """A pointer to a float for each lane. They are on the stack, from where LLVM moves them into vector registers.

    It also lets the calling function use registers of 512 bits where there are any. LLVM would stop at 256.
    """

    def build(_: BaseContext, builder: ir.IRBuilder, *__: object) -> object:
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')  # llvmlite's own add refuses the name.
        room = cgutils.alloca_once(builder, ir.ArrayType(ir.DoubleType(), LANES))
        return builder.bitcast(room, ir.DoubleType().as_pointer())

    return numba.types.CPointer(numba.float64)(), build


@partial(compiled, forceinline=True)
def at(point: int, lane: int) -> np.uint64:
    return np.uint64(point * LANES + lane)


def side_by_side(rows: int, points: int) -> np.ndarray:
    """Room for the lanes, starting at a cache line so that no vector straddles two."""
    room = np.zeros(rows * points * LANES + 8)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + rows * points * LANES].reshape(rows, points * LANES)


@compiled
def load(
    values: np.ndarray, starts: np.ndarray, lengths: np.ndarray, chosen: np.ndarray, held: np.ndarray, out: np.ndarray
) -> bool:
    """Put the chosen series in the lanes, the last in any spare ones. Says whether a lane's length changed.

    `held` has where each lane's series starts, and below it the length.
    """
    moved, changed, longest = False, False, 0
    for lane in range(LANES):
        which = chosen[min(lane, len(chosen) - 1)]
        moved, changed = moved | (held[0, lane] != starts[which]), changed | (held[1, lane] != lengths[which])
        held[0, lane], held[1, lane], longest = starts[which], lengths[which], max(longest, lengths[which])
    for c in range(len(values) if moved else 0):
        for t in range(longest):
            for lane in range(LANES):
                out[c, at(t + 1, lane)] = values[c, np.uint64(held[0, lane] + min(t, held[1, lane] - 1))]
    return changed


@compiled
def radius(window: float, length: int) -> int:
    """A window in points. It rounds up, but not for the error in a product such as 0.07 × 100."""
    return int(np.ceil(window * length - 1e-9))


@compiled
def band(ns: np.ndarray, ms: np.ndarray, window: float, bounds: np.ndarray, spans: np.ndarray) -> None:
    """The cells within the radius of the line from corner to corner, which is measured along the shorter series.

    `bounds` gets each lane's first and last column in each row. `spans` gets, for each row, the first and last
    column that any lane needs, and those that all do.
    """
    for i in range(len(spans)):
        spans[i, 0], spans[i, 1], spans[i, 2], spans[i, 3] = len(spans), 0, 0, len(spans)
        for lane in range(LANES):
            bounds[0, at(i, lane)], bounds[1, at(i, lane)] = len(spans), 0
    for lane in range(LANES):
        n, m = ns[lane], ms[lane]
        reach, steps = radius(window, min(n, m)), max(n, m) + 1
        down, across = (reach, 0) if n <= m else (0, reach)
        for step in range(steps):
            i, j = int(step / steps * n) + 1, int(step / steps * m) + 1
            last, first = at(min(i + down, n), lane), at(max(i - down, 1), lane)
            bounds[0, last] = min(bounds[0, last], max(j - across, 1))
            bounds[1, first] = max(bounds[1, first], min(j + across, m))
        for i in range(1, n):
            bounds[0, at(n - i, lane)] = min(bounds[0, at(n - i, lane)], bounds[0, at(n - i + 1, lane)])
            bounds[1, at(i + 1, lane)] = max(bounds[1, at(i + 1, lane)], bounds[1, at(i, lane)])
        for i in range(1, n + 1):
            low, high = int(bounds[0, at(i, lane)]), int(bounds[1, at(i, lane)])
            spans[i, 0], spans[i, 1] = min(spans[i, 0], low), max(spans[i, 1], high)
            spans[i, 2], spans[i, 3] = max(spans[i, 2], low), min(spans[i, 3], high)


@partial(compiled, forceinline=True)
def squares(p: np.ndarray, i: int, q: np.ndarray, j: int, channels: int, out: np.ndarray) -> None:
    """Each lane's squared distance, over the channels, between point i of p and point j of q."""
    for lane in range(LANES):
        out[lane] = 0.0
    for c in range(channels):
        for lane in range(LANES):
            gap = p[c, at(i, lane)] - q[c, at(j, lane)]
            out[lane] += gap * gap
