"""What a study will do on one dataset: its samples, its cells and its measures, each decided once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from simlab.data.data import Data
from simlab.data.source import Source
from simlab.data.splits import Resampling, Sample, Splitter
from simlab.evaluation.auto import customary_tuning
from simlab.evaluation.cells import is_plain_knn, split_key
from simlab.evaluation.methods import Models
from simlab.evaluation.paired import HALVINGS
from simlab.evaluation.score import Score
from simlab.evaluation.search import SelfTuning, Tuning
from simlab.evaluation.validation import KS
from simlab.experiment.planning.datasets import asked_score
from simlab.experiment.planning.measures import LeftOut, NamedMeasure, choose_measures
from simlab.experiment.planning.noticing import Noticed, notice
from simlab.experiment.planning.sizes import Sizes, choose_sizes, models_of, sized
from simlab.experiment.planning.study import Study
from simlab.lib import InputError
from simlab.similarities.catalogue.customs import customs_of
from simlab.similarities.lookup import grid_of
from simlab.truths.truth import Cell, Truth

FREE_PASSES, MOST_FOR_FREE_PASSES = 20, 2000


@dataclass(frozen=True, eq=False)
class Plan:
    study: Study
    source: Source
    truth: Truth
    sizes: Sizes
    splitter: Splitter
    models: Models
    cells: list[Cell]
    """In the order of the tables."""
    answer_cell: Cell
    answer_resampling: Resampling
    """On a small table, the answer's cell takes every fold of each repeat."""
    grid_resampling: Resampling
    """The other cells take one sample a repeat."""
    measures: list[NamedMeasure]
    left_out: list[LeftOut]
    baseline: str
    cautions: list[str]
    withheld: str
    """Why no measure can be advised, if none can."""
    among_others: bool
    """Whether the study has other datasets too."""

    @property
    def data(self) -> Data:
        return self.truth.data

    @property
    def first(self) -> Sample:
        """The sample that figures show."""
        return self.grid_resampling.folds[0]

    def resampling(self, cell: Cell) -> Resampling:
        return self.answer_resampling if cell is self.answer_cell else self.grid_resampling


def make_plan(study: Study, source: Source, truth: Truth, among_others: bool = False) -> Plan:
    data, asked, splitter_type = truth.data, asked_score(study), truth.splitter(study.sampling)
    first = sized(splitter_type, data, choose_sizes(study, data, splitter_type), study.seed).draw(0)
    measures, left_out, baseline = choose_measures(study, truth, first.fitting, among_others)
    noticed = Noticed(data, [])
    if splitter_type.chooses_sides and not (asked and asked.of_clusters):
        noticed = notice(data, measures, order_matters=source.options.time is None)
    if noticed.data is not data:
        data, truth = noticed.data, type(truth)(noticed.data)
        measures = [replace(it, data=it.data and replace(it.data, groups=data.groups)) for it in measures]
    sizes = choose_sizes(study, data, splitter_type)
    splitter, score = sized(splitter_type, data, sizes, study.seed), truth.score(asked)
    samples = [splitter.draw(repeat) for repeat in range(sizes.repeats)]
    models = models_of(study, sizes, _ks_to_tune(study, data))
    tuning = Tuning({}, models.ks or (sizes.k,), score, study.ties, study.seed)
    measures = [replace(each, tuning=_tuning(each, tuning, study, splitter)) for each in measures]
    grid = Resampling([[sample] for sample in samples])
    if _passes_are_nearly_free(study, sizes, measures, data, _answer_cell(truth.cells(models, score), asked, splitter)):
        samples += [splitter.draw(repeat) for repeat in range(sizes.repeats, FREE_PASSES)]
        models = replace(models, seeds=range(study.seed, study.seed + FREE_PASSES))
    cells = truth.cells(models, score)
    answer_cell = _answer_cell(cells, asked, splitter)
    clustering = answer_cell.score.of_clusters
    cautions = [
        *data.cautions,
        *([] if clustering else noticed.cautions),
        *([] if clustering else truth.cautions(asked)),
        *dict.fromkeys(caution for each in measures for caution in each.cautions),
        *splitter.cautions(),
    ]
    return Plan(
        study,
        source,
        truth,
        sizes,
        splitter,
        models,
        cells,
        answer_cell,
        grid if clustering else _every_fold(splitter, samples, sizes, with_halves=not study.is_suite),
        grid,
        measures,
        left_out,
        baseline,
        cautions,
        "" if clustering else noticed.withheld,
        among_others,
    )


