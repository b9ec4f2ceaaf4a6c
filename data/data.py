"""A dataset in memory."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Kind, Records, kind_of
from simlab.data.schema import Schema
from simlab.lib import InputError, listing


@dataclass(frozen=True, eq=False)
class Strata:
    """What samples keep in proportion, and figures colour by: the classes, or a quantity's quartiles."""

    names: np.ndarray
    codes: np.ndarray
    """Each record's stratum, as its place among the names."""

    @classmethod
    def of(cls, names: np.ndarray) -> "Strata":
        """From the name of each record's stratum."""
        return cls(*np.unique(names, return_inverse=True))

    @classmethod
    def one(cls, n: int) -> "Strata":
        """Records without labels are all in one stratum."""
        return cls(np.array(["all"]), np.zeros(n, int))

    @property
    def by_record(self) -> np.ndarray:
        return np.asarray(self.names[self.codes])


@dataclass(frozen=True, eq=False, kw_only=True)
class Data:
    """Records, with any labels. A fixed test set follows the training records, and a collection its queries."""

    records: Records
    ids: np.ndarray
    """Each record's position in its file, from 0."""
    strata: Strata
    labels: np.ndarray | None = None
    """Each record's class or, if `continuous`, its value."""
    test_start: int | None = None
    name: str = "DATA"
    family: str | None = None
    """Either mnist or adult, for files in the format of the original study's datasets, whose sizes then apply."""
    notes: tuple[str, ...] = ()
    """What the reader changed, left out or doubts."""
    cautions: tuple[str, ...] = ()
    """What could make an answer on these records misleading."""
    groups: np.ndarray | None = None
    """For each record, a number from 0 that it shares with those that must stay on its side of a split."""
    grouped_by: str | None = None
    """The column that the groups come from. Without one, they are copies."""
    found_groups: str = ""
    """What else the groups join, as in "Stretches of consecutive records"."""
    copies_by: str = ""
    """The title of the measure that showed near copies."""
    barred: np.ndarray | None = None
    """Marks the records of a given training set that must not train, since the test set overlaps them."""
    sealed: np.ndarray | None = None
    """In a final study, it marks the sealed records. They are scored, and the others train."""
    label: str | None = None
    """The column that the labels come from."""
    units: dict[str, str] = field(default_factory=dict)
    """The columns whose numbers are days: since 1970 for a "date", and since midnight or a start for a "time"."""
    names: np.ndarray | None = None
    """Each record's own id, as text, where a column that is not measured gives one."""
    names_are_ids: bool = True
    """False where that column is not called an id, and so may hold people's names, say."""
    lines: np.ndarray | None = None
    """The line of its file, from 1, on which each record starts."""
    continuous: bool = False
    dropped: tuple[str, ...] = ()
    """The records that were left out, as in "2 records without a label"."""
    dropped_names: tuple[str, ...] = ()
    """The ids of records that were left out for what they hold. Another file may still have them."""
    given: tuple[int, ...] = ()
    """The number of records in each file, before any were dropped."""
    unused: tuple[str, ...] = ()
    """The columns of its file that are not measured, other than the label, the groups and the times."""
    faults: tuple[tuple[str, str], ...] = ()
    """Those that were left out for what they hold, each with its fault, such as "constant"."""
    unmeasured: pd.DataFrame | None = None
    """The unused columns and any of a file of labels, as read, until they are searched for subjects and times."""
    times: np.ndarray | None = None
    """If the records are in time: a number for each that grows with it."""
    timed_by: str | None = None
    """The column that the times come from. Without one, they are the rows' order."""
    moments: np.ndarray | None = None
    """Each record's date or time as text, where a column gives it."""
    time_gap: int = 0
    """The records that are left out between those that train and those that are scored."""
    sequences: dict[str, np.ndarray] = field(default_factory=dict)
    """The orders that could be one of time, where the user has not said: the rows', and that of any counter."""
    ordered_by: str = ""
    """The column, or "row", by which the records were found to depend on their neighbours."""
    leaks: tuple[str, ...] = ()
    """The columns that were left out since they recode the truth."""
    schemas: tuple[Schema, ...] = ()
    """If the records came from a table: how. In a search, a collection has a second one."""
    indices: range | None = None
    """Where its file numbers the features: their numbers."""
    has_named_columns: bool = False
    """Whether it is a table whose columns the user can name, and not an array or pixels."""

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def of(cls, *sets: Records) -> "Data":
        """One or two sets of records without labels, as they are."""
        ids = np.concatenate([np.arange(len(each)) for each in sets])
        records, test_start = (np.concatenate(sets), len(sets[0])) if len(sets) > 1 else (sets[0], None)
        return cls(records=records, ids=ids, strata=Strata.one(len(ids)), test_start=test_start)

    @property
    def known_labels(self) -> np.ndarray:
        """For code that only studies with labels reach."""
        assert self.labels is not None
        return self.labels

    def labels_of(self, rows: np.ndarray) -> np.ndarray | None:
        """As a measure's `fit` gets them."""
        return None if self.labels is None else self.labels[rows]

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.records)

    @property
    def pools(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that may be drawn for training, and those that may be drawn for testing."""
        rows = np.arange(len(self))
        train, test = rows[: self.test_start], rows[self.test_start :]
        if self.sealed is not None:
            train, test = rows[~self.sealed], rows[self.sealed]
        return train if self.barred is None else train[~self.barred[train]], test

    @property
    def has_test_set(self) -> bool:
        """Whether the records to score are fixed: those of a second file, or the sealed ones."""
        return self.test_start is not None or self.sealed is not None

    @property
    def numbers(self) -> np.ndarray:
        """Each record's position, counted on through a second file."""
        in_second = np.arange(len(self)) >= (self.test_start or len(self))
        return np.where(in_second, self.ids + sum(self.given[:1]), self.ids)

    @cached_property
    def copies(self) -> np.ndarray:
        """For each record, a number from 0 that only its exact copies share."""
        return np.asarray(pd.factorize(self.kind.hashes(self.records))[0])

    @cached_property
    def digest(self) -> str:
        """A hash of everything here that can change a result."""
        layout, values = self.kind.content(self.records)
        values += self.groups.tobytes() if self.grouped_by and self.groups is not None else b""
        values += self.known_labels.tobytes() if self.continuous else b""
        values += b"" if self.times is None else self.times.tobytes() + str(self.time_gap).encode()
        heading = repr((layout, self.test_start, self.strata.by_record.tolist()))
        return hashlib.sha256(heading.encode() + values).hexdigest()

    @property
    def contents(self) -> str:
        """A hash of the records with their labels, whatever their order and the names of the columns."""
        labels = pd.util.hash_array(self.known_labels.astype(str).astype(object))
        records = pd.util.hash_array(np.asarray(self.kind.hashes(self.records)))
        return hashlib.sha256(np.sort(records ^ labels).tobytes()).hexdigest()

    def noted(self, *notes: str) -> "Data":
        return replace(self, notes=(*self.notes, *notes))

    def dropping(self, lost: str) -> "Data":
        """With a record that `lost`, such as "2 records without a label", was left out."""
        return replace(self, dropped=(*self.dropped, lost))

    def unreadable(self) -> InputError:
        """The error for where no record may be dropped."""
        return InputError(f"Some records cannot be read: {listing(self.dropped)}. Correct them, or take them out.")

    def without_column(self, name: str) -> "Data":
        """With a column that now gives the groups or the times no longer measured, unless it is the only one."""
        records, units = self.records, {column: unit for column, unit in self.units.items() if column != name}
        if isinstance(records, pd.DataFrame) and list(records.columns) == [name]:
            return self
        records = records.drop(columns=name, errors="ignore") if isinstance(records, pd.DataFrame) else records
        return replace(self, records=records, units=units, unused=tuple(it for it in self.unused if it != name))

    def take(self, rows: np.ndarray) -> Records:
        """A copy of some records, as a measure gets them."""
        return self.kind.floats(self.kind.select(self.records, rows))

    def subset(self, rows: np.ndarray) -> "Data":
        """Some of the records, whose strata and groups keep their numbers."""
        by_record = self.groups, self.names, self.lines, self.times, self.moments, self.barred, self.sealed
        groups, names, lines, times, moments, barred, sealed = (None if it is None else it[rows] for it in by_record)
        return replace(
            self,
            records=self.kind.select(self.records, rows),
            labels=self.labels_of(rows),
            ids=self.ids[rows],
            strata=Strata(self.strata.names, self.strata.codes[rows]),
            test_start=self.test_start and int((rows < self.test_start).sum()),
            groups=groups,
            names=names,
            lines=lines,
            times=times,
            moments=moments,
            barred=barred,
            sealed=sealed,
            sequences={name: each[rows] for name, each in self.sequences.items()},
        )

    def only(self, rows: np.ndarray, why: str = "") -> "Data":
        """The dataset with just these rows, in their order. Unlike a subset, it can be studied in its own right."""
        part = self.subset(rows)
        strata = Strata.of(part.strata.by_record)
        if len(strata.names) < min(2, len(self.strata.names)) or part.test_start in (0, len(rows)):
            raise InputError(f"{why} Too few records are left. Check the ids.".strip())
        return replace(part, strata=strata, groups=None if part.groups is None else pd.factorize(part.groups)[0])

    @cached_property
    def shown(self) -> Records:
        """The records as a person should see them, with dates and times as such."""
        if not self.units:
            return self.records
        table = pd.DataFrame(self.records).copy()
        for name, unit in self.units.items():
            seconds = (table[name].to_numpy() * 86_400).round()
            table[name] = seconds.astype("datetime64[s]" if unit == "date" else "timedelta64[s]")
        return table

    def record_name(self, row: int) -> str:
        return self.record_number(row) + ("" if self.names is None else f" ({self.names[row]})")

    def record_id(self, row: int) -> str:
        """Its name in a results file."""
        return self.record_name(row) if self.names_are_ids else self.record_number(row)

    def record_number(self, row: int) -> str:
        in_test_set = self.test_start is not None and row >= self.test_start
        return f"{'test ' if in_test_set else ''}record {self.ids[row]}"
