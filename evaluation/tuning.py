"""Choosing k and a measure's parameters, on training records only."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product, starmap

import numpy as np

from simlab.data.kinds.kind import Records, kind_of
from simlab.evaluation.rankings import HIDDEN
from simlab.evaluation.score import Predictions, Score
from simlab.evaluation.votes import ACCURACY
from simlab.lib import InputError, Skip
from simlab.model.knn import shares_by_k, votes
from simlab.model.knn_regressor import means_by_k
from simlab.model.model import _rows
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.faults import as_measure_error
from simlab.similarities.measure import Measure

KS = (1, 3, 5, 7, 11, 15, 21, 31)
FOLDS = 4
MOST_QUERIES = 4000


@dataclass(frozen=True, eq=False)
class Choice:
    """The winner of a search. Its `value` flatters it, so it is no estimate for new records."""

    params: dict[str, object]
    k: int
    measure: Measure
    """Fitted on all the records."""
    space: Space
    """Among all the records, with whatever distances the search worked out."""
    value: float
    """Its score, or NaN if no record could be held out."""
    shares: np.ndarray
    """The held-out vote shares of the `queries`, with a column for each class in sorted order."""
    queries: np.ndarray
    """The rows that were scored: all, unless there are very many."""


class SelfTuning(ABC):
    """A measure that holds out training records as it is fitted. Tuning takes its word, and fits it just once."""

    chosen_: str
    """The text from which `get_measure` builds what it chose."""

    @abstractmethod
    def choose(self, records: Records, labels: np.ndarray, judge: "Validation") -> "Outcome":
        """Fit on all the records, with the judge's groups, score and values of k, and give the winner's outcome."""


def tune(
    measure: Measure,
    records: Records,
    labels: np.ndarray,
    *,
    grid: Mapping[str, Sequence[object]],
    ks: Sequence[int] = KS,
    score: Score = ACCURACY,
    groups: np.ndarray | None = None,
    ties: str = "share",
    seed: int = 0,
) -> Choice:
    """The best k and parameters by the score, then by the Brier score, then the earliest in the grid and smallest k.

    Each record is judged by all outside its group. A measure that uses labels is refitted on inner folds instead,
    unless it is `SelfTuning`.
    """
    judge = Validation(labels, ks, score, groups, ties, seed)
    best: tuple[Outcome, dict[str, object], Space | Measure] | None = None
    refusals = []
    for params in combinations_of(grid):
        try:
            candidate = _with_params(measure, params)
            if isinstance(candidate, SelfTuning):
                with as_measure_error():
                    outcome = candidate.choose(records, labels, judge)
                space: Space | None = Space(candidate, _rows(candidate, records))
            elif measure.uses_labels:
                outcome, space = judge.refitting(candidate, records, labels), None
            else:
                space = fitted_space(candidate, records, labels)
                outcome = judge.leaving_out(space)
        except Skip as refusal:
            refusals.append(refusal)
            continue
        if best is None or outcome.merit > best[0].merit:
            best = outcome, params, candidate if space is None else space
    if best is None:
        raise refusals[0]
    outcome, params, winner = best
    space = winner if isinstance(winner, Space) else fitted_space(winner, records, labels)
    return Choice(params, outcome.k, space.measure, space, outcome.value, outcome.shares, outcome.queries)


def tune_k(
    space: Space,
    targets: np.ndarray,
    ks: Sequence[int] = KS,
    score: Score = ACCURACY,
    groups: np.ndarray | None = None,
    ties: str = "share",
) -> int:
    """The best k among the rows of a square space."""
    return Validation(targets, ks, score, groups, ties).leaving_out(space).k


def customary_ks(records: Records) -> Sequence[int]:
    """The numbers of neighbours by which to choose a measure, when none are given."""
    k = kind_of(records).k
    return KS if k is None else [k]


def combinations_of(grid: Mapping[str, Sequence[object]]) -> list[dict[str, object]]:
    for name, values in grid.items():
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise InputError(f"The grid needs a list of values for {name}, not {values!r}.")
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _with_params(measure: Measure, params: dict[str, object]) -> Measure:
    """A copy. A compiled function stays so."""
    candidate, current = copy.deepcopy(measure), measure.get_params() if params else {}
    if any(name not in current or not np.array_equal(current[name], value) for name, value in params.items()):  # type: ignore[arg-type]
        candidate.set_params(**params)
    return candidate


def fitted_space(measure: Measure, records: Records, labels: np.ndarray) -> Space:
    with as_measure_error():
        measure.fit(records, labels)
    return Space(measure, _rows(measure, records))


@dataclass(frozen=True, eq=False)
class Outcome:
    k: int
    value: float
    shares: np.ndarray
    queries: np.ndarray
    merit: tuple[float, float]
    brier: float
    """The least Brier score at any k."""


class Validation:
    """Scores every candidate on the same held-out records."""

    def __init__(
        self,
        labels: np.ndarray,
        ks: Sequence[int] = KS,
        score: Score = ACCURACY,
        groups: np.ndarray | None = None,
        ties: str = "share",
        seed: int = 0,
    ) -> None:
        if not len(ks) or not all(isinstance(k, int | np.integer) and k > 0 for k in ks):
            raise InputError(f"k must be one or more whole numbers above 0, not {ks!r}.")
        n, targets = len(labels), labels if score.continuous else np.unique(labels, return_inverse=True)[1]
        self.targets, self.ks, self.ties, self.seed = targets, sorted(set(map(int, ks))), ties, seed
        self.score = score if score.observe else ACCURACY
        self.classes = 1 if score.continuous else int(targets.max()) + 1
        self.groups = np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]
        self.queries = np.arange(n)
        if n > MOST_QUERIES:
            self.queries = np.sort(np.random.default_rng(seed).choice(n, MOST_QUERIES, replace=False))

    def among(self, rows: np.ndarray, groups: np.ndarray) -> "Validation":
        """The same judge, of some of the records. It keeps a share for every class."""
        judge = Validation(self.targets[rows], self.ks, self.score, groups[rows], self.ties, self.seed)
        judge.targets, judge.classes = self.targets[rows], self.classes
        return judge

    def leaving_out(self, space: Space) -> Outcome:
        largest = int(np.bincount(self.groups).max())
        if len(self.queries) < len(space):
            space = Space(space.measure, space.rows[self.queries], space.rows)
        if largest > 1 or not space.square:
            space = _Apart(space, self.groups[self.queries], self.groups)
        return self._best([(np.arange(len(space)), space, self.targets)], len(self.targets) - largest)

    @cached_property
    def _fold_of(self) -> np.ndarray:
        """Whole groups are dealt out in turn, class after class."""
        firsts = np.unique(self.groups, return_index=True)[1]
        order = np.lexsort((np.random.default_rng(self.seed).random(len(firsts)), self.targets[firsts]))
        return (np.argsort(order) % FOLDS)[self.groups]

    @cached_property
    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The rows that each inner fold scores, and those that it trains on. A lone group makes no folds."""
        of_queries = self._fold_of[self.queries]
        numbers = np.unique(of_queries) if self.groups.any() else ()
        return [(self.queries[of_queries == each], np.flatnonzero(self._fold_of != each)) for each in numbers]

    def refitting(self, measure: Measure, records: Records, labels: np.ndarray) -> Outcome:
        select = kind_of(records).select

        def space(held_out: np.ndarray, train: np.ndarray) -> Space:
            inner = fitted_space(copy.deepcopy(measure), select(records, train), labels[train])
            return Space(inner.measure, encoded(inner.measure, select(records, held_out)), inner.rows)

        return self.across(starmap(space, self.folds))

    def across(self, spaces: Iterable[Space]) -> Outcome:
        """Given for each of the `folds` the space from its held-out records to its training ones."""
        parts = (
            (np.searchsorted(self.queries, held_out), space, self.targets[train])
            for (held_out, train), space in zip(self.folds, spaces, strict=True)
        )
        return self._best(parts, len(self.targets) - int(np.bincount(self._fold_of).max()))

    def _best(self, parts: Iterable[tuple[np.ndarray, Space, np.ndarray]], fewest_voters: int) -> Outcome:
        """Each part is some places among the queries, the space from those to their voters, and the voters' classes."""
        truth, score = self.targets[self.queries], self.score
        ks = [k for k in self.ks if k <= fewest_voters] or [max(fewest_voters, 1)]
        shares = np.zeros((len(ks), len(truth), self.classes))
        if not fewest_voters:
            k = min(self.ks[0], len(self.targets))
            return Outcome(k, np.nan, shares[0] + 1 / self.classes, self.queries, (0, 0), 0)
        if score.continuous:
            return self._best_mean(next(iter(parts))[1], ks)
        observed: list[list[np.ndarray]] = [[] for _ in (ks if score.uses_votes else ks[:1])]
        order = []
        assert score.observe
        for places, space, voters in parts:
            found = shares_by_k(space, voters, ks, self.ties)
            if isinstance(space, _Apart) and self.ties == "share":
                space.settle_ties(found, voters, ks)
            shares[:, places, : found.shape[2]] = found
            order.append(places)
            for seen, each in zip(observed, shares[:, places], strict=False):
                seen.append(score.observe(Predictions(truth[places], each.argmax(axis=1), each.copy, space, voters)))
        in_order = truth[np.concatenate(order)]
        means = [score.contributions(np.concatenate(seen, dtype=float), in_order).mean() for seen in observed]
        values = np.broadcast_to(means, len(ks))
        briers = ((shares - (truth[:, None] == np.arange(self.classes))) ** 2).sum(axis=2).mean(axis=1)
        merits = list(zip((score.sign * values).round(12).tolist(), (-briers).round(12).tolist(), strict=True))
        best = merits.index(max(merits))
        least = float(briers.min().round(12))
        return Outcome(ks[best], float(values[best]), shares[best].copy(), self.queries, merits[best], least)

    def _best_mean(self, space: Space, ks: list[int]) -> Outcome:
        """For a quantity, whose estimates stand in for the shares."""
        truth, means = self.targets[self.queries], means_by_k(space, self.targets, ks)
        assert self.score.observe
        values = [self.score.observe(Predictions(truth, each, each.copy, space, self.targets)).mean() for each in means]
        best = int(np.argmax(self.score.sign * np.array(values)))
        value = float(values[best])
        return Outcome(ks[best], value, means[best], self.queries, (self.score.sign * value, 0), np.nan)


