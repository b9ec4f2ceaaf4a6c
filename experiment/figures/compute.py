"""What a finished study's figures need, computed on its first sample. What run.py computed comes from its cache."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
import pandas as pd

from simlab.evaluation import methods
from simlab.evaluation.cells import is_plain_knn
from simlab.evaluation.diagnostics import column_effects
from simlab.evaluation.methods import Method
from simlab.evaluation.steps import Draw, Step
from simlab.evaluation.verdict import Pair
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
from simlab.experiment.figures.reload import Reloaded
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.sizes import models_of
from simlab.experiment.results.findings import Findings
from simlab.experiment.running.runner import Runner
from simlab.experiment.running.tasks import Task
from simlab.lib import GB, InputError, Skip, log
from simlab.model.model import Transformer
from simlab.similarities.engine.neighbours import Neighbours, smallest
from simlab.similarities.engine.resources import slices
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.faults import MeasureError
from simlab.similarities.measure import Measure
from simlab.truths.labels import Labels
from simlab.truths.model_steps import Cluster

R = TypeVar("R")
EXAMPLES, NEAREST, MOST_SWAPPED, MOST_ALIGNED = 2, 8, 100, 5


def material(
    findings: Findings, found: Reloaded, wanted: Collection[str], record: int | None = None, pairs: Sequence[Pair] = ()
) -> Material:
    """What the wanted figures need. `record` is the one whose nearest are sought, by its number in its file."""
    first = _FirstSample(findings, found)
    usual = methods.transformations(["pcoa", "isomap"]) | first.models.transformations if "embeddings" in wanted else {}
    return Material(
        found.truth.data,
        found.sample,
        embeddings=first.embeddings(*filter(None, usual.values())),
        projection=first.embeddings(_builtin("random-projection"))[0] if "projection" in wanted else None,
        clustering=first.clustering() if "clusters" in wanted else None,
        nearest=first.nearest(record) if "nearest" in wanted else None,
        medoids=first.medoids() if "medoids" in wanted else None,
        alignments=first.alignments(record) if "alignment" in wanted else {},
        importances=first.importances() if "weights" in wanted else {},
        examples={pair: first.examples(*pair) for pair in pairs},
    )


def _builtin(name: str) -> Method[Transformer]:
    return next(filter(None, methods.transformations([name]).values()))


class _FirstSample:
    def __init__(self, findings: Findings, found: Reloaded) -> None:
        self.study, self.truth, self.sample, self.measures = found.study, found.truth, found.sample, found.measures
        self.findings, self.data = findings, found.truth.data
        self.procedure = findings.procedures[self.data.name]
        self.models = models_of(found.study, findings.study.sizes[self.data.name])
        self._training_rows: dict[str, np.ndarray] = {}
        self._found: dict[tuple[str, int], np.ndarray] = {}

    def embeddings(self, *transformations: Method[Transformer]) -> list[Embeddings]:
        found = self._results([Draw.of(each, self.models) for each in transformations])
        return [Embeddings(each.title, pictures) for each, pictures in zip(transformations, found, strict=True)]

    def clustering(self) -> Clustering | None:
        """The first clustering cell that any measure finished."""
        for cell in self.truth.cells(self.models, self.truth.score(None)):
            if isinstance(step := cell.steps[0], Cluster) and (found := self._results([step])[0]):
                assigned = {name: np.array(each.assigned) for name, each in found.items()}
                return Clustering(cell.key, assigned, self.embeddings(step.transformation or _builtin("pcoa"))[0])
        return None

    def examples(self, name: str, rival: str) -> list[Example]:
        """The test records on which the answer's k-NN does best under one measure beside the other, and worst."""
        held_out, test = self.findings.held_out.get(self.data.name), self.sample.test
        on_distances = is_plain_knn(self.findings.answers[self.data.name].cell)
        if not (held_out and on_distances and isinstance(self.truth, Labels)):
            return []
        if not all(each in self._fitted and self.procedure.first_k(each) for each in (name, rival)):
            return []
        answers = {each: np.array(held_out.predicted[each][: len(test)]) for each in (name, rival)}
        ours, theirs = (self.truth.errors(each, self.truth.targets[test]) for each in answers.values())
        wins, losses = (_largest(lead) for lead in (theirs - ours, ours - theirs))
        try:
            return [
                Example(int(test[i]), i in wins, {it: self._vote(it, test[i], answers[it][i]) for it in answers})
                for i in (*wins, *losses)
            ]
        except (MeasureError, Skip) as error:
            log.warning(f"The voters of {name} and {rival} are left out. {error}")
            return []

    def _vote(self, name: str, row: int, answer: float) -> Vote:
        train, k = self.sample.train, self.procedure.first_k(name)
        assert k
        distances = self._to_training(name, int(row))
        order = np.argsort(distances, kind="stable")
        edge = distances[order[k - 1]]
        voters = order[: np.sum(distances <= edge) if self.procedure.ties == "share" else k]
        last = distances[voters] == edge
        weights = np.where(last, (k - np.sum(~last)) / np.sum(last), 1.0)
        measure, alignments = self._fitted[name], []
        with suppress(Skip):
            for voter in train[voters[:MOST_ALIGNED]] if hasattr(measure, "alignment") else ():
                alignments.append(measure.alignment(*self.data.take(np.array([row, voter]))))
        return Vote(Neighbours(distances[voters], train[voters]), weights, answer, alignments)

    def _to_training(self, name: str, row: int) -> np.ndarray:
        """The subject meets every rival, so what has been worked out for a measure is kept."""
        if name not in self._training_rows:
            self._training_rows = dict(list(self._training_rows.items())[:1])
            self._training_rows[name] = self._encoded(name, self.sample.train)
        if (name, row) not in self._found:
            chosen = self._encoded(name, np.array([row]))
            self._found[name, row] = Space(self._fitted[name], chosen, self._training_rows[name]).matrix[0]
        return self._found[name, row]

    def _distances(self, name: str, row: int, others: np.ndarray) -> np.ndarray:
        measure = self._fitted[name]
        chosen = self._encoded(name, np.array([row]))
        parts = (self._encoded(name, others[part]) for part in slices(len(others), 4096))
        return np.hstack([Space(measure, chosen, rows).matrix[0] for rows in parts])

    def nearest(self, record: int | None) -> Nearest:
        """The rows of a record's own file that are nearest to it."""
        data = self.data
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
        codes, train = self.data.strata.codes, self.sample.train
        name = next((each.name for each in self.measures if each.own), self.findings.datasets[self.data.name].baseline)
        if (measure := self._fitted.get(name)) is None:
            return None
        members = {int(code): train[codes[train] == code][:100] for code in np.unique(codes[train])[:12]}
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
                found[name] = Alignment(int(rows[0]), int(rows[1]), aligning[name].alignment(*self.data.take(rows)))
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
        memory, key = float(round((self.study.memory or 1) * GB)), self.procedure.measures[measure.name].cache_key
        return Task(self.data, measure, self.sample, steps, memory, key)

    def _results(self, steps: Sequence[Step[R]]) -> list[dict[str, R]]:
        """What each step makes of each measure that it works on. A measure's steps share its distances."""
        tasks = [self._task(measure, steps) for measure in self.measures]
        runner = Runner(replace(self.study, memory=None))  # The study's budget may be another machine's.
        found = {(step, task.measure): cast(R, outcome.result) for task, step, outcome in runner.outcomes(tasks)}
        return [{it.name: found[step, it] for it in self.measures if found[step, it] is not None} for step in steps]


def _largest(leads: np.ndarray) -> list[int]:
    """The places of the few largest that are above 0."""
    return [int(i) for i in np.argsort(-leads, kind="stable")[:EXAMPLES] if leads[i] > 0]
