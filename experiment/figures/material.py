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
class Vote:
    """The training rows that k-NN consulted on one record, from near to far, and its answer."""

    voters: Neighbours
    weights: np.ndarray
    """Each one's vote: 1, or less where several that are equally far share the last places."""
    answer: float
    """A class's code, or an estimate of the quantity."""
    alignments: list[list[tuple[int, int]]] = field(default_factory=list)
    """For the nearest few voters, the points that the measure matched, if it matches any."""


@dataclass(frozen=True)
class Example:
    """A test record on which one of two measures does better, with the vote under each."""

    row: int
    won: bool
    votes: dict[str, Vote]


@dataclass(frozen=True)
class Excerpts:
    """What a page quotes of a dataset's records. A results file holds none of it."""

    details: list[str]
    """Lines on how they were read."""
    records: dict[int, str] = field(default_factory=dict)
    """Those that the results list, by their rows."""

    @classmethod
    def of(cls, data: Data, records: dict[int, str] | None = None) -> "Excerpts":
        return cls(data.kind.details(data.shown), records or {})


@dataclass(frozen=True)
class Material:
    """One dataset of a finished study, as its first sample saw it. What no chosen figure needs is left empty."""

    data: Data
    sample: Sample
    embeddings: list[Embeddings] = field(default_factory=list)
    projection: Embeddings | None = None
    clustering: Clustering | None = None
    nearest: Nearest | None = None
    medoids: Medoids | None = None
    alignments: dict[str, Alignment] = field(default_factory=dict)
    importances: dict[str, dict[object, float]] = field(default_factory=dict)
    examples: dict[tuple[str, str], list[Example]] = field(default_factory=dict)
    """By a measure and its rival."""
