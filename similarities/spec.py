"""What a user wrote for a measure, parsed once."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, TypeAlias

from simlab.data.options import parse_options
from simlab.data.read.files import unpacked
from simlab.data.read.matrix import SUFFIXES
from simlab.data.side import run
from simlab.lib import InputError
from simlab.similarities import MEASURES
from simlab.similarities.fit import FIT, split_fit
from simlab.similarities.measure import Measure
from simlab.similarities.named import Named
from simlab.similarities.user.function import Function
from simlab.similarities.user.load import load_plugin, split_plugin
from simlab.similarities.user.matrix import Matrix
from simlab.similarities.user.wrapper import Wrapper, unwrapped

Metric: TypeAlias = str | Callable[..., object]
SETS = "standard", "ecology", "all", "none"
"""The words that stand for several measures, or for none."""


@dataclass(frozen=True, eq=False)
class Spec:
    """A measure as it was given: "NAME:key=value", "FILE.py:NAME:key=value", a stored file, or an object."""

    given: Metric
    origin: Literal["builtin", "file", "matrix", "run", "object"]
    base: str = ""
    """The NAME. A built-in one is in lower case, may be a word such as "all", and is not checked until it is built."""
    path: Path | None = None
    option_text: str = ""
    alias: str = ""
    """The user's own name for it, as in "mine=minkowski:p=3"."""
    fits_all: bool = False
    """Whether its options began with the word "fit", which `option_text` then lacks."""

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
            fits_all, option_text = split_fit(plugin[2])
            return cls(metric, "file", plugin[1], plugin[0], option_text, fits_all=fits_all)
        name, _, option_text = metric.partition(":")
        if name.lower() == "embeddings" and (files := parse_options(option_text)):
            if "records" not in files or files.keys() - {"records", "against"}:
                raise InputError("Write it as embeddings:records=FILE.npy, with ,against=FILE.npy for a collection.")
            return cls(metric, "matrix", "embeddings", Path(files["records"][0]).expanduser(), option_text)
        if name.lower() not in (*MEASURES, *SETS):
            file = os.path.expanduser(metric)  # noqa: PTH111 (it takes any text)
            if metric.lower().endswith((*SUFFIXES, *run.SUFFIXES)) or os.path.isfile(file):  # noqa: PTH113
                return cls(metric, "run" if run.holds_run(Path(file)) else "matrix", path=Path(file))
        fits_all, option_text = split_fit(option_text)
        return cls(metric, "builtin", name.lower(), option_text=option_text, fits_all=fits_all)

    @property
    def text(self) -> str | None:
        return self.given if isinstance(self.given, str) else None

    @property
    def is_stored(self) -> bool:
        """Whether its distances or results were computed elsewhere."""
        return self.origin in ("matrix", "run")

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
            local = getattr(self.given, "local_scaling", 0)
            return with_options(_name_of(self.given), {"local": local} if local else {})
        if self.path is None:
            return self.given
        if self.is_stored:
            return unpacked(self.path).stem
        name = self.base if self.base.isidentifier() else Spec.of(load_plugin(self.path, self.base)).name
        options = ",".join(filter(None, [FIT * self.fits_all, self.option_text]))
        return f"{name}:{options}" if options else name


def with_options(name: str, options: dict[str, object]) -> str:
    """'minkowski:p=3'. An option that is no plain number or word, such as a matrix, is left out."""
    plain = [f"{key}={value}" for key, value in options.items() if isinstance(value, str | int | float)]
    return name + ("," if ":" in name else ":") + ",".join(plain) if plain else name


def _name_of(metric: Callable[..., object]) -> str:
    if isinstance(metric, partial):
        return with_options(_name_of(metric.func), metric.keywords)
    if isinstance(metric, Function):
        return with_options(_name_of(metric.function), metric.options)
    if isinstance(metric, Wrapper):
        return _name_of(metric.inner)
    if isinstance(metric, Matrix):
        return metric.stored.name
    return str(getattr(metric, "__name__", type(metric).__name__)).strip("<>")


def parse_value(text: str) -> object:
    for number in int, float:
        try:
            return number(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)
