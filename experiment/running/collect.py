"""Gathering outcomes into findings: each cell over its repeats, and then each dataset's part."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from simlab.data.splits import Sample
from simlab.evaluation.diagnostics import Diagnosis
from simlab.experiment.planning.criterion import Cell
from simlab.experiment.planning.plan import Plan
from simlab.experiment.planning.sizes import Sizes
from simlab.experiment.planning.study import Study
from simlab.experiment.results.answer import Answerer
from simlab.experiment.results.command import command
from simlab.experiment.results.compare import compare
from simlab.experiment.results.descriptions import description, given
from simlab.experiment.results.findings import (
    FORMAT,
    Answer,
    CellResult,
    Comparison,
    DatasetFacts,
    Findings,
    HeldOut,
    MeasureFacts,
    ResolvedStudy,
)
from simlab.experiment.running.cache import versions
from simlab.experiment.running.steps import Clock, Outcome, Step
from simlab.experiment.running.tally import Tally, tally
from simlab.experiment.running.tasks import Task
from simlab.lib import GB, log
from simlab.similarities.lookup import measure_name


@dataclass(frozen=True)
class Part:
    """What one dataset adds to the findings."""

    name: str
    sizes: Sizes
    facts: DatasetFacts
    cells: dict[str, dict[str, CellResult]]
    comparisons: list[Comparison]
    challenges: list[Comparison]
    answer: Answer | None
    held_out: HeldOut | None


class Collector:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.cell_of: dict[Step[object], Cell] = {step: cell for (cell, _), step in plan.steps.items()}
        self.outcomes: dict[tuple[Cell, str], dict[Sample, Outcome[object]]] = defaultdict(dict)
        self.tallies: dict[Cell, dict[str, Tally]] = defaultdict(dict)
        self.seconds: dict[str, float] = defaultdict(float)
        self.seconds_a_pair: dict[str, float] = {}
        self.diagnoses: dict[str, Diagnosis] = {}

    def add(self, task: Task, step: Step[object], outcome: Outcome[object]) -> None:
        """Note an outcome, and tally its cell once all the samples are in."""
        name = task.measure.name
        self.seconds[name] += outcome.seconds
        if isinstance(outcome.result, Diagnosis):
            self.diagnoses[name] = outcome.result
        if isinstance(step, Clock) and isinstance(outcome.result, float):
            self.seconds_a_pair[name] = outcome.result
        if cell := self.cell_of.get(step):
            self.outcomes[cell, name][task.sample] = outcome
            if len(self.outcomes[cell, name]) == len(self.plan.samples_of(cell)):
                self.tallies[cell][name] = found = tally(self.plan, cell, self.outcomes.pop((cell, name)))
                text = ", ".join(f"{metric} {it.mean:.4f}" for metric, it in found.result.metrics.items() if it.mean)
                log.debug(f"  {cell.key:{len(self.plan.data.name) + 28}} {name:16} {text or found.result.status}")

    def part(self) -> Part:
        plan, data = self.plan, self.plan.data
        names, left_out = (
            [each.name for each in plan.measures],
            {e.name: CellResult(e.status, e.reason) for e in plan.left_out},
        )
        tallies = {
            cell: {name: self.tallies[cell][name] for name in names if name in self.tallies[cell]}
            for cell in plan.cells
        }
        cells = {
            cell.key: {name: it.result for name, it in row.items()} | left_out for cell, row in tallies.items() if row
        }
        answerer = Answerer(plan, plan.answer_cell, tallies[plan.answer_cell])
        chosen = {name: each.result.chosen for name, each in answerer.tallies.items()}
        measures = {
            each.name: MeasureFacts(
                each.source,
                each.fingerprint,
                own=each.own,
                uses_labels=bool(each.estimator.uses_labels),
                seconds=round(self.seconds[each.name], 2),
                diagnosis=self.diagnoses.get(each.name),
                scale=each.scale,
                citation=str(each.estimator.citation),
                seconds_a_pair=self.seconds_a_pair.get(each.name),
                description=description(each.estimator, chosen.get(each.name, {})),
                given=given(each.estimator, data.kind, chosen.get(each.name, {})),
            )
            for each in plan.measures
        }
        overlapping = plan.sizes.repeats > 1 and plan.splitter.overlap(plan.sizes.repeats) > 0
        classes = list(map(str, data.classes)) if data.targets is None else []
        facts = DatasetFacts(
            data.kind.name,
            len(data),
            classes,
            data.digest,
            list(data.notes),
            plan.baseline,
            overlapping,
            measures,
            description=data.kind.headline(data.records),
            details=data.kind.details(data.shown),
            label=data.label,
        )
        if not answerer.tallies:
            return Part(data.name, plan.sizes, facts, cells, *compare(plan, cells, {}), None, None)
        held_out = None if plan.answer_cell.is_clustering else answerer.held_out()
        comparisons = compare(plan, cells, answerer.judgements)
        return Part(data.name, plan.sizes, facts, cells, *comparisons, answerer.answer(), held_out)


def gather(study: Study, memory: float, parts: Sequence[Part], failures: dict[str, str], partial: bool) -> Findings:
    settings = {each.name: getattr(study, each.name) for each in fields(Study)}
    lists = {"measures": measure_name, "transforms": _in_memory, "algorithms": _in_memory}
    from_files = study.datasets and all(isinstance(each, str) for name in lists for each in settings[name])
    if callable(study.baseline):
        settings["baseline"], from_files = measure_name(study.baseline), False
    for name, describe in lists.items():
        settings[name] = tuple(each if isinstance(each, str) else describe(each) for each in settings[name])
    return Findings(
        format=FORMAT,
        study=replace(ResolvedStudy(**settings, sizes={part.name: part.sizes for part in parts}), memory=memory / GB),
        environment=versions(),
        command=command(study) if from_files else None,
        partial=partial,
        results={key: cells for part in parts for key, cells in part.cells.items()},
        comparisons=[each for part in parts for each in part.comparisons],
        challenges=[each for part in parts for each in part.challenges],
        datasets={part.name: part.facts for part in parts if part.facts.measures},
        failures=failures,
        answers={part.name: part.answer for part in parts if part.answer},
        held_out={part.name: part.held_out for part in parts if part.held_out},
    )


def _in_memory(estimator: object) -> str:
    return f"<{getattr(estimator, '__name__', type(estimator).__name__)}>"
