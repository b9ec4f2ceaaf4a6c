"""For each truth that is not labels: how often equal measures give a false winner, and a true gap is found.

Usage: python benchmarks/judged.py [STUDIES [WORDS IN A DESIGN'S NAME]]
"""

import copy
import sys
from functools import partial
from multiprocessing import Pool

import numpy as np
from threadpoolctl import threadpool_limits

from simlab import Norm
from simlab.data.collection import Collection
from simlab.data.data import Data
from simlab.data.judgements import Listed
from simlab.data.links import GradedPairs
from simlab.evaluation.family import Family
from simlab.similarities.catalogue.learned import Learned
from simlab.similarities.engine.neighbours import Neighbours
from simlab.similarities.fit import Fit
from simlab.truths.candidates import Candidates
from simlab.truths.design import Scored
from simlab.truths.matches import Matches
from simlab.truths.ratings import Ratings
from simlab.truths.relevance import ByQuery, Relevance
from simlab.truths.triplets import Triplets


def drawn(rng, n, m, width=2):
    rows = rng.integers(n, size=(2 * m, width))
    return np.unique(rows[(np.diff(np.sort(rows)) > 0).all(axis=1)][:m], axis=0)


def every(n):
    return lambda rng: np.column_stack(np.triu_indices(n, 1))


def listed(design, form="ratings", settings=1):
    """Items are points. A measure sees each with its own noise, and people judge the true distances with theirs."""

    def study(rng, noises):
        rows = design(rng)
        points = rng.normal(size=(rows.max() + 1, 3))

        def apart(noise):
            seen = points + noise * rng.normal(size=points.shape)
            return np.linalg.norm(seen[rows[:, :1]] - seen[rows[:, 1:]], axis=2)

        judged = apart(0) + (form != "reference") * 0.4 * rng.normal(size=(len(rows), rows.shape[1] - 1))
        if form == "triplets":
            rows = np.where(judged[:, :1] < judged[:, 1:], rows, rows[:, [0, 2, 1]])
        values = (judged[:, 0] < np.quantile(judged, 0.25)) * 1.0 if form == "1/0" else -judged[:, 0]
        truth = (Triplets if form == "triplets" else Ratings)(Listed(Data.of(points), rows, values))
        return truth, [[apart(noise) for _ in range(n)] for noise, n in zip(noises, (settings, 1), strict=True)]

    return study


def searches(form, n, size=1):
    """Entities are points, and their records lie near them."""

    def study(rng, noises):
        within = size > 1
        entities = np.repeat(np.arange(n), size) if within else np.tile(np.arange(n), 2)
        points, data = rng.normal(size=(n, 6))[entities], Data.of(entities)
        collection = Collection(data=data, ids=[range(len(entities))] if within else [range(n)] * 2)
        if form == "matches":
            truth = Matches(collection, entities)
        else:
            truth = Relevance(GradedPairs(collection, np.c_[range(n), range(n)], np.ones(n), []))

        truth.prepare(None, 0)

        def found(noise):
            seen = points + 0.6 * noise * rng.normal(size=points.shape)
            apart = np.linalg.norm(seen[collection.queries, None] - seen[collection.searched], axis=2)
            order = np.argsort(apart)[:, within : 20 + within]
            if form == "relevance":
                return ByQuery(truth.scored(truth.queries, order), order, order)
            return Neighbours(np.take_along_axis(apart, order, 1), order)

        return truth, [[found(noise)] for noise in noises]

    return study


class Seen(Learned):
    """It learns from one of the two views in each record."""

    def _points(self, records):
        return np.asarray(records)[:, self.view]

    def _feature_names(self, records, width):
        return list(range(width))

    def _starts(self, records):
        start = copy.copy(self)
        start.shape_ = "plain"
        yield start


class Scaled(Norm):
    """The weight of a view's last column, which is noise, is fitted."""

    def __init__(self, view, weight=2.0):
        self.view, self.weight, self.grid_to_tune = view, weight, {"weight": Fit([2.0])}

    def encode(self, records):
        return np.asarray(records)[:, self.view] * [1, 1, 1, 1, self.weight]


def seeing(view):
    measure = Seen()
    measure.view = view
    return measure


def learning(design, form, measure):
    """A measure sees the points with its own noise, beside two columns of nothing else."""

    def study(rng, noises):
        rows = design(rng)
        points = np.pad(rng.normal(size=(rows.max() + 1, 3)), [(0, 0), (0, 2)])
        views = [points + rng.normal(size=points.shape) * [*[noise] * 3, 1, 1] for noise in noises]
        judged = np.linalg.norm(points[rows[:, :1]] - points[rows[:, 1:]], axis=2)
        judged += 0.4 * rng.normal(size=judged.shape)
        if form is Triplets:
            rows = np.where(judged[:, :1] < judged[:, 1:], rows, rows[:, [0, 2, 1]])
        return form(Listed(Data.of(np.stack(views, axis=1)), rows, -judged[:, 0])), [measure(0), measure(1)]

    return study


DESIGNS = {
    **{f"all pairs of {n} items": listed(every(n)) for n in (12, 24, 50)},
    "1,000 disjoint pairs": listed(lambda rng: np.arange(2000).reshape(-1, 2)),
    "500 pairs of 50 items": listed(lambda rng: drawn(rng, 50, 500)),
    "300 pairs of 300 items": listed(lambda rng: drawn(rng, 300, 300)),
    "10 hubs": listed(lambda rng: np.c_[np.arange(300) % 10, 10 + np.arange(300)]),
    "1/0 pairs": listed(lambda rng: drawn(rng, 100, 500), "1/0"),
    "triplets": listed(lambda rng: drawn(rng, 40, 1000, 3), "triplets"),
    "a reference on 30 items": listed(every(30), "reference"),
    "a tuned measure": listed(lambda rng: drawn(rng, 50, 500), settings=4),
    "learned from 500 pairs of 50 items": learning(lambda rng: drawn(rng, 50, 500), Ratings, seeing),
    "learned from 1,000 triplets of 40 items": learning(lambda rng: drawn(rng, 40, 1000, 3), Triplets, seeing),
    "fitted to 200 pairs of 25 items": learning(lambda rng: drawn(rng, 25, 200), Ratings, Scaled),
    "30 queries": searches("relevance", 30),
    "entities in two tables, with a chosen threshold": searches("matches", 100),
    "entities in one table, with a chosen threshold": searches("matches", 40, 3),
}


def verdict(design, noises, seed):
    truth, measures = DESIGNS[design](np.random.default_rng(seed), noises)
    truth.prepare(None, 0)
    with threadpool_limits(1):
        found = [
            truth.evaluate(Candidates(it)) if isinstance(it, list) else truth.evaluate_measure(it, truth.data)
            for it in measures
        ]
    row = {
        name: Scored(None, {truth.scored_by.name: it.contributions}, evaluated=it)
        for name, it in zip("ab", found, strict=True)
    }
    return Family(truth.evidence(None, row).contributions[0]).judge([("a", "b")])[0].verdict


if __name__ == "__main__":
    studies, words = int(sys.argv[1]) if sys.argv[1:] else 400, " ".join(sys.argv[2:])
    print("| design | false winners | a gap is found |\n|---|---|---|")
    with Pool() as pool:
        for name in (name for name in DESIGNS if words in name):
            false = np.array(pool.map(partial(verdict, name, (0.5, 0.5)), range(studies))) != "inconclusive"
            power = np.array(pool.map(partial(verdict, name, (0.4, 0.6)), range(studies // 4))) == "better"
            print(f"| {name} | {false.mean():.1%} | {power.mean():.0%} |", flush=True)
