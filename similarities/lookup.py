"""From what a user wrote to a Measure, and what the catalogue offers for some records."""

import copy
from collections.abc import Sequence
from pkgutil import resolve_name

from simlab.data.kinds.kind import Records, kind_of
from simlab.lib import unknown
from simlab.similarities import MEASURES
from simlab.similarities.encoding import SCALES
from simlab.similarities.measure import Measure
from simlab.similarities.shapes import ByColumn, Geometric
from simlab.similarities.spec import Metric as Metric
from simlab.similarities.spec import Spec
from simlab.similarities.spec import with_options as with_options
from simlab.similarities.user.function import Function
from simlab.similarities.user.matrix import Matrix
from simlab.similarities.user.similarity import Similarity
from simlab.similarities.user.symmetrised import WAYS, Symmetrised, unwrapped


def get_measure(
    metric: Metric | Spec, *, scale: str | None = None, symmetrise: str | None = None, similarity: bool = False
) -> Measure:
    """The Measure for a name or a function.

    Parameters:
        metric: "NAME", "NAME:key=value,...", "FILE.py:NAME", a function of two records, or a Measure or its class.
            A list, as in "minkowski:p=1,2", is for `Tuned` to choose from. Until then its first value holds.
        scale, symmetrise: As in a study.
        similarity: Whether it grows as records become more alike. It is then turned into a distance once fitted.

    Example:
        >>> import simlab
        >>> simlab.get_measure("minkowski:p=1")([0, 0], [3, 4])
        7.0
    """
    measure = on_scale(Spec.of(metric).build(), scale)
    measure = as_distance(measure) if similarity else measure
    if symmetrise and symmetrise not in WAYS:
        raise unknown("way to symmetrise", symmetrise, WAYS)
    return Symmetrised(measure, symmetrise) if symmetrise else measure


def as_distance(similarity: Measure) -> Measure:
    if isinstance(similarity, Matrix):
        return Similarity(Matrix(similarity.stored.as_similarity()))
    return similarity if isinstance(similarity, Similarity) else Similarity(similarity)


def on_scale(measure: Measure, scale: str | None) -> Measure:
    """A copy on that scale, of a function of vectors or of a geometric measure that names none of its own."""
    if scale and scale not in SCALES:
        raise unknown("scale", scale, SCALES)
    if isinstance(measure, Similarity):
        return measure if (inner := on_scale(measure.inner, scale)) is measure.inner else Similarity(inner)
    if not (scale and _lacks_scale(measure)):
        return measure
    measure = copy.deepcopy(measure)
    if isinstance(measure, Function):  # Its parameters are the function's own.
        measure.scale = scale
        return measure
    return measure.set_params(scale=scale)


def takes_scale(measure: Measure, records: Records) -> bool:
    """Whether `on_scale` would change its distances on these records.

    A function is not run to find out. Until its form is chosen, it is taken for a function of vectors.
    """
    if isinstance(measure, Similarity):
        return takes_scale(measure.inner, records)
    kind = kind_of(records)
    if not (kind.scale and _lacks_scale(measure)):
        return False
    if isinstance(measure, Function) and (measure.named or not kind.has_columns):
        return False
    return any(values.dtype != object for values in kind.columns(records).values())


def rescales(measure: Measure, records: Records) -> bool:
    """Whether it puts a table's columns on one scale."""
    inner = unwrapped(measure)
    if isinstance(inner, Geometric):
        return inner._scale_to_learn(records) not in (None, "none")
    return isinstance(inner, ByColumn)


def _lacks_scale(measure: Measure) -> bool:
    return isinstance(measure, Function | Geometric) and getattr(measure, "scale", "") is None


def grid_of(measure: Measure, records: Records | None = None) -> dict[str, Sequence[object]]:
    """The lists that were typed, and the declared `param_grid` for each parameter that was given no value.

    Given records, a declared `scale` is left out if their kind is never rescaled.
    """
    inner = unwrapped(measure)
    if isinstance(inner, Function):
        declared, fixed = getattr(inner.function, "param_grid", {}), set(inner.options)
    else:
        declared, fixed = inner.param_grid, inner._given()
    if isinstance(inner, Geometric) and records is not None and kind_of(records).scale is None:
        fixed.add("scale")
    return {key: values for key, values in declared.items() if key not in fixed} | dict(measure.grid_to_tune)


def catalogue() -> dict[str, type[Measure]]:
    """Each built-in measure, under the first of its names."""
    names = {path: name for name, path in reversed(MEASURES.items())}
    return {name: resolve_name(path) for name, path in MEASURES.items() if names[path] == name}


def suited(records: Records, tuned: bool = False) -> list[str]:
    """The built-in measures that can serve these records. Those that order neighbours alike count once."""
    found = {name: cls for name, cls in catalogue().items() if cls.in_all and not cls().unsuited(records)}

    def repeats_another(cls: type[Measure]) -> bool:
        other = found.get(cls.orders_like)
        return other is not None and not (tuned and cls.param_grid.keys() - other.param_grid.keys())

    return [name for name, cls in found.items() if not repeats_another(cls)]
