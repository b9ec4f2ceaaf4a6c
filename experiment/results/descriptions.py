"""What a reader is told of each measure."""

import functools
import inspect
from collections.abc import Collection, Mapping

from simlab.data.kinds.kind import Kind
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure
from simlab.similarities.shapes import Geometric
from simlab.similarities.user.function import Function
from simlab.similarities.user.symmetrised import unwrapped


def description(measure: Measure, chosen: Mapping[str, str]) -> str:
    """A function's own docstring, or a class's. One that is only inherited says nothing of this measure."""
    inner = unwrapped(measure)
    described = inner.function if isinstance(inner, Function) else inner
    described = described.func if isinstance(described, functools.partial) else described
    text = " ".join(inspect.cleandoc(str(described.__doc__ or "")).partition("\n\n")[0].replace("`", "").split())[:400]
    if usual := chosen.get("measure"):
        text += f". Here it most often chose {usual}. {description(get_measure(usual), {})}"
    return text


def given(measure: Measure, kind: Kind, tuned: Collection[str]) -> str:
    """How a table's columns reach a function, or a measure on points."""
    inner = unwrapped(measure)
    if isinstance(inner, Function):
        return inner.form
    if not (isinstance(inner, Geometric) and kind.has_columns):
        return ""
    scale = "tuned" if "scale" in tuned else inner.scale or inner.usual_scale or kind.scale
    wording = {"tuned": "on a tuned scale", "none": "in their own units", "standard": "standardised"}
    numbers = wording.get(str(scale), f"on the {scale} scale")
    return f"numbers {numbers}, any gaps filled from the training records, and any categories one-hot"
