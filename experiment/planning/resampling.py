"""The design of a study with labels: its samples, its grid of cells, and what each measure tunes in a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from simlab.data.data import Data
from simlab.data.splits import Resampling, Sample, Splitter
from simlab.evaluation.auto import customary_tuning
from simlab.evaluation.cells import is_plain_knn, split_key
from simlab.evaluation.methods import Models
from simlab.evaluation.paired import HALVINGS
from simlab.evaluation.repeats import OVER_SAMPLES
from simlab.evaluation.score import Score
from simlab.evaluation.search import SelfTuning, Tuning
from simlab.evaluation.steps import Clock, Diagnose, Draw
from simlab.evaluation.validation import KS
from simlab.experiment.planning.datasets import asked_score
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.sizes import Sizes, choose_sizes, models_of, sized
from simlab.experiment.planning.study import Study
from simlab.lib import InputError
from simlab.similarities.catalogue.customs import customs_of
from simlab.similarities.lookup import grid_of
from simlab.truths.design import Cell, Design
from simlab.truths.truth import Truth

FREE_PASSES, MOST_FOR_FREE_PASSES = 20, 2000


def resampled(study: Study, truth: Truth, measures: list[NamedMeasure]) -> tuple[Design, list[NamedMeasure], Sizes]:
    """The design, the measures with what each tunes, and the sizes."""
    data, asked, splitter_type = truth.data, asked_score(study), truth.splitter(study.sampling)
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
    folds = grid if clustering else _every_fold(splitter, samples, sizes, with_halves=not study.is_suite)
    embeddings = tuple(models.adapted(each) for each in models.transformations.values() if each)
    design = Design(
        grid_resampling=grid,
        answer_resampling=folds,
        cells=cells,
        answer_cell=answer_cell,
        first_steps=[Clock()] if study.is_suite else [Clock(), Diagnose(embeddings, sizes.k, sizes.neighbours)],
        figure_steps=list(_drawings(study, models)),
        splitter=splitter,
        split=splitter.describe(folds),
        grid_split=splitter.describe(grid),
        kept_together=splitter.describe_groups(),
        fitted_on=splitter.describe_fitting(),
        units=OVER_SAMPLES if clustering else _units(splitter),
        scored=len(np.unique(folds.scored)),
    )
    return design, measures, sizes


def _drawings(study: Study, models: Models) -> Iterator[Draw]:
    """run_analysis.py will ask for these, and they cost next to nothing while k-NN's spaces are at hand."""
    if study.cache and "knn" in study.algorithms and study.components > 1 and not study.is_suite:
        yield from (Draw.of(it, models) for it in models.transformations.values() if it and it.model.places_new_records)


def _units(splitter: Splitter) -> str:
    if splitter.in_order:
        return "stretches of consecutive held-out records" + (", and their groups" if splitter.data.grouped_by else "")
    return "held-out groups" if splitter.data.grouped_by or splitter.data.ordered_by else "held-out records"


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
        if not isinstance(estimator, SelfTuning):
            return None
        customary = customary_tuning(records, usual.score)
        return replace(usual, ks=study.ks or customary.ks, score=customary.score)
    if not splitter.holds_out:
        raise InputError("Tuning needs records that are not scored, and --sampling whole leaves none. Use random.")
    if not usual.score.of_predictions:
        raise InputError(f"Tuning chooses by a score of k-NN, and {usual.score.name} is not one. Leave out --tune.")
    return replace(usual, grid=grid)
