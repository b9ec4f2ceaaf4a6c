"""The loop over datasets, measures, samples and cells."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from simlab.data.source import Source
from simlab.evaluation.cells import split_key
from simlab.evaluation.steps import Choose, Clock, Diagnose, Draw, Step
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.narration import introduce
from simlab.experiment.planning.plan import Plan
from simlab.experiment.planning.preflight import all_fit_at_once, plans
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.published import read_published
from simlab.experiment.results.storage import require_writable
from simlab.experiment.running.collect import Collector
from simlab.experiment.running.findings import add_dataset, finish, no_findings
from simlab.experiment.running.judged import add_judged, warn_of_unused
from simlab.experiment.running.runner import Runner
from simlab.experiment.running.tasks import Task
from simlab.lib import InputError, quietly
from simlab.similarities.engine import machine
from simlab.similarities.engine.resources import Resources, own_threads_only


def run(
    study: Study, sources: Sequence[Source], on_answer: Callable[[Findings], None] | None = None
) -> tuple[Findings, dict[str, list[NamedMeasure]]]:
    """Run every cell. Gives the findings, and each dataset's measures as they were run.

    With `on_answer`, which is given the answers as soon as all are in, the other cells come after them.
    After Ctrl-C, the findings hold the cells that had finished, and are marked partial.
    """
    if study.published:
        read_published(study.published, study.encoding)  # A fault in it is found before the work.
    judged = [each for each in sources if each.options.form]
    sources = [each for each in sources if not each.options.form]
    runner, datasets = Runner(study, len(sources)), plans(study, sources) if sources else ()
    if not sources and not study.is_suite:
        warn_of_unused(study)
    if on_answer:
        require_writable(Path(study.out))
    findings, measures, interrupted = no_findings(study, runner.memory), {}, False
    unfinished: list[Collector] = []

    def collect(collector: Collector, tasks: list[Task], later: Sequence[Task] = ()) -> None:
        try:
            for task, step, outcome in runner.outcomes(tasks, later):
                collector.add(task, step, outcome)
        finally:
            add_dataset(findings, collector)

    try:
        for source in judged:
            try:
                with Resources(machine.cores(), runner.memory).applied(), own_threads_only():
                    add_judged(findings, study, source, runner.cache)
            except InputError as error:
                if source is judged[-1] and not (findings.datasets or sources):
                    raise
                findings.failures[source.name] = str(error)
        for name, plan in datasets:
            if isinstance(plan, InputError):
                findings.failures[name] = str(plan)
                continue
            with quietly(study.is_suite):
                introduce(plan)
            collector, measures[name] = Collector(plan), plan.measures
            # Large datasets are held one at a time, so only the last one's grid can wait.
            if on_answer and (plan.source is sources[-1] or all_fit_at_once(sources)):
                collect(
                    collector,
                    _tasks(collector, runner.memory, grid=False),
                    _tasks(collector, runner.memory, answer=False),
                )
                unfinished.append(collector)
            else:
                collect(collector, _tasks(collector, runner.memory))
        if on_answer:
            on_answer(finish(findings, interrupted=False))
        for collector in unfinished:
            if tasks := _tasks(collector, runner.memory, answer=False):
                collect(collector, tasks)
    except KeyboardInterrupt:
        interrupted = True
    if runner.cache:
        runner.cache.trim()
    return finish(findings, interrupted), measures


def _tasks(collector: Collector, memory: float, answer: bool = True, grid: bool = True) -> list[Task]:
    """For the answer's cell, for the rest of the grid, or for both."""
    plan, tasks = collector.plan, []
    # The clusterings come last, and by transformation, since they share their distances.
    cells = sorted(plan.cells, key=lambda cell: (cell.score.of_clusters, split_key(cell.key)[2]))
    cells = [cell for cell in cells if (answer if cell is plan.answer_cell else grid)]
    for measure in plan.measures:
        for sample, repeat in plan.answer_resampling.samples.items():
            steps: list[Step[object]] = [Choose()] if measure.tuning and answer else []
            steps += [cell.steps[repeat] for cell in cells if sample in plan.resampling(cell).samples]
            if sample is plan.first and (answer if len(plan.cells) == 1 else grid):
                steps += _once(plan, measure)
            if steps:
                chosen = collector.choices[measure.name].get(sample)
                tasks.append(Task(plan.data, measure, sample, steps, memory, measure.cache_key, chosen))
    return tasks


def _once(plan: Plan, measure: NamedMeasure) -> Iterator[Step[object]]:
    """What is found out about a measure on the first sample alone."""
    study, models = plan.study, plan.models
    transformations = [each for each in models.transformations.values() if each]
    yield Clock()
    if not study.is_suite:
        yield Diagnose(tuple(map(models.adapted, transformations)), plan.sizes.k, plan.sizes.neighbours)
    # run_analysis.py will ask for these, and they cost next to nothing while k-NN's spaces are at hand.
    if study.cache and measure.cache_key and "knn" in study.algorithms and study.components > 1 and not study.is_suite:
        yield from (Draw.of(each, models) for each in transformations if each.model.places_new_records)
