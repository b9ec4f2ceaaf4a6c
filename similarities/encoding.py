"""Turning a table's columns into numbers, by what was learned from the training records."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.similarities.engine.resources import require_memory

Coder: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""Maps a column's n values to n numbers, or to n rows of numbers."""
MOST_CLASSES, SLICES = 30, 8


@dataclass(frozen=True)
class Rescale:
    """(x − origin) / unit, with `fill` in place of a missing x."""

    fill: float
    origin: float = 0.0
    unit: float = 1.0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return (np.where(np.isnan(values), self.fill, values) - self.origin) / (self.unit or 1.0)


@dataclass(frozen=True)
class Ranks:
    """The share of training values below x, counting its equals as half. A missing x is in the middle."""

    values: np.ndarray
    shares: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), 0.5, np.interp(values, self.values, self.shares))


@dataclass(frozen=True)
class KeepingGaps:
    """A coder of numbers under which a missing one stays NaN."""

    coder: Coder

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), np.nan, self.coder(values))


@dataclass(frozen=True)
class Lookup:
    """A row for each category. The last row serves the categories not seen in training."""

    places: Mapping[Hashable, int]
    rows: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        require_memory(len(values) * self.rows[0].nbytes, "Encoding a category", "--drop it", share=0.25)
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        return np.asarray(self.rows[[self.places.get(value, -1) for value in distinct]][codes])


@dataclass(frozen=True)
class Bins:
    """A row for each interval between the edges. The last row serves missing numbers."""

    edges: np.ndarray
    rows: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self.rows[np.where(np.isnan(values), -1, np.searchsorted(self.edges, values))]


def observed(numbers: np.ndarray) -> np.ndarray:
    """The numbers that are not missing, or a lone 0 if all are."""
    present = numbers[~np.isnan(numbers)]
    return present if len(present) else np.zeros(1)


def deviation(numbers: np.ndarray) -> float:
    """The standard deviation, also of numbers whose squares are too large or too small for a float."""
    unit = 2.0 ** (np.frexp(np.abs(numbers).max())[1] - 1)
    return float((numbers / unit).std() * unit)


def places_of(categories: np.ndarray) -> dict[Hashable, int]:
    return {category: place for place, category in enumerate(sorted(set(categories), key=str))}


def one_hot(categories: np.ndarray, layout: Mapping[Hashable, int] | None = None) -> Lookup:
    """A 1 in the category's own place, or in its place in `layout`. Unseen categories are all 0."""
    places = places_of(categories)
    layout = layout or places
    size = 8 * len(places) * len(layout)
    require_memory(size, f"A column of {len(layout):,} categories", "--drop it", share=0.25)
    rows = np.zeros((len(places) + 1, len(layout)))
    for category in places.keys() & layout.keys():
        rows[places[category], layout[category]] = 1
    return Lookup(places, rows)


def numbered_bins(edges: np.ndarray) -> Bins:
    """The number of each interval, from 0, and NaN for a missing value."""
    return Bins(edges, np.r_[np.arange(len(edges) + 1), np.nan])


def is_quantity(labels: np.ndarray | None) -> bool:
    """Whether they are floats with too many values, or with fractions, to be classes."""
    if labels is None or (labels := np.asarray(labels)).dtype.kind != "f":
        return False
    distinct = np.unique(labels)
    return len(distinct) > MOST_CLASSES or (len(distinct) > SLICES and bool((distinct % 1 > 0).any()))


def class_codes(labels: np.ndarray | None) -> np.ndarray:
    """Labels as 0, 1, 2… in order of appearance, so that their names cannot matter. A quantity is cut into slices."""
    if labels is None:
        raise ValueError("This measure learns from labels. Pass them to fit(records, labels).")
    if is_quantity(labels):
        labels = np.searchsorted(np.quantile(labels, np.arange(1, SLICES) / SLICES), labels)
    return pd.factorize(np.asarray(labels), use_na_sentinel=False)[0]


def class_counts(categories: np.ndarray, classes: np.ndarray) -> Lookup:
    """For each category, how many training records of each class have it."""
    places = places_of(categories)
    counts = np.zeros((len(places) + 1, classes.max() + 1))
    np.add.at(counts, (np.array([places[category] for category in categories]), classes), 1)
    return Lookup(places, counts)


