"""One dataset with its own options, which is loaded when its turn comes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd

from simlab.data import DATASETS
from simlab.data.contents import Contents
from simlab.data.data import Data
from simlab.data.dependence.safe_split import with_safe_split
from simlab.data.options import InMemory, ReadOptions
from simlab.data.read import NAMED_READERS, READERS
from simlab.data.read.files import refuse_unread, unpacked
from simlab.data.read.matrix import holds_matrix
from simlab.data.suites import TEXT_FOLDERS, bundled_file, folder_reader
from simlab.data.tidy.assemble import assemble
from simlab.data.tidy.checks import not_a_dataset
from simlab.data.tidy.label_file import transposed, with_labels
from simlab.data.tidy.summaries import without_summaries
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
    def bundled(self) -> str:
        """Its name among the datasets that come with simlab, if it is one. A user's file of that name is not."""
        comes_with_simlab = not self.contents and (self._named in DATASETS or bundled_file(self.location))
        return self.location.lower().removeprefix("uci:") if comes_with_simlab else ""

    @property
    def size(self) -> int:
        """The bytes of the files that loading it would read."""
        paths = [*self._paths, *(Path(each) for each in (self.judgements, self.against) if isinstance(each, str))]
        files = [file for path in paths for file in (path.iterdir() if path.is_dir() else [path])]
        return sum(file.stat().st_size for file in files if file.is_file())

    def load(self) -> Data:
        try:
            data = replace(assemble(self.read_both() if self.against else self.read(), self.options), name=self.name)
        except InputError as error:
            if self._paths and self.size < MOST_DOUBTED and not self.options.kind and holds_matrix(self._paths[0]):
                raise not_a_dataset(self.location) from error
            raise
        return data if data.unmeasured is None else with_safe_split(data, self.options)

    def read(self) -> list[Contents]:
        """Its records as they are stored, before any column is typed."""
        options = self.options
        sets = [each for path in self._paths for each in resolve_name(_reader(path, options))(path, options)]
        if not self._paths:
            sets = list(self.contents or resolve_name(DATASETS[self._named])(*self.location.split(":")[1:], options))
        sets = list(map(transposed, sets)) if options.transpose else sets
        sets = [without_summaries(each, options) for each in sets]
        if options.label_file:
            side = Source(options.label_file, ReadOptions(label=options.label, encoding=options.encoding)).read()[0]
            sets = [with_labels(each, pd.DataFrame(side.records), options) for each in sets]
        return sets

    def read_both(self) -> list[Contents]:
        """Its first set of records, and then any collection that they are looked up in."""
        if isinstance(self.against, InMemory):
            return [self.read()[0], Contents.in_memory(self.against.rows)]
        return [self.read()[0], *(Source(self.against, self.options).read()[:1] if self.against else [])]

    @property
    def _named(self) -> str:
        """Its key among the named datasets, if it is one."""
        return re.sub(r":\d+$", ":ID", self.location.lower())

    @property
    def _paths(self) -> list[Path]:
        if self.contents or self._named in DATASETS:
            return []
        return [bundled_file(name) or Path(name).expanduser() for name in (self.location, self.options.test) if name]


def _reader(path: Path, options: ReadOptions) -> str:
    if not options.labelled and path.is_dir() and not folder_reader(path):  # Without classes, files need no subfolders.
        has_pictures = any(file.suffix.lower() in (".png", ".jpg", ".jpeg") for file in path.iterdir())
        return "simlab.data.read.pictures:read" if has_pictures else TEXT_FOLDERS
    if not path.is_dir():
        refuse_unread(path)
        named = (reader for pattern, reader in NAMED_READERS.items() if fnmatchcase(unpacked(path).name, pattern))
        return next(named, None) or READERS.get(unpacked(path).suffix.lower(), READERS[""])
    if reader := folder_reader(path):
        return reader
    raise InputError(
        f"The folder {path} holds no dataset. It needs tables, series, a subfolder of images or texts for each class, "
        "four IDX files, or adult.data and adult.test."
    )
