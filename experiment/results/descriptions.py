"""What a reader is told of each measure."""

import functools
import inspect
from collections.abc import Collection, Mapping

from simlab.data.kinds.kind import Kind
from simlab.lib import joined
from simlab.similarities import DEFINED_HERE
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure
from simlab.similarities.shapes import Geometric
from simlab.similarities.user.function import Function
from simlab.similarities.user.symmetrised import unwrapped

SCALED = {
    "tuned": "numbers on a tuned scale",
    "none": "numbers in their own units",
    "standard": "standardised numbers",
    "range": "numbers scaled by their range",
    "rank": "numbers replaced by their ranks",
}
FILLED = "missing numbers replaced by the training mean"


def description(measure: Measure, chosen: Mapping[str, str]) -> str:
    """A function's own docstring, or a class's. One that is only inherited says nothing of this measure."""
    inner = unwrapped(measure)
    described = inner.function if isinstance(inner, Function) else inner
    described = described.func if isinstance(described, functools.partial) else described
    text = " ".join(inspect.cleandoc(str(described.__doc__ or "")).partition("\n\n")[0].replace("`", "").split())[:1200]
    if usual := chosen.get("measure"):
        text = f"{text.rstrip('.')}. Here it most often chose {usual}. {description(get_measure(usual), {})}"
    return text


def defined_here(text: str | None) -> bool:
    """Whether the text names a built-in measure that simlab was the first to define."""
    return (text or "").partition(":")[0].lower() in DEFINED_HERE


def given(measure: Measure, kind: Kind, tuned: Collection[str]) -> str:
    """How a table's columns reach a function, or a measure on points."""
    inner = unwrapped(measure)
    if not (kind.has_columns and isinstance(inner, Function | Geometric)):
        return ""
    if isinstance(inner, Geometric):
        scale, categories = inner.scale or inner.usual_scale or kind.scale, "any categories one-hot encoded"
        return f"{SCALED['tuned' if 'scale' in tuned else str(scale)]}, {categories} and any {FILLED}"
    parts = [SCALED[str(inner.scale) if inner.rescales else "none"]]
    if "one-hot" in inner.form:
        parts.append("categories one-hot encoded")
    if "missing" in inner.form:
        parts.append(FILLED if inner.filled else "missing numbers left missing")
    return f"each record's {'fields by name' if inner.named else 'values as a vector'}, with {joined(parts)}"
