"""Embeddings that were computed elsewhere, a row for each record, compared by cosine."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import numpy as np

from simlab.data.read.files import damaged, read_bytes, require_file
from simlab.data.stored_matrix import StoredMatrix
from simlab.lib import InputError
from simlab.similarities.catalogue.angles import Cosine
from simlab.similarities.user.matrix import Matrix


@dataclass(frozen=True, eq=False)
class StoredVectors(StoredMatrix):
    """They are joined to the records as a matrix without ids is: in order."""

    def __post_init__(self) -> None:
        if not np.isfinite(self.values).all():
            raise InputError(f"The embeddings {self.name} hold NaN or infinite values. Replace them.")


class Embeddings(Matrix):
    """The cosine distance between embeddings that were computed elsewhere"""

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return Cosine()._kernel(self.values[a.ravel()], self.values[b.ravel()])

    def _as_similarity(self) -> NoReturn:
        raise InputError(f"{self.stored.name} holds embeddings, which give distances. Take it out of --similarity.")

    def suspects(self, rows: np.ndarray) -> list[int]:
        return []


def holds_embeddings(path: Path) -> bool:
    """A square array is a matrix of distances."""
    try:
        shape = np.load(path, mmap_mode="r").shape if path.suffix.lower() == ".npy" else ()
    except (OSError, ValueError, EOFError):
        return False
    return len(shape) == 2 and len(set(shape)) == 2


def read_embeddings(paths: Sequence[Path]) -> Embeddings:
    """Those of the records, and then any of the collection."""
    for path in paths:
        require_file(path)
    try:
        vectors = np.vstack([np.lib.format.read_array(io.BytesIO(read_bytes(path))) for path in paths]).astype(float)
    except (ValueError, EOFError) as error:
        raise damaged(paths[-1], error) from error
    stored = StoredVectors(paths[0].stem, vectors)
    return Embeddings(StoredVectors(stored.name, np.asarray(Cosine().encode(vectors))))