def _answer_cell(cells: Sequence[Cell], asked: Score | None, splitter: Splitter) -> Cell:
    """k-NN on the measure itself, or else the first cell that the score suits. With nothing held out, a clustering."""
    clustering = asked.of_clusters if asked else not splitter.holds_out
    if asked and not (clustering or splitter.holds_out):
        raise InputError(f"--score {asked.name} needs held-out records, and --sampling whole leaves none. Use random.")

    def unfitness(cell: Cell) -> tuple[bool, ...]:
        _, algorithm, transformation = split_key(cell.key)
        return cell.score.of_clusters != clustering, transformation != "None", algorithm != "KNN"

    cell = min(cells, key=unfitness)
    if asked and cell.score.of_clusters != clustering:
        raise InputError(f"--score {asked.name} needs --algorithm {'kmedoids' if clustering else 'knn'}, or its like.")
    return cell


def _passes_are_nearly_free(
    study: Study, sizes: Sizes, measures: Sequence[NamedMeasure], data: Data, cell: Cell
) -> bool:
    """Where no measure learns anything, one matrix for each serves any number of passes of k-NN."""
    if "repeats" in study.given or study.is_suite or sizes.folds == 1 or len(data) > MOST_FOR_FREE_PASSES:
        return False
    return is_plain_knn(cell.key) and not any(each.tuning or each.learns(data) for each in measures)


def _every_fold(splitter: Splitter, samples: Sequence[Sample], sizes: Sizes, with_halves: bool) -> Resampling:
    """Folds differ in size, and a further one with fewer training records than k is left out.

    A fixed training set that is smaller than the test set is also halved. A suite does without that, which only
    widens the intervals on its datasets.
    """
    passes = [splitter.folds(sample, sizes.folds) for sample in samples]
    found = Resampling([[first, *(fold for fold in rest if len(fold.train) >= sizes.k)] for first, *rest in passes])
    train, test, data = found.trained, found.scored, splitter.data
    least = 2 * max(sizes.k, len(data.strata.names))
    if not (with_halves and data.times is None and least <= len(train) == len(samples[0].train) < len(test)):
        return found
    halves = replace(splitter, groups=data.groups).halves(train, test, HALVINGS)
    return Resampling(found.repeats, halves) if all(len(half.train) >= sizes.k for half in halves) else found


def _ks_to_tune(study: Study, data: Data) -> tuple[int, ...]:
    ks = study.ks or (KS if study.tune and not customs_of(data.kind).k else ())
    return ks if len(ks) > 1 else ()


def _tuning(measure: NamedMeasure, usual: Tuning, study: Study, splitter: Splitter) -> Tuning | None:
    """What is chosen for a measure on each sample's training records, if anything is."""
    estimator, records = measure.estimator, splitter.data.records
    grid = grid_of(estimator, records) if study.tune else estimator.grid_to_tune
    if not (grid or len(usual.ks) > 1):
        return customary_tuning(records, usual.score) if isinstance(estimator, SelfTuning) else None
    if not splitter.holds_out:
        raise InputError("Tuning needs records that are not scored, and --sampling whole leaves none. Use random.")
    if not usual.score.observe:
        raise InputError(f"Tuning chooses by a score of k-NN, and {usual.score.name} is not one. Leave out --tune.")
    return replace(usual, grid=grid)
