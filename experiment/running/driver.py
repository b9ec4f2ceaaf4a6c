"""The loop over datasets, measures, samples and cells."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from simlab.data.source import Source
from simlab.evaluation.cells import split_key
from simlab.evaluation.steps import Choose, Clock, Diagnose, Draw, Step
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.narration import introduce
from simlab.experiment.planning.plan import Plan
from simlab.experiment.planning.preflight import plans
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.storage import require_writable
from simlab.experiment.running.collect import Collector, add_dataset, finish, no_findings
from simlab.experiment.running.runner import Runner
from simlab.experiment.running.tasks import Task
from simlab.lib import InputError, quietly


def run(
    study: Study, sources: Sequence[Source], saving: bool = False
) -> tuple[Findings, dict[str, list[NamedMeasure]]]:
    """Run every cell. Gives the findings, and each dataset's measures as they were run.

    After Ctrl-C, the findings hold the cells that had finished, and are marked partial.
    """
    runner, datasets = Runner(study, len(sources)), plans(study, sources)
    if saving:
        require_writable(Path(study.out))
    findings, measures, interrupted = no_findings(study, runner.memory), {}, False
    try:
        for name, plan in datasets:
            if isinstance(plan, InputError):
                findings.failures[name] = str(plan)
                continue
            with quietly(study.is_suite):
                introduce(plan)
            collector, measures[name] = Collector(plan), plan.measures
            try:
                for task, step, outcome in runner.outcomes(list(_tasks(plan, runner.memory))):
                    collector.add(task, step, outcome)
            finally:
                add_dataset(findings, collector)
    except KeyboardInterrupt:
        interrupted = True
    return finish(findings, interrupted), measures


def _tasks(plan: Plan, memory: float) -> Iterator[Task]:
    # The clusterings come last, and by transformation, since they share their distances.
    cells = sorted(plan.cells, key=lambda cell: (cell.score.of_clusters, split_key(cell.key)[2]))
    for measure in plan.measures:
        for sample, repeat in plan.answer_resampling.samples.items():
            steps: list[Step[object]] = [Choose()] if measure.tuning else []
            steps += [cell.steps[repeat] for cell in cells if sample in plan.resampling(cell).samples]
            if sample is plan.first:
                steps += _once(plan, measure)
            yield Task(plan.data, measure, sample, steps, memory, measure.cache_key)


def _once(plan: Plan, measure: NamedMeasure) -> Iterator[Step[object]]:
    """What is found out about a measure on the first sample alone."""
    study, models = plan.study, plan.models
    transformations = [each for each in models.transformations.values() if each]
    if not study.is_suite:
        yield Diagnose(tuple(map(models.adapted, transformations)), plan.sizes.k, plan.sizes.neighbours)
    if plan.among_others:
        yield Clock()
    # run_analysis.py will ask for these, and they cost next to nothing while k-NN's spaces are at hand.
    if study.cache and measure.cache_key and "knn" in study.algorithms and study.components > 1 and not study.is_suite:
        yield from (Draw.of(each, models) for each in transformations if each.model.places_new_records)
