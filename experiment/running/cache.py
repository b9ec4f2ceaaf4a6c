"""Finished steps on disk, one small file each, so that no work is ever done twice."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from platform import python_version

import msgspec

from simlab.evaluation.steps import Outcome
from simlab.experiment.results.storage import write_file

LIBRARIES = ("simlab", "numpy", "scipy", "scikit-learn", "pandas", "numba", "kmedoids", "fastcluster")
ROOT = Path(__file__).parents[2]
CATALOGUE = ROOT / "similarities" / "catalogue"


@cache
def versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version(name) for name in LIBRARIES}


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


@dataclass(frozen=True)
class Cache:
    """An entry is a checksum and then JSON. Writes are atomic, so any number of runs can share the folder."""

    folder: Path

    def get(self, key: str, gives: object) -> Outcome[object] | None:
        try:
            checksum, _, body = (self.folder / key).read_bytes().partition(b"\n")
        except OSError:
            return None
        intact = checksum == digest(key, body).encode()
        return msgspec.json.decode(body, type=Outcome[gives]) if intact else None  # type: ignore[valid-type]

    def put(self, key: str, outcome: Outcome[object]) -> None:
        if outcome.status == "ok":
            body = msgspec.json.encode(outcome)
            write_file(self.folder / key, digest(key, body).encode() + b"\n" + body)
