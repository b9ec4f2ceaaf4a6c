"""Scoring k-NN on training records that are held out in turn, at several values of k at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from simlab.data.timeline import Fold, Timeline
from simlab.evaluation.choice import Merit, choose, rounded
from simlab.evaluation.rankings import HIDDEN
from simlab.evaluation.score import Predictions, Score
from simlab.evaluation.votes import ACCURACY
from simlab.lib import InputError, Skip
from simlab.model.knn import shares_by_k, votes
from simlab.model.knn_regressor import means_by_k
from simlab.similarities.engine.space import Space

WITHOUT_ONE, WITHOUT_A_GROUP = "leave-one-out validation", "leave-one-group-out validation"
KS = (1, 3, 5, 7, 11, 15, 21, 31)
SMOOTH_KS = (3, 7, 15)
FOLDS = 4
MOST_QUERIES, MOST_SHARES = 4000, 4_000_000
QueryBlock: TypeAlias = tuple[np.ndarray, Space, np.ndarray]
"""Some places among the queries, the space from those to their voters, and the voters' targets."""
HeldOut: TypeAlias = tuple[Iterable[QueryBlock], int, str]
"""All the queries, the fewest voters that any of them has, and the way of holding them out, in words."""


@dataclass(frozen=True, eq=False)
class Validated:
    """How one measure did."""

    scores: dict[int, float | None]
    """For each k that could be tried."""
    k: int
    """The best."""
    merit: Merit
    """The score at that k and then the squared error, both signed so that more is better."""
    estimates: np.ndarray
    """At that k, a row for each query: its share of the votes for each class in sorted order, or its estimate."""
    least_error: float
    """The least mean squared error at any k. For classes, that is the Brier score."""
    method: str
    criterion: str
    """The way of holding records out, and the score, in words."""


