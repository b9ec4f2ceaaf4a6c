"""Choosing among candidate measures and values of k by their labels, on training records only."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import TypeVar

import numpy as np
from msgspec import Struct

from simlab.data.kinds.kind import Records, kind_of
from simlab.data.timeline import Timeline
from simlab.evaluation.choice import choose
from simlab.evaluation.fitting import EVALUATIONS, MOST_RECORDS, TEMPERATURES, fitted_values
from simlab.evaluation.score import Score
from simlab.evaluation.validation import KS, Validated, Validation
from simlab.evaluation.votes import ACCURACY
from simlab.lib import InputError, Skip
from simlab.model.records import encoded_rows
from simlab.similarities.engine.space import Space, encoded, fitted_copy
from simlab.similarities.faults import as_measure_error
from simlab.similarities.fit import starts_in
from simlab.similarities.measure import Measure

C = TypeVar("C")
T = TypeVar("T")


@dataclass(frozen=True)
class Tuning:
    """What to choose among, and by which score."""

    grid: Mapping[str, Sequence[object]] = field(default_factory=dict)
    ks: Sequence[int] = KS
    score: Score = ACCURACY
    ties: str = "share"
    seed: int = 0

    @property
    def size(self) -> int:
        return math.prod(map(len, self.grid.values()))

    def pairs(self, records: int) -> float:
        """About how many distances it computes among so many training records."""
        fitting = EVALUATIONS * min(records, MOST_RECORDS) ** 2 if starts_in(self.grid) else 0
        return self.size * (records**2 + fitting) / 2


class Tried(Struct, frozen=True):
    """One candidate's score at each k. The best of these flatter it, so they are no estimate for new records."""

    params: dict[str, str]
    ks: list[int]
    """Where no neighbours vote, there are none, and there is one score."""
    scores: list[float | None]
    stage: int = 0
    """Where candidates are thinned out on small samples first, those of one stage were scored on the same records."""

    @property
    def by_k(self) -> list[tuple[int | None, float | None]]:
        return list(zip(self.ks, self.scores, strict=True)) if self.ks else [(None, it) for it in self.scores]


class Chosen(Struct, frozen=True):
    """What a search chose on one sample, how, and what else it tried."""

    params: dict[str, str]
    k: int | None
    method: str
    criterion: str
    tried: list[Tried]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A candidate that has been validated."""

    params: dict[str, object]
    validated: Validated
    spaces: Sequence[Space] = ()
    """Those that it was validated in, where they are kept: one among all the records, or one for each fold."""


@dataclass(frozen=True, eq=False)
class Search:
    """Validates candidates on the same held-out training records, and keeps every score."""

    records: Records
    labels: np.ndarray
    validation: Validation
    tried: list[Tried] = field(default_factory=list)
    stage: int = 0

    def run(self, candidates: Sequence[C], validate: Callable[[C], Candidate]) -> Iterator[Candidate]:
        """An entry for each candidate that suits the records."""
        for _, entry in suited(candidates, validate):
            scores = entry.validated.scores
            self.tried.append(Tried(as_text(entry.params), list(scores), list(scores.values()), self.stage))
            yield entry

    def among(self, rows: np.ndarray) -> "Search":
        """A further stage of this search, on some of the records."""
        records = kind_of(self.records).select(self.records, rows)
        stage = max((each.stage for each in self.tried), default=0) + 1
        return Search(records, self.labels[rows], self.validation.among(rows), self.tried, stage)

    def fit(self, measure: Measure, starts: Mapping[str, float]) -> dict[str, float]:
        """Values for some of the measure's numbers, which it changes. In time, it takes the latest records."""
        n, validation = len(self.labels), self.validation
        order = np.arange(n) if validation.timeline else np.random.default_rng(validation.seed).permutation(n)
        some = self.among(np.sort(order[-MOST_RECORDS:]))

        def errors(space: Space, temperature: float) -> np.ndarray:
            both_ways = Space(space.measure, space.rows, space.rows)  # So that no record votes on itself.
            both_ways.matrix = space.matrix
            return some.validation.errors_of(partial(some.validation.soft_vote, temperature), both_ways)

        start = some.space(measure)
        temperature = min(TEMPERATURES, key=lambda each: errors(start, each).mean())
        return fitted_values(starts, lambda values: -errors(some.space(measure.set_params(**values)), temperature))

    def space(self, measure: Measure) -> Space:
        """Among all the records, with the measure fitted on them."""
        with as_measure_error():
            measure.fit(self.records, self.labels)
        return Space(measure, encoded_rows(measure, self.records))

    def fold_spaces(self, measure: Measure) -> Iterator[Space]:
        """From each fold's held-out records to its training ones, with a copy of the measure fitted on the latter."""
        select = kind_of(self.records).select
        for held_out, train in self.validation.folds:
            fitted = fitted_copy(measure, records := select(self.records, train), self.labels[train])
            yield Space(fitted, encoded(fitted, select(self.records, held_out)), encoded_rows(fitted, records))


