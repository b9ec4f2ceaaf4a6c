"""A study's transformations and algorithms: built in, named in a user's file, or given as objects."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Generic, TypedDict, TypeVar

from simlab.model import ALGORITHMS, REGRESSORS, TRANSFORMATIONS
from simlab.model.base import Model
from simlab.model.model import Transformer
from simlab.model.wrapped import wrap_algorithm, wrap_transformer
from simlab.similarities.user.fingerprint import source_digest
from simlab.similarities.user.load import load_plugin, split_plugin, surroundings

M = TypeVar("M", bound=Model, covariant=True)


@dataclass(frozen=True, eq=False)
class Method(Generic[M]):
    title: str
    """Its name in the cells' keys."""
    model: M
    fingerprint: str | None
    """What the cache knows its code by. Without one it is never cached."""

    def __repr__(self) -> str:
        """All that sets it apart from any other."""
        return self._identity

    @cached_property
    def _identity(self) -> str:
        return repr((self.title, self.fingerprint, self.model.get_params()))


class Parameters(TypedDict):
    """What a study fills in, for any model that has a parameter of that name at its default."""

    n_components: int
    n_neighbors: int
    n_clusters: int
    k: int
    ties: str
    engine: str


@dataclass(frozen=True, eq=False)
class Models:
    """The transformations and algorithms of a study on one dataset, as they were given."""

    transforms: Sequence[object]
    algorithms: Sequence[object]
    parameters: Parameters
    seeds: range
    """One for each repeat."""
    ks: tuple[int, ...] = ()
    """The values that the built-in k-NN chooses among, if it has a choice."""
    folds: int = 1
    """Those of the answer's cell in each repeat."""

    @cached_property
    def transformations(self) -> dict[str, Method[Transformer] | None]:
        return transformations(self.transforms)

    def adapted(self, method: Method[M], repeat: int = 0, **instead: object) -> Method[M]:
        offered = {**self.parameters, "random_state": self.seeds[repeat], **instead}
        return replace(method, model=method.model.adapted(**offered))


def transformations(given: Iterable[object]) -> dict[str, Method[Transformer] | None]:
    return _titled([None if each == "none" else _method(each, TRANSFORMATIONS, wrap_transformer) for each in given])


def algorithms(given: Iterable[object], continuous: bool = False) -> dict[str, Method[Model]]:
    table = ALGORITHMS | REGRESSORS if continuous else ALGORITHMS
    found = _titled([_method(each, table, wrap_algorithm) for each in given])
    return {title: method for title, method in found.items() if method}


def _method(given: object, table: Mapping[str, str], wrap: Callable[[object], M]) -> Method[M]:
    if isinstance(given, str) and (plugin := split_plugin(given)):
        path, name, _ = plugin
        model = wrap(load_plugin(path, name))
        fingerprint = source_digest(path, name) + name + surroundings(path, name)
        return Method(name if name.isidentifier() else model.title, model, fingerprint)
    model = wrap(resolve_name(table[given]) if isinstance(given, str) else given)
    return Method(model.title, model, given if isinstance(given, str) else None)


def _titled(methods: list[Method[M] | None]) -> dict[str, Method[M] | None]:
    """By titles that differ, and hold no underscore, since that parts a key."""
    titled: dict[str, Method[M] | None] = {}
    for method in methods:
        title = stem = method.title.replace("_", "-") if method else "None"
        for number in range(2, len(methods) + 2):
            title = f"{stem}#{number}" if title in titled else title
        titled[title] = method and replace(method, title=title)
    return titled
