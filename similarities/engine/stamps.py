"""Telling that files have changed without reading them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

MOST_FILES = 200_000
Stamp = tuple[str, int, int]
"""A file's name, its size, and when it was last written."""


def stamps(path: Path) -> list[Stamp]:
    """Those of a file, or of each in a folder at any depth."""
    inside = (Path(folder, name) for folder, _, names in os.walk(path) for name in names if not name.endswith(".pyc"))
    return stamped([path] if path.is_file() else islice(inside, MOST_FILES))


def stamped(files: Iterable[Path]) -> list[Stamp]:
    found = []
    for file in sorted(files):
        with suppress(OSError):
            found.append((file.name, (stat := file.stat()).st_size, stat.st_mtime_ns))
    return found
