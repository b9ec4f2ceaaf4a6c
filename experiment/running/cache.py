"""Finished steps on disk, one small file each, so that no work is ever done twice."""

import base64
import hashlib
import io
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from platform import python_version

import msgspec
import numpy as np

from simlab.evaluation.steps import Outcome
from simlab.experiment.results.storage import write_file
from simlab.lib import InputError, log

LIBRARIES = ("simlab", "numpy", "scipy", "scikit-learn", "pandas", "numba", "kmedoids", "fastcluster")
MOST_BYTES = 2 * 10**9
ROOT = Path(__file__).parents[2]
CATALOGUE = ROOT / "similarities" / "catalogue"


@cache
def versions() -> dict[str, str]:
    found = {"python": python_version()} | {name: version(name) for name in LIBRARIES}
    with suppress(PackageNotFoundError):  # It is optional.
        found["rdkit"] = version("rdkit")
    return found


@cache
def code_digest(module: str = "") -> str:
    """A hash of the code that results depend on.

    A measure in the catalogue depends on its own module there and those that it imports. Any other may use them all.
    """
    folders = "data", "similarities", "model", "evaluation", "truths", "experiment"
    files = [file for folder in folders for file in sorted((ROOT / folder).rglob("*.py"))]
    shared = [file for file in files if file.parent != CATALOGUE and file.name != "__init__.py"]  # Tables of names.
    package, _, stem = module.rpartition(".")
    every = [file.stem for file in files if file.parent == CATALOGUE]
    own, wanted = [], [stem] if package == "simlab.similarities.catalogue" else every
    for name in wanted:
        own.append(CATALOGUE / f"{name}.py")
        wanted += sorted(set(re.findall(r"catalogue\.(\w+) import", own[-1].read_text("utf-8"))) - set(wanted))
    return digest(*(file.read_text("utf-8") for file in (*shared, *own)))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@dataclass(eq=False)
class Cache:
    """An entry is a checksum and then its content. Writes are atomic, so any number of runs can share the folder."""

    folder: Path
    has_warned: bool = False

    def read(self, key: str) -> bytes | None:
        try:
            checksum, _, content = (self.folder / key).read_bytes().partition(b"\n")
        except OSError:
            return None
        with suppress(OSError):
            os.utime(self.folder / key)  # It was used, so it is the last to go.
        return content if checksum == _checksum(key, content) else None

    def write(self, key: str, content: bytes) -> None:
        """A study goes on without a cache that cannot be written."""
        try:
            write_file(self.folder / key, _checksum(key, content) + b"\n" + content)
        except InputError:
            if not self.has_warned:
                log.warning(f"Cannot write in {self.folder}, so the study goes on without keeping its work there.")
            self.has_warned = True
        if len(content) > MOST_BYTES / 100:
            self.trim()

    def get(self, key: str, gives: object) -> Outcome[object] | None:
        content = self.read(key)
        outcome = Outcome[gives]  # type: ignore[valid-type]
        return msgspec.json.decode(content, type=outcome, dec_hook=_as_array) if content else None

    def put(self, key: str, outcome: Outcome[object]) -> None:
        if outcome.status == "ok":
            self.write(key, msgspec.json.encode(outcome, enc_hook=_as_npy))

    def trim(self) -> None:
        """Delete the entries that have gone unused the longest, until the rest fit in MOST_BYTES."""
        with suppress(OSError):  # Another run may be trimming too.
            entries = [(each.stat(), each) for each in self.folder.iterdir() if re.fullmatch("[0-9a-f]{64}", each.name)]
            room = MOST_BYTES
            for stat, file in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
                if (room := room - max(stat.st_size, 4096)) < 0:
                    file.unlink(missing_ok=True)


def _as_npy(array: np.ndarray) -> bytes:
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return file.getvalue()


def _as_array(_: type, text: str) -> object:
    return np.load(io.BytesIO(base64.b64decode(text)))


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).hexdigest().encode()
