"""Running each measure once on all the records, as a study without labels does."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from msgspec import structs

from simlab.evaluation.auto import Auto
from simlab.evaluation.cells import CellResult
from simlab.experiment.planning.measures import NamedMeasure, choose_measures
from simlab.experiment.planning.sizes import Sizes
from simlab.experiment.planning.study import Study
from simlab.experiment.results.descriptions import dataset_facts, measure_facts
from simlab.experiment.results.findings import Findings, MeasureFacts
from simlab.experiment.results.procedure import MeasureProcedure, Procedure
from simlab.lib import InputError, Skip
from simlab.similarities.faults import MeasureError
from simlab.truths.unlabelled import LEARNS_LABELS, Unlabelled

T = TypeVar("T")
MOST_CHECKED = 2000
"""The records that a user's measure is fitted on for its check."""
AUTO_CHOOSES = "A built-in measure, or a blend of two, chosen on the training judgements"
AUTO_REGRESSES = "A logistic regression on each column's similarities, fitted to the matches of the training entities"


@dataclass
class MeasureRuns:
    """The measures on one dataset, and what became of each."""

    study: Study
    truth: Unlabelled
    absent: dict[str, CellResult] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.measures, left_out, self.baseline = choose_measures(
            self.study, self.truth, np.unique(self.truth.fitting)[:MOST_CHECKED]
        )
        if refusal := next((each.refusal for each in left_out if each.refusal), None):
            raise InputError(refusal)
        self.absent = {each.name: CellResult(each.status, each.reason) for each in left_out}

    def each(self, work: Callable[[NamedMeasure], T]) -> dict[str, T]:
        found = {}
        for measure in self.measures:
            began = time.perf_counter()
            try:
                if measure.probed and measure.estimator.uses_labels:
                    raise Skip(LEARNS_LABELS)
                found[measure.name] = work(measure)
            except (MeasureError, InputError) as error:
                self.absent[measure.name] = CellResult("skipped" if isinstance(error, Skip) else "failed", str(error))
            self.seconds[measure.name] = round(time.perf_counter() - began, 2)
        if not found:
            reasons = [f"{name}: {cell.reason}" for name, cell in self.absent.items()] or ["Name one with --measure."]
            raise InputError(f"No measure can run on {self.truth.data.name}. {reasons[0]}")
        self.measures = [each for each in self.measures if each.name in found]
        return found

    def record(self, findings: Findings, procedure: Procedure, identity: str = "") -> None:
        """`identity` is a hash of any judgements, since others on the same records make another dataset."""
        data = self.truth.data
        measures = {it.name: self._facts(it, procedure.measures[it.name]) for it in self.measures}
        findings.study.sizes[data.name] = Sizes(0, len(data), 0, 0, 0, repeats=1)
        findings.procedures[data.name] = structs.replace(
            procedure,
            trained=False,
            cautions=[*data.cautions, *dict.fromkeys(it for each in self.measures for it in each.cautions)],
            dropped=list(data.dropped),
            unused=list(data.unused),
            left_out={name: str(cell.reason) for name, cell in self.absent.items()},
        )
        facts = dataset_facts(
            self.truth, self.baseline if self.baseline in measures else next(iter(measures)), measures
        )
        findings.datasets[data.name] = structs.replace(facts, contents=data.digest + identity)

    def _facts(self, measure: NamedMeasure, done: MeasureProcedure) -> MeasureFacts:
        facts = measure_facts(measure, structs.replace(done, search=None), self.seconds[measure.name])
        if not isinstance(measure.estimator, Auto):
            return facts
        is_regression = done.search and "weighting" in done.search.grid
        return structs.replace(facts, uses_labels=False, description=AUTO_REGRESSES if is_regression else AUTO_CHOOSES)
