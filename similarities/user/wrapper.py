"""A measure around another, as for a similarity, or for one that is made symmetric."""

import copy
from collections.abc import Sequence
from typing import Self

import numpy as np

from simlab.data.kinds.kind import Records
from simlab.similarities.measure import Measure, Side


class Wrapper(Measure):
    """A measure that changes another's values, and leaves all else to it."""

    _may_round_below_zero = True

    def __init__(self, inner: Measure) -> None:
        self.inner = inner
        self.__dict__.update(self._passed_on())

    def _passed_on(self) -> dict[str, object]:
        names = "uses_labels", "needs_classes", "grid_to_tune", "local_scaling", "citation", "_was_similarity"
        return {name: getattr(self.inner, name) for name in names}

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return self.inner.get_params()

    def set_params(self, **params: object) -> Self:
        before = self._passed_on()
        self.inner.set_params(**params)
        self.__dict__.update({name: value for name, value in self._passed_on().items() if value is not before[name]})
        return self

    def unsuited(self, records: Records) -> str | None:
        return self.inner.unsuited(records)

    def _copy_on_scale(self, scale: str) -> Measure:
        if (inner := self.inner._copy_on_scale(scale)) is self.inner:
            return self
        return type(self)(**self._by_name(defaults=False) | {"inner": inner})  # type: ignore[arg-type]

    def _on_side(self, side: Side) -> Measure:
        if (inner := self.inner._on_side(side)) is self.inner:
            return self
        sided = copy.copy(self)
        sided.inner = inner
        return sided

    def _takes_scale(self, records: Records) -> bool:
        return self.inner._takes_scale(records)

    def _rescales_columns(self, records: Records) -> bool:
        return self.inner._rescales_columns(records)

    def _declared_grid(self, records: Records | None) -> dict[str, Sequence[object]]:
        return self.inner._declared_grid(records)

    def _adapt_to_dataset(self, records: Records) -> None:
        self.inner._adapt_to_dataset(records)

    def _prepare_for_pairs(self, rows: np.ndarray, pairs: float) -> None:
        self.inner._prepare_for_pairs(rows, pairs)

    @property
    def _has_been_fitted(self) -> bool:
        return self.inner._has_been_fitted

    @property
    def _low_memory(self) -> bool:
        return self.inner._low_memory

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        self.inner.fit(records, labels)
        return self

    def _learns(self, records: Records) -> bool:
        return self._overrides_fit(Wrapper.fit) or self.inner._learns(records)

    def encode(self, records: Records) -> np.ndarray:
        return self.inner.encode(copy.copy(records))


def unwrapped(measure: Measure) -> Measure:
    return unwrapped(measure.inner) if isinstance(measure, Wrapper) else measure
