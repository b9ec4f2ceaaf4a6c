"""The methods text says what was really done. tests/test_combinations.py checks it sentence by sentence."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from simlab import load_results, run_study
from simlab.report.paper import method

SMALL = {"transforms": "none", "algorithms": "knn", "repeats": 1, "jobs": 1}


def l1(a, b):
    return np.abs(a - b).sum()


def test_a_fixed_split_of_series_is_told_as_such_and_tuning_leaves_k_and_the_scale_alone():
    results = run_study("gunpoint", measures="euclidean", tune=True, **SMALL)
    assert "We used the given split of 50 training and 150 test records." in method(results)
    assert "$k$, was 1." in method(results)
    assert "No measure's parameters were tuned." in method(results)
    assert results.answers["GUNPOINT"].ranking[0].mean == pytest.approx(1 - 0.087, abs=5e-4)  # The UCR archive's.


def test_a_matrix_is_not_said_to_be_fitted_and_a_record_that_it_lacks_is_told(rng):
    points, ids = rng.normal(size=(39, 2)), [f"s{i}" for i in range(40)]
    matrix = pd.DataFrame(cdist(points, points), ids[:39], ids[:39])
    text = method(run_study(None, pd.Series(np.arange(40) % 2, ids), measures={"mine": matrix}, **SMALL))
    assert r"From \emph{data} we left out 1 record that mine lacks." in text
    assert ("computed elsewhere" in text, "fitting" in text) == (True, False)


def test_what_a_function_was_given_is_told_for_each_dataset(rng, patients):
    numbers = pd.DataFrame(rng.normal(size=(40, 2))).add_prefix("x").assign(outcome=[0, 1] * 20)
    text = method(run_study({"mixed": patients, "plain": numbers}, "outcome", measures=[l1, "gower"], **SMALL))
    assert r"\emph{l1} used numbers that were not rescaled." in text
    assert re.search(
        r"For \\emph\{l1\}.*, each category, a missing one included, became an unscaled column of 0 and 1", text
    )
    assert "one-hot" not in method(run_study(numbers, "outcome", measures=[l1, "euclidean"], **SMALL))


@pytest.mark.parametrize(("memory", "is_told"), [(0.001, True), (1, False)])
def test_an_approximation_that_the_answer_rests_on_is_told(rng, memory, is_told):
    points, settings = rng.normal(size=(600, 2)), SMALL | {"algorithms": "kmedoids", "memory": memory}
    text = method(run_study(points, points[:, 0] > 0, measures="euclidean", rivals="none", **settings))
    assert ("We approximated the algorithm to save memory, by using medoids from samples of" in text) == is_told
    assert "RDKit" not in text


def test_an_older_file_claims_nothing_that_it_does_not_show(root):
    path = Path(root, "tests/stored/0af9fcd/series.json")
    assert "procedures" not in json.loads(path.read_bytes())
    text = method(load_results(path))
    sizes = load_results(path).study.sizes["GUNPOINT"]
    assert f"{sizes.n_train} training and {sizes.n_test} test records" in text
    assert [word for word in ("random sample", "fitting", "leave-one-out") if word in text] == []
