"""A study's findings: empty at first, then with each dataset added, and at last concluded."""

from dataclasses import fields, replace

from msgspec import structs

from simlab.data.options import InMemory
from simlab.evaluation.cells import CellResult, split_key
from simlab.evaluation.details import Details
from simlab.experiment.planning.study import Study
from simlab.experiment.results.command import command
from simlab.experiment.results.comparisons import add_verdicts
from simlab.experiment.results.conclusion import with_thresholds
from simlab.experiment.results.descriptions import dataset_facts, measure_facts
from simlab.experiment.results.findings import FORMAT, MOST_IN_DETAIL, Findings, HeldOut, ResolvedStudy
from simlab.experiment.results.history import Versions
from simlab.experiment.results.overall import overall
from simlab.experiment.results.published import with_published
from simlab.experiment.results.recording import procedure_of
from simlab.experiment.running.cache import versions
from simlab.experiment.running.collect import Collector
from simlab.experiment.running.permanova import permanova_notes
from simlab.lib import GB, log
from simlab.similarities.spec import Spec
from simlab.truths.design import Cell
from simlab.truths.labels import Labels
from simlab.truths.unlabelled import Unlabelled

MOST_SAVED = 50_000
"""Without labels: the cases whose contributions a results file keeps."""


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
    settings["oracle"] = study.oracle and _model_text(study.oracle)
    in_memory = [name for name, value in settings.items() if isinstance(_first(value), InMemory)]
    for name in in_memory:
        settings[name] = tuple(map(str, value)) if isinstance(value := settings[name], tuple) else str(value)
    from_files = study.datasets and not in_memory and all(isinstance(each, str) for each in given)
    text = command(study) if from_files else None
    return Findings(FORMAT, ResolvedStudy(**settings), versions(), text, False, {}, [], [], {})


def _first(value: object) -> object:
    return value[0] if isinstance(value, tuple) and value else value


def _measure_text(measure: object) -> str:
    return measure if isinstance(measure, str) else Spec.of(measure).name  # type: ignore[arg-type]


def _model_text(model: object) -> str:
    return model if isinstance(model, str) else f"<{getattr(model, '__name__', type(model).__name__)}>"


def add_dataset(findings: Findings, collector: Collector) -> None:
    """It is called when a dataset's answer is in, and again for the rest of its grid."""
    plan, design, name = collector.plan, collector.plan.design, collector.plan.data.name
    if plan.sizes:
        findings.study.sizes[name] = plan.sizes
    elif len(collector.absences) == len(plan.measures):  # With labels, other cells may still have scores.
        reasons = [*collector.absences.items(), *((each.name, each.reason) for each in collector.left_out)]
        findings.failures[name] = " ".join([f"No measure can run on {name}.", *(f"{a}: {b}" for a, b in reasons[:1])])
        return
    if not plan.measures:
        return
    plan = replace(plan, left_out=collector.left_out)
    findings.procedures[name] = procedure = procedure_of(plan, collector.choices_by_measure, collector.evaluated)
    measures = {
        it.name: structs.replace(
            measure_facts(it, procedure.measures[it.name], plan.truth, collector.seconds[it.name]),
            diagnosis=collector.diagnoses.get(it.name),
            seconds_a_pair=None if it.data else collector.seconds_a_pair.get(it.name),  # A matrix is only read.
        )
        for it in plan.measures
    }
    findings.datasets[name] = dataset_facts(plan, measures)
    if isinstance(plan.truth, Unlabelled):
        _add_description(findings, collector, plan.truth)
    elif design.answer_cell:
        _add_cells(findings, collector)
        _add_answer(findings, collector, design.answer_cell)


def _add_cells(findings: Findings, collector: Collector) -> None:
    plan, name = collector.plan, collector.plan.data.name
    for key in findings.cells(name):  # From when the answer alone was in.
        del findings.results[key]
    for earlier in findings.comparisons, findings.challenges:
        earlier[:] = [each for each in earlier if split_key(each.cell)[0] != name]
    left_out = {each.name: CellResult(each.status, each.reason) for each in collector.left_out}
    for cell in plan.design.cells:
        if row := {each: collector.result(each, cell) for each in collector.row(cell)}:
            findings.results[cell.key] = row | left_out


def _add_answer(findings: Findings, collector: Collector, cell: Cell) -> None:
    plan, truth, name = collector.plan, collector.plan.truth, collector.plan.data.name
    row = {each: it for each, it in collector.row(cell).items() if it.result.metrics}
    if row and (doubt := truth.doubt([it.result.mean for it in row.values()])):
        findings.procedures[name] = structs.replace(findings.procedures[name], withheld=doubt)
    evidence = truth.evidence(plan.design, row)
    versions = Versions(findings, name, evidence)
    findings.procedures[name] = versions.counted()
    add_verdicts(findings, name, evidence)
    if not (answer := findings.answers.get(name)):
        return
    if not truth.labelled and evidence.contributions[0].records > MOST_SAVED:
        del findings.grounds[name]
    thresholds = {each: it.threshold for each, it in collector.evaluated.items() if it.threshold}
    examined = {
        each: collector.examined[each] for each in answer.shown if each in collector.examined and not answer.withheld
    }
    findings.answers[name] = structs.replace(
        with_thresholds(answer, thresholds),
        suggestions=[structs.replace(it, measure=each) for each in examined for it in examined[each].suggestions],
        robustness={each: it.robustness for each, it in examined.items() if it.robustness},
        history=versions.histories(),
        final=versions.final(),
    )
    if details := truth.details({each: row[each] for each in answer.shown}, answer.subject):
        findings.details[name] = details
    elif "ecology" in (*plan.study.measures, *plan.study.rivals) and name not in findings.details:
        findings.details[name] = Details(notes=permanova_notes(plan))
    if predicted := {each: it.predicted.tolist() for each, it in row.items() if it.predicted is not None}:
        used = plan.design.answer_resampling
        repeats = [used.samples[fold] for fold in used.folds for _ in fold.test]
        ids, targets = plan.data.ids[used.scored].tolist(), truth.targets[used.scored].tolist()
        in_detail = not plan.study.is_suite and len(plan.study.datasets) <= MOST_IN_DETAIL
        shown = {each: row[each] for each in answer.shown}
        votes = truth.votes_to_keep(used.scored, shown) if in_detail and isinstance(truth, Labels) else {}
        findings.held_out[name] = HeldOut(ids, repeats, targets, predicted, votes)


def _add_description(findings: Findings, collector: Collector, truth: Unlabelled) -> None:
    """With no truth there is no cell, so the procedure says which measures gave nothing."""
    name, found = truth.data.name, collector.behaviours
    absent = findings.procedures[name].left_out
    absent |= collector.absences
    for each, reason in absent.items():
        log.warning(f"{each} is left out. {reason}")
    if described := {it.name: found[it.name] for it in collector.plan.measures if it.name in found}:
        findings.agreement[name], findings.details[name] = truth.compared(described)


def finish(findings: Findings, interrupted: bool) -> Findings:
    findings = structs.replace(findings, partial=interrupted)
    shares = {each.seal.share for each in findings.procedures.values() if each.seal}
    if findings.command and shares and not findings.study.seal:  # In another folder, the seal must be asked for.
        findings = structs.replace(findings, command=f"{findings.command} --seal {shares.pop()}")
    findings, published = structs.replace(findings, overall=overall(findings)), findings.study.published
    return with_published(findings, published) if published and findings.answers else findings
