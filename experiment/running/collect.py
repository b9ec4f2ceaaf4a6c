"""Gathering the outcomes on one dataset: each cell over its samples."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Literal

from msgspec import structs

from simlab.data.splits import Sample
from simlab.evaluation.behaviour import Behaviour
from simlab.evaluation.cells import CellResult, counted
from simlab.evaluation.diagnostics import Diagnosis
from simlab.evaluation.search import Chosen
from simlab.evaluation.steps import Clock, Outcome, Step
from simlab.experiment.planning.narration import kept_private
from simlab.experiment.planning.plan import Plan
from simlab.experiment.results.procedure import shown_name
from simlab.experiment.running.tasks import Task
from simlab.lib import InputError, log
from simlab.truths.design import Cell, Evaluated, Scored
from simlab.truths.examine import Examined

ABSENT: tuple[Literal["failed", "skipped"], ...] = "failed", "skipped"


class Collector:
    """Keeps what the steps on one dataset give. A cell is summarised as soon as all its samples are in."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.scored: dict[tuple[Cell, str], Scored] = {}
        self.choices: dict[str, dict[Sample, Chosen]] = defaultdict(dict)
        self.diagnoses: dict[str, Diagnosis] = {}
        self.behaviours: dict[str, Behaviour] = {}
        self.examined: dict[str, Examined] = {}
        self.absences: dict[str, str] = {}
        """For each measure with a step that was skipped or failed, the first reason."""
        self.seconds: dict[str, float] = defaultdict(float)
        self.seconds_a_pair: dict[str, float] = {}
        self._private = cache(partial(kept_private, data=plan.data))
        self.left_out = [replace(it, reason=self._private(it.reason, it.name)) for it in plan.left_out]
        self._cell_of = {step: cell for cell in plan.design.cells for step in cell.steps}
        self._waiting: dict[tuple[Cell, str], dict[Sample, Outcome[object]]] = defaultdict(dict)

    def add(self, task: Task, step: Step[object], outcome: Outcome[object]) -> None:
        name, result = task.measure.name, outcome.result
        if outcome.status == "refused":
            raise InputError(f"{name} cannot run on {self.plan.data.name}. {outcome.reason}")
        if outcome.reason:
            outcome = structs.replace(outcome, reason=self._private(outcome.reason, name))
            self.absences.setdefault(name, str(outcome.reason))
        self.seconds[name] += outcome.seconds
        if isinstance(result, Chosen):
            self.choices[name][task.sample] = result
        elif isinstance(result, Diagnosis):
            self.diagnoses[name] = result
        elif isinstance(result, Behaviour):
            self.behaviours[name] = result
        elif isinstance(result, Examined):
            self.examined[name] = result
        elif isinstance(step, Clock) and isinstance(result, float):
            self.seconds_a_pair[name] = result
        elif cell := self._cell_of.get(step):
            self._waiting[cell, name][task.sample] = outcome
            if len(self._waiting[cell, name]) == len(self.plan.design.resampling(cell).samples):
                self.scored[cell, name] = found = self._summarise(cell, self._waiting.pop((cell, name)))
                text = ", ".join(f"{metric} {it.mean:.4f}" for metric, it in found.result.metrics.items() if it.mean)
                log.debug(f"  {cell.key:{len(self.plan.data.name) + 28}} {name:16} {text or found.result.status}")

    def _summarise(self, cell: Cell, outcomes: Mapping[Sample, Outcome[object]]) -> Scored:
        resampling = self.plan.design.resampling(cell)
        for status in ABSENT:
            for outcome in (outcomes[sample] for sample in resampling.samples):
                if outcome.status == status:
                    return Scored(CellResult(status, outcome.reason, crashed=outcome.crashed))
        return self.plan.truth.summarise(cell, resampling, {sample: it.result for sample, it in outcomes.items()})

    def score_anew(self, plan: Plan, found: Mapping[str, Evaluated]) -> None:
        """Under another plan of one cell and one sample, with these in place of what some measures' steps gave."""
        (cell,), once, self.plan = plan.design.cells, plan.design.answer_resampling, plan
        self.scored = {(cell, name): each for (_, name), each in self.scored.items()}
        for name, each in found.items():
            self.scored[cell, name] = plan.truth.summarise(cell, once, {once.folds[0]: each})

    def row(self, cell: Cell) -> dict[str, Scored]:
        """The measures that have all their samples in, in the plan's order."""
        return {it.name: self.scored[cell, it.name] for it in self.plan.measures if (cell, it.name) in self.scored}

    def chosen(self, name: str, cell: Cell) -> list[Chosen]:
        """What was chosen for a measure in each of a cell's folds."""
        if (scored := self.scored.get((cell, name))) and scored.choices:
            return list(scored.choices)
        return [self.choices[name][it] for it in self.plan.design.resampling(cell).folds if it in self.choices[name]]

    @property
    def choices_by_measure(self) -> dict[str, list[Chosen]]:
        """In the answer's cell."""
        cell = self.plan.design.answer_cell
        return {each.name: self.chosen(each.name, cell) if cell else [] for each in self.plan.measures}

    @property
    def evaluated(self) -> dict[str, Evaluated]:
        """What each measure's one step gave, where the truth is not labels."""
        row = self.row(cell) if (cell := self.plan.design.answer_cell) else {}
        return {name: each.evaluated for name, each in row.items() if each.evaluated}

    def result(self, name: str, cell: Cell) -> CellResult:
        scored = self.scored[cell, name]
        choices = [each.params for each in self.chosen(name, cell)] if scored.result.metrics else []
        counts = {shown_name(key): counted(each[key] for each in choices) for key in (choices[0] if choices else ())}
        return structs.replace(scored.result, chosen=counts | ({"k": counted(scored.ks)} if scored.ks else {}))
