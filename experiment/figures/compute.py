"""A finished study's exhibits, from its plans. What run.py computed comes from its cache."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
import pandas as pd

from simlab.evaluation import methods
from simlab.evaluation.diagnostics import column_effects
from simlab.evaluation.methods import Method
from simlab.experiment.figures.material import (
    Alignment,
    Clustering,
    Embeddings,
    Example,
    Material,
    Medoids,
    Nearest,
    Vote,
)
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.plan import Plan
from simlab.experiment.running.runner import Runner
from simlab.experiment.running.steps import Classified, Classify, Cluster, Step
from simlab.experiment.running.tasks import Task
from simlab.lib import GB, InputError, Skip, log
from simlab.model.model import Transformer
from simlab.similarities.engine.neighbours import Neighbours, smallest
from simlab.similarities.engine.resources import slices
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.faults import MeasureError
from simlab.similarities.measure import Measure

R = TypeVar("R")
EXAMPLES, NEAREST, MOST_SWAPPED = 2, 8, 100


def exhibit(
    plan: Plan, wanted: Collection[str], record: int | None = None, duels: Sequence[tuple[str, str]] = ()
) -> Material:
    """What the wanted figures need. `record` is the one whose nearest are sought, by its number in its file."""
    visit = _Visit(plan)
    usual = methods.transformations(["pcoa", "isomap"]) | plan.transformations if "embeddings" in wanted else {}
    return Material(
        plan.data,
        plan.samples[0],
        embeddings=[visit.embeddings(each) for each in usual.values() if each],
        projection=visit.embeddings(_builtin("random-projection")) if "projection" in wanted else None,
        clustering=visit.clustering() if "clusters" in wanted else None,
        nearest=visit.nearest(record) if "nearest" in wanted else None,
        medoids=visit.medoids() if "medoids" in wanted else None,
        alignments=visit.alignments(record) if "alignment" in wanted else {},
        importances=visit.importances() if "weights" in wanted else {},
        examples={pair: visit.examples(*pair) for pair in duels},
    )


def _builtin(name: str) -> Method[Transformer]:
    return next(filter(None, methods.transformations([name]).values()))


@dataclass(frozen=True)
class _Visit:
    plan: Plan

    def embeddings(self, transformation: Method[Transformer]) -> Embeddings:
        return Embeddings(transformation.title, self._results(self.plan.drawing(transformation)))

    def clustering(self) -> Clustering | None:
        """The first clustering cell that any measure finished."""
        for cell in self.plan.cells:
            if isinstance(step := self.plan.steps[cell, 0], Cluster) and (found := self._results(step)):
                assigned = {name: np.array(each.assigned) for name, each in found.items()}
                return Clustering(cell.key, assigned, self.embeddings(cell.transformation or _builtin("pcoa")))
        return None

    def examples(self, name: str, rival: str) -> list[Example]:
        """The test records on which the answer's k-NN does best under one measure beside the other, and worst."""
        cell, data, test = self.plan.answer_cell, self.plan.data, self.plan.samples[0].test
        step = self.plan.steps[cell, 0]
        found = self._results(step) if isinstance(step, Classify) and cell.key.endswith("_KNN_None") else {}
        if not {name, rival} <= found.keys() & self._fitted.keys():
            return []
        ours, theirs = (np.abs(found[each].assigned - data.truth[test]) for each in (name, rival))
        lead = np.sign(theirs) - np.sign(ours) if data.targets is None else theirs - ours
        wins, losses = ([i for i in np.argsort(-by, kind="stable")[:EXAMPLES] if by[i] > 0] for by in (lead, -lead))
        try:
            return [
                Example(int(test[i]), i in wins, {each: self._vote(each, found[each], i) for each in (name, rival)})
                for i in (*wins, *losses)
            ]
        except (MeasureError, Skip) as error:
            log.warning(f"The voters of {name} and {rival} are left out. {error}")
            return []

    def _vote(self, name: str, found: Classified, i: int) -> Vote:
        sample, k = self.plan.samples[0], int(found.chosen.get("k", self.plan.sizes.k))
        distances = self._distances(name, sample.test[i], sample.train)
        order = np.argsort(distances, kind="stable")
        edge = distances[order[k - 1]]
        shared = self.plan.study.ties == "share" or self.plan.data.targets is not None
        voters = order[: np.sum(distances <= edge) if shared else k]
        last = distances[voters] == edge
        weights = np.where(last, (k - np.sum(~last)) / np.sum(last), 1.0)
        return Vote(Neighbours(distances[voters], sample.train[voters]), weights, found.assigned[i])

    def _distances(self, name: str, row: int, others: np.ndarray) -> np.ndarray:
        measure = self._fitted[name]
        chosen = self._encoded(name, np.array([row]))
        parts = (self._encoded(name, others[part]) for part in slices(len(others), 4096))
        return np.hstack([Space(measure, chosen, rows).matrix[0] for rows in parts])

    def nearest(self, record: int | None) -> Nearest:
        """The rows of a record's own file that are nearest to it."""
        data = self.plan.data
        pool = data.pools[0]
        if record is not None and record not in data.ids[pool]:
            raise InputError(
                f"{data.name} has no record {record} in use. Choose a --record from {data.ids[pool].min()} "
                f"to {data.ids[pool].max()} that was not dropped."
            )
        row = 0 if record is None else int(np.flatnonzero(data.ids == record)[0])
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
        data, train = self.plan.data, self.plan.samples[0].train
        name = next((each.name for each in self.plan.measures if each.own), self.plan.baseline)
        if (measure := self._fitted.get(name)) is None:
            return None
        members = {int(code): train[data.codes[train] == code][:100] for code in np.unique(data.codes[train])[:12]}
        totals = {code: Space(measure, self._encoded(name, it)).matrix.sum(axis=0) for code, it in members.items()}
        return Medoids(name, {code: int(rows[totals[code].argmin()]) for code, rows in members.items()})

    def alignments(self, record: int | None) -> dict[str, Alignment]:
        """Of a record with its nearest, under each measure that has an `alignment`."""
        aligning = {name: each for name, each in self._fitted.items() if hasattr(each, "alignment")}
        if not aligning:
            return {}
        nearest, found = self.nearest(record), {}
        for name in (name for name in aligning if name in nearest.rankings):
            rows = np.array([nearest.row, nearest.rankings[name].indices[0]])
            with suppress(Skip):
                found[name] = Alignment(
                    int(rows[0]), int(rows[1]), aligning[name].alignment(*self.plan.data.take(rows))
                )
        return found

    def importances(self) -> dict[str, dict[object, float]]:
        """The columns' weights, for each measure that has an `importances_` or learns from a table's labels."""
        found, data = {}, self.plan.data
        for name, measure in self._fitted.items():
            if (weights := getattr(measure, "importances_", None)) is not None:
                found[name] = dict(weights)
            elif measure.uses_labels and data.kind.has_columns and data.records.shape[1] <= MOST_SWAPPED:
                some = pd.DataFrame(data.take(self.plan.samples[0].train[:200]))
                with suppress(MeasureError, Skip):
                    found[name] = column_effects(measure, some)
        return found

    @cached_property
    def _fitted(self) -> dict[str, Measure]:
        fitted = {}
        for measure in self.plan.measures:
            with suppress(MeasureError, Skip):
                fitted[measure.name] = self._task(measure, []).trial().measure
        return fitted

    def _encoded(self, name: str, rows: np.ndarray) -> np.ndarray:
        data = next(each.data or self.plan.data for each in self.plan.measures if each.name == name)
        return encoded(self._fitted[name], data.take(rows))

    def _task(self, measure: NamedMeasure, steps: list[Step[object]]) -> Task:
        return Task(self.plan, measure, self.plan.samples[0], steps, float(round((self.plan.study.memory or 1) * GB)))

    def _results(self, step: Step[R]) -> dict[str, R]:
        """What the step makes of each measure that it works on."""
        tasks = [self._task(measure, [step]) for measure in self.plan.measures]
        runner = Runner(replace(self.plan.study, memory=None))  # The study's budget may be another machine's.
        found = {task.measure: outcome.result for task, _, outcome in runner.outcomes(tasks)}
        return {each.name: cast(R, found[each]) for each in self.plan.measures if found[each] is not None}
