"""Which records a study examines a measure on. That takes no more work than its scores do."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simlab.data.changes import changes_of
from simlab.data.data import Data
from simlab.data.source import Source
from simlab.data.splits import Sample
from simlab.evaluation.cells import is_plain_knn
from simlab.experiment.planning.datasets import truth_of
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.naming import TWIN
from simlab.experiment.planning.study import Study
from simlab.lib import InputError
from simlab.truths.design import Design
from simlab.truths.examine import Examine, ExamineCases, ExamineVotes
from simlab.truths.judged import Judged
from simlab.truths.labels import Labels
from simlab.truths.truth import Truth

FEWEST_RECORDS, MOST_COLUMNS = 30, 200
MOST_VALUES, MOST_SUGGESTED_ON = 60_000_000, 2000
"""Suggestions take so many distances over all the columns, and so many records."""
FEWEST_CHANGED, MOST_CHANGED = 50, 300


@dataclass(frozen=True, eq=False)
class Examination:
    """With no `table`, the records are changed."""

    study: Study
    truth: Truth
    design: Design
    table: Data | None

    @classmethod
    def of(cls, study: Study, source: Source, truth: Truth, design: Design) -> "Examination | None":
        """A suite has none, since no one dataset should shape a measure for many."""
        cell = design.answer_cell
        has_votes = cell and isinstance(truth, Labels) and is_plain_knn(cell.key) and cell.score.of_predictions
        if study.is_suite or not (has_votes or isinstance(truth, Judged)):
            return None
        if changes_of(truth.data.records):
            return cls(study, truth, design, None)
        table = _with_columns(study, source, truth)
        has_room = table.kind.has_columns and table.kind.width(table.records) <= MOST_COLUMNS
        return cls(study, truth, design, table) if has_room else None

    @cached_property
    def sample(self) -> Sample:
        """In time, the later ones are larger."""
        return max(self.design.answer_resampling.folds, key=lambda fold: len(fold.train) + len(fold.test))

    def step(self, measure: NamedMeasure) -> Examine | None:
        """No line can be added to a built-in measure, and a matrix cannot measure a changed record."""
        is_open = measure.spec.origin not in ("builtin", "run") if self.table else not measure.data
        if not is_open or measure.name.endswith(TWIN) or measure.estimator._only_searches:
            return None
        cell, digest = self.design.answer_cell, self.table.digest if self.table else ""
        assert cell
        if isinstance(self.truth, Judged):
            return ExamineCases(table=self.table, inputs=digest + repr(cell.steps), truth=self.truth)
        start, end = self._stretch(measure)
        if end - start < FEWEST_RECORDS:
            return None
        table = self.table and self.table.subset(np.r_[self.sample.train, self.sample.test][start:end])
        return ExamineVotes(
            table=table, inputs=digest, start=start, end=end, ks=cell.ks, score=cell.score, ties=self.study.ties
        )

    def _stretch(self, measure: NamedMeasure) -> tuple[int, int]:
        """A given test set stays out, unless the measure has seen the training records' labels."""
        data, train, test = self.truth.data, len(self.sample.train), len(self.sample.test)
        pairs = sum(len(fold.train) * len(fold.test) for fold in self.design.answer_resampling.samples)
        if self.table:
            most = min(
                MOST_SUGGESTED_ON, math.isqrt(min(2 * pairs, MOST_VALUES // self.table.kind.width(self.table.records)))
            )
        else:
            most = math.isqrt(min(pairs, len(data) ** 2 // 2) // len(changes_of(data.records)))
            most = int(np.clip(most, FEWEST_CHANGED, MOST_CHANGED))
        if measure.estimator.uses_labels:
            return train, train + min(test, most)
        end = train if data.test_start else train + test
        return max(0, end - most), end


def _with_columns(study: Study, source: Source, truth: Truth) -> Data:
    """A study of matrices alone measures no column, so the file is read again as one of functions would read it."""
    if not source.options.features:
        with suppress(InputError):
            data = truth_of(replace(source, options=replace(source.options, features=True)), study).data
            return data if np.array_equal(data.ids, truth.data.ids) else truth.data
    return truth.data
