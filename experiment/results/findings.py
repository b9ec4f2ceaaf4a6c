"""The results file. Users keep these, so a field is never removed or renamed, and a new one has a default."""

from dataclasses import dataclass, field

import msgspec
from msgspec import Struct

from simlab.evaluation.cells import CellResult, split_key
from simlab.evaluation.details import Agreement, Details
from simlab.evaluation.diagnostics import Diagnosis
from simlab.evaluation.verdict import Finding, Verdict
from simlab.experiment.planning.sizes import Sizes
from simlab.experiment.planning.study import Study
from simlab.experiment.results.conclusion import Answer, Overall
from simlab.experiment.results.procedure import Procedure
from simlab.similarities.spec import Spec

FORMAT = 1
MOST_IN_DETAIL = 4
"""Up to so many datasets, each is described, drawn and concluded on its own, and its voters are kept."""


class Comparison(Struct, frozen=True):
    """A verdict in one cell of the grid."""

    cell: str
    metric: str
    measure: str
    baseline: str
    difference: float
    low: float | None
    high: float | None
    verdict: Finding
    reason: str | None = None
    repeats_needed: int | None = None

    @classmethod
    def of(cls, cell: str, it: Verdict) -> "Comparison":
        gap = it.difference, it.low, it.high
        return cls(cell, it.score, it.measure, it.rival, *gap, it.verdict, it.reason, it.repeats_needed)

    def as_verdict(self) -> Verdict:
        interval = self.low, self.high
        return Verdict(self.measure, self.baseline, self.difference, self.verdict, *interval, self.metric, self.reason)


class MeasureFacts(Struct, frozen=True):
    source: str | None
    fingerprint: str | None
    own: bool
    uses_labels: bool
    seconds: float
    diagnosis: Diagnosis | None
    scale: str | None = None
    """The scale that the study put its columns on, if it chose one."""
    citation: str = ""
    seconds_a_pair: float | None = None
    """What one distance took, encoding aside."""
    description: str = ""
    """The first paragraph of its docstring."""
    given: str = ""
    """What it gets from a table, in words, where its description does not say."""
    shown: bool = True
    """False for a standardised twin where no rival standardises."""
    version: str = ""
    """For the user's: a hash of its code and its options."""

    @property
    def builtin(self) -> str:
        """Its name in the catalogue, if it is from there."""
        return spec.base if self.source and (spec := Spec.of(self.source)).origin == "builtin" else ""


class DatasetFacts(Struct, frozen=True):
    kind: str
    records: int
    classes: list[str]
    digest: str
    notes: list[str]
    baseline: str
    overlapping: bool
    measures: dict[str, MeasureFacts]
    description: str = ""
    """What a record is, as in "28 × 28 pixels"."""
    details: list[str] = []
    """The columns of each type."""
    label: str | None = None
    truth: str = ""
    task: str = ""
    """The truth's name, and what it asks of a measure."""
    contents: str = ""
    """Among several datasets: a hash of its records and labels, whatever their order."""
    signature: dict[str, str] = {}
    """Where a measure is the user's: what a later study knows the same records by."""


class HeldOut(Struct, frozen=True):
    """An item for each time that a record was scored in the answer's cell. Classes are places in the dataset's list."""

    record: list[int]
    repeat: list[int]
    truth: list[int | float]
    predicted: dict[str, list[int | float]]
    votes: dict[str, bytes] = {}
    """For each measure, packed: k-NN's voters and their distances, for the items that "scorings" lists."""


@dataclass(frozen=True)
class ResolvedStudy(Study):
    """The settings as text, with the sizes that were chosen for each dataset."""

    measures: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()
    baseline: str | None = None
    transforms: tuple[str, ...] = ()
    algorithms: tuple[str, ...] = ()
    ratings: tuple[str, ...] = ()
    triplets: tuple[str, ...] = ()
    reference: str | None = None
    relevance: str | None = None
    matches: str | None = None
    answers: str | None = None
    against: str | None = None
    oracle: str | None = None
    sizes: dict[str, Sizes] = field(default_factory=dict)
    """Only datasets with labels have any."""


class Published(Struct, frozen=True):
    """Scores from elsewhere."""

    file: str
    scores: dict[str, dict[str, float]]
    """By method, and then by the study's name for the dataset."""
    cautions: list[str]


class Findings(Struct, frozen=True):
    """All that a study found. The fields are those of the JSON file, and none holds a record's contents."""

    format: int
    study: ResolvedStudy
    environment: dict[str, str]
    command: str | None
    partial: bool
    results: dict[str, dict[str, CellResult]]
    comparisons: list[Comparison]
    challenges: list[Comparison]
    """Each of the user's measures against every built-in one."""
    datasets: dict[str, DatasetFacts]
    failures: dict[str, str] = {}
    """Why each dataset that was left out could not run."""
    answers: dict[str, Answer] = {}
    overall: Overall | None = None
    held_out: dict[str, HeldOut] = msgspec.field(default_factory=dict, name="predictions")
    procedures: dict[str, Procedure] = {}
    grounds: dict[str, bytes] = {}
    """For each dataset, its `Evidence`, packed."""
    published: Published | None = None
    details: dict[str, Details] = {}
    agreement: dict[str, list[Agreement]] = {}
    """For each dataset of a study with no truth, every pair of measures."""

    @property
    def own(self) -> set[str]:
        """The user's measures, on any dataset."""
        return {name for facts in self.datasets.values() for name, each in facts.measures.items() if each.own}

    def cells(self, dataset: str) -> dict[str, dict[str, CellResult]]:
        """One dataset's part of `results`."""
        return {key: measures for key, measures in self.results.items() if split_key(key)[0] == dataset}