class Validation:
    """Scores every candidate on the same held-out records: the `queries`, which are all unless there are very many."""

    def __init__(
        self,
        labels: np.ndarray,
        ks: Sequence[int] = KS,
        score: Score = ACCURACY,
        groups: np.ndarray | None = None,
        ties: str = "share",
        seed: int = 0,
        timeline: Timeline | None = None,
    ) -> None:
        if not len(ks) or not all(isinstance(k, int | np.integer) and k > 0 for k in ks):
            raise InputError(f"k must be one or more whole numbers above 0, not {ks!r}.")
        n, targets = len(labels), labels if score.continuous else np.unique(labels, return_inverse=True)[1]
        self.targets, self.ks, self.ties, self.seed = targets, sorted(set(map(int, ks))), ties, seed
        self.score, self.timeline = score, timeline
        self.width = 1 if score.continuous else int(targets.max()) + 1
        self.groups = np.arange(n) if groups is None else np.unique(groups, return_inverse=True)[1]

    @cached_property
    def queries(self) -> np.ndarray:
        rows = np.arange(len(self.targets))
        if self.timeline:
            rows = np.sort(np.concatenate([rows[:0], *(test for _, test in self._in_time)]))
        if len(rows) > MOST_QUERIES:
            return np.sort(np.random.default_rng(self.seed).choice(rows, MOST_QUERIES, replace=False))
        return rows

    @cached_property
    def _in_time(self) -> list[Fold]:
        assert self.timeline
        starts = self.timeline.starts(FOLDS, len(self.targets) // (FOLDS + 1))
        groups = self.groups if self.largest_group > 1 else None
        folds = [fold for start, end in pairwise(starts) for fold in self.timeline.folds(start, end, groups)]
        if not (folds := [(train, test) for train, test in folds if len(train) > 1]):
            raise Skip("The past is too short to choose in time order. Use fewer --repeats, or a smaller --time-gap.")
        return folds

    def among(self, rows: np.ndarray, groups: np.ndarray | None = None) -> "Validation":
        """The same for some of the records, perhaps in other groups. It keeps a share for every class."""
        groups = self.groups if groups is None else groups
        timeline = self.timeline and self.timeline.among(rows)
        part = Validation(self.targets[rows], self.ks, self.score, groups[rows], self.ties, self.seed, timeline)
        part.targets, part.width = self.targets[rows], self.width
        return part

    @cached_property
    def largest_group(self) -> int:
        return int(np.bincount(self.groups).max())

    def leaving_out(self, space: Space) -> Validated:
        """Each record is judged by all outside its group, or in time by its past, given the space among all."""
        return self._validate(*self._left_out(space))

    def errors_of(self, estimate: Callable[[Space, np.ndarray], np.ndarray], space: Space) -> np.ndarray:
        """The squared errors, leaving out as above, of estimates from a space and its voters' targets.

        A quantity's are shares of its variance, and so on the scale of the Brier score.
        """
        parts, voters, _ = self._left_out(space)
        if not voters:
            raise Skip("All the training records are of one group.")
        estimates = np.zeros((len(self.queries), self.width))
        for places, part, targets in parts:
            found = estimate(part, targets)
            estimates[places, : found.shape[1]] = found
        variance = self.targets.var() if self.score.continuous else 1
        return np.asarray(self.squared_errors(estimates) / (variance or 1))

    def mean_vote(self, space: Space, targets: np.ndarray) -> np.ndarray:
        """The mean of k-NN's estimates over SMOOTH_KS."""
        voters = max(1, len(targets) - self.largest_group)
        return np.asarray(self._estimates(space, targets, [min(k, voters) for k in SMOOTH_KS]).mean(axis=0))

    def soft_vote(self, temperature: float, space: Space, targets: np.ndarray) -> np.ndarray:
        """All vote. A weight falls by a factor of e for each `temperature`, which is a share of the mean distance."""
        distances = space.between(np.arange(len(space)), np.arange(len(targets)))
        unit = temperature * distances.mean(where=distances != HIDDEN) or 1
        weights = np.exp(-np.minimum(distances - distances.min(axis=1, keepdims=True), 50 * unit) / unit)
        values = targets[:, None] if self.score.continuous else np.eye(self.width)[targets]
        return np.asarray(weights @ values / weights.sum(axis=1, keepdims=True))

    def _left_out(self, space: Space) -> HeldOut:
        if self.timeline:
            return self._in_folds(Space(space.measure, space.rows[a], space.rows[b]) for a, b in self.folds)
        if len(self.queries) < len(space):
            space = Space(space.measure, space.rows[self.queries], space.rows)
        if self.largest_group > 1 or not space.square:
            space = _WithoutOwnGroup(space, self.groups[self.queries], self.groups)
        method = WITHOUT_A_GROUP if self.largest_group > 1 else WITHOUT_ONE
        return [(np.arange(len(space)), space, self.targets)], len(self.targets) - self.largest_group, method

    @cached_property
    def _fold_of(self) -> np.ndarray:
        """Whole groups are dealt out in turn, in the order of their targets."""
        firsts = np.unique(self.groups, return_index=True)[1]
        order = np.lexsort((np.random.default_rng(self.seed).random(len(firsts)), self.targets[firsts]))
        return (np.argsort(order) % FOLDS)[self.groups]

    @cached_property
    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The rows that each inner fold scores, and those that it trains on. A lone group makes no folds."""
        if self.timeline:
            folds = [(np.intersect1d(test, self.queries), train) for train, test in self._in_time]
            return [(test, train) for test, train in folds if len(test)]
        of_queries = self._fold_of[self.queries]
        numbers = np.unique(of_queries) if self.groups.any() else ()
        return [(self.queries[of_queries == each], np.flatnonzero(self._fold_of != each)) for each in numbers]

    def across(self, spaces: Iterable[Space]) -> Validated:
        """Given for each of the `folds` the space from its held-out records to its training ones."""
        return self._validate(*self._in_folds(spaces))

    def _in_folds(self, spaces: Iterable[Space]) -> HeldOut:
        parts = (
            (np.searchsorted(self.queries, held_out), space, self.targets[train])
            for (held_out, train), space in zip(self.folds, spaces, strict=True)
        )
        if self.timeline:
            method = "scoring consecutive blocks, each from the records before it"
            return parts, min(len(train) for _, train in self.folds), method
        method = f"{len(self.folds)}-fold cross-validation"
        method = f"grouped {method}" if self.largest_group > 1 else method
        return parts, len(self.targets) - int(np.bincount(self._fold_of).max()), method

    def squared_errors(self, estimates: np.ndarray) -> np.ndarray:
        """Of each query. For classes it is summed over their shares, as in the Brier score."""
        truth = self.targets[self.queries, None]
        exact = truth if self.score.continuous else truth == np.arange(self.width)
        return np.asarray(np.square(estimates - exact).sum(axis=-1))

    def _validate(self, parts: Iterable[QueryBlock], voters: int, method: str) -> Validated:
        truth, score = self.targets[self.queries], self.score
        ks = [k for k in self.ks if k <= voters] or [max(voters, 1)]
        if not voters:
            k = min(self.ks[0], len(self.targets))
            return Validated(
                {k: None}, k, Merit(0), np.full((len(truth), self.width), 1 / self.width), 0, method, score.title
            )
        # With very many classes, the shares at every k are not held at once.
        at_once = max(1, MOST_SHARES // (len(truth) * self.width))
        parts = parts if at_once >= len(ks) else list(parts)
        scores: dict[int, float | None] = {}
        errors = []

        def candidates() -> Iterator[tuple[Merit, int, np.ndarray]]:
            for first in range(0, len(ks), at_once):
                for k, value, estimates in self._scored(parts, ks[first : first + at_once]):
                    scores[k] = value
                    errors.append(rounded(self.squared_errors(estimates).mean()))
                    yield Merit(rounded(score.sign * value), -errors[-1]), k, estimates

        merit, k, estimates = choose(candidates(), lambda each: each[0])
        return Validated(scores, k, merit, estimates.copy(), min(errors), method, score.title)

    def _scored(self, parts: Iterable[QueryBlock], ks: list[int]) -> Iterator[tuple[int, float, np.ndarray]]:
        """Each k with its score and its estimates."""
        truth, score, order = self.targets[self.queries], self.score, []
        estimates = np.zeros((len(ks), len(truth), self.width))
        observed: list[list[np.ndarray]] = [[] for _ in (ks if score.uses_votes else ks[:1])]
        assert score.observe
        for places, space, targets in parts:
            found = self._estimates(space, targets, ks)
            estimates[:, places, : found.shape[2]] = found
            order.append(places)
            for seen, each in zip(observed, estimates[:, places], strict=False):
                predicted = each[:, 0] if score.continuous else each.argmax(axis=1)
                seen.append(score.observe(Predictions(truth[places], predicted, each.view, space, targets)))
        in_order = truth[np.concatenate(order)]
        means = [score.contributions(np.concatenate(seen, dtype=float), in_order).mean() for seen in observed]
        return zip(ks, np.broadcast_to(means, len(ks)).tolist(), estimates, strict=True)

    def _estimates(self, space: Space, targets: np.ndarray, ks: list[int]) -> np.ndarray:
        if self.score.continuous:
            return means_by_k(space, targets, ks)[:, :, None]
        shares = shares_by_k(space, targets, ks, self.ties)
        if isinstance(space, _WithoutOwnGroup) and self.ties == "share":
            space.settle_ties(shares, targets, ks)
        return shares


class _WithoutOwnGroup(Space):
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
                block, everyone, nearest[rows][:, np.subtract(ks, 1)], np.array(ks), classes + 1, np.full_like(rows, -1)
            )
            shares[:, rows] = found[0][:, :, :classes]
