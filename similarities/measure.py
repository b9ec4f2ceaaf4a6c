"""The contract of a distance measure."""

import copy
import inspect
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, ClassVar, Literal, Self, SupportsIndex

import cloudpickle
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from simlab.data.kinds import KINDS
from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.lib import InputError, listing
from simlab.similarities import pickles

ONLY_SEARCHES = "This measure needs queries and a collection. Use simlab.nearest or simlab.link."
NEEDS_JUDGEMENTS = "It learns from --ratings, --triplets or --reference."
Side = Literal["query", "document"]


class Measure(BaseEstimator, ABC):  # type: ignore[misc]
    """A distance in three steps: learn from the training records, encode each record, compare blocks.

    Only `pairwise` is required. To get the distances between records, call `simlab.distances`.

    A measure is a scikit-learn estimator whose parameters are its constructor's, however that stores them.
    A clone keeps what the measure has learned, so that a fitted one serves as scikit-learn's `metric=`.

    Attributes:
        uses_labels: Whether `fit` reads the labels. Such a measure is only scored on held-out records.
        needs_classes: Whether `fit` takes the labels for classes. Otherwise it may be given a quantity's numbers.
        kinds: The kinds of record that it serves, such as "tables" and "images". By default, all.
        param_grid: For each parameter, the values that tuning chooses among.
        grid_to_tune: The lists of values that were typed for this instance, as in "minkowski:p=1,2".
        local_scaling: The number that was typed as in "euclidean:local=2", or 0. Only a search can apply it.
        title: What a paper calls it, such as "capped Manhattan distance".
        formula: Its d(a, b), in LaTeX's mathematics. A paper prints it as text unless it knows every command in it.
        citation: Where it was published: a BibTeX entry, or keys in the catalogue's references.bib, with commas.
        orders_like: A built-in measure that always ranks neighbours as this one does. `all` runs only that one.

    Examples:
        >>> import numpy as np, simlab
        >>> class Largest(simlab.Measure):
        ...     def pairwise(self, a, b):
        ...         return np.abs(a[:, None] - b).max(axis=2)
        >>> Largest()([0, 0], [3, 4])
        4.0
    """

    uses_labels: bool = False
    needs_classes: bool = False
    kinds: ClassVar[Collection[str]] = KINDS.keys()
    param_grid: ClassVar[Mapping[str, Sequence[object]]] = {}
    grid_to_tune: Mapping[str, Sequence[object]] = {}
    local_scaling: int = 0
    title: str = ""
    formula: str = ""
    _legend: ClassVar[str] = ""
    """What a built-in formula's symbols mean. A paper takes none of these three from a base class."""
    _notation: ClassVar[str] = ""
    """The symbols that the formulas of a class and its subclasses share. A paper explains them once."""
    _switches: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """For an option that is true: what it adds to the title, and to the legend."""
    citation: str = ""
    orders_like: ClassVar[str] = ""
    in_all: ClassVar[bool] = True
    """False for a built-in measure that runs only when it is named."""
    for_auto: ClassVar[bool] = True
    """False for a built-in measure that `auto` passes over, because one that it tries is much like it."""
    _may_round_below_zero: ClassVar[bool] = False  # True where the values come from a user's code or file.
    _is_symmetric: ClassVar[bool] = True  # False for a built-in measure from a query to a document.
    _needs_judgements: ClassVar[bool] = False  # True for a built-in measure that a truth must teach.
    _was_similarity: bool = False  # True where it was a similarity, and has been turned into a distance.
    _arguments: tuple[tuple[object, ...], dict[str, object]] = ((), {})

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        """Learn what the measure needs. It is only ever shown training records."""
        object.__setattr__(self, "fitted_", True)  # A subclass may be a frozen dataclass.
        return self

    def encode(self, records: Records) -> np.ndarray:
        """One row for each record: whatever can be worked out once instead of once a pair."""
        records = as_records(records)
        return kind_of(records).rows(records)

    @abstractmethod
    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The distance between each row of a and each of b, in shape (len(a), len(b)). The rows are `encode`'s."""

    def unsuited(self, records: Records) -> str | None:
        """Why the measure cannot serve these records, if it cannot."""
        kind = kind_of(records)
        cures = [cure for other, cure in kind.could_be if other in self.kinds]
        return None if kind.name in self.kinds else " ".join([f"It does not work on {kind.name}.", *cures])

    def __call__(self, a: ArrayLike | Mapping[str, object], b: ArrayLike | Mapping[str, object]) -> float:
        """The distance between two records, as scikit-learn's `metric=` expects."""
        if self.local_scaling:
            raise InputError(ONLY_SEARCHES)
        named = isinstance(a, Mapping | pd.Series)
        rows = np.asanyarray(self.encode(pd.DataFrame([a, b]) if named else as_records([a, b])))
        return float(self.pairwise(rows[:1], rows[1:])[0, 0])

    # What building it asks.

    def _copy_on_scale(self, scale: str) -> "Measure":
        """A copy that puts a table's numbers on this scale. It is itself if it takes no scale, or names its own."""
        return self

    def _takes_scale(self, records: Records) -> bool:
        """Whether `_copy_on_scale` could change its distances on these records."""
        columns = kind.columns(records).values() if (kind := kind_of(records)).scale else ()
        return any(values.dtype != object for values in columns) and self._copy_on_scale("none") is not self

    def _rescales_columns(self, records: Records) -> bool:
        """Whether it puts a table's columns on one scale, unasked."""
        return False

    def _declared_grid(self, records: Records | None) -> dict[str, Sequence[object]]:
        """Its `param_grid`, for the parameters that were given no value."""
        given = self._given()
        return {name: values for name, values in self.param_grid.items() if name not in given}

    def _as_similarity(self) -> "Measure":
        """Itself, once its values are known to be similarities."""
        return self

    def _adapt_to_dataset(self, records: Records) -> None:
        """Settle, from all of a dataset's records, the form in which it takes them. It learns nothing of them."""

    def _prepare_for_pairs(self, rows: np.ndarray, pairs: float) -> None:
        """Prepare to compute so many distances between rows like these."""

    @property
    def _only_searches(self) -> bool:
        """Whether it needs queries and a collection."""
        return bool(self.local_scaling) or not self._is_symmetric

    @property
    def _has_been_fitted(self) -> bool:
        return any(name.endswith("_") for name in vars(self))

    # What the engine asks.

    def _rough_seconds(self, records: Records) -> float:
        """What one distance takes, guessed from the records' sizes alone, and so the same on every machine."""
        return 1e-8 + 5e-10 * kind_of(records).width(records, encoded=True)

    def _learns(self, records: Records) -> bool:
        """Whether `fit` on such records learns anything that changes the distances. In doubt, True."""
        return self._overrides_fit(Measure.fit)

    def _overrides_fit(self, fit: Callable[..., object]) -> bool:
        """Whether its class has a `fit` other than this one, which is a base class's."""
        return type(self).fit is not fit

    def _affordable(self, records: Records, classes: int) -> bool:
        """Whether `auto` can spare the work of trying it on these training records."""
        return True

    @property
    def _files_digest(self) -> str:
        """A hash of any files that a built-in measure loads."""
        return ""

    @property
    def _identity(self) -> object:
        """What tells it from the other measures that one search may fit on the same records."""
        return type(self).__qualname__, repr(self.get_params())

    @property
    def _low_memory(self) -> bool:
        """Whether `pairwise` needs little memory beyond its result. Broadcasting needs a copy per feature."""
        return False

    @property
    def _power(self) -> float | None:
        """p, if `pairwise` is the L^p distance between the rows."""
        return None

    def _on_side(self, side: Side) -> "Measure":
        """What encodes one side of a search between two sets. It is itself if it treats both alike."""
        return self

    def _blended_by(self, distances: np.ndarray) -> np.ndarray:
        """What its results are blended by, in a search. They grow with likeness."""
        return -distances

    def _triangle(self, rows: np.ndarray) -> np.ndarray:
        """The distances among some rows. Only those above the diagonal are read."""
        return self.pairwise(rows, rows)

    def _screen(self, columns: np.ndarray, k: int) -> Callable[[np.ndarray], np.ndarray] | None:
        """A quicker `pairwise` from rows to these columns, if any. Beyond a row's k nearest, lower bounds will do."""
        return None

    # What scikit-learn and pickle ask.

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        measure = super().__new__(cls)
        vars(measure)["_arguments"] = args, kwargs
        return measure  # type: ignore[no-any-return]

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {name: vars(self).get(name, value) for name, value in self._by_name(defaults=True).items()}

    def set_params(self, **params: object) -> Self:
        """Build the measure again with these parameters changed, so that its constructor checks and uses them.

        A setting that was changed by assignment stays. What the measure has learned is dropped.
        """
        if not params:
            return self
        bound, valid = self._bound(), self.get_params()
        rest = next((each.name for each in bound.signature.parameters.values() if each.kind is each.VAR_KEYWORD), None)
        assigned = {name: value for name, value in self._assigned().items() if name not in params}
        for name, value in ({name: assigned[name] for name in valid if name in assigned} | params).items():
            if name in bound.signature.parameters:
                bound.arguments[name] = value
            elif rest:
                bound.arguments[rest] = bound.arguments.get(rest, {}) | {name: value}
            else:
                raise InputError(f"{type(self).__name__} has no option {name}. It has: {listing(valid) or 'none'}.")
        rebuilt = type(self)(*bound.args, **bound.kwargs)
        self.__dict__.clear()
        self.__dict__.update(vars(rebuilt) | assigned)
        return self

    def _given(self) -> set[str]:
        """The names that were given a value: in the constructor, by `set_params` or by assignment."""
        return {*self._by_name(defaults=False), *self._assigned()}

    def _by_name(self, defaults: bool) -> dict[str, object]:
        """The constructor's arguments that have a name, with or without those that were left at their default."""
        bound = self._bound()
        if defaults:
            bound.apply_defaults()
        named: dict[str, object] = {}
        for name, value in bound.arguments.items():
            if bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
                named |= value
            elif bound.signature.parameters[name].kind is not inspect.Parameter.VAR_POSITIONAL:
                named[name] = value
        return named

    def _assigned(self) -> dict[str, object]:
        """The settings that differ from what the constructor makes of its arguments.

        A setting is a parameter, one of Measure's own attributes, or a public number or word that a new instance has
        too. Anything else may have been worked out from the parameters or from records.
        """
        arguments, bound = self._by_name(defaults=True), self._bound()
        fresh = type(self)(*bound.args, **bound.kwargs)
        assigned = {}
        for name, value in vars(self).items():
            original = getattr(fresh, name, None)
            if name in arguments:
                is_setting = original is arguments[name] or isinstance(value, str | Real | np.ndarray | None)
            elif name.startswith("_") or name.endswith("_"):
                is_setting = False
            else:
                is_setting = name in vars(Measure) or (original is not None and isinstance(value, str | Real))
            if is_setting and not _equal(value, original):
                assigned[name] = value
        return assigned

    @classmethod
    def _signature(cls) -> inspect.Signature:
        return inspect.Signature() if cls.__init__ is object.__init__ else inspect.signature(cls.__init__.__get__(cls))

    def _bound(self) -> inspect.BoundArguments:
        """What the constructor was called with."""
        return self._signature().bind_partial(*self._arguments[0], **self._arguments[1])

    def __sklearn_clone__(self) -> Self:
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self.get_params().items())})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[object, ...]:
        """Classes and functions from a user's file travel by value, since another process cannot import them."""
        return _allocate, (picklable(type(self)),), pickles.stamped(self.__getstate__())

    def __getstate__(self) -> dict[str, object]:
        arguments = (
            tuple(map(picklable, self._arguments[0])),
            {k: picklable(v) for k, v in self._arguments[1].items()},
        )
        return {name: picklable(value) for name, value in vars(self).items()} | {"_arguments": arguments}

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(pickles.migrated(self, state))

    def __copy__(self) -> Self:
        copied = object.__new__(type(self))
        copied.__dict__.update(vars(self))
        return copied


def _equal(a: object, b: object) -> bool:
    try:
        return a is b or bool(np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b)  # type: ignore[arg-type]
    except ValueError:  # Such as two lists of arrays.
        return False


def _allocate(cls: type[Measure]) -> Measure:
    return object.__new__(cls)


if not TYPE_CHECKING:
    __getattr__ = pickles.older_constructor


@dataclass(frozen=True)
class ByValue:
    """Unpickles, and copies, as the thing that it holds."""

    thing: object

    def __reduce__(self) -> tuple[Callable[[bytes], object], tuple[bytes]]:
        return pickle.loads, (cloudpickle.dumps(self.thing),)

    def __deepcopy__(self, memo: dict[int, object]) -> object:
        return copy.deepcopy(self.thing, memo)


def picklable(value: object) -> object:
    """What plain pickle would store by a name that another process may not know is stored by value."""
    by_name = callable(value) or type(value).__module__.startswith("_simlab_")
    return ByValue(value) if by_name and not (inspect.ismethod(value) or isinstance(value, Measure)) else value
