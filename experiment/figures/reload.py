"""A finished study's records and measures, as its figures need them."""

import timeit
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from simlab.data.data import Data
from simlab.data.splits import Sample
from simlab.evaluation.search import from_text, with_params
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.plan import first_fitting
from simlab.experiment.planning.sizes import sized
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.origin import Locator, Origin, Tell, as_usually_chosen
from simlab.lib import log
from simlab.similarities.lookup import grid_of
from simlab.truths.judged import Judged
from simlab.truths.no_labels import WithoutLabels
from simlab.truths.truth import Truth

FEWEST_MAPPED, MOST_MAPPED, MAP_SECONDS = 10, 400, 20


@dataclass(frozen=True, eq=False)
class Reloaded:
    """One dataset of a finished study, with the sample that figures show. Each measure is fixed at what was chosen."""

    study: Study
    truth: Truth
    sample: Sample
    measures: list[NamedMeasure]
    """A search has none, since its results hold what each measure found."""


def reload(findings: Findings, origin: Origin, missing: Tell = log.warning) -> Iterator[Reloaded]:
    """Each dataset that is as the study found it, with the measures that are. `missing` is told of the rest."""
    study = replace(origin.study or findings.study, memory=findings.study.memory, scheduler=None, jobs=None)
    study = replace(study, out=str(origin.cache), cache=study.cache and origin.cache is not None)
    locator = Locator(findings, origin.file, missing)
    study = study if origin.study else locator.relocated(study)
    for truth in locator.in_memory(study, origin.sources) if origin.study else locator.in_files(study):
        name, sample = truth.data.name, _sample(findings, study, truth)
        facts, procedure = findings.datasets[name].measures, findings.procedures[name]
        done = [each for each in procedure.measures if facts[each].shown and each not in procedure.left_out]
        done = [] if truth.searches else done
        checked_on = sample.fitting if truth.labelled else first_fitting(study, truth)
        in_memory = {each.name: each for each in origin.measures.get(name, ())}
        found = filter(None, (in_memory.get(each) or locator.measure(each, truth, checked_on) for each in done))
        measures = [_as_chosen(findings, truth, each) for each in found]
        yield Reloaded(study, truth, _mapped(truth, measures) if isinstance(truth, Judged) else sample, measures)


def _sample(findings: Findings, study: Study, truth: Truth) -> Sample:
    if isinstance(truth, WithoutLabels):
        rows = truth.sample.test
        return Sample(truth.sample.fitting, rows, rows, rows)
    return sized(truth.splitter(study.sampling), truth.data, findings.study.sizes[truth.data.name], study.seed).draw(0)


def _mapped(truth: Judged[object], measures: Sequence[NamedMeasure]) -> Sample:
    """The study measured only the judged pairs, and a map needs them all. So a slow measure gets a smaller one."""
    slowest = max((_seconds_a_pair(each, truth.data) for each in measures), default=0)
    size = int(np.clip(np.sqrt(MAP_SECONDS / max(slowest, 1e-9)), FEWEST_MAPPED, MOST_MAPPED))
    rows = np.random.default_rng(truth.seed).permutation(len(truth.data))[:size]
    return Sample(truth.fitting, rows, rows, rows)


def _seconds_a_pair(measure: NamedMeasure, data: Data) -> float:
    if not (probed := measure.probed):
        return measure.estimator._rough_seconds(data.records)
    rows = probed.rows[:3]
    return min(timeit.repeat(lambda: probed.measure.pairwise(rows, rows), number=1, repeat=2)) / len(rows) ** 2


def _as_chosen(findings: Findings, truth: Truth, measure: NamedMeasure) -> NamedMeasure:
    """With labels, as on the first sample."""
    if not truth.labelled:
        [estimator] = as_usually_chosen(findings, truth, measure)
        return replace(measure, estimator=estimator, tuning=None)
    search = findings.procedures[truth.data.name].measures[measure.name].search
    chosen = search.first or search.usual if search else {}
    estimator = with_params(measure.estimator, from_text(chosen, grid_of(measure.estimator)))
    return replace(measure, estimator=estimator, tuning=None)
