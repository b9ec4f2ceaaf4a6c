"""What `auto` is in matching: weights on each column's similarities, for the likeliest pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import sklearn
from scipy.special import expit

from simlab.data.collection import Collection
from simlab.lib import InputError, listing, progress
from simlab.similarities.columns import KINDS, WHOLE, columns_of, similarity
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.engine.resources import require_memory

LOCAL, BIAS = ", local", "(bias)"
RESCALED = "(rescaled)"
"""Among weights, it says that the chances of a match are locally scaled too."""
WEIGHTINGS = "no local scaling", "local scaling", "local scaling twice"
MOST_LEARNED = 300_000
"""The pairs that one regression is fitted to."""


def weights_method(fitted_to: str) -> str:
    """As a paper states it."""
    return (
        f"It is the chance that a pair is no match, by a logistic regression that was fitted to {fitted_to}. "
        "It scores only each record's nearest by TF-IDF of characters, on the whole text and on each column of text. "
        "Its inputs, for the whole text and for each column, are whether both values are present, the TF-IDF cosines "
        "of their words, characters and codes, their normalised indel similarity, their equality and the ratio of "
        "their numbers."
    )


def without_blanks(collection: Collection, found: Neighbours) -> Neighbours:
    """A record that holds nothing matches nothing, although most measures put two such records at 0."""
    if not len(collection.blanks):
        return found
    is_blank = np.isin(np.arange(len(collection.data)), collection.blanks)
    apart = is_blank[collection.queries, None] | is_blank[collection.searched][found.indices]
    return Neighbours.ordered(np.where(apart, np.inf, found.distances), found.indices)


@compiled
def first_distinct(lists: np.ndarray, k: int) -> np.ndarray:
    """The first k numbers of each row, without repeats or −1. Each row must have so many."""
    out, last_row = np.empty((len(lists), k), lists.dtype), np.full(lists.max() + 1, -1)
    for row in range(len(lists)):
        filled = 0
        for each in lists[row]:
            if filled < k and each >= 0 and last_row[each] != row:
                out[row, filled], last_row[each], filled = each, row, filled + 1
    return out


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Each record's likeliest matches, with each column's similarities for those pairs."""

    collection: Collection
    indices: np.ndarray
    features: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The similarities that are held. Any other is computed when it is asked for."""

    @classmethod
    def of(cls, collection: Collection, indices: np.ndarray) -> "Shortlist":
        """With all its similarities held, as learning needs them."""
        bare, features = cls(collection, indices), {}
        with progress("Comparing the columns", len(bare._plain_names)) as advance:
            for name in bare._plain_names:
                features[name] = bare._similarity(name)
                advance(1)
        return replace(bare, features=features)

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The two records of each pair, in the order of `indices`."""
        queries, searched = (each.astype(np.int32) for each in (self.collection.queries, self.collection.searched))
        return np.repeat(queries, self.indices.shape[1]), searched[self.indices.ravel()]

    @cached_property
    def _plain_names(self) -> list[str]:
        return [f"{column}: {kind}" for column in columns_of(self.collection) for kind in KINDS]

    @property
    def names(self) -> list[str]:
        """Each similarity, and after it its locally scaled form."""
        return [
            it for name in self._plain_names for it in ([name] if name.endswith("present") else [name, name + LOCAL])
        ]

    def _similarity(self, name: str) -> np.ndarray:
        if name in self.features:
            return self.features[name]
        column, _, kind = name.rpartition(": ")
        return similarity(kind, columns_of(self.collection)[column], *self.pairs)

    def table(self, names: Sequence[str], places: np.ndarray) -> np.ndarray:
        """A column for each of these similarities, and a row for each of some pairs."""
        table, (first, second) = np.empty((len(places), len(names)), order="F"), (it[places] for it in self.pairs)
        for column, name in zip(table.T, names, strict=True):
            column[:] = self._similarity(plain := name.removesuffix(LOCAL))[places]
            if name != plain:
                ours, theirs = self._scales[plain]
                column[:] = 2 * column - ours[first] - theirs[second]
        return table

    @cached_property
    def _scales(self) -> dict[str, list[np.ndarray]]:
        """For each similarity, the local scales of the records on either side."""
        scaled = [name.removesuffix(LOCAL) for name in self.names if name.endswith(LOCAL)]
        return {name: [_top(self._similarity(name), records) for records in self.pairs] for name in scaled}

    def learn(self, hits: np.ndarray, pairs: np.ndarray) -> list[dict[str, float]]:
        """Weights from some of the pairs, for each of WEIGHTINGS. `hits` says which pairs are matches."""
        chosen, shares = self._thinned(hits.ravel(), np.flatnonzero(pairs))
        plain, local = (
            self._regressed(it, chosen, hits.ravel()[chosen], shares) for it in (self._plain_names, self.names)
        )
        return [plain, local, local | {RESCALED: 1.0}]

    def _thinned(self, hits: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At most MOST_LEARNED of the chosen pairs, and how many each stands for.

        A third are for matches, and a third for the other pairs that are most alike, since those two set the boundary.
        """
        if len(chosen) <= MOST_LEARNED:
            return chosen, np.ones(len(chosen))
        others, most, rng = chosen[~hits[chosen]], MOST_LEARNED // 3, np.random.default_rng(0)
        others = others[np.argsort(-self._similarity(f"{WHOLE}: characters")[others], kind="stable")]
        strata = [each for each in (chosen[hits[chosen]], others[:most], others[most:]) if len(each)]
        drawn = [np.sort(rng.permutation(each)[:most]) for each in strata]
        shares = [np.full(len(some), len(each) / len(some)) for each, some in zip(strata, drawn, strict=True)]
        return np.concatenate(drawn), np.concatenate(shares)

    def _regressed(
        self, names: list[str], chosen: np.ndarray, matched: np.ndarray, shares: np.ndarray
    ) -> dict[str, float]:
        if matched.all() or not matched.any():
            return {BIAS: 0.0, f"{WHOLE}: characters": 1.0}
        # A weight of 10 for every pair is C=10, which scikit-learn 1.10 spells in another way.
        model = sklearn.linear_model.LogisticRegression(solver="newton-cholesky")
        model.fit(self.table(names, chosen), matched, sample_weight=10 * shares)
        weights = np.r_[model.intercept_, model.coef_[0]].round(4).tolist()
        return dict(zip([BIAS, *names], weights, strict=True))

    def ranked(self, weights: Mapping[str, float]) -> Neighbours:
        """The distance is the chance that a pair is no match."""
        names = [name for name in weights if name not in (BIAS, RESCALED)]
        if absent := [name for name in names if name not in self.names]:
            raise InputError(f"The weights are for {listing(absent, 3)}. Give tables with the study's columns.")
        chances = expit(self._odds(weights))
        if weights.get(RESCALED):
            chances = _locally_scaled(chances, *self.pairs)
        distances = np.subtract(1, chances, out=chances).reshape(self.indices.shape)
        return without_blanks(self.collection, Neighbours.ordered(distances, self.indices))

    def _odds(self, weights: Mapping[str, float]) -> np.ndarray:
        """One similarity at a time, so that a million records need room for only one."""
        odds = np.full(self.indices.size, float(weights.get(BIAS, 0)))
        used = [name for name in self._plain_names if weights.get(name) or weights.get(name + LOCAL)]
        with progress("Comparing the columns", len(used)) as advance:
            for name in used:
                values = self._similarity(name)
                odds += np.float64(weights.get(name, 0)) * values
                if weight := weights.get(name + LOCAL):
                    odds += weight * _locally_scaled(values, *self.pairs)
                advance(1)
        return odds


def require_room_to_learn(collection: Collection, depth: int) -> None:
    """For each pair's similarities and its place in each ranking, and for two copies of the regression's table."""
    pairs, similarities = len(collection.queries) * depth, len(KINDS) * len(columns_of(collection))
    size = pairs * (4 * similarities + 150) + min(pairs, MOST_LEARNED) * 32 * similarities
    require_memory(size, "Learning the weights", "use fewer records or columns", share=0.75)


@compiled
def _locally_scaled(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """As `Index` scales distances, but for a column's similarities, which are known only for the listed pairs."""
    ours, theirs, out = _top(values, first), _top(values, second), np.empty(len(values))
    for i in range(len(out)):
        out[i] = 2.0 * values[i] - ours[first[i]] - theirs[second[i]]
    return out


@compiled
def _top(values: np.ndarray, records: np.ndarray) -> np.ndarray:
    """For each record, the mean of its two largest values, which are not negative. One with a single pair adds a 0."""
    largest: np.ndarray = np.zeros(records.max() + 1)
    next_largest = largest.copy()
    for i, record in enumerate(records):
        next_largest[record] = max(next_largest[record], min(largest[record], values[i]))
        largest[record] = max(largest[record], values[i])
    return np.asarray((largest + next_largest) / 2)
