"""The bytes of a file, unpacked and within limits."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from io import BufferedIOBase
from pathlib import Path
from typing import IO

import psutil

from simlab.data.read import UNREAD
from simlab.lib import GB, InputError

MOST_BYTES = 10**9
MOST_CELLS = 10**8
ENCODING_CURE = "Name its encoding with --encoding, such as cp1252 or utf-16, or save it as UTF-8 CSV."


class WrongEncoding(InputError):
    """A file's bytes are no text in the encoding that was named."""

    def __str__(self) -> str:
        return self.with_cure(ENCODING_CURE)

    def with_cure(self, cure: str) -> str:
        """For a file that --encoding does not reach."""
        return f"{self.args[0]} {cure}"


def _only_member(path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX") and name[-1:] != "/"]
    if len(names) != 1:
        raise InputError(f"{path} holds {len(names)} files. Unpack it and pass the one to read.")
    return archive.open(names[0])


UNPACKERS: dict[str, Callable[[Path], IO[bytes] | BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
    ".zip": _only_member,
}


def unpacked(path: Path) -> Path:
    """The path without its compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in UNPACKERS else path


def require_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check its spelling and where you run from.")


def version_of(path: Path) -> object:
    """What changes whenever the file does."""
    require_file(path)
    status = path.stat()
    return path.resolve(), status.st_ctime_ns, status.st_mtime_ns, status.st_size


def refuse_unread(path: Path) -> None:
    if known := UNREAD.get(unpacked(path).suffix.lower()):
        raise InputError(f"{path} is {known[0]}, which simlab does not read. {known[1]}")


def read_bytes(path: Path) -> bytes:
    unpacker = UNPACKERS.get(path.suffix.lower())
    try:
        check_size(path, path.stat().st_size)
        with unpacker(path) if unpacker else path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except (OSError, EOFError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, UnicodeError) as error:
        raise damaged(path, error) from error
    except RuntimeError as error:
        raise locked(path) from error
    check_size(path, len(content))
    return content


def read_text(path: Path, encoding: str) -> str:
    try:
        text = read_bytes(path).decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise WrongEncoding(f"{path} is not {encoding.removesuffix('-sig')} text.") from error
    except LookupError as error:
        raise InputError(f"Unknown encoding {encoding!r}. {ENCODING_CURE}") from error
    if "\0" in text:
        raise WrongEncoding(f"{path} holds NUL characters, so it is not a text table.")
    return text


def locked(path: Path) -> InputError:
    return InputError(f"Cannot read {path}: it has a password or an unusual compression. Unpack it first.")


def check_size(path: Path, size: int = 0, cells: int = 0, memory: int = 0) -> None:
    if size > MOST_BYTES or cells > MOST_CELLS:
        raise InputError(
            f"{path} is past the limit of {MOST_BYTES // 10**6:,} MB unpacked and {MOST_CELLS:,} cells. "
            "Save a random sample of its records instead."
        )
    if memory > psutil.virtual_memory().available:
        raise InputError(f"Reading {path} would take {memory / GB:.1f} GB, more than is free. Save it as Parquet.")


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"Cannot read {path}: {str(cause).rstrip('.')}. Save or download it again.")
