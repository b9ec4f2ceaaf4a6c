"""Quick equality of a record's categories in compiled code. Importing this gives it to numba.

numba's own copies the whole field for each letter that it reads, and so is no quicker than Python.
"""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload


def _same_bytes(_: object, field: Any, text: Any) -> tuple[object, Callable[..., object]]:
    """Whether the text would fill the field as it is filled. numpy pads a field with zeros."""

    def generate(context: Any, builder: Any, _: object, values: Any) -> object:
        both = values[0], context.cast(builder, values[1], text, field)
        places = [builder.bitcast(cgutils.alloca_once_value(builder, each), cgutils.voidptr_t) for each in both]
        kind = cgutils.ir.FunctionType(cgutils.int32_t, [cgutils.voidptr_t, cgutils.voidptr_t, cgutils.intp_t])
        memcmp = cgutils.get_or_insert_function(builder.module, kind, "memcmp")
        return cgutils.is_null(builder, builder.call(memcmp, [*places, cgutils.intp_t(4 * field.count)]))

    return types.boolean(field, text), generate


_same = intrinsic(_same_bytes)


def _equal(a: Any, b: Any) -> Callable[[Any, Any], bool] | None:
    """From the types of a and b, the code for a == b. With None, numba's own serves."""
    if isinstance(a, types.UnicodeCharSeq) and b == a:
        return lambda a, b: _same(a, b)
    if isinstance(a, types.UnicodeCharSeq) and isinstance(b, types.UnicodeType):
        room = a.count
        return lambda a, b: len(b) <= room and _same(a, b)
    if isinstance(a, types.UnicodeType) and isinstance(b, types.UnicodeCharSeq):
        return lambda a, b: b == a
    return None


# One for the CPU comes before numba's own, which is for any target. Without strict=False, annotations would void it.
overload(operator.eq, target="cpu", strict=False)(_equal)
