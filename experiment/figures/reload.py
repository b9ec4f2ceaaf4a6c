"""A finished study's records and measures, as its figures need them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from simlab.data.splits import Sample
from simlab.evaluation.search import from_text, with_params
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.sizes import sized
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.origin import Locator, Origin, Tell, as_usually_chosen
from simlab.lib import log
from simlab.similarities.lookup import grid_of
from simlab.truths.no_labels import WithoutLabels
from simlab.truths.truth import Truth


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
        measures = origin.measures.get(name) or filter(None, (locator.measure(each, truth, sample) for each in done))
        yield Reloaded(study, truth, sample, [_as_chosen(findings, truth, it) for it in measures if it.name in done])


def _sample(findings: Findings, study: Study, truth: Truth) -> Sample:
    if isinstance(truth, WithoutLabels):
        return truth.mapped
    return sized(truth.splitter(study.sampling), truth.data, findings.study.sizes[truth.data.name], study.seed).draw(0)


def _as_chosen(findings: Findings, truth: Truth, measure: NamedMeasure) -> NamedMeasure:
    """With labels, as on the first sample."""
    if not truth.labelled:
        [estimator] = as_usually_chosen(findings, truth, measure)
        return replace(measure, estimator=estimator, tuning=None)
    search = findings.procedures[truth.data.name].measures[measure.name].search
    chosen = search.first or search.usual if search else {}
    estimator = with_params(measure.estimator, from_text(chosen, grid_of(measure.estimator)))
    return replace(measure, estimator=estimator, tuning=None)
