"""Gathering the outcomes on one dataset: each cell over its samples."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import structs

from simlab.data.splits import Sample
from simlab.evaluation.cells import CellResult, counted
from simlab.evaluation.diagnostics import Diagnosis
from simlab.evaluation.search import Chosen
from simlab.evaluation.steps import Clock, Outcome, Step
from simlab.experiment.planning.plan import Plan
from simlab.experiment.running.tasks import Task
from simlab.lib import log
from simlab.truths.truth import Cell, Scored


class Collector:
    """Keeps what the steps on one dataset give. A cell is summarised as soon as all its samples are in."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.scored: dict[tuple[Cell, str], Scored] = {}
        self.choices: dict[str, dict[Sample, Chosen]] = defaultdict(dict)
        self.diagnoses: dict[str, Diagnosis] = {}
        self.seconds: dict[str, float] = defaultdict(float)
        self.seconds_a_pair: dict[str, float] = {}
        self._cell_of = {step: cell for cell in plan.cells for step in cell.steps}
        self._waiting: dict[tuple[Cell, str], dict[Sample, Outcome[object]]] = defaultdict(dict)

    def add(self, task: Task, step: Step[object], outcome: Outcome[object]) -> None:
        name, result = task.measure.name, outcome.result
        self.seconds[name] += outcome.seconds
        if isinstance(result, Chosen):
            self.choices[name][task.sample] = result
        elif isinstance(result, Diagnosis):
            self.diagnoses[name] = result
        elif isinstance(step, Clock) and isinstance(result, float):
            self.seconds_a_pair[name] = result
        elif cell := self._cell_of.get(step):
            self._waiting[cell, name][task.sample] = outcome
            if len(self._waiting[cell, name]) == len(self.plan.resampling(cell).samples):
                self.scored[cell, name] = found = self._summarise(cell, self._waiting.pop((cell, name)))
                text = ", ".join(f"{metric} {it.mean:.4f}" for metric, it in found.result.metrics.items() if it.mean)
                log.debug(f"  {cell.key:{len(self.plan.data.name) + 28}} {name:16} {text or found.result.status}")

    def _summarise(self, cell: Cell, outcomes: Mapping[Sample, Outcome[object]]) -> Scored:
        resampling = self.plan.resampling(cell)
        for status in "failed", "skipped":
            for outcome in (outcomes[sample] for sample in resampling.samples):
                if outcome.status == status:
                    return Scored(CellResult(outcome.status, outcome.reason))
        return self.plan.truth.summarise(cell, resampling, {sample: it.result for sample, it in outcomes.items()})

    def row(self, cell: Cell) -> dict[str, Scored]:
        """The measures that have all their samples in, in the plan's order."""
        return {it.name: self.scored[cell, it.name] for it in self.plan.measures if (cell, it.name) in self.scored}

    def chosen(self, name: str, cell: Cell) -> list[Chosen]:
        """What was chosen for a measure on each of a cell's samples."""
        return [self.choices[name][it] for it in self.plan.resampling(cell).folds if it in self.choices[name]]

    def result(self, name: str, cell: Cell) -> CellResult:
        scored = self.scored[cell, name]
        choices = [each.params for each in self.chosen(name, cell)] if scored.result.metrics else []
        counts = {key: counted(each[key] for each in choices) for key in (choices[0] if choices else ())}
        return structs.replace(scored.result, chosen=counts | ({"k": counted(scored.ks)} if scored.ks else {}))
