"""What a study without labels keeps for its report: ids and numbers."""

from typing import Literal

from msgspec import Struct


class Panel(Struct, frozen=True, omit_defaults=True):
    title: str
    x: list[float]
    y: list[float]
    mark: list[float] = []
    """One point to ring."""


class Plot(Struct, frozen=True):
    title: str
    x: str
    y: str
    style: Literal["points", "line", "bars"]
    panels: list[Panel]
    caption: str = ""
    """How to read it."""


class Listing(Struct, frozen=True):
    title: str
    header: list[str]
    rows: list[list[str]]
    """A record stands here as its id."""
    records: list[list[int | None]] = []
    """For each cell that is a record, its row of the dataset, by which a report shows it."""


class Threshold(Struct, frozen=True):
    """The threshold is chosen on all the entities. Precision and recall are of thresholds chosen on other entities."""

    threshold: float
    precision: float
    recall: float


class Agreement(Struct, frozen=True):
    measure: str
    other: str
    distances: float
    """Spearman's correlation of the two measures' distances."""
    neighbours: float
    """The share of a record's nearest that they have in common."""


class Details(Struct, frozen=True):
    plot: Plot | None = None
    listings: list[Listing] = []
    """The first is also printed, in a study with no truth."""
    notes: list[str] = []
    """Sentences that go beside the ranking."""
