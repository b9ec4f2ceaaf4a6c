"""Rows rounded to bytes, between which a processor sums 32 absolute differences in one instruction."""

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.resources import in_threads

CHUNK, TILE = 64, 128
"""A row is padded to whole chunks. A tile is the rows that share their bounds."""
NARROWEST, MOST_ERROR = 24, 0.05


def grid(rows: np.ndarray) -> tuple[np.ndarray, float]:
    """Each column's value for the byte 0, and the step from one byte to the next."""
    some = rows[:: 1 + len(rows) // 2000]
    return some.min(axis=0), max(1.0, float(np.ptp(some, axis=0).max()) / 255)


def suits(rows: np.ndarray) -> bool:
    """Whether rounding moves a row little, beside the distance between two."""
    some = rows[:: 1 + len(rows) // 200]
    if rows.shape[1] < NARROWEST or len(some) < 2:
        return False
    low, step = grid(rows)
    return bool(
        step * rounded(some, low, step)[1].mean() < MOST_ERROR * np.abs(np.diff(some, axis=0)).sum(axis=1).mean()
    )


def rounded(rows: np.ndarray, low: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
    """The bytes, and for each row at least the steps by which it was moved."""
    small, errors = np.zeros((len(rows), -(-rows.shape[1] // CHUNK) * CHUNK), np.uint8), np.empty(len(rows), np.int64)
    rows = np.ascontiguousarray(rows)
    in_threads(lambda part: _round(rows[part], low, step, small[part], errors[part]), len(rows), 4096)
    return small, errors


@compiled
def _round(rows: np.ndarray, low: np.ndarray, step: float, small: np.ndarray, errors: np.ndarray) -> None:
    for i in range(len(rows)):
        moved = 0.0
        for f in range(rows.shape[1]):
            place = min(max((rows[i, f] - low[f]) / step, 0.0), 255.0)  # Clipping only brings rows nearer.
            small[i, f] = np.rint(place)
            moved += abs(place - np.rint(place))
        errors[i] = np.ceil(moved)


@intrinsic  # type: ignore[untyped-decorator]
def _chunk_distance(typing: object, a: types.Type, a_start: types.Type, b: types.Type, b_start: types.Type) -> object:
    """The L1 distance between a chunk of each of two arrays of bytes, written with LLVM's portable vectors."""

    def build(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> ir.Value:
        narrow, wide, sides = ir.VectorType(ir.IntType(8), CHUNK), ir.VectorType(ir.IntType(32), CHUNK), []
        for kind, array, start in (a, *given[:2]), (b, *given[2:]):
            data = cgutils.create_struct_proxy(kind)(context, builder, value=array).data
            sides.append(
                builder.zext(
                    builder.load(builder.bitcast(builder.gep(data, [start]), narrow.as_pointer()), align=1), wide
                )
            )
        gaps = builder.sub(*sides)
        sizes = builder.select(builder.icmp_signed("<", gaps, wide(None)), builder.sub(wide(None), gaps), gaps)
        total = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.IntType(32), [wide]), f"llvm.vector.reduce.add.v{CHUNK}i32"
        )
        return builder.call(total, [sizes])

    return types.int32(a, types.intp, b, types.intp), build


def _distance(a: np.ndarray, i: int, b: np.ndarray, j: int) -> int:
    width = a.shape[1]
    total: int = _chunk_distance(a, i * width, b, j * width)
    for start in range(CHUNK, width, CHUNK):
        total += _chunk_distance(a, i * width + start, b, j * width + start)
    return total


def _manhattan(x: np.ndarray, y: np.ndarray) -> float:
    """Of small whole numbers, whose sum is exact in any order."""
    total = np.float32(0)
    for f in range(len(x)):
        total += abs(x[f] - y[f])
    return float(total)


distance = compiled(_distance, inline="always")
manhattan = compiled(_manhattan, fastmath={"reassoc"})
