"""Gathering outcomes into findings: each cell over its samples, and then each dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import fields

from msgspec import structs

from simlab.data.splits import Sample
from simlab.evaluation.cells import CellResult, split_key
from simlab.evaluation.details import Details
from simlab.evaluation.diagnostics import Diagnosis
from simlab.evaluation.search import Chosen
from simlab.evaluation.steps import Clock, Outcome, Step
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.plan import Plan
from simlab.experiment.planning.study import Study
from simlab.experiment.results.command import command
from simlab.experiment.results.comparisons import add_verdicts
from simlab.experiment.results.descriptions import description
from simlab.experiment.results.findings import FORMAT, DatasetFacts, Findings, HeldOut, MeasureFacts, ResolvedStudy
from simlab.experiment.results.grounds import Grounds
from simlab.experiment.results.overall import overall
from simlab.experiment.results.procedure import MeasureProcedure
from simlab.experiment.results.published import with_published
from simlab.experiment.results.recording import procedure_of
from simlab.experiment.running.cache import versions
from simlab.experiment.running.described import permanova_notes
from simlab.experiment.running.tasks import Task
from simlab.lib import GB, log
from simlab.similarities.spec import Spec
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
        counts = {key: _counted(each[key] for each in choices) for key in (choices[0] if choices else ())}
        return structs.replace(scored.result, chosen=counts | ({"k": _counted(scored.ks)} if scored.ks else {}))


def _counted(values: Iterable[object]) -> dict[str, int]:
    return dict(Counter(map(str, values)).most_common())


def no_findings(study: Study, memory: float) -> Findings:
    """The findings before any dataset is added. They hold the settings as text."""
    settings = {each.name: getattr(study, each.name) for each in fields(Study)}
    settings["memory"] = memory / GB
    given = *study.measures, *study.rivals, *study.transforms, *study.algorithms, study.baseline or ""
    for name in "transforms", "algorithms":
        settings[name] = tuple(map(_model_text, settings[name]))
    for name in "measures", "rivals":
        settings[name] = tuple(map(_measure_text, settings[name]))
    settings["baseline"] = study.baseline and _measure_text(study.baseline)
    from_files = study.datasets and all(isinstance(each, str) for each in given)
    text = command(study) if from_files else None
    return Findings(FORMAT, ResolvedStudy(**settings), versions(), text, False, {}, [], [], {})


def _measure_text(measure: object) -> str:
    return measure if isinstance(measure, str) else Spec.of(measure).name  # type: ignore[arg-type]


def _model_text(model: object) -> str:
    return model if isinstance(model, str) else f"<{getattr(model, '__name__', type(model).__name__)}>"


def add_dataset(findings: Findings, collector: Collector) -> None:
    plan, name = collector.plan, collector.plan.data.name
    findings.study.sizes[name] = plan.sizes
    if not plan.measures:
        return
    left_out = {each.name: CellResult(each.status, each.reason) for each in plan.left_out}
    rows = {cell: {each: collector.result(each, cell) for each in collector.row(cell)} for cell in plan.cells}
    cells = {cell.key: row | left_out for cell, row in rows.items() if row}
    choices = {each.name: collector.chosen(each.name, plan.answer_cell) for each in plan.measures}
    procedure = procedure_of(plan, choices)
    measures = {it.name: _measure_facts(it, procedure.measures[it.name], collector) for it in plan.measures}
    for key in findings.cells(name):  # From when the answer alone was in.
        del findings.results[key]
    for earlier in findings.comparisons, findings.challenges:
        earlier[:] = [each for each in earlier if split_key(each.cell)[0] != name]
    findings.results.update(cells)
    findings.procedures[name], findings.datasets[name] = procedure, _dataset_facts(plan, measures)
    scored = {each: it for each, it in collector.row(plan.answer_cell).items() if it.result.metrics}
    add_verdicts(findings, name, Grounds.of(plan, scored))
    if "ecology" in (*plan.study.measures, *plan.study.rivals) and name not in findings.details:
        findings.details[name] = Details(notes=permanova_notes(plan))
    if predicted := {each: it.predicted.tolist() for each, it in scored.items() if it.predicted is not None}:
        used = plan.answer_resampling
        repeats = [used.samples[fold] for fold in used.folds for _ in fold.test]
        ids, targets = plan.data.ids[used.scored].tolist(), plan.truth.targets[used.scored].tolist()
        findings.held_out[name] = HeldOut(ids, repeats, targets, predicted)


def finish(findings: Findings, interrupted: bool) -> Findings:
    findings = structs.replace(findings, partial=interrupted)
    findings, published = structs.replace(findings, overall=overall(findings)), findings.study.published
    return with_published(findings, published) if published and findings.answers else findings


def _measure_facts(measure: NamedMeasure, procedure: MeasureProcedure, collector: Collector) -> MeasureFacts:
    return MeasureFacts(
        measure.spec.text,
        measure.fingerprint,
        own=measure.own,
        uses_labels=bool(measure.estimator.uses_labels),
        seconds=round(collector.seconds[measure.name], 2),
        diagnosis=collector.diagnoses.get(measure.name),
        scale=measure.options.scale,
        citation=procedure.citation,
        seconds_a_pair=collector.seconds_a_pair.get(measure.name),
        description=description(measure.estimator, procedure.search.usual if procedure.search else {}),
        given=procedure.given,
        shown=measure.shown,
    )


def _dataset_facts(plan: Plan, measures: dict[str, MeasureFacts]) -> DatasetFacts:
    data, repeats = plan.data, plan.sizes.repeats
    return DatasetFacts(
        data.kind.name,
        len(data),
        plan.truth.classes,
        data.digest,
        list(data.notes),
        plan.baseline,
        overlapping=repeats > 1 and plan.splitter.overlap(repeats) > 0,
        measures=measures,
        description=data.kind.headline(data.records),
        details=data.kind.details(data.shown),
        label=data.label,
        truth=plan.truth.name,
        task=plan.truth.task(data.label),
        contents=data.contents if plan.among_others else "",
    )
