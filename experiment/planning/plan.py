"""The part of a study that runs on one dataset: its samples, its measures and its grid of cells."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simlab.data.data import Data
from simlab.data.source import Source
from simlab.data.splits import SPLITTERS, Sample, Splitter
from simlab.data.tidy.dependence import doubt_copies
from simlab.evaluation import methods
from simlab.evaluation.methods import M, Method
from simlab.evaluation.paired import HALVINGS
from simlab.evaluation.score import Score, get_score
from simlab.evaluation.trial import Tuning
from simlab.evaluation.tuning import KS
from simlab.experiment.planning.criterion import Cell, choose_cell, choose_vote_score, doubt_score
from simlab.experiment.planning.measures import LeftOut, NamedMeasure, choose_measures
from simlab.experiment.planning.sizes import Sizes, choose_sizes
from simlab.experiment.planning.study import Study
from simlab.experiment.running.steps import Classify, Cluster, Diagnose, Draw
from simlab.lib import InputError
from simlab.model.model import Transformer
from simlab.similarities.lookup import grid_of


@dataclass(frozen=True, eq=False)
class Plan:
    study: Study
    data: Data
    sizes: Sizes
    measures: tuple[NamedMeasure, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    baseline: str = ""
    source: Source | None = None
    among_others: bool = False
    """Whether the study has other datasets too."""

    @cached_property
    def splitter(self) -> Splitter:
        sizes, groups = self.sizes, self.data.groups if self.sizes.grouped else None
        splitter = SPLITTERS[self.study.sampling]
        return splitter(self.data, sizes.n_train, sizes.n_test, sizes.n_plotted, self.study.seed, groups)

    @cached_property
    def samples(self) -> list[Sample]:
        """One for each repeat. Every cell runs on these."""
        return [self.splitter.draw(repeat) for repeat in range(self.sizes.repeats)]

    def passes(self, cell: Cell) -> list[list[Sample]]:
        """The samples that a cell is scored on, by repeat. On a small table, the answer's cell takes every fold."""
        return self._folds if cell is self.answer_cell else [[sample] for sample in self.samples]

    @cached_property
    def _folds(self) -> list[list[Sample]]:
        """Folds differ in size, and a further one with fewer training records than k is left out."""
        folds = 1 if self.answer_cell.is_clustering else self.sizes.folds
        passes = [self.splitter.folds(sample, folds) for sample in self.samples]
        return [[first, *(fold for fold in rest if len(fold.train) >= self.sizes.k)] for first, *rest in passes]

    @cached_property
    def halves(self) -> list[Sample]:
        """Halves of a fixed training set that is smaller than the test set. They show how much a gap owes to it.

        A suite does without them, which only widens the intervals on its datasets.
        """
        train = np.unique(np.concatenate([fold.train for folds in self._folds for fold in folds]))
        test = np.concatenate([sample.test for sample in self.samples])
        least = 2 * max((self.sizes.k, len(self.data.classes)))
        small_and_fixed = least <= len(train) == len(self.samples[0].train) < len(test)
        wanted = small_and_fixed and not (self.answer_cell.is_clustering or self.study.is_suite)
        halves = replace(self.splitter, groups=self.data.groups).halves(train, test, HALVINGS) if wanted else []
        return halves if all(len(half.train) >= self.sizes.k for half in halves) else []

    def samples_of(self, cell: Cell) -> dict[Sample, int]:
        """All that a cell runs on, each with its repeat."""
        return self._samples_by_role[cell is self.answer_cell]

    @cached_property
    def _samples_by_role(self) -> dict[bool, dict[Sample, int]]:
        folds = {fold: repeat for repeat, each in enumerate(self._folds) for fold in each}
        return {True: folds | dict.fromkeys(self.halves, 0), False: {s: i for i, s in enumerate(self.samples)}}

    @cached_property
    def answer_cell(self) -> Cell:
        return choose_cell(self.study, self.cells)

    @cached_property
    def vote_score(self) -> Score:
        return choose_vote_score(self.study, self.data)

    def score_of(self, clustering: bool) -> Score:
        return get_score("ari") if clustering else self.vote_score

    @property
    def cautions(self) -> list[str]:
        data, sample = self.data, self.samples[0]
        found = [] if self.answer_cell.is_clustering else doubt_score(self.study, data)
        found += dict.fromkeys(caution for measure in self.measures for caution in measure.cautions)
        if self.study.sampling == "first" and data.test_start is None and data.groups is not None:
            found += doubt_copies(data.groups, sample.train, sample.test)
        return found

    def tuning(self, measure: NamedMeasure) -> Tuning | None:
        """What is chosen for a measure on each sample's training records, if anything is."""
        grid, ks = grid_of(measure.estimator) if self.study.tune else measure.estimator.grid_to_tune, self.ks
        if not grid and not ks:
            return None
        return Tuning(grid, ks or (self.sizes.k,), self.vote_score, self.study.ties, self.study.seed)

    @property
    def ks(self) -> tuple[int, ...]:
        """The values of k to choose among, if there is a choice."""
        ks = self.study.ks or (KS if self.study.tune and not self.data.kind.k else ())
        return tuple(ks) if len(ks) > 1 else ()

    @cached_property
    def transformations(self) -> dict[str, Method[Transformer] | None]:
        return methods.transformations(self.study.transforms)

    @cached_property
    def cells(self) -> list[Cell]:
        """In the order of the tables."""
        return [
            Cell(f"{self.data.name}_{algorithm.title}_{title}", transformation, algorithm)
            for algorithm in methods.algorithms(self.study.algorithms, self.data.targets is not None).values()
            for title, transformation in self.transformations.items()
        ]

    @cached_property
    def steps(self) -> dict[tuple[Cell, int], Classify | Cluster]:
        """For each cell and repeat."""
        return {(cell, repeat): self._step(cell, repeat) for cell in self.cells for repeat in range(self.sizes.repeats)}

    def _step(self, cell: Cell, repeat: int) -> Classify | Cluster:
        transformation = cell.transformation and self._adapted(cell.transformation, repeat)
        algorithm = self._adapted(cell.algorithm, repeat)
        if cell.is_clustering:
            return Cluster(transformation, algorithm)
        return Classify(transformation, algorithm, self.vote_score, bool(self.ks) and algorithm.fingerprint == "knn")

    def drawing(self, transformation: Method[Transformer]) -> Draw:
        """The first two coordinates of the embedding that the cells use, unless that has only one."""
        return Draw(self._adapted(transformation, 0, n_components=max(2, self.study.components)))

    def diagnosis(self) -> Diagnose:
        embeddings = tuple(self._adapted(each, 0) for each in self.transformations.values() if each)
        return Diagnose(embeddings, self.sizes.k, self.sizes.neighbours)

    def _adapted(self, method: Method[M], repeat: int, **instead: object) -> Method[M]:
        offered = {
            "n_components": self.study.components,
            "n_neighbors": self.sizes.neighbours,
            "n_clusters": self.sizes.clusters,
            "k": self.sizes.k,
            "ties": self.study.ties,
            "engine": self.study.engine,
            "random_state": self.study.seed + repeat,
        }
        return method.adapted(**offered | instead)


def make_plan(study: Study, source: Source, data: Data, among_others: bool = False) -> Plan:
    plan = Plan(study, data, choose_sizes(study, data), source=source, among_others=among_others)
    measures, left_out, baseline = choose_measures(study, data, plan.samples[0].fitting, among_others)
    plan = replace(plan, measures=tuple(measures), left_out=tuple(left_out), baseline=baseline)
    if plan.answer_cell and study.sampling == "whole" and any(map(plan.tuning, measures)):
        raise InputError("Tuning needs records that are not scored, and --sampling whole leaves none. Use random.")
    return plan
