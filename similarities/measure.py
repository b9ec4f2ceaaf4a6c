"""The contract of a distance measure."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, Self, SupportsIndex

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simlab.data.kinds import KINDS
from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.lib import InputError
from simlab.similarities import pickles
from simlab.similarities.parameters import Parameterised
from simlab.similarities.pickles import picklable

ONLY_SEARCHES = "This measure needs queries and a collection. Use simlab.nearest or simlab.link."
NEEDS_JUDGEMENTS = "It learns from --ratings, --triplets or --reference."
Side = Literal["query", "document"]


class Measure(Parameterised, ABC):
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
    _fitted_on: str = ""  # A hash of the records, in a copy that may be fitted on others than its sample's.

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
        """What tells it from the other measures that are fitted in one sample."""
        return type(self).__qualname__, repr(self.get_params()), self._fitted_on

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

    @classmethod
    def _is_setting(cls, name: str) -> bool:
        return name in vars(Measure)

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


def _allocate(cls: type[Measure]) -> Measure:
    return object.__new__(cls)


if not TYPE_CHECKING:
    __getattr__ = pickles.older_constructor