def fingerprints(values: np.ndarray) -> np.ndarray:
    """A whole number for each distinct value, seen in training or not, and NaN for a missing category."""
    if values.dtype != object:
        return (pd.util.hash_array(values + 0.0) >> np.uint64(11)).astype(float)  # −0 + 0 is 0.
    codes, distinct = pd.factorize(values)
    # A category is known by its text, in which 1 and 1.0 are the same.
    texts = np.array([str(int(it) if isinstance(it, float) and it.is_integer() else it) for it in distinct], object)
    numbers = (pd.util.hash_array(texts, categorize=False) >> np.uint64(11)).astype(float)
    return np.asarray(np.where(texts == "", np.nan, numbers)[codes])


def table_columns(records: Records) -> dict[Hashable, np.ndarray]:
    records = as_records(records)
    return kind_of(records).columns(records)


def has_gaps(records: Records) -> bool:
    """Whether a table lacks any number."""
    return any(values.dtype != object and np.isnan(values).any() for values in table_columns(records).values())


def has_numbers(records: Records) -> bool:
    return any(values.dtype != object for values in table_columns(records).values())


def has_categories(records: Records) -> bool:
    return any(values.dtype == object for values in table_columns(records).values())


def _standard(values: np.ndarray) -> Coder:
    values = observed(values)
    # The deviation of a constant is rounding noise.
    return Rescale(values.mean(), values.mean(), deviation(values)) if np.ptp(values) else Rescale(values.mean())


def _range(values: np.ndarray) -> Coder:
    values = observed(values)
    return Rescale(values.mean(), values.min(), np.ptp(values))


def _rank(values: np.ndarray) -> Coder:
    distinct, counts = np.unique(observed(values), return_counts=True)
    return Ranks(distinct, (counts.cumsum() - counts / 2) / counts.sum())


SCALES: dict[str, Callable[[np.ndarray], Coder]] = {
    "standard": _standard,
    "range": _range,
    "rank": _rank,
    "none": lambda values: Rescale(observed(values).mean()),
}
"""The ways to put a column of numbers on a scale, from its training values."""


class Encoded(np.ndarray):
    """Marks rows as encoded, so that `pairwise` can warn of records that were handed to it directly."""


@dataclass(frozen=True)
class Encoding:
    """One coder for each column of a table."""

    coders: Mapping[Hashable, Coder]
    categorical: frozenset[Hashable]

    @classmethod
    def learn(
        cls, records: Records, number: Callable[[np.ndarray], Coder], category: Callable[[np.ndarray], Coder]
    ) -> "Encoding":
        columns = table_columns(records)
        categorical = frozenset(name for name, values in columns.items() if values.dtype == object)
        coders = {name: (category if name in categorical else number)(values) for name, values in columns.items()}
        return cls(coders, categorical)

    def __call__(self, records: Records) -> np.ndarray:
        """The coded columns side by side."""
        return np.column_stack(self.columns(records))

    @property
    def one_hot_places(self) -> np.ndarray:
        """Which coordinates stand for categories."""
        widths = [it.rows[0].size if isinstance(it, Lookup | Bins) else 1 for it in self.coders.values()]
        return np.repeat([name in self.categorical for name in self.coders], widths)

    def columns(self, records: Records) -> list[np.ndarray]:
        """The coded columns. They are found by name where they have names, and else by position."""
        columns = table_columns(records)
        if not all(name in columns for name in self.coders):
            if len(columns) != len(self.coders) or all(isinstance(name, str) for name in columns):
                raise ValueError(f"The measure was fitted on the columns {list(self.coders)}, not {list(columns)}.")
            columns = dict(zip(self.coders, columns.values(), strict=True))
        return [coder(_retyped(columns[name], name in self.categorical, name)) for name, coder in self.coders.items()]


def _retyped(values: np.ndarray, categorical: bool, name: Hashable) -> np.ndarray:
    """A column in its fitted type. A few records, all missing a value, cannot show which that is."""
    if categorical == (values.dtype == object):
        return values
    if categorical:
        return np.where(np.isnan(values), "", values.astype(object))
    try:
        return np.where(values == "", np.nan, values).astype(float)
    except ValueError as error:
        raise ValueError(
            f"Column {name!r} held numbers when fitted ({error}). Read new records with simlab.load_new."
        ) from error
