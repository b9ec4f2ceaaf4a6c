"""The contract of a truth that is not labels. Measures are fitted on the records, and never see the judgements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

import numpy as np

from simlab.data.data import Data
from simlab.data.source import Source
from simlab.evaluation import score_entry
from simlab.evaluation.auto import Auto
from simlab.evaluation.details import Details, Threshold
from simlab.evaluation.paired import Evidence
from simlab.evaluation.score import Score, get_score
from simlab.lib import InputError, listing
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure
from simlab.truths.unlabelled import Unlabelled

T = TypeVar("T")
Observer = Callable[[Measure], T]
FOLDS, SHOWN, FEWEST_UNITS = 5, 10, 5
NOTHING_TRAINED = 10**12


@dataclass(frozen=True)
class Evaluated(Generic[T]):
    """One measure's held-out result. Its candidates are its settings or, for `auto`, other measures."""

    contributions: np.ndarray
    observed: T
    picks: Sequence[int] = (0,)
    """The candidate that was chosen in each fold."""
    training: Sequence[float] = ()
    """Each candidate's mean score on the training cases."""
    threshold: Threshold | None = None
    weights: Mapping[str, float] = field(default_factory=dict)


class Judged(Unlabelled, ABC, Generic[T]):
    """`T` is what is observed of one measure. A case is a judgement, a query or an entity."""

    judged: ClassVar[str]
    """What its scores are of, as in "its distances with the ratings"."""
    case: ClassVar[str]
    unit: ClassVar[str]
    """What the evidence is counted in."""
    fitted_on: ClassVar[str] = "all the records, without the judgements"
    items: np.ndarray
    """A row for each case, of the things that it may share with others, numbered from 0."""
    chosen: Score
    seed = 0

    @classmethod
    @abstractmethod
    def read(cls, source: Source, data: Callable[[], Data]) -> "Judged[T]":
        """`data` loads the dataset's records."""

    @abstractmethod
    def observe_rows(self, measure: Measure, rows: np.ndarray, optional: bool) -> T:
        """`rows` are all the records, encoded. An `optional` measure may be skipped for being slow."""

    @abstractmethod
    def evaluate(self, candidates: Sequence[T]) -> Evaluated[T]:
        """Each case is scored with the candidate that was best on other cases."""

    @abstractmethod
    def details(self, found: Mapping[str, Evaluated[T]], subject: str, rival: str | None) -> Details: ...

    def auto(self, observe: Observer[T]) -> tuple[list[str], Evaluated[T]]:
        """The names of auto's candidates, and its result."""
        slow = self.customs.too_slow(self.data.records)
        measures = {name: get_measure(name) for name in self.customs.standard if name not in slow}
        found = {name: observe(each) for name, each in measures.items() if not each.unsuited(self.data.records)}
        if not found:
            raise InputError("There is no standard measure for auto to choose from. Name another measure.")
        return list(found), self.evaluate(list(found.values()))

    @property
    @abstractmethod
    def identity(self) -> object:
        """The judgements, to be hashed."""

    def chance(self) -> float | None:
        """The score of a measure that ignores the records."""
        return None

    def use(self, found: Evaluated[T], arguments: str) -> str:
        """Python that puts `measure` to work on the records that `arguments` name."""
        return "matrix = simlab.distances(your_records, measure=measure)"

    def unsuited(self, measure: Measure) -> str | None:
        return None if isinstance(measure, Auto) else super().unsuited(measure)

    def prepare(self, asked: Score | None, seed: int) -> None:
        if asked and score_entry(asked.name) not in self.scores:
            raise InputError(f"--score {asked.name} does not suit {self.name}. Choose from: {listing(self.scores)}.")
        if len(self.items) < FEWEST_UNITS:
            raise InputError(f"{self.data.name} has only {len(self.items)} {self.case}. Give {FEWEST_UNITS} or more.")
        self.chosen, self.seed = asked or get_score(self.usual_score()), seed

    def usual_score(self) -> str:
        return self.scores[0].replace("@K", "@10")

    def folds(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Masks of training and scored cases. Each case is scored once, and shares no item with those that train."""
        fold_of = np.random.default_rng(self.seed).permutation(self.items.max() + 1) % FOLDS
        touched = np.bitwise_or.reduce(1 << fold_of[self.items], axis=1)
        return ((touched & each == 0, touched == each) for each in np.unique(touched))

    def picks(self, n: int, value: Callable[[int, np.ndarray], float]) -> tuple[np.ndarray, list[int], list[float]]:
        """Of n candidates: each case's, each fold's, and their mean scores. `value` scores one on some cases."""
        by_case, picks, tables = np.zeros(len(self.items), int), [], []
        if n == 1:
            return by_case, [0], []
        for train, test in self.folds():
            if train.sum() > 2:
                tables.append([value(i, train) for i in range(n)])
                picks.append(int(np.argmax(self.chosen.sign * np.array(tables[-1]))))
                by_case[test] = picks[-1]
        return by_case, picks or [0], np.mean(tables, axis=0).tolist() if tables else []

    def evidence(self, sums: Mapping[str, np.ndarray]) -> Evidence:
        n = len(self.items)
        return Evidence(self.chosen, sums, np.ones(n), n, NOTHING_TRAINED, items=self.items)

    def headline(self) -> str:
        return f"{len(self.items):,} {self.case}"

    def values(self) -> str:
        return f"scored by {self.chosen.title}"
