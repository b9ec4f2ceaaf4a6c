"""The loop over datasets, measures, samples and cells."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import structs

from simlab.data.source import Source
from simlab.experiment.planning.narration import introduce
from simlab.experiment.planning.plan import Plan
from simlab.experiment.planning.preflight import plans
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.overall import overall
from simlab.experiment.results.storage import require_writable
from simlab.experiment.running.collect import Collector, gather
from simlab.experiment.running.runner import Runner
from simlab.experiment.running.steps import Clock, Step
from simlab.experiment.running.tasks import Task
from simlab.lib import InputError, quietly


def run(study: Study, sources: Sequence[Source], saving: bool = False) -> Findings:
    """Run every cell. After Ctrl-C, the findings hold the cells that had finished, and are marked partial."""
    runner, datasets = Runner(study, len(sources)), plans(study, sources)
    if saving:
        require_writable(Path(study.out))
    parts, failures, interrupted = [], {}, False
    try:
        for name, plan in datasets:
            if isinstance(plan, InputError):
                failures[name] = str(plan)
                continue
            with quietly(study.is_suite):
                introduce(plan)
            collector = Collector(plan)
            try:
                for task, step, outcome in runner.outcomes(list(_tasks(plan, runner.memory))):
                    collector.add(task, step, outcome)
            finally:
                parts.append(collector.part())
    except KeyboardInterrupt:
        interrupted = True
    findings = gather(study, runner.memory, parts, failures, interrupted)
    return structs.replace(findings, overall=overall(findings))


def _tasks(plan: Plan, memory: float) -> Iterator[Task]:
    # The clusterings come last, and by transformation, since they share their distances.
    order = list(plan.transformations.values())
    cells = sorted(plan.cells, key=lambda cell: (cell.is_clustering, order.index(cell.transformation)))
    about_measure: list[Step[object]] = [] if plan.study.is_suite else [plan.diagnosis()]
    about_measure += [Clock()] * plan.among_others
    for_figures = _for_figures(plan)
    for measure in plan.measures:
        for sample, repeat in plan.samples_of(plan.answer_cell).items():
            steps: list[Step[object]] = [plan.steps[cell, repeat] for cell in cells if sample in plan.samples_of(cell)]
            if sample is plan.samples[0]:
                steps += [*about_measure, *(for_figures if measure.fingerprint else [])]
            yield Task(plan, measure, sample, steps, memory)


def _for_figures(plan: Plan) -> list[Step[object]]:
    """What run_analysis.py will ask for, where it costs next to nothing while k-NN's spaces are at hand."""
    study = plan.study
    if study.is_suite or not (study.cache and "knn" in study.algorithms and study.components > 1):
        return []
    placing = [each for each in plan.transformations.values() if each and each.model.places_new_records]
    return list(map(plan.drawing, placing))
