"""A study's findings: empty at first, then with each dataset added, and at last concluded."""

from dataclasses import fields

from msgspec import structs

from simlab.evaluation.cells import CellResult, split_key
from simlab.evaluation.details import Details
from simlab.experiment.planning.study import Study
from simlab.experiment.results.command import command
from simlab.experiment.results.comparisons import add_verdicts
from simlab.experiment.results.descriptions import dataset_facts, measure_facts
from simlab.experiment.results.findings import FORMAT, Findings, HeldOut, ResolvedStudy
from simlab.experiment.results.grounds import Grounds
from simlab.experiment.results.overall import overall
from simlab.experiment.results.published import with_published
from simlab.experiment.results.recording import procedure_of
from simlab.experiment.running.cache import versions
from simlab.experiment.running.collect import Collector
from simlab.experiment.running.permanova import permanova_notes
from simlab.lib import GB
from simlab.similarities.spec import Spec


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
    measures = {
        it.name: structs.replace(
            measure_facts(it, procedure.measures[it.name], collector.seconds[it.name]),
            diagnosis=collector.diagnoses.get(it.name),
            seconds_a_pair=None if it.data else collector.seconds_a_pair.get(it.name),  # A matrix is only read.
        )
        for it in plan.measures
    }
    for key in findings.cells(name):  # From when the answer alone was in.
        del findings.results[key]
    for earlier in findings.comparisons, findings.challenges:
        earlier[:] = [each for each in earlier if split_key(each.cell)[0] != name]
    findings.results.update(cells)
    findings.procedures[name] = procedure
    findings.datasets[name] = structs.replace(
        dataset_facts(plan.truth, plan.baseline, measures),
        classes=plan.truth.classes,
        overlapping=plan.sizes.repeats > 1 and plan.splitter.overlap(plan.sizes.repeats) > 0,
        contents=plan.data.contents if plan.among_others else "",
    )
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
