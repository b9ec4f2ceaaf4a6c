"""What a finished study's figures need, computed on its first sample. What run.py computed comes from its cache."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
import pandas as pd

from simlab.data.in_time import InTime
from simlab.evaluation import methods
from simlab.evaluation.cases import unpacked
from simlab.evaluation.diagnostics import column_effects
from simlab.evaluation.methods import Method
from simlab.evaluation.steps import Draw, FindNeighbours, Step, mapped
from simlab.experiment.figures.material import (
    Alignment,
    Block,
    Clustering,
    Embeddings,
    Mapped,
    Material,
    Medoids,
    Nearest,
)
from simlab.experiment.figures.reload import Reloaded
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.sizes import models_of, sized
from simlab.experiment.results.findings import Findings
from simlab.experiment.running.runner import Runner
from simlab.experiment.running.tasks import Task
from simlab.lib import GB, Skip, log
from simlab.model.model import Transformer
from simlab.similarities.engine.neighbours import Neighbours, smallest
from simlab.similarities.engine.resources import slices
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.faults import MeasureError
from simlab.similarities.measure import Measure
from simlab.truths.model_steps import Cluster

R = TypeVar("R")
NEAREST, MOST_SWAPPED, MOST_ALIGNED, MOST_LINKS = 8, 100, 40, 30
PAGE = "page"
"""Among the wanted figures, it stands for what only the page shows."""


def material(findings: Findings, found: Reloaded, wanted: Collection[str], row: int | None = None) -> Material:
    """What the wanted figures need. `row` is that of the record whose nearest are sought."""
    truth = found.truth
    if truth.searches:
        return Material(truth.data, truth.shown, found.sample, row)
    first = _FirstSample(findings, found)
    usual = methods.transformations(["pcoa", "isomap"] if first.models else ["pcoa"])
    usual |= first.models.transformations if first.models else {}
    drawn = filter(None, usual.values()) if {"embeddings", PAGE} & set(wanted) else ()
    return Material(
        truth.data,
        truth.shown,
        found.sample,
        row,
        embeddings=first.embeddings(*drawn),
        projection=first.embeddings(_builtin("random-projection"))[0] if "projection" in wanted else None,
        clustering=first.clustering() if "clusters" in wanted else None,
        nearest=first.nearest(row or 0) if "nearest" in wanted else None,
        medoids=first.medoids() if "medoids" in wanted else None,
        alignments=first.alignments(row or 0) if "alignment" in wanted else {},
        importances=first.importances() if "weights" in wanted else {},
        mapped=first.mapped() if PAGE in wanted else None,
        matched=first.matched() if PAGE in wanted else {},
        blocks=first.blocks() if truth.labelled and truth.data.times is not None else [],
    )


def _builtin(name: str) -> Method[Transformer]:
    return next(filter(None, methods.transformations([name]).values()))


class _FirstSample:
    def __init__(self, findings: Findings, found: Reloaded) -> None:
        self.study, self.truth, self.sample, self.measures = found.study, found.truth, found.sample, found.measures
        self.findings, self.data = findings, found.truth.data
        self.procedure = findings.procedures[self.data.name]
        self.sizes = findings.study.sizes.get(self.data.name)
        self.models = models_of(found.study, self.sizes) if self.sizes else None

    def embeddings(self, *transformations: Method[Transformer]) -> list[Embeddings]:
        found = self._results([Draw.of(each, self.models) if self.models else Draw(each) for each in transformations])
        return [Embeddings(each.title, pictures) for each, pictures in zip(transformations, found, strict=True)]

    def clustering(self) -> Clustering | None:
        """The first clustering cell that any measure finished."""
        for cell in self.truth.cells(self.models, self.truth.score(None)) if self.models else ():
            if isinstance(step := cell.steps[0], Cluster) and (found := self._results([step])[0]):
                assigned = {name: np.array(each.assigned) for name, each in found.items()}
                return Clustering(cell.key, assigned, self.embeddings(step.transformation or _builtin("pcoa"))[0])
        return None

    def mapped(self) -> Mapped:
        rows, [found] = mapped(self.sample), self._results([FindNeighbours()])
        return Mapped(rows, {name: Neighbours(it.distances, rows[it.indices]) for name, it in found.items()})

    def matched(self) -> dict[str, list[Alignment]]:
        held_out, test, found = self.findings.held_out.get(self.data.name), self.sample.test, {}
        aligning = [it.name for it in self.measures if hasattr(it.estimator, "alignment")]
        if not held_out:
            return {}
        is_wrong = (np.array(list(held_out.predicted.values())) != held_out.truth).any(axis=0)
        for name in (name for name in aligning if name in held_out.votes and name in self._fitted):
            votes = unpacked(held_out.votes[name])
            wanted = np.flatnonzero((votes["scorings"] < len(test)) & is_wrong[votes["scorings"]])[:MOST_ALIGNED]
            with suppress(Skip):
                every = [self._alignment(name, test[votes["scorings"][i]], votes["neighbours"][i, 0]) for i in wanted]
                found[name] = [replace(it, pairs=it.pairs[:: 1 + len(it.pairs) // MOST_LINKS]) for it in every]
        return found

    def _alignment(self, name: str, row: int, other: int) -> Alignment:
        pairs = self._fitted[name].alignment(*self.data.take(np.array([row, other])))
        return Alignment(int(row), int(other), [(int(i), int(j)) for i, j in pairs])

    def blocks(self) -> list[Block]:
        assert self.sizes
        splitter, found = sized(InTime, self.data, self.sizes, self.study.seed), []
        assert isinstance(splitter, InTime)
        for folds in splitter.blocks:
            train, test = (
                splitter.order[
                    np.isin(splitter.order, np.concatenate([getattr(fold, side) for fold in folds]))
                ].tolist()
                for side in ("train", "test")
            )
            found.append(Block(train[0], train[-1], test[0], test[-1], len(test)))
        return found

    def _distances(self, name: str, row: int, others: np.ndarray) -> np.ndarray:
        measure = self._fitted[name]
        chosen = self._encoded(name, np.array([row]))
        parts = (self._encoded(name, others[part]) for part in slices(len(others), 4096))
        return np.hstack([Space(measure, chosen, rows).matrix[0] for rows in parts])

    def nearest(self, row: int) -> Nearest:
        """The nearest to a record among all the others or, where there is a fixed test set, among those that train."""
        pool = self.data.pools[0]
        others, rankings = pool[pool != row], {}
        for name in self._fitted:
            try:
                found = smallest(self._distances(name, row, others)[None], NEAREST)
            except (MeasureError, Skip) as error:
                log.warning(f"{name} is left out of the nearest records. {error}")
                continue
            rankings[name] = Neighbours(found.distances[0, : len(others)], others[found.indices[0, : len(others)]])
        return Nearest(row, rankings)

    def medoids(self) -> Medoids | None:
        """Under the user's measure or else the baseline, of the first few classes, among the first few of each."""
        codes, train = self.data.strata.codes, self.sample.train
        name = next((each.name for each in self.measures if each.own), self.findings.datasets[self.data.name].baseline)
        if (measure := self._fitted.get(name)) is None:
            return None
        members = {int(code): train[codes[train] == code][:100] for code in np.unique(codes[train])[:12]}
        totals = {code: Space(measure, self._encoded(name, it)).matrix.sum(axis=0) for code, it in members.items()}
        return Medoids(name, {code: int(rows[totals[code].argmin()]) for code, rows in members.items()})

    def alignments(self, row: int) -> dict[str, Alignment]:
        """Of a record with its nearest, under each measure that has an `alignment`."""
        aligning, found = [name for name, each in self._fitted.items() if hasattr(each, "alignment")], {}
        rankings = self.nearest(row).rankings if aligning else {}
        for name in (name for name in aligning if name in rankings):
            with suppress(Skip):
                found[name] = self._alignment(name, row, rankings[name].indices[0])
        return found

    def importances(self) -> dict[str, dict[object, float]]:
        """The columns' weights, for each measure that has an `importances_` or learns from a table's labels."""
        found, data = {}, self.data
        for name, measure in self._fitted.items():
            if (weights := getattr(measure, "importances_", None)) is not None:
                found[name] = dict(weights)
            elif measure.uses_labels and data.kind.has_columns and data.records.shape[1] <= MOST_SWAPPED:
                some = pd.DataFrame(data.take(self.sample.train[:200]))
                with suppress(MeasureError, Skip):
                    found[name] = column_effects(measure, some)
        return found

    @cached_property
    def _fitted(self) -> dict[str, Measure]:
        fitted = {}
        for measure in self.measures:
            with suppress(MeasureError, Skip):
                fitted[measure.name] = self._task(measure, []).trial().measure
        return fitted

    def _encoded(self, name: str, rows: np.ndarray) -> np.ndarray:
        data = next(each.data or self.data for each in self.measures if each.name == name)
        return encoded(self._fitted[name], data.take(rows))

    def _task(self, measure: NamedMeasure, steps: Sequence[Step[object]]) -> Task:
        """Without labels, a measure's key does not say what the judgements chose for it, so nothing is cached."""
        memory = float(round((self.study.memory or 1) * GB))
        key = self.procedure.measures[measure.name].cache_key if self.truth.labelled else None
        return Task(self.data, measure, self.sample, steps, memory, key)

    def _results(self, steps: Sequence[Step[R]]) -> list[dict[str, R]]:
        """What each step makes of each measure that it works on. A measure's steps share its distances."""
        tasks = [self._task(measure, steps) for measure in self.measures]
        runner = Runner(replace(self.study, memory=None))  # The study's budget may be another machine's.
        found = {(step, task.measure): cast(R, outcome.result) for task, step, outcome in runner.outcomes(tasks)}
        return [{it.name: found[step, it] for it in self.measures if found[step, it] is not None} for step in steps]
