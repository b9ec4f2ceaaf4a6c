"""From a spec to a Measure. Nothing else scales a measure, turns a similarity or makes one symmetric."""

import copy
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from simlab.data.options import parse_options
from simlab.data.read.files import WrongEncoding
from simlab.data.read.matrix import read_matrix
from simlab.data.side.run import read_run
from simlab.lib import InputError, unknown
from simlab.similarities import MEASURES
from simlab.similarities.encoding import SCALES
from simlab.similarities.fit import Fit, parameters_of, to_fit
from simlab.similarities.measure import Measure
from simlab.similarities.spec import Spec
from simlab.similarities.user.embeddings import holds_embeddings, read_embeddings
from simlab.similarities.user.function import Function
from simlab.similarities.user.load import load_plugin
from simlab.similarities.user.matrix import Matrix
from simlab.similarities.user.run import Run
from simlab.similarities.user.similarity import Similarity
from simlab.similarities.user.symmetrised import WAYS, Symmetrised

MOST_LOCAL = 20


@dataclass(frozen=True, kw_only=True)
class Options:
    """What is done to a measure beyond its spec. They are the keywords of `get_measure`."""

    scale: str | None = None
    symmetrise: str | None = None
    similarity: bool = False

    def __post_init__(self) -> None:
        if self.scale and self.scale not in SCALES:
            raise unknown("scale", self.scale, SCALES)
        if self.symmetrise and self.symmetrise not in WAYS:
            raise unknown("way to symmetrise", self.symmetrise, WAYS)


def build(spec: Spec, options: Options | None = None) -> Measure:
    """With the first of each list of values in its spec. The lists, and any fit, become its `grid_to_tune`."""
    measure, options = _constructed(spec), options or Options()
    if options.scale:
        measure = measure._copy_on_scale(options.scale)
    if options.similarity and not measure._was_similarity:
        measure = Similarity(measure._as_similarity())
    return Symmetrised(measure, options.symmetrise) if options.symmetrise else measure


def _constructed(spec: Spec) -> Measure:
    if spec.path and spec.origin == "run":
        return Run(read_run(spec.path))
    if spec.path and spec.origin == "matrix":
        try:
            if not (spec.base or holds_embeddings(spec.path)):
                return Matrix(read_matrix(spec.path))
        except WrongEncoding as error:
            raise InputError(error.with_cure("Save it as UTF-8.")) from error
        against = parse_options(spec.option_text).get("against", [])
        return read_embeddings([spec.path, *(Path(each).expanduser() for each in against)])
    source = spec.given if callable(spec.given) else load_plugin(spec.path, spec.base) if spec.path else _built_in(spec)
    options: dict[str, Sequence[object]] = {**spec.options, **to_fit(source, spec.options, spec.fits_all)}
    first = {key: values[0] for key, values in options.items()}
    grid = {key: values for key, values in options.items() if len(values) > 1 or isinstance(values, Fit)}
    measure = _with_options(source, first)
    if "local" in grid and "local" not in parameters_of(source):
        raise InputError("The option local takes one number. Name the measure once for each, or use auto.")
    for key, values in grid.items():
        for value in values[1:]:
            _with_options(source, first | {key: value})  # So that a wrong value is refused now.
    if grid:
        measure.grid_to_tune = grid
    return measure


def _built_in(spec: Spec) -> type[Measure]:
    if spec.base == "tanimoto":
        raise InputError(
            "For Tanimoto's distance, use jaccard on bits and sets, morgan or maccs with --kind molecules, "
            "or kumar-hassebrook on amounts."
        )
    if spec.base not in MEASURES:
        raise unknown("measure", str(spec.text).partition(":")[0], [*MEASURES, "FILE.py:NAME", "a matrix's file"])
    cls: type[Measure] = resolve_name(MEASURES[spec.base])
    return cls


def _with_options(source: Callable[..., object], options: dict[str, object]) -> Measure:
    """Any measure takes the option `local`, unless it has a parameter of that name."""
    if "local" not in options or "local" in parameters_of(source):
        return _from_callable(source, options)
    local = options["local"]
    if not (isinstance(local, int) and 0 <= local <= MOST_LOCAL):
        raise InputError(f"The option local is a number of neighbours from 1 to {MOST_LOCAL}, not {local!r}.")
    measure = copy.copy(_from_callable(source, {key: value for key, value in options.items() if key != "local"}))
    measure.local_scaling = local
    return measure


def _from_callable(source: Callable[..., object], options: dict[str, object]) -> Measure:
    if isinstance(source, partial) and not source.args:
        measure = _from_callable(source.func, source.keywords | options)
        for name in () if isinstance(source.func, Measure) else ("citation", "title", "formula"):
            if text := vars(source).get(name):
                setattr(measure, name, text)
        return measure
    if isinstance(source, type) and issubclass(source, Measure):
        return _from_class(source, options)
    if isinstance(source, type) or not callable(source):
        raise InputError(f"{source!r} is not a measure. Give a function f(a, b) or a subclass of simlab.Measure.")
    if not isinstance(source, Measure):
        return Function(source, **options)
    if options:
        raise InputError(f"{source!r} is already built, so it takes no options. Name its class instead.")
    return source


def _from_class(cls: type[Measure], options: dict[str, object]) -> Measure:
    if inspect.isabstract(cls):
        raise InputError(f"{cls.__name__} needs a method pairwise(self, a, b), which gives a block of distances.")
    signature = cls._signature()
    try:
        signature.bind(**options)
    except TypeError as error:
        valid = ", ".join(signature.parameters) or "none"
        raise InputError(f"{cls.__name__}: {error}. Its options, given as NAME:key=value, are: {valid}.") from error
    return cls(**options)
