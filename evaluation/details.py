"""What a study keeps for its report, beyond its scores: ids and numbers."""

from typing import Literal

from msgspec import Struct


class Panel(Struct, frozen=True, omit_defaults=True):
    title: str
    x: list[float]
    y: list[float]
    mark: list[float] = []
    """One point to ring."""
    quantiles: bool = False
    """Whether its distances were replaced by their quantiles, since its folds chose different settings."""


class Plot(Struct, frozen=True):
    title: str
    x: str
    y: str
    style: Literal["points", "line", "bars"]
    panels: list[Panel]
    caption: str = ""
    """How to read it."""
    diagonal: bool = False
    """Whether the line on which x equals y is drawn."""


class Listing(Struct, frozen=True):
    title: str
    header: list[str]
    rows: list[list[str]]
    """A record stands here as its id."""
    records: list[list[int | None]] = []
    """For each cell that is a record, its row of the dataset. Only the files of earlier releases list cases so."""


class Tally(Struct, frozen=True, kw_only=True):
    """What the answers to a random sample of some pairs show."""

    pairs: int
    asked: int
    true: int
    unsure: int
    low: float
    high: float
    """The 95% interval of the share of the pairs that are true."""

    @property
    def share(self) -> float | None:
        return self.true / (self.asked - self.unsure) if self.asked > self.unsure else None

    @property
    def in_words(self) -> str:
        if self.share is None:
            return "not known"
        return f"{self.share:.3f} (95% interval {self.low:.3f} to {self.high:.3f})"


class Threshold(Struct, frozen=True):
    """With matches, it is chosen on all the entities, and precision and recall are of thresholds chosen on others.

    With answers, only an audit gives a precision, and nothing gives a recall.
    """

    threshold: float
    precision: float | None
    recall: float | None
    precision_low: float | None = None
    precision_high: float | None = None
    """The 95% interval of the precision."""
    asked: float | None = None
    """The precision that the threshold was chosen for. Otherwise it was chosen for the best F1."""
    reachable: bool = True
    """Whether any threshold showed that precision on all the entities."""
    for_longer: list[float] = []
    """With a precision: the thresholds for it among 2, 4, 8… times as many records."""
    entity_precision: float | None = None
    entity_recall: float | None = None
    """Those of all the pairs within the entities that the held-out matches form."""
    audit: Tally | None = None
    entity_audit: Tally | None = None
    """With answers: the pairs that it matches, and all those within its entities, less any that taught it."""


class Point(Struct, frozen=True, array_like=True):
    """What one threshold does on all the entities."""

    threshold: float
    precision: float
    recall: float
    false: int
    missed: int
    asked: float
    """The highest --precision that it is sure enough to meet."""
    leads_to: int
    """The place on the curve of the threshold that such a request selects."""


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
    cases: bytes = b""
    """The truth's `Cases`, packed."""
    curves: dict[str, list[Point]] = {}
    """For matches: each measure's thresholds, from strict to loose."""
