"""One dataset with its own options, which is loaded when its turn comes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from simlab.data import DATASETS
from simlab.data.contents import Contents, as_one
from simlab.data.data import Data
from simlab.data.dependence.safe_split import with_safe_split
from simlab.data.options import ROW_NUMBERS, InMemory, ReadOptions
from simlab.data.read.files import unpacked
from simlab.data.read.matrix import holds_matrix
from simlab.data.reading import read_path
from simlab.data.seal import Seal
from simlab.data.side.file import SideFile, location_of
from simlab.data.side.keys import Keys
from simlab.data.side.labels import with_labels
from simlab.data.side.table import unmatched
from simlab.data.suites import bundled_file
from simlab.data.tidy.assemble import assemble
from simlab.data.tidy.checks import not_a_dataset
from simlab.data.tidy.summaries import without_summaries
from simlab.data.tidy.table import matches
from simlab.data.tidy.transposed import transposed
from simlab.lib import InputError, unknown

MOST_DOUBTED = 10**8
"""A file of fewer bytes that cannot be read as a dataset is tried as a matrix."""


@dataclass(frozen=True, eq=False)
class Source:
    """`location` is a dataset's name or a path. With `contents`, the records are in memory and it only names them."""

    location: str
    options: ReadOptions = field(default_factory=ReadOptions)
    contents: Sequence[Contents] = ()
    title: str | None = None
    """Its name, if not that of its file."""
    truth: str = "classes"
    """The name in TRUTHS of what it is judged against."""
    judgements: str | InMemory | None = None
    """Where that truth is, if not in the labels: a file, or a column of entities."""
    against: str | InMemory | None = None
    """The collection in which its records are looked up."""
    inline: bool = False
    """Whether the judgements hold the records themselves."""
    seal: Seal | None = None
    hidden: Sequence[int] = ()
    """The numbers of records that are left out as soon as they are read, so that they have no say in anything."""

    def __post_init__(self) -> None:
        """What can be checked without reading."""
        if self.options.test and (not self._paths or self._paths[0].is_dir()):
            raise InputError(f"--test goes with a dataset that is a file, and {self.location} is not one.")
        for i, path in enumerate(self._paths):
            if not path.exists() and (path.suffix or len(path.parts) > 1 or i):
                raise InputError(f"There is no file or folder {path}. Check its spelling and where you run from.")
            if not path.exists():
                raise unknown("dataset", self.location, [*DATASETS, "a file or a folder"])

    @property
    def name(self) -> str:
        stem = unpacked(self._paths[0].absolute()).stem if self._paths else self.location.replace(":", "-")
        return (self.title or stem).upper()

    @property
    def title_as_written(self) -> str:
        """Its name, in the letter case of its file or folder."""
        path = self._paths[0].absolute() if self._paths else Path(self.location)
        spellings = unpacked(path).stem, path.parent.name, self.title or ""
        return next((each for each in spellings if each.upper() == self.name), self.name)

    @property
    def bundled(self) -> str:
        """Its name among the datasets that come with simlab, if it is one. A user's file of that name is not."""
        comes_with_simlab = not self.contents and (self._named in DATASETS or bundled_file(self.location))
        return self.location.lower().removeprefix("uci:") if comes_with_simlab else ""

    @property
    def size(self) -> int:
        """The bytes of the files that loading it would read."""
        paths = [*self._paths, *(Path(it) for each in (self.judgements, self.against) if (it := location_of(each)))]
        files = [file for path in paths for file in (path.iterdir() if path.is_dir() else [path])]
        return sum(file.stat().st_size for file in files if file.is_file())

    def load(self) -> Data:
        try:
            sets = self.read_both() if self.against else self.read()
            data = replace(assemble(sets, self._options_for(sets)), name=self.name)
        except InputError as error:
            if self._paths and self.size < MOST_DOUBTED and not self.options.kind and holds_matrix(self._paths[0]):
                raise not_a_dataset(self.location) from error
            raise
        return data if data.unmeasured is None else with_safe_split(data, self.options)

    def read(self) -> list[Contents]:
        """Its records as they are stored, before any column is typed."""
        options = self.options
        sets = [each for path in self._paths for each in read_path(path, options)]
        if not self._paths:
            sets = list(self.contents or resolve_name(DATASETS[self._named])(*self.location.split(":")[1:], options))
        sets = list(map(transposed, sets)) if options.transpose else sets
        sets = [without_summaries(each, options) for each in sets]
        if options.id in ROW_NUMBERS:
            sets = [replace(each, names=(each.places + ROW_NUMBERS[str(options.id)]).astype(str)) for each in sets]
        sets = with_labels(list(map(self.keys, sets)), options) if options.label_file else sets
        if not self.hidden:
            return sets
        starts = 0, len(sets[0].records) + len(sets[0].summaries)
        return [it.without(np.isin(it.places + start, self.hidden)) for it, start in zip(sets, starts, strict=False)]

    def read_both(self) -> list[Contents]:
        """Its records, and then any collection that they are looked up in."""
        return [as_one(each.read()) for each in self.sets]

    @property
    def sets(self) -> list["Source"]:
        """Itself, and any collection. That is read as the dataset is, but has its own ids."""
        if self.against is None:
            return [self]
        if isinstance(self.against, InMemory):
            return [
                self,
                Source(str(self.against), ReadOptions(every_row=True), [Contents.in_memory(self.against.rows)]),
            ]
        file = SideFile.of("--against", self.against, ["id"])
        if odd := sorted(file.said.keys() - {"id", "encoding", "header", "no-header"}):
            raise InputError(f"--against shares {odd[0]} with the dataset. Give it as --{odd[0]}.")
        header = self.options.header if file.has_header is None else file.has_header
        encoding = file.word("encoding") or self.options.encoding
        options = replace(self.options, id=file.word("id") or None, header=header, encoding=encoding)
        return [self, Source(str(file), options)]

    def keys(self, found: Contents) -> Keys:
        """What could name a set of its records."""
        return Keys(self.location, found, self.options.id, in_file=not self.contents)

    def holding(self, sets: Sequence[Contents], options: ReadOptions) -> "Source":
        """With records that have been read from it already."""
        options = replace(options, transpose=False, every_row=True)
        return replace(self, contents=sets, title=self.name, options=options, hidden=())

    def _options_for(self, sets: Sequence[Contents]) -> ReadOptions:
        """--drop may name a column of the file of labels."""
        if sets[0].roles is None or not self.options.label_file:
            return self.options
        own = list(map(str, sets[0].records.columns)) if isinstance(sets[0].records, pd.DataFrame) else []
        theirs = [it for it in unmatched(self.options.drop, own) if matches(list(sets[0].roles.columns), it)]
        return self.options.without(theirs)

    @property
    def _named(self) -> str:
        """Its key among the named datasets, if it is one."""
        return re.sub(r":\d+$", ":ID", self.location.lower())

    @property
    def _paths(self) -> list[Path]:
        if self.contents or self._named in DATASETS:
            return []
        return [bundled_file(name) or Path(name).expanduser() for name in (self.location, self.options.test) if name]
