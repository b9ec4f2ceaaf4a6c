"""The loop over datasets, measures, samples and cells."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from simlab.data.privacy import without_values
from simlab.data.source import Source
from simlab.evaluation.cells import split_key
from simlab.evaluation.steps import Step, Tune
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.narration import introduce
from simlab.experiment.planning.plan import Plan
from simlab.experiment.planning.preflight import all_fit_at_once, plans
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.published import read_published
from simlab.experiment.results.storage import require_writable, write_file
from simlab.experiment.running.collect import Collector
from simlab.experiment.running.concluding import add_dataset, finish, no_findings
from simlab.experiment.running.runner import Runner
from simlab.experiment.running.tasks import Task
from simlab.lib import InputError, quietly
from simlab.truths.answers import Answers

if TYPE_CHECKING:
    from simlab.experiment.running.questions import Questioner


def run(
    study: Study, sources: Sequence[Source], on_answer: Callable[[Findings], None] | None = None
) -> tuple[Findings, dict[str, list[NamedMeasure]]]:
    """Run every cell. Gives the findings, and each dataset's measures as they were run.

    With `on_answer`, which is given the answers as soon as all are in, the other cells come after them.
    After Ctrl-C, the findings hold the cells that had finished, and are marked partial.
    """
    if study.published:
        read_published(study.published, study)  # A fault in it is found before the work.
    runner, datasets = Runner(study, len(sources)), plans(study, sources)
    if on_answer:
        require_writable(Path(study.out))
    findings, measures, interrupted = no_findings(study, runner.memory), {}, False
    unfinished: list[Collector] = []
    refusals: dict[str, str] = {}
    questioner = None

    def collect(collector: Collector, tasks: list[Task], later: Sequence[Task] = ()) -> None:
        try:
            for task, step, outcome in runner.outcomes(tasks, later):
                collector.add(task, step, outcome)
            for task, step, outcome in runner.outcomes(_for_the_best_rival(collector, runner.memory), later):
                collector.add(task, step, outcome)
            if questioner:
                questioner.audit(collector)
        finally:
            if (sealing := collector.plan.sealing) and study.final:
                has_scores = any(each.result.metrics for each in collector.scored.values())
                write_file(sealing.path, sealing.content(has_scores), is_precious=True)
            add_dataset(findings, collector)

    try:
        for name, plan in datasets:
            if isinstance(plan, InputError):
                findings.failures[name], refusals[name] = without_values(str(plan)), str(plan)
                continue
            if plan.sealing and plan.measures:
                write_file(plan.sealing.path, plan.sealing.content(has_scores=False), is_precious=True)
            questioner = _questioner(plan, runner)
            plan = questioner.teach() if questioner else plan
            with quietly(study.is_suite):
                introduce(plan)
            collector, measures[name] = Collector(plan), plan.measures
            # Large datasets are held one at a time, so only the last one's grid can wait.
            if on_answer and (name == sources[-1].name or all_fit_at_once(sources)):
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
    if findings.failures and not (findings.datasets or interrupted):
        raise InputError(next(iter((findings.failures | refusals).values())))
    return finish(findings, interrupted), measures


def _questioner(plan: Plan, runner: Runner) -> "Questioner | None":
    if not isinstance(plan.truth, Answers):
        return None
    from simlab.experiment.running.questions import Questioner  # Most studies can do without importing it.

    return Questioner(plan, plan.truth, runner)


def _tasks(collector: Collector, memory: float, answer: bool = True, grid: bool = True) -> list[Task]:
    """For the answer's cell, for the rest of the grid, or for both."""
    plan, design, tasks = collector.plan, collector.plan.design, []
    # The clusterings come last, and by transformation, since they share their distances.
    cells = sorted(design.cells, key=lambda cell: (cell.score.of_clusters, split_key(cell.key)[2]))
    cells = [cell for cell in cells if (answer if cell is design.answer_cell else grid)]
    for measure in plan.measures:
        for sample, repeat in design.answer_resampling.samples.items():
            steps: list[Step[object]] = [Tune()] if measure.tuning and answer else []
            steps += [cell.steps[repeat] for cell in cells if sample in design.resampling(cell).samples]
            if sample is design.first and (grid if len(design.cells) > 1 else answer):
                steps += [*design.first_steps, *(design.figure_steps if measure.cache_key else ())]
            if answer and measure.own and plan.examination and sample is plan.examination.sample:
                steps += filter(None, [plan.examination.step(measure)])
            if steps:
                chosen = collector.choices[measure.name].get(sample)
                tasks.append(Task(plan.data, measure, sample, steps, memory, measure.cache_key, chosen))
    return tasks


def _for_the_best_rival(collector: Collector, memory: float) -> list[Task]:
    """Once the scores show which that is, it meets the changes that the user's measures met."""
    plan, cell = collector.plan, collector.plan.design.answer_cell
    if not (cell and plan.examination and any(each.robustness for each in collector.examined.values())):
        return []
    means = {name: cell.score.sign * it.result.mean for name, it in collector.row(cell).items() if it.result.metrics}
    rivals = [each for each in plan.measures if each.name in means and not (each.own or each.data)]
    rival = max(rivals, key=lambda each: means[each.name], default=None)
    if not rival or rival.name in collector.examined or not (step := plan.examination.step(rival)):
        return []
    sample = plan.examination.sample
    return [Task(plan.data, rival, sample, [step], memory, rival.cache_key, collector.choices[rival.name].get(sample))]
