"""What a study will do on one dataset: its samples, its cells and its measures, each decided once."""

import copy
from dataclasses import dataclass, replace

import numpy as np

from simlab.data.data import Data
from simlab.data.source import Source
from simlab.experiment.planning.datasets import asked_score
from simlab.experiment.planning.examining import Examination
from simlab.experiment.planning.measures import LeftOut, NamedMeasure, choose_measures
from simlab.experiment.planning.noticing import Noticed, notice
from simlab.experiment.planning.resampling import resampled
from simlab.experiment.planning.sealing import Sealing
from simlab.experiment.planning.sizes import Sizes, choose_sizes, sized
from simlab.experiment.planning.study import Study
from simlab.truths.design import Design
from simlab.truths.no_labels import WithoutLabels
from simlab.truths.truth import Truth

MOST_CHECKED = 2000
"""The records that a user's measure is fitted on for its check, where none are held out."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    study: Study
    source: Source
    truth: Truth
    design: Design
    measures: list[NamedMeasure]
    left_out: list[LeftOut]
    baseline: str
    cautions: list[str]
    withheld: str
    """Why there can be no verdicts, if there cannot."""
    sizes: Sizes | None
    """Those of the samples, where records are held out."""
    among_others: bool
    """Whether the study has other datasets too."""
    examination: Examination | None
    sealing: Sealing | None = None

    @property
    def data(self) -> Data:
        return self.truth.data


def make_plan(study: Study, source: Source, truth: Truth, among_others: bool = False) -> Plan:
    """With labels, a measure is fitted again in each of many samples. Otherwise there is one sample."""
    measures, left_out, baseline = choose_measures(study, truth, first_fitting(study, truth), among_others)
    noticed, sizes = Noticed(truth.data), None
    if isinstance(truth, WithoutLabels):
        measures = [_with_grid(each, truth, study.tune) for each in measures]
        design = truth.design(chooses=any(each.grid or each.estimator._needs_judgements for each in measures))
    else:
        noticed = _noticed(study, source, truth, measures)
        if noticed.data is not truth.data:
            truth = type(truth)(data := noticed.data)
            measures = [
                replace(it, data=it.data and replace(data, records=it.data.records, units={})) for it in measures
            ]
        design, measures, sizes = resampled(study, truth, measures)
    clustering = design.answer_cell and design.answer_cell.score.of_clusters
    cautions = [
        *truth.data.cautions,
        *([] if clustering else truth.cautions(asked_score(study))),
        *dict.fromkeys(caution for each in measures for caution in each.cautions),
    ]
    withheld = "" if clustering or not design.splitter else noticed.withheld or design.splitter.doubt()
    examines = any(each.own for each in measures) and not (withheld or study.final)
    return Plan(
        study=study,
        source=source,
        truth=truth,
        design=design,
        measures=measures,
        left_out=left_out,
        baseline=baseline,
        cautions=cautions,
        withheld=withheld,
        sizes=sizes,
        among_others=among_others,
        examination=Examination.of(study, source, truth, design) if examines else None,
    )


def first_fitting(study: Study, truth: Truth) -> np.ndarray:
    """The rows that users' measures are checked on."""
    if isinstance(truth, WithoutLabels):
        return np.unique(truth.sample.fitting)[:MOST_CHECKED]
    splitter = truth.splitter(study.sampling)
    return sized(splitter, truth.data, choose_sizes(study, truth.data, splitter), study.seed).draw(0).fitting


def _noticed(study: Study, source: Source, truth: Truth, measures: list[NamedMeasure]) -> Noticed:
    """A split that a field publishes its scores on stays as it is."""
    data, score = truth.data, asked_score(study)
    is_published = data.test_start and (data.family or truth.customs.keeps_split)
    if is_published or not truth.splitter(study.sampling).is_random or (score and score.of_clusters):
        return Noticed(data)
    return notice(data, measures, source.options.independent)


def _with_grid(measure: NamedMeasure, truth: WithoutLabels, tune: bool) -> NamedMeasure:
    estimator = copy.copy(measure.estimator)
    estimator.grid_to_tune = truth.grid(estimator, tune)
    return replace(measure, estimator=estimator)
