"""From what a user wrote to a Measure, and what the catalogue offers for some records."""

from collections.abc import Sequence
from pkgutil import resolve_name

from simlab.data.kinds.kind import Records
from simlab.similarities import MEASURES
from simlab.similarities.build import Options, build
from simlab.similarities.measure import Measure
from simlab.similarities.spec import Metric as Metric
from simlab.similarities.spec import Spec


def get_measure(
    metric: Metric | Spec, *, scale: str | None = None, symmetrise: str | None = None, similarity: bool = False
) -> Measure:
    """The Measure for a name or a function.

    Parameters:
        metric: "NAME", "NAME:key=value,...", "FILE.py:NAME", a function of two records, or a Measure or its class.
            A list, as in "minkowski:p=1,2", is for `Tuned` to choose from. Until then its first value holds.
        scale, symmetrise: As in a study.
        similarity: Whether it grows as records become more alike. It is then turned into a distance once fitted.

    Examples:
        >>> import simlab
        >>> simlab.get_measure("minkowski:p=1")([0, 0], [3, 4])
        7.0
    """
    return build(Spec.of(metric), Options(scale=scale, symmetrise=symmetrise, similarity=similarity))


def grid_of(measure: Measure, records: Records | None = None) -> dict[str, Sequence[object]]:
    """What tuning chooses among: the lists that were typed, and the declared grid of the other parameters."""
    return measure._declared_grid(records) | dict(measure.grid_to_tune)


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