class _Apart(Space):
    """A space in which each row's own group is out of its reach."""

    def __init__(self, whole: Space, row_groups: np.ndarray, column_groups: np.ndarray) -> None:
        super().__init__(whole.measure, whole.rows, whole.columns)
        self.whole, self.row_groups, self.column_groups = whole, row_groups, column_groups
        self._p = None  # So that every search goes through `blocks`.

    def blocks(
        self, rows: np.ndarray | None = None, columns: np.ndarray | None = None
    ) -> Iterator[tuple[slice, np.ndarray]]:
        down = self.row_groups if rows is None else self.row_groups[rows]
        across = self.column_groups if columns is None else self.column_groups[columns]
        for part, block in self.whole.blocks(rows, columns):
            yield part, np.where(down[part, None] == across, HIDDEN, block)

    def settle_ties(self, shares: np.ndarray, voters: np.ndarray, ks: Sequence[int]) -> None:
        """Decide tied votes again with the hidden records in no class, or they would count against their own."""
        tied = (shares >= shares.max(axis=2, keepdims=True) - 1e-12).sum(axis=2) > 1
        again, classes, nearest = np.flatnonzero(tied.any(axis=0)), shares.shape[2], self.nearest(max(ks)).distances
        for part, block in self.blocks(again):
            rows, everyone = again[part], np.where(block == HIDDEN, classes, voters)
            found = votes(
                block, everyone, nearest[rows][:, np.subtract(ks, 1)], np.array(ks), classes + 1, 0 * rows - 1
            )
            shares[:, rows] = found[0][:, :, :classes]
