"""Permutation tests respect groups, or give no p."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import f_oneway, ttest_rel

from simlab import run_study
from simlab.evaluation.ecology import permanova


def test_subjects_of_one_class_are_permuted_whole(rng):
    subject = np.arange(40) // 5
    x = rng.normal(size=8)[subject] + rng.normal(scale=0.1, size=40)
    every = [f_oneway(x[own], x[~own])[0] for it in combinations(range(8), 4) for own in [np.isin(subject, it)]]
    exact = np.mean(np.array(every) >= every[0] - 1e-9)
    assert permanova(abs(x[:, None] - x), subject // 4, subject)[2] == pytest.approx(exact, abs=0.04)


def test_subjects_of_both_classes_are_permuted_within(rng):
    x = 5 * rng.normal(size=(30, 1)) + rng.normal([0, 0.4], size=(30, 2))
    found = permanova(abs(x.reshape(-1, 1) - x.ravel()), np.arange(60) % 2, np.arange(60) // 2)[2]
    assert found == pytest.approx(ttest_rel(*x.T)[1], abs=0.04)


@pytest.fixture
def counts(rng):
    """Twelve hosts, each with its own community."""
    host = np.arange(72) // 6
    return pd.DataFrame(rng.poisson(rng.gamma(2, 20, size=(12, 15))[host])).add_prefix("taxon").assign(subject=host)


@pytest.mark.parametrize(("group", "is_small"), [(None, False), ("subject", False), ("none", True)])
def test_a_diet_with_no_effect_gets_no_small_p(counts, group, is_small):
    settings = {"measures": "ecology", "group": group, "time": "none", "drop": "subject", "repeats": 1}
    said = " ".join(run_study(counts, counts["subject"] % 2, **settings).summary().split())
    assert (float(said.partition(", p = ")[2][:5]) < 0.01) == is_small


@pytest.mark.parametrize(("group", "has_p"), [(None, False), ("none", True)])
def test_mantels_test_has_no_p_where_subjects_repeat(counts, rng, group, has_p):
    soil = rng.normal(size=(12, 2))[counts["subject"]]
    said = run_study(counts, reference=cdist(soil, soil), measures="bray-curtis", group=group, drop="subject").summary()
    assert ("Mantel" in said, "(p =" in " ".join(said.split())) == (True, has_p)
