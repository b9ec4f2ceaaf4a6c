"""Matchers that learn from a few answers, and choose the pairs to ask about.

Each is a logistic regression that starts from a guess which needs no answers, and pays a penalty for leaving it.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import rankdata

from simlab.data.answers.known import Known
from simlab.data.collection import Collection
from simlab.data.pairs import pair_rows
from simlab.similarities.columns import WHOLE
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.shortlist import BIAS, LOCAL, Shortlist

START = {f"{WHOLE}: characters": 5.0, f"{WHOLE}: characters{LOCAL}": 10.0}
RANK_SLOPE = 3.0
"""For a measure of given distances, the odds of a match fall as this power of a pair's rank."""
FIRST_MATCHES = 0.8
"""Before any answer, it takes so many pairs for each two records that are each other's nearest."""
PENALTY = 0.1
SLIPS = 0.05
"""The share of the answers that are expected to be wrong. So no single answer can pull the weights far."""
FOCUS = 3.0
"""A pair is asked about with a chance in proportion to exp(−FOCUS × |log-odds|).

Questions that are drawn together are spread wider, since the matcher cannot move between them.
"""
MOST_OFFERED = 200_000
"""The pairs that questions are drawn from, so that the wait for one does not grow with the list."""


class Taught(NamedTuple):
    found: Neighbours
    threshold: float
    weights: dict[str, float]
    """Only `auto` has any."""


class Learner(ABC):
    """`pairs` are the numbers of the candidate pairs, each once and in order. `places` point into them."""

    start: np.ndarray
    """Each pair's log-odds of a match, before any answer."""

    def __init__(self, collection: Collection, indices: np.ndarray, distances: np.ndarray) -> None:
        """A pair that both its records list is known by the side that came nearer."""
        listed, distances = collection.listed(indices).ravel(), distances.ravel()
        order = np.argsort(distances, kind="stable")[: np.isfinite(distances).sum()]
        self.pairs, first_seen = np.unique(listed[order], return_index=True)
        self.sides, self.ranks = order[first_seen], first_seen.argsort().argsort()
        self.distances = distances[self.sides]
        nearest, rows = np.full(len(collection.data), len(self.pairs)), pair_rows(self.pairs)
        for side in rows.T:
            np.minimum.at(nearest, side, self.ranks)
        self.guessed = int(FIRST_MATCHES * (nearest[rows] == self.ranks[:, None]).all(axis=1).sum())

    @abstractmethod
    def features(self, places: np.ndarray) -> np.ndarray:
        """A row for each pair. Its product with the weights is what the answers add to the log-odds."""

    @abstractmethod
    def taught(self, known: Known) -> Taught: ...

    def weights(self, known: Known) -> np.ndarray:
        """A pair that is no candidate teaches nothing."""
        places = self.places(known.pairs)
        places, signs = places[places >= 0], np.where(known.same[places >= 0], 1, -1)
        start, features = self.start[places], self.features(places)

        def loss(weights: np.ndarray, slips: float) -> tuple[float, np.ndarray]:
            chances = expit(signs * (start + features @ weights)).clip(1e-100)
            given = slips + (1 - 2 * slips) * chances
            slopes = signs * (1 - 2 * slips) * chances * (1 - chances) / given
            return PENALTY * weights @ weights / 2 - np.log(given).sum(), PENALTY * weights - slopes @ features

        weights = np.zeros(features.shape[1])
        for slips in 0, SLIPS:  # From a start that is far off, every answer against it would pass for a slip.
            weights = minimize(loss, weights, args=(slips,), jac=True, method="L-BFGS-B").x
        return weights

    def odds(self, weights: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """The log-odds that these pairs match."""
        places, odds = self.places(pairs), np.full(len(pairs), -np.inf)
        listed = places[places >= 0]
        odds[places >= 0] = self.start[listed] + self.features(listed) @ weights
        return odds

    def places(self, pairs: np.ndarray) -> np.ndarray:
        """It is −1 for a pair that is no candidate."""
        before, after = (np.searchsorted(self.pairs, pairs, side) for side in ("left", "right"))
        return np.where(after > before, before, -1)

    def questions(self, known: Known, asked: np.ndarray, n: int, rng: np.random.Generator) -> list[int]:
        """Up to n of the pairs that it is least sure of, other than those that were asked about."""
        pairs, odds = self.pairs[self.offered], self._offered_features @ self.weights(known).astype(np.float32)
        keys = FOCUS / np.sqrt(n) * np.abs(self.start[self.offered] + odds) - rng.gumbel(size=len(pairs))
        fresh = np.flatnonzero(~np.isin(pairs, asked))
        first = fresh[np.argpartition(keys[fresh], n)[:n]] if n < len(fresh) else fresh
        return list(pairs[first[np.argsort(keys[first])]].tolist())

    @cached_property
    def offered(self) -> np.ndarray:
        """The places that questions are drawn from. In a long list, nearer pairs are likelier to be among them."""
        keys = (1 + self.ranks) * np.random.default_rng(0).random(len(self.ranks))
        return np.sort(np.argsort(keys)[:MOST_OFFERED])

    @cached_property
    def _offered_features(self) -> np.ndarray:
        return self.features(self.offered).astype(np.float32)


class WeightsLearner(Learner):
    """`auto`, which weighs each column's similarities."""

    def __init__(self, shortlist: Shortlist) -> None:
        self.shortlist, collection = shortlist, shortlist.collection
        odds = shortlist.table(list(START), np.arange(shortlist.indices.size)) @ list(START.values())
        is_blank = np.isin(shortlist.pairs, collection.blanks).any(axis=0)
        super().__init__(collection, shortlist.indices, np.where(is_blank, np.inf, -odds))
        self._first_weights = {BIAS: float(self.distances[self.ranks == self.guessed].sum()), **START}
        self.start = self._first_weights[BIAS] - self.distances

    def features(self, places: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(places)), self.shortlist.table(self.shortlist.names, self.sides[places])])

    def taught(self, known: Known) -> Taught:
        learned = zip([BIAS, *self.shortlist.names], self.weights(known).tolist(), strict=True)
        weights = {name: round(self._first_weights.get(name, 0) + added, 4) for name, added in learned}
        return Taught(self.shortlist.ranked(weights), 0.5, weights)


class ThresholdLearner(Learner):
    """Any other measure. It learns how many of the nearest pairs match, whatever the scale of the distances."""

    def __init__(self, collection: Collection, found: Neighbours) -> None:
        super().__init__(collection, found.indices, found.distances)
        self.found, self.start = found, RANK_SLOPE * np.log((0.5 + self.guessed) / rankdata(self.distances))

    def features(self, places: np.ndarray) -> np.ndarray:
        return np.full((len(places), 1), RANK_SLOPE)

    def taught(self, known: Known) -> Taught:
        """The threshold lies halfway between the farthest pair that matches and the next."""
        is_taken = self.odds(self.weights(known), self.pairs) >= 0
        last = self.distances[is_taken].max() if is_taken.any() else self.distances.min(initial=1) - 1
        following = last if is_taken.all() else self.distances[~is_taken].min()
        return Taught(self.found, float(last + following) / 2, {})
