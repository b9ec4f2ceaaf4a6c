"""From a path to its records, by the reader of its format. Datasets and side files both come this way."""

from fnmatch import fnmatchcase
from pathlib import Path
from pkgutil import resolve_name

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read import NAMED_READERS, READERS
from simlab.data.read.files import refuse_unread, unpacked
from simlab.data.suites import TEXT_FOLDERS, folder_reader
from simlab.lib import InputError


def read_path(path: Path, options: ReadOptions) -> list[Contents]:
    return list(resolve_name(_reader(path, options))(path, options))


def _reader(path: Path, options: ReadOptions) -> str:
    if not options.labelled and path.is_dir() and not folder_reader(path):  # Without classes, files need no subfolders.
        has_pictures = any(file.suffix.lower() in (".png", ".jpg", ".jpeg") for file in path.iterdir())
        return "simlab.data.read.pictures:read" if has_pictures else TEXT_FOLDERS
    if not path.is_dir():
        refuse_unread(path)
        named = (reader for pattern, reader in NAMED_READERS.items() if fnmatchcase(unpacked(path).name, pattern))
        by_suffix = READERS.get(unpacked(path).suffix.lower(), READERS[""])
        return by_suffix if options.header_row else next(named, by_suffix)
    if reader := folder_reader(path):
        return reader
    raise InputError(
        f"The folder {path} holds no dataset. It needs tables, series, a subfolder of images or texts for each class, "
        "four IDX files, or adult.data and adult.test."
    )
