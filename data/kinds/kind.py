"""The contract of a kind of record, and how the kind of some records is found."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import ClassVar, TypeAlias

import joblib
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse

from simlab.data.kinds import KINDS
from simlab.lib import InputError, Skip

Records: TypeAlias = np.ndarray | pd.DataFrame
"""A table, an array of numbers with a record along its first axis, or a flat array of objects."""


class Kind(ABC):
    """All that depends on what a record is. The methods here serve a flat array of any Python objects."""

    name: ClassVar[str]
    could_be: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Other kinds that such records may be meant as, each with how to say so."""
    has_columns: ClassVar[bool] = False
    """Whether a record is a row of named numbers and categories."""
    scale: ClassVar[str | None] = None
    """How measures on vectors rescale each coordinate unless told otherwise. With None they never do."""
    in_one_column: ClassVar[bool] = False
    """Whether a record fits in one cell of a table."""
    is_sparse: ClassVar[bool] = False
    """Whether a record is a point with few coordinates that are not 0, which `entries` gives."""

    @abstractmethod
    def holds(self, records: Records) -> bool:
        """Whether these records are of this kind."""

    def gathered(self, given: object) -> Records:
        """Whatever a user holds records in, where they say that the records are of this kind."""
        return as_records(given)

    def adopted(self, records: Records) -> Records:
        """Records in some other form, which the user says are of this kind."""
        if not self.holds(records):
            raise InputError(f"The records are {kind_of(records).name}, and cannot be read as {self.name}.")
        return records

    def fills(self, column: pd.Series) -> bool:
        """Whether a table's column plainly holds a record in each cell."""
        return False

    def form_of(self, column: pd.Series) -> str | None:
        """How a column writes its records, if there are several ways."""
        return None

    def from_cells(self, column: pd.Series, form: str | None = None) -> Records:
        """The records in a column, whose index names them in an error. New ones are given the dataset's `form`."""
        return self.validated(column.to_numpy())

    def notices(self, records: Records, declared: bool) -> list[str]:
        """What a user should know about how they are taken. `declared` is whether the user named the kind."""
        return []

    def validated(self, records: Records) -> Records:
        """The records as a dataset keeps them, or an InputError that names the one at fault."""
        return records

    def select(self, records: Records, rows: np.ndarray) -> Records:
        """A copy of some records, as a dataset keeps them."""
        return np.take(np.asarray(records), rows, axis=0)

    def floats(self, records: Records) -> Records:
        """The records as a measure's `fit` and `encode` get them: numbers that a dataset keeps small become floats."""
        return records

    def rows(self, records: Records) -> np.ndarray:
        """One row for each record, as a user's function gets it."""
        return np.asarray(records)

    def vectors(self, records: Records) -> np.ndarray:
        """The records as floats of shape (n, features)."""
        raise Skip(self.why_no_vectors(records))

    def entries(self, records: Records) -> np.ndarray:
        """The records as a flat array of Entries."""
        raise Skip(f"It needs sets or sparse rows, and these records are {self.name}.")

    def features(self, records: Records) -> int:
        """What scikit-learn calls the number of features."""
        return records.size // len(records)

    def why_no_vectors(self, records: Records) -> str | None:
        return f"It needs vectors of numbers, and these records are {self.name}."

    def columns(self, records: Records) -> dict[Hashable, np.ndarray]:
        """Each column by name: numbers as floats with NaN if missing, categories as objects with "" if missing."""
        return dict(enumerate(self.vectors(records).T))

    def levels(self, records: Records) -> dict[Hashable, list[Hashable]]:
        """For each column of ordered categories, their order."""
        return {}

    def hashes(self, records: Records) -> np.ndarray:
        """A value for each record that only its exact copies share."""
        return np.array([joblib.hash(record) for record in np.asarray(records)])

    def content(self, records: Records) -> tuple[str, bytes]:
        """The records' layout and their values. Equal records give the same in every process."""
        return self.name, self.hashes(records).tobytes()

    def width(self, records: Records, encoded: bool = False) -> int:
        """About how many numbers a record takes in memory, as it is or once a measure has encoded it."""
        return 1

    def edge_cases(self, records: Records) -> list[int]:
        """The places of the records that are likeliest to trip a measure."""
        return []

    def headline(self, records: Records) -> str:
        """What the records are, as in "28 × 28 pixels"."""
        return self.name

    def outline(self, records: Records) -> list[str]:
        """What a results file keeps of the details, with none of the records' contents."""
        return []

    def details(self, records: Records) -> list[str]:
        """Lines that let a user see whether the records were read rightly."""
        return []

    def sketch(self, records: Records) -> list[str]:
        """The first record, in lines of text."""
        return [repr(np.asarray(records)[0])[:200]]

    def describe_input(self, records: Records, to_function: bool) -> str:
        """What a user's function or class gets, for when it fails."""
        return f"{self.name}, {'one at a time' if to_function else 'in an array'}"


@cache
def _built(path: str) -> Kind:
    kind: Kind = resolve_name(path)()
    return kind


def kind_named(name: str) -> Kind:
    return _built(KINDS[name])


def declared_as(name: str) -> np.dtype[np.object_]:
    """The type of an array of objects that stay of one kind, whatever they look like."""
    return np.dtype(object, metadata={"kind": name})


def kind_of(records: Records) -> Kind:
    if isinstance(records, np.ndarray) and (marks := records.dtype.metadata) and "kind" in marks:
        return kind_named(marks["kind"])
    for kind in map(_built, reversed(KINDS.values())):
        if kind.holds(records):
            return kind
    raise InputError(
        f"The records are {np.asarray(records).dtype} of shape {records.shape}. Give numbers, as vectors "
        "(n, features) or images (n, height, width), with a last axis of 3 for colour."
    )


def as_records(given: object) -> Records:
    """Whatever a user holds records in, as one of the forms that the kinds know."""
    if isinstance(given, np.ndarray | pd.DataFrame):
        return given
    if issparse(given):
        matrix = csr_array(given)
        return np.fromiter((matrix[i : i + 1] for i in range(matrix.shape[0])), object)
    # numpy would pad every string to the longest, and turn NaN among them into "nan".
    if isinstance(given, list | tuple) and any(isinstance(each, str) or issparse(each) for each in given[:100]):
        return np.fromiter(given, object)
    if isinstance(given, Iterable) and not (hasattr(given, "__array__") or isinstance(given, str | Mapping)):
        given = items = list(given)
        if not all(map(_is_plain, items)):  # numpy would look inside whatever has a length, such as a graph.
            return np.fromiter(items, object)
    try:
        return np.asarray(given)
    except ValueError:  # The records differ in shape.
        assert isinstance(given, Iterable)
        return np.fromiter(given, object)


def lengths(records: Records) -> np.ndarray:
    return np.fromiter(map(len, np.asarray(records)), int)


def span(numbers: ArrayLike) -> str:
    """'3 to 1,200', or '3' if all are equal."""
    least, most = np.min(numbers), np.max(numbers)
    return f"{least:,}" if least == most else f"{least:,} to {most:,}"


def _is_plain(item: object) -> bool:
    """Whether it is a single value, an array, or a list or tuple that starts and ends with such."""
    if isinstance(item, list | tuple):
        return all(map(_is_plain, [*item[:1], *item[-1:]]))
    return pd.api.types.is_scalar(item) or isinstance(item, range) or hasattr(item, "__array__")
