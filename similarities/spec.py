"""What a user wrote for a measure, parsed once."""

import inspect
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, TypeAlias

from simlab.data.options import parse_options
from simlab.data.read.files import unpacked
from simlab.data.read.matrix import SUFFIXES, read_matrix
from simlab.lib import InputError, unknown
from simlab.similarities import MEASURES
from simlab.similarities.measure import Measure
from simlab.similarities.named import Named
from simlab.similarities.search import LocallyScaled
from simlab.similarities.user.embeddings import holds_embeddings, read_embeddings
from simlab.similarities.user.function import Function
from simlab.similarities.user.load import load_plugin, split_plugin
from simlab.similarities.user.matrix import Matrix
from simlab.similarities.user.similarity import Similarity
from simlab.similarities.user.symmetrised import unwrapped

Metric: TypeAlias = str | Callable[..., object]
SETS = "standard", "ecology", "all", "none"
"""The words that stand for several measures, or for none."""


@dataclass(frozen=True, eq=False)
class Spec:
    """A measure as it was given: "NAME:key=value", "FILE.py:NAME:key=value", a matrix's file, or an object."""

    given: Metric
    origin: Literal["builtin", "file", "matrix", "object"]
    base: str = ""
    """The NAME. A built-in one is in lower case, may be a word such as "all", and is not checked until it is built."""
    path: Path | None = None
    option_text: str = ""
    alias: str = ""
    """The user's own name for it, as in "mine=minkowski:p=3"."""

    @classmethod
    def of(cls, metric: "Metric | Named | Spec") -> "Spec":
        if isinstance(metric, Spec):
            return metric
        if isinstance(metric, str):
            metric = Named.of(metric) or metric
        if isinstance(metric, Named):
            return replace(cls.of(metric.measure), alias=metric.name)
        if not isinstance(metric, str):
            is_matrix = isinstance(metric, Measure) and isinstance(unwrapped(metric), Matrix)
            return cls(metric, "matrix" if is_matrix else "object")
        if plugin := split_plugin(metric):
            path, name, option_text = plugin
            return cls(metric, "file", name, path, option_text)
        name, _, option_text = metric.partition(":")
        if name.lower() == "embeddings" and (files := parse_options(option_text)):
            if "records" not in files or files.keys() - {"records", "against"}:
                raise InputError("Write it as embeddings:records=FILE.npy, with ,against=FILE.npy for a collection.")
            return cls(metric, "matrix", "embeddings", Path(files["records"][0]).expanduser(), option_text)
        if name.lower() not in (*MEASURES, *SETS):
            file = os.path.expanduser(metric)  # noqa: PTH111 (it takes any text)
            if metric.lower().endswith(SUFFIXES) or os.path.isfile(file):  # noqa: PTH113
                return cls(metric, "matrix", path=Path(file))
        return cls(metric, "builtin", name.lower(), option_text=option_text)

    @property
    def text(self) -> str | None:
        return self.given if isinstance(self.given, str) else None

    @cached_property
    def options(self) -> dict[str, list[object]]:
        """Each key's distinct values, as numbers, booleans or words."""
        texts = parse_options(self.option_text)
        return {key: list(map(parse_value, dict.fromkeys(values))) for key, values in texts.items()}

    @cached_property
    def name(self) -> str:
        """A built-in measure is named as it was typed, and a user's by its function or class and the options given."""
        if self.alias:
            return self.alias
        if not isinstance(self.given, str):
            return _name_of(self.given)
        if self.path is None:
            return self.given
        if self.origin == "matrix":
            return unpacked(self.path).stem
        name = self.base if self.base.isidentifier() else Spec.of(load_plugin(self.path, self.base)).name
        return f"{name}:{self.option_text}" if self.option_text else name

    def build(self) -> Measure:
        """The measure, with the first of each list of values. The lists become its `grid_to_tune`."""
        if not isinstance(self.given, str):
            return _build(self.given, {})
        if self.path and self.origin == "matrix" and (self.base or holds_embeddings(self.path)):
            against = parse_options(self.option_text).get("against", [])
            return read_embeddings([self.path, *(Path(each).expanduser() for each in against)])
        if self.path and self.origin == "matrix":
            return Matrix(read_matrix(self.path))
        if self.path:
            source = load_plugin(self.path, self.base)
        elif self.base in MEASURES:
            source = resolve_name(MEASURES[self.base])
        elif self.base == "tanimoto":
            raise InputError(
                "For Tanimoto's distance, use jaccard on bits and sets, morgan or maccs with --kind molecules, "
                "or kumar-hassebrook on amounts."
            )
        else:
            raise unknown("measure", self.given.partition(":")[0], [*MEASURES, "FILE.py:NAME", "a matrix's file"])
        first = {key: values[0] for key, values in self.options.items()}
        measure = _build(source, first)
        if len(self.options.get("local", ())) > 1 and "local" not in _parameters(source):
            raise InputError("The option local takes one number. Name the measure once for each, or use auto.")
        if grid := {key: values for key, values in self.options.items() if len(values) > 1}:
            for key, values in grid.items():
                for value in values[1:]:
                    _build(source, first | {key: value})  # So that a wrong value is refused now.
            measure.grid_to_tune = grid
        return measure