class SelfTuning(ABC):
    """A measure that runs a search of its own as it is fitted. Tuning takes its result, and fits it just once."""

    chosen_: str
    """The text from which `get_measure` builds what it chose. Given as its parameter `measure`, it fixes the choice."""

    @abstractmethod
    def tune(self, search: Search) -> Validated:
        """Fit on all the search's records, and give the winner's validation."""


@dataclass(frozen=True, eq=False)
class Winner:
    """The winner of a search."""

    params: dict[str, object]
    validated: Validated
    space: Space
    """Among all the records, with the measure fitted on them and whatever distances the search worked out."""
    tried: list[Tried]


def tune(
    measure: Measure,
    records: Records,
    labels: np.ndarray,
    tuning: Tuning,
    groups: np.ndarray | None = None,
    timeline: Timeline | None = None,
    known: Space | None = None,
) -> Winner:
    """The best k and parameters by the score, then by squared error, then the earliest in the grid and smallest k.

    Each record is judged by all outside its group. A measure that uses labels is refitted on inner folds instead.
    Where only k is to be chosen, the space among the records may be `known`.
    """
    validation = Validation(labels, tuning.ks, tuning.score, groups, tuning.ties, tuning.seed, timeline)
    search = Search(records, labels, validation)

    def validate(params: dict[str, object]) -> Candidate:
        candidate = with_params(measure, params)
        if isinstance(candidate, SelfTuning):
            with as_measure_error():
                validated = candidate.tune(search)
            space = Space(candidate, encoded_rows(candidate, records))
            return Candidate({"measure": candidate.chosen_} | params, validated, [space])
        if candidate.uses_labels:
            return Candidate(params, search.validation.across(search.fold_spaces(candidate)))
        space = search.space(candidate) if known is None else known
        return Candidate(params, search.validation.leaving_out(space), [space])

    def fitted(params: dict[str, object]) -> Candidate:
        starts = starts_in(tuning.grid)
        return validate(params | (search.fit(with_params(measure, params), starts) if starts else {}))

    best = choose(search.run(combinations_of(tuning.grid), fitted), lambda entry: entry.validated.merit)
    if not best.spaces:
        best = replace(best, spaces=[search.space(with_params(measure, best.params))])
    return Winner(best.params, best.validated, best.spaces[0], search.tried)


def tune_k(
    space: Space, labels: np.ndarray, tuning: Tuning, groups: np.ndarray | None = None, timeline: Timeline | None = None
) -> int:
    """The best k among the rows of a square space."""
    return Validation(labels, tuning.ks, tuning.score, groups, tuning.ties, timeline=timeline).leaving_out(space).k


def suited(candidates: Sequence[C], attempt: Callable[[C], T]) -> Iterator[tuple[C, T]]:
    """Each candidate that suits the records, with what it gave. If none does, the first one's reason is raised."""
    refusals = []
    for candidate in candidates:
        try:
            yield candidate, attempt(candidate)
        except Skip as refusal:
            refusals.append(refusal)
    if refusals and len(refusals) == len(candidates):
        raise refusals[0]


def combinations_of(grid: Mapping[str, Sequence[object]]) -> list[dict[str, object]]:
    for name, values in grid.items():
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise InputError(f"The grid needs a list of values for {name}, not {values!r}.")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def with_params(measure: Measure, params: Mapping[str, object]) -> Measure:
    """A copy. A compiled function stays so."""
    candidate, current = copy.deepcopy(measure), measure.get_params() if params else {}
    if any(name not in current or not np.array_equal(current[name], value) for name, value in params.items()):  # type: ignore[arg-type]
        candidate.set_params(**params)
    return candidate


def as_text(params: Mapping[str, object]) -> dict[str, str]:
    return {name: str(value) for name, value in params.items()}


def from_text(params: Mapping[str, str], grid: Mapping[str, Sequence[object]]) -> dict[str, object]:
    """The grid's own value for each that was saved as text."""
    found = {name: next((it for it in grid.get(name, ()) if str(it) == text), text) for name, text in params.items()}
    return found | {name: float(params[name]) for name in starts_in(grid) if name in params}
