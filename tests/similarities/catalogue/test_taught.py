import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr

import simlab
from simlab.data.data import Data
from simlab.data.judgements import Listed
from simlab.evaluation.evidence import Evidence
from simlab.lib import InputError
from simlab.similarities.catalogue.learned import _linear_map
from simlab.truths.triplets import Triplets


def made(rng, n):
    """A table whose true distances rest on two small columns of five."""
    points = rng.normal(size=(n, 5))
    return pd.DataFrame(points * [1000, 0.1, 1, 5, 5], columns=[*"abcde"]), points[:, 1:3] * [2, 1]


def test_it_finds_the_columns_that_matter_and_serves_new_records(rng):
    (table, true), (new, also) = made(rng, 40), made(rng, 30)
    results = simlab.run_study(table, reference=pd.DataFrame(cdist(true, true)), measures=["learned", "euclidean"])
    assert results.answers["DATA"].use == "learned"
    assert list(results.procedures["DATA"].measures["learned"].weights)[:2] == ["b", "c"]
    assert "The features that weigh most in learned are b (" in results.summary()
    assert r"\cite{schultz2003}" in results.to_latex()
    evidence = Evidence.unpacked(results.grounds["DATA"]).contributions[0]
    doubled, plain = (each.gap(("learned", "euclidean")).error for each in (evidence, replace(evidence, trained=None)))
    assert (doubled**2, "doubled the variance" in results.to_latex()) == (pytest.approx(2 * plain**2), True)
    distances = pickle.loads(pickle.dumps(results.best())).distances(pd.concat([new, new[:1]]))
    assert spearmanr(np.asarray(distances)[np.triu_indices(30, 1)], pdist(also))[0] > 0.9
    assert np.asarray(distances)[0, 30] == 0


def test_colour_is_dropped_where_the_judgements_are_of_brightness(rng):
    grey = rng.random((20, 4, 4))
    tint = 5 * rng.normal(size=(20, 4, 4, 1)) * [0.587, -0.299, 0]  # It adds no brightness.
    true = cdist(*[grey.reshape(20, -1)] * 2, "cosine")
    results = simlab.run_study(grey[..., None] + tint, reference=pd.DataFrame(true), measures=["learned", "cosine"])
    answer = results.answers["DATA"]
    assert answer.standing("learned").mean > 0.7 > 0.3 > answer.standing("cosine").mean


def test_no_judgement_of_a_triplets_records_has_a_say_in_its_distances(rng):
    data, rows = Data.of(rng.normal(size=(25, 3))), np.array([rng.permutation(25)[:3] for _ in range(400)])

    def distances(rows):
        truth = Triplets(Listed(data, rows, np.ones(len(rows))))
        truth.items = given
        truth.prepare(None, 0)
        return truth.evaluate_measure(simlab.get_measure("learned"), data).kept["distances"]

    given, shares = rows, np.isin(rows, rows[0]).any(axis=1) & (np.arange(400) > 0)
    before, after = distances(rows), distances(np.where(shares[:, None], rows[:, [0, 2, 1]], rows))
    assert np.array_equal(before[0], after[0])
    assert not np.allclose(before[~shares], after[~shares])


def test_the_map_is_the_least_of_its_stated_loss(rng):
    nearer, farther = rng.normal(size=(2, 200, 2)) * [[[1, 0.3]], [[1, 1]]]

    def loss(flat):
        a, b = (np.square(each @ flat.reshape(2, 2)).sum(axis=1) for each in (nearer, farther))
        return np.log1p(np.exp(a - b)).mean() + 0.05 * np.square(flat - [1, 0, 0, 1]).sum()

    assert _linear_map(nearer, farther, 0.05).ravel() == pytest.approx(minimize(loss, [1, 0, 0, 1]).x, abs=1e-3)


def test_without_judgements_it_says_what_it_needs(patients):
    with pytest.raises(InputError, match="--ratings, --triplets or --reference"):
        simlab.run_study(patients, "outcome", measures="learned")
    with pytest.raises(InputError, match="--ratings, --triplets or --reference"):
        simlab.distances(np.eye(3), measure="learned")