def with_options(name: str, options: dict[str, object]) -> str:
    """'minkowski:p=3'. An option that is no plain number or word, such as a matrix, is left out."""
    plain = [f"{key}={value}" for key, value in options.items() if isinstance(value, str | int | float)]
    return name + ("," if ":" in name else ":") + ",".join(plain) if plain else name


def _name_of(metric: Callable[..., object]) -> str:
    if isinstance(metric, partial):
        return with_options(_name_of(metric.func), metric.keywords)
    if isinstance(metric, Function):
        return with_options(_name_of(metric.function), metric.options)
    if isinstance(metric, Similarity):
        return _name_of(metric.inner)
    if isinstance(metric, Matrix):
        return metric.stored.name
    return str(getattr(metric, "__name__", type(metric).__name__)).strip("<>")


def _build(metric: Callable[..., object], options: dict[str, object]) -> Measure:
    if "local" in options and "local" not in _parameters(metric):
        inner = _build(metric, {key: value for key, value in options.items() if key != "local"})
        return LocallyScaled(inner, options["local"]) if options["local"] != 0 else inner
    if isinstance(metric, partial) and not metric.args:
        cited, options, metric = vars(metric).get("citation"), metric.keywords | options, metric.func
        if cited and not isinstance(metric, Measure):
            built = _build(metric, options)
            built.citation = cited
            return built
    if isinstance(metric, type) and issubclass(metric, Measure):
        return _construct(metric, options)
    if isinstance(metric, type) or not callable(metric):
        raise InputError(f"{metric!r} is not a measure. Give a function f(a, b) or a subclass of simlab.Measure.")
    if isinstance(metric, Measure):
        if options:
            raise InputError(f"{metric!r} is already built, so it takes no options. Name its class instead.")
        return metric
    return Function(metric, **options)


def _parameters(metric: Callable[..., object]) -> Collection[str]:
    try:
        return inspect.signature(metric.__init__ if isinstance(metric, type) else metric).parameters  # type: ignore[misc]
    except (TypeError, ValueError):
        return ()


def parse_value(text: str) -> object:
    for number in int, float:
        try:
            return number(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)


def _construct(cls: type[Measure], options: dict[str, object]) -> Measure:
    if inspect.isabstract(cls):
        raise InputError(f"{cls.__name__} needs a method pairwise(self, a, b), which gives a block of distances.")
    signature = cls._signature()
    try:
        signature.bind(**options)
    except TypeError as error:
        valid = ", ".join(signature.parameters) or "none"
        raise InputError(f"{cls.__name__}: {error}. Its options, given as NAME:key=value, are: {valid}.") from error
    return cls(**options)
