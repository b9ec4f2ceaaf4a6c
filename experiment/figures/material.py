"""What the figures show beyond a results file. report/ is given these, and computes none of them."""

from dataclasses import dataclass, field

import numpy as np

from simlab.data.data import Data
from simlab.data.splits import Sample
from simlab.evaluation.steps import Picture
from simlab.similarities.engine.neighbours import Neighbours


@dataclass(frozen=True)
class Embeddings:
    """One transformation's picture under each measure."""

    title: str
    pictures: dict[str, Picture]


@dataclass(frozen=True)
class Clustering:
    """One cell's clusters of the test records under each measure, and an embedding to draw them on."""

    cell: str
    assigned: dict[str, np.ndarray]
    embeddings: Embeddings


@dataclass(frozen=True)
class Nearest:
    """One row of the data, and the rows nearest to it under each measure."""

    row: int
    rankings: dict[str, Neighbours]


@dataclass(frozen=True)
class Alignment:
    """The points of one row that a measure matched with points of another."""

    row: int
    other: int
    pairs: list[tuple[int, int]]


@dataclass(frozen=True)
class Medoids:
    """For each class, the training row that is nearest to the class's others under a measure."""

    measure: str
    rows: dict[int, int]


@dataclass(frozen=True)
class Mapped:
    """The records that the embeddings place, in their order, and each one's nearest among them under each measure."""

    rows: np.ndarray
    neighbours: dict[str, Neighbours]


@dataclass(frozen=True)
class Block:
    """Records in time that were scored together, by the rows of the earliest and the latest."""

    trained_from: int
    trained_to: int
    first: int
    last: int
    records: int


@dataclass(frozen=True)
class Material:
    """One dataset of a finished study, as its first sample saw it. What no chosen figure needs is left empty."""

    data: Data
    shown: Data
    """The same, as the page shows its records."""
    sample: Sample
    chosen: int | None = None
    """The row of the record that was asked for."""
    embeddings: list[Embeddings] = field(default_factory=list)
    projection: Embeddings | None = None
    clustering: Clustering | None = None
    nearest: Nearest | None = None
    medoids: Medoids | None = None
    alignments: dict[str, Alignment] = field(default_factory=dict)
    importances: dict[str, dict[object, float]] = field(default_factory=dict)
    mapped: Mapped | None = None
    matched: dict[str, list[Alignment]] = field(default_factory=dict)
    """For each measure that aligns series: of the first few that any measure gets wrong, with their nearest voters."""
    blocks: list[Block] = field(default_factory=list)
