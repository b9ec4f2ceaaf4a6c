"""What the user said about a dataset, and the NAME:key=value form in which datasets and measures take options."""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from simlab.lib import InputError

ROW_NUMBERS = {"row0": 0, "row1": 1}
"""What `id=` takes in place of a column, each with the number of the first row."""
DATE_ORDERS = "day-first", "month-first", "year-first"


@dataclass(frozen=True, eq=False)
class InMemory:
    """What a program gave in place of a file of judgements, or of a collection."""

    setting: str
    rows: object

    def __str__(self) -> str:
        return f"<{self.setting}>"


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read one dataset. The settings of these names describe each."""

    label: str | None = None
    label_file: str | None = None
    transpose: bool = False
    group: str | None = None
    test: str | None = None
    time: str | None = None
    time_gap: int = 0
    drop: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    complete: bool = False
    header: bool = True
    missing: tuple[str, ...] = ()
    kind: str | None = None
    column: str | None = None
    shape: str | None = None
    encoding: str = "utf-8-sig"
    decimal: str | None = None
    dates: str | None = None
    id: str | None = None
    """The column that names the records, or one of ROW_NUMBERS."""
    header_row: Callable[[list[list[str]]], int | None] | None = None
    """For a side file: which of its first rows is the header, if any. Without one, rows may differ in length."""
    labelled: bool = True
    """Whether the truth is a label of each record. If not, a column of labels is left out."""
    every_row: bool = False
    """Whether a row of totals or of units is kept like any other."""
    as_written: bool = False
    """Whether cells keep what is otherwise tidied as they are read, such as spaces at their start and R's NA."""
    indices: range | None = None
    """For new records in a format that numbers its features: the numbers that the dataset has."""
    finds_groups: bool = False
    """Whether subjects are looked for although there are no labels."""
    finds_time: bool = True
    """False where the study does not score held-out records at random, and so has no use for an order in time."""
    continuous: bool = False
    """Whether the label is a quantity, as the study's score decides."""
    ids: frozenset[str] = frozenset()
    """The ids of the study's matrices. The column that holds them names the records."""
    row_numbers: frozenset[str] = frozenset()
    """The ids of matrices that may only count their rows, as R and pandas write when they have no others."""
    as_text: bool | None = None
    """Whether the measures want a record's fields as one text, where that is open. With None, the table decides."""
    bare_arrays: bool = False
    """Whether an array of numbers stays as it is. Otherwise it becomes a table, which most measures standardise."""
    features: bool = True
    """False if matrices give all the distances, so that ids and labels suffice."""
    shared: frozenset[str] = frozenset()
    """The column names that were given for several datasets at once, and so may be absent from this one."""

    @property
    def labels_elsewhere(self) -> bool:
        """Whether the file's header does not name the label."""
        return bool(self.label_file or self.transpose or not self.labelled)

    @property
    def independent(self) -> bool:
        """Whether the user said that no column names subjects, and that there are no near copies."""
        return str(self.group or "").lower() == "none"

    @property
    def group_column(self) -> str | None:
        return None if self.independent else self.group

    def without(self, words: Collection[str]) -> "ReadOptions":
        """With no option that names columns by one of these words."""
        drop, numeric, categorical = (
            tuple(it for it in each if it not in words) for each in (self.drop, self.numeric, self.categorical)
        )
        return replace(self, drop=drop, numeric=numeric, categorical=categorical)

    @property
    def decimal_mark(self) -> str | None:
        return {"point": ".", "comma": ","}.get(self.decimal or "")

    @property
    def id_column(self) -> str | None:
        return None if self.id in ROW_NUMBERS else self.id

    @property
    def time_column(self) -> str | None:
        return None if self.time is None or self.time.lower() in ("row", "none") else self.time


def split_options(text: str) -> tuple[str, str]:
    """The location and the options in "FILE" or "FILE:key=value,...". A path may hold both : and =."""
    found = re.fullmatch(r"(?s)(.+?):([\w ,-]+=.*)", text)
    return (found[1], found[2]) if found and not os.path.exists(os.path.expanduser(text)) else (text, "")  # noqa: PTH110, PTH111


def parse_options(text: str) -> dict[str, list[str]]:
    """The values of each key in "key=value,key=value,value"."""
    options: dict[str, list[str]] = {}
    for item in filter(None, text.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if equals:
            options[key] = values = [value]
        elif options:
            values.append(key)
        else:
            raise InputError(f"Write the option {item!r} as key=value, as in minkowski:p=3,scale=none.")
    return options
