"""The shapes that most measures have: an encoding of each column, and a distance on a compiled kernel."""

import copy
import inspect
import warnings
from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import ClassVar, Self

import numpy as np

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.lib import InputError, unknown
from simlab.similarities.encoding import SCALES, Encoded, Encoding, has_categories, has_gaps, has_numbers, one_hot
from simlab.similarities.engine import kernels, sparse, terms
from simlab.similarities.measure import Measure


class Compiled(Measure):
    """A measure whose distances come from one of the engine's kernels."""

    encoding_: Encoding | None = None
    """Set by a `fit` that learns how to turn each column into numbers."""

    @abstractmethod
    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray: ...

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if isinstance(self.encoding_, Encoding) and not (isinstance(a, Encoded) and isinstance(b, Encoded)):
            warnings.warn(
                "pairwise takes the rows that encode gives, and these did not come from it. "
                "For the distances between records, call simlab.distances(X, Y, measure).",
                stacklevel=2,
            )
        return self._kernel(np.asarray(a), np.asarray(b))

    @property
    def _low_memory(self) -> bool:
        return type(self).pairwise is Compiled.pairwise


class Norm(Compiled):
    """An encoding followed by the L^p distance, on compiled kernels. A subclass gives `p` and `encode`.

    Attributes:
        p: The power: 1 for Manhattan, 2 for Euclidean, 0 to count the coordinates that differ.

    Examples:
        >>> import numpy as np, simlab
        >>> class Roots(simlab.Norm):
        ...     p = 1
        ...     def encode(self, records):
        ...         return np.sqrt(super().encode(records))
        >>> Roots()([0, 0], [4, 9])
        5.0
    """

    p: float = 2

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if sparse.is_sparse(a):
            return np.asarray(sparse.powers(a, b, self.p) ** (1 / self.p))
        return kernels.minkowski(a, b, self.p)

    @property
    def _power(self) -> float | None:
        return self.p if self._low_memory else None


class ByColumn(Compiled):
    """A measure whose `fit` learns how to encode each column of a table."""

    kinds = ("tables", "vectors")

    def encode(self, records: Records) -> np.ndarray:
        if self.encoding_ is None:
            raise ValueError(f"{self!r} learns from a table first. Call its fit(records, labels).")
        return self.encoding_(as_records(records)).view(Encoded)

    def _rescales_columns(self, records: Records) -> bool:
        return True


class Geometric(Compiled):
    """A measure on points.

    A table's categories are one-hot encoded, and its numbers standardised unless `scale` says otherwise. A missing
    number takes the training mean. A bare array is taken as it is unless `scale` is given. Other kinds take no scale.
    """

    kinds: ClassVar[Collection[str]] = ("tables", "images", "vectors", "series")
    usual_scale: ClassVar[str | None] = None
    """The scale where none is given, if not that of the records' kind."""

    def __init__(self, scale: str | None = None) -> None:
        if scale is not None and scale not in SCALES:
            raise unknown("scale", str(scale), SCALES)
        self.scale = scale

    def unsuited(self, records: Records) -> str | None:
        kind = kind_of(records)
        scale = getattr(self, "scale", None)  # A user's subclass may have none, or a number of that name.
        if isinstance(scale, str) and scale in SCALES and scale != "none" and not kind.scale:
            return f"Its scale is for a table's columns, and these records are {kind.name}. Leave that option out."
        return super().unsuited(records) or (None if kind.is_sparse else kind.why_no_vectors(records))

    def _copy_on_scale(self, scale: str) -> Measure:
        return copy.deepcopy(self).set_params(scale=scale) if getattr(self, "scale", "") is None else self

    def _rescales_columns(self, records: Records) -> bool:
        return self._scale_to_learn(records) not in (None, "none")

    def _declared_grid(self, records: Records | None) -> dict[str, Sequence[object]]:
        """Without `scale`, for records of a kind that is never rescaled, and for a table of categories."""
        grid = super()._declared_grid(records)
        if records is not None and not (kind_of(records).scale and has_numbers(records)):
            grid.pop("scale", None)
        return grid

    def _too_narrow(self, records: Records) -> str | None:
        """For a measure that compares a record's values with each other."""
        return "It needs two or more columns." if kind_of(records).width(records, encoded=True) < 2 else None

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        scale = self._scale_to_learn(records)
        self.encoding_ = Encoding.learn(records, SCALES[scale], one_hot) if scale else None
        return self

    def _scale_to_learn(self, records: Records) -> str | None:
        """The scale of the encoding that such records need, or None if they are taken as they are."""
        kind = kind_of(as_records(records))
        scale = (self.scale or self.usual_scale or kind.scale) if kind.scale else "none"
        return scale if kind.has_columns or scale != "none" else None

    def _learns(self, records: Records) -> bool:
        return self._overrides_fit(Geometric.fit) or self._learns_encoding(records)

    def _learns_encoding(self, records: Records) -> bool:
        scale = self._scale_to_learn(records)
        return scale is not None and (scale != "none" or has_gaps(records) or has_categories(records))

    def encode(self, records: Records) -> np.ndarray:
        rows = self._prepared(self._points(records))
        return rows if self.encoding_ is None else rows.view(Encoded)

    def _points(self, records: Records) -> np.ndarray:
        records = as_records(records)
        if self.encoding_ is not None:
            return self.encoding_(records)
        kind = kind_of(records)
        if getattr(self, "scale", None) not in (None, "none") and kind.scale and not self._has_been_fitted:
            raise InputError(f"It learns the scale {self.scale} from records. Call its fit first.")
        return kind.entries(records) if kind.is_sparse and kind.name in self.kinds else kind.vectors(records)

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        """Whatever the distance can work out once for each point."""
        return points


class Summed(Geometric):
    """A term for each coordinate, summed, on a compiled kernel. A subclass gives `term`, and `finish` if it needs to.

    Records become points as they do for `euclidean`, so a table's numbers are standardised unless `scale` says
    otherwise. numba compiles the term on first use, with the values that any global variables in it have then.

    Parameters:
        scale: "standard", "range", "rank" or "none".

    Examples:
        >>> import simlab
        >>> class Capped(simlab.Summed):
        ...     @staticmethod
        ...     def term(x, y):
        ...         return min(abs(x - y), 1.0)
        >>> Capped()([0, 0], [0.5, 9])
        1.5
    """

    @staticmethod
    def term(x: float, y: float) -> float | tuple[float, float]:
        """What one coordinate adds to the sum. With two numbers there are two sums."""
        raise InputError("A subclass of simlab.Summed needs a static method term(x, y).")

    def finish(self, total: np.ndarray, divisor: np.ndarray | None = None) -> np.ndarray:
        """The distances, from an array of each sum. By default the sum itself, or the ratio of two with 0/0 as 0."""
        with np.errstate(divide="ignore"):
            return total if divisor is None else total / np.where(total == 0, 1, divisor)

    def encode(self, records: Records) -> np.ndarray:
        rows = super().encode(records)
        if not np.isfinite(rows).all():  # A comparison in the term could hide it.
            raise InputError("These records have missing or infinite values. Fill them in, or pass a DataFrame.")
        return rows

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if len(inspect.signature(type(self).term).parameters) != 2:
            raise InputError(f"{type(self).__name__}.term must be a static method of two numbers, term(x, y).")
        return terms.summed(a, b, type(self).term, self.finish)
