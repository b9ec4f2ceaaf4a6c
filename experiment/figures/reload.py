"""A finished study's records and measures, as its figures need them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from simlab.data.splits import Sample
from simlab.evaluation.search import from_text, with_params
from simlab.experiment.figures.material import Excerpts
from simlab.experiment.planning.datasets import sources_of
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.sizes import sized
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.origin import Locator, Origin, Tell
from simlab.experiment.results.procedure import MeasureProcedure
from simlab.lib import InputError, log
from simlab.similarities.lookup import grid_of
from simlab.truths.no_labels import WithoutLabels
from simlab.truths.truth import Truth


@dataclass(frozen=True, eq=False)
class Reloaded:
    """One dataset of a finished study, with its first sample. Each measure is fixed at what was chosen on that."""

    study: Study
    truth: Truth
    sample: Sample
    measures: list[NamedMeasure]


def reload(findings: Findings, origin: Origin, missing: Tell = log.warning) -> Iterator[Reloaded]:
    """Each dataset that is as the study found it, with the measures that are. `missing` is told of the rest."""
    study = replace(origin.study or findings.study, memory=findings.study.memory, scheduler=None, jobs=None)
    study = replace(study, out=str(origin.cache), cache=study.cache and origin.cache is not None)
    locator = Locator(findings, origin.file, missing)
    study = study if origin.study else locator.relocated(study)
    for truth in locator.in_memory(study, origin.sources) if origin.study else locator.in_files(study):
        name = truth.data.name
        sample = sized(truth.splitter(study.sampling), truth.data, findings.study.sizes[name], study.seed).draw(0)
        facts = findings.datasets[name].measures
        done = {each: it for each, it in findings.procedures[name].measures.items() if facts[each].shown}
        measures = origin.measures.get(name) or filter(None, (locator.measure(each, truth, sample) for each in done))
        yield Reloaded(
            study, truth, sample, [_as_chosen(each, done[each.name]) for each in measures if each.name in done]
        )


def excerpts(findings: Findings, origin: Origin, missing: Tell = log.warning) -> dict[str, Excerpts]:
    """For each dataset without labels that is as the study found it, the records that its results list by id."""
    listed = {
        name: rows
        for name, details in findings.details.items()
        if (rows := {row for each in details.listings for case in each.records for row in case if row is not None})
    }
    locator, found = Locator(findings, origin.file, missing), {}
    try:
        study = origin.study or (locator.relocated(findings.study) if listed else findings.study)
        for source in origin.sources or (sources_of(study) if listed else ()):
            if source.name in listed and isinstance(truth := locator.unchanged(source, study), WithoutLabels):
                found[source.name] = Excerpts.of(truth.data, {row: truth.shown(row) for row in listed[source.name]})
    except InputError as error:
        missing(f"The listed records are shown by their ids alone. {error}")
    return found


def _as_chosen(measure: NamedMeasure, procedure: MeasureProcedure) -> NamedMeasure:
    chosen = procedure.search.first or procedure.search.usual if procedure.search else {}
    estimator = with_params(measure.estimator, from_text(chosen, grid_of(measure.estimator)))
    return replace(measure, estimator=estimator, tuning=None)
