"""The results file. Users keep these, so a field is never removed or renamed, and a new one has a default."""

from dataclasses import dataclass, field
from typing import Literal

import msgspec
from msgspec import Struct

from simlab.evaluation.diagnostics import Diagnosis
from simlab.evaluation.statistics import Verdict
from simlab.experiment.planning.sizes import Sizes
from simlab.experiment.planning.study import Study

FORMAT = 1


class Summary(Struct, frozen=True):
    mean: float | None
    sd: float | None
    values: list[float | None]


class CellResult(Struct, frozen=True, omit_defaults=True):
    status: Literal["ok", "skipped", "failed"]
    reason: str | None = None
    metrics: dict[str, Summary] = {}
    cluster_sizes: list[list[int]] = []
    counts: list[list[int]] = []
    """Classes (down) by predicted classes over all repeats, or by the clusters of the first."""
    degenerate: int = 0
    """The repeats in which clustering gave one giant cluster, or fewer than were asked for."""
    approximations: list[str] = []
    score: str | None = None
    """The metric that it is judged by, if that is neither accuracy nor ARI."""
    chance: bool = False
    """Whether its score is no better than guessing."""
    chosen: dict[str, dict[str, int]] = {}
    """For each parameter that was tuned, in how many samples each value was chosen."""

    @property
    def uninformative(self) -> bool:
        """Such a cell is never the best of its row."""
        return self.chance or self.degenerate > 0

    @property
    def main_metric(self) -> str:
        """The metric that verdicts rest on. Silhouette never is: squaring a measure would raise it."""
        return self.score or ("accuracy" if "accuracy" in self.metrics else "ari")


class Comparison(Struct, frozen=True):
    cell: str
    metric: str
    measure: str
    baseline: str
    difference: float
    low: float | None
    high: float | None
    verdict: Verdict
    reason: str | None = None
    repeats_needed: int | None = None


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
    """A line on each column, or the like."""
    label: str | None = None


class Standing(Struct, frozen=True, omit_defaults=True):
    measure: str
    mean: float
    guessing: bool = False
    """Whether it is not shown to do better than guessing."""


class Gap(Struct, frozen=True):
    """A measure's mean score less a rival's. The intervals of one answer hold all at once."""

    measure: str
    rival: str
    difference: float
    low: float | None
    high: float | None
    verdict: Verdict
    records_needed: int | None = None


class Answer(Struct, frozen=True):
    score: str
    ranking: list[Standing]
    verdicts: list[Gap]
    cautions: list[str]
    cell: str
    guess: float | None = None
    """What an answer that ignores the records would score."""
    scored: int | None = None
    """The distinct records that were scored."""
    recipe: str = ""
    """Python that rebuilds the first measure of the ranking."""


class Rank(Struct, frozen=True):
    """A measure's mean score and mean rank, over the datasets that it ran on."""

    measure: str
    mean: float
    rank: float
    datasets: int


class Contest(Struct, frozen=True):
    """A measure against a rival, over the datasets that both ran on. `p` is Wilcoxon's, after Holm's correction."""

    measure: str
    rival: str
    difference: float
    wins: int
    ties: int
    losses: int
    p: float
    verdict: Verdict


class Overall(Struct, frozen=True):
    score: str
    ranking: list[Rank]
    verdicts: list[Contest]
    cautions: list[str]
    means: dict[str, dict[str, float]]
    """By dataset, and then by measure."""
    alike: list[list[str]]
    """Each longest run of measures, by mean rank, in which no two measures can be told apart."""


class HeldOut(Struct, frozen=True):
    """An item for each time that a record was scored in the answer's cell. Classes are places in the dataset's list."""

    record: list[int]
    repeat: list[int]
    truth: list[int | float]
    predicted: dict[str, list[int | float]]


@dataclass(frozen=True)
class ResolvedStudy(Study):
    """The settings as text, with the sizes that were chosen for each dataset."""

    measures: tuple[str, ...] = ()
    baseline: str | None = None
    transforms: tuple[str, ...] = ()
    algorithms: tuple[str, ...] = ()
    sizes: dict[str, Sizes] = field(default_factory=dict)


class Findings(Struct, frozen=True):
    """All that a study found. The fields are those of the JSON file."""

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

    def cells(self, dataset: str) -> dict[str, dict[str, CellResult]]:
        """One dataset's part of `results`."""
        return {key: measures for key, measures in self.results.items() if split_key(key)[0] == dataset}


def split_key(key: str) -> list[str]:
    """The dataset, the algorithm and the transformation."""
    return key.rsplit("_", 2)
