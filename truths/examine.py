"""The step that looks for what a measure could do better: columns to add, or changes that hurt it."""

from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import Struct

from simlab.data.data import Data
from simlab.data.kinds.kind import Records
from simlab.data.timeline import Timeline
from simlab.evaluation.robustness import Robustness, robustness
from simlab.evaluation.score import Score
from simlab.evaluation.scorer import Scorer, VoteScorer
from simlab.evaluation.search import from_text
from simlab.evaluation.steps import Step
from simlab.evaluation.suggestions import Suggestion, suggestions
from simlab.evaluation.trial import Trial
from simlab.evaluation.validation import Validation
from simlab.lib import Skip
from simlab.similarities.engine.space import encoded
from simlab.similarities.faults import MeasureError
from simlab.similarities.measure import Measure
from simlab.truths.judged import Judged


class Examined(Struct, frozen=True):
    suggestions: list[Suggestion] = []
    robustness: Robustness | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Examine(Step[Examined]):
    """With a `table`, it suggests among its columns. Without one, the records are images or series."""

    table: Data | None = field(repr=False)
    inputs: str
    """A hash of what it holds and does not show."""
    gives = Examined

    def take(self, trial: Trial) -> Examined:
        with suppress(MeasureError, Skip):  # The scores meet any fault that matters, and report it.
            return self.examined(trial)
        return Examined()

    @abstractmethod
    def examined(self, trial: Trial) -> Examined: ...

    def found(self, scorer: Scorer, measure: Measure, records: Records, distances: np.ndarray) -> Examined:
        if self.table:
            return Examined(suggestions(scorer, measure, records, distances))
        return Examined(robustness=robustness(scorer, measure, records, distances))


@dataclass(frozen=True, eq=False, kw_only=True)
class ExamineVotes(Examine):
    """With labels. Any table holds just the records that are examined."""

    start: int
    end: int
    """They are this stretch of the sample's training records and then its test ones."""
    ks: tuple[int, ...]
    score: Score
    ties: str

    def examined(self, trial: Trial) -> Examined:
        data, rows = trial.data, np.r_[trial.sample.train, trial.sample.test][self.start : self.end]
        groups = None if data.groups is None else data.groups[rows]
        timeline = None if data.times is None else Timeline(data.times[rows], np.arange(len(rows)), data.time_gap)
        ks = [trial.chosen.k] if self.ks[1:] and trial.chosen and trial.chosen.k else self.ks or (1,)
        validation = Validation(data.known_labels[rows], ks, self.score, groups, self.ties, timeline=timeline)
        records = self.table.records if self.table else data.take(rows)
        distances = trial.among(rows).matrix if trial.known else _among(trial, self.start, self.end)
        return self.found(VoteScorer(rows, validation), trial.measure, records, distances)


def _among(trial: Trial, start: int, end: int) -> np.ndarray:
    """The distances within a stretch of the training records and then the test ones. None is computed again."""
    n = len(trial.sample.train)
    first, second = slice(min(start, n), min(end, n)), slice(max(start - n, 0), max(end - n, 0))
    across = trial.cross.part(second, first)
    return np.block([[trial.train.part(first, first), across.T], [across, trial.test.part(second, second)]])


@dataclass(frozen=True, eq=False, kw_only=True)
class ExamineCases(Examine):
    """Without labels."""

    truth: Judged[Any] = field(repr=False)

    @property
    def own_pairs(self) -> float:
        return 0

    def examined(self, trial: Trial) -> Examined:
        truth, data = self.truth, trial.data
        grid = trial.unfitted.grid_to_tune
        chosen = from_text(truth.evaluated(trial).final, grid) if grid else {}
        measure = truth.fitted(truth.final_measure(trial.unfitted, chosen, data)[0], data)
        if not (scorer := truth.scorer(measure, data, np.ones(len(truth.items), bool))):
            return Examined()
        distances = scorer.distances(measure, encoded(measure, data.take(scorer.rows)))
        return self.found(scorer, measure, (self.table or data).take(scorer.rows), distances)
