from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlab
from simlab.evaluation.fitting import fitted_values
from simlab.lib import InputError


class Weighted(simlab.Norm):
    p = 1

    def __init__(self, noise=20.0, count=1, mode="plain"):
        self.noise, self.count, self.mode = noise, count, mode

    def encode(self, records):
        return super().encode(records) * [1, self.noise]


@pytest.fixture
def table(rng):
    """Only the first column matters."""
    return pd.DataFrame(rng.normal(size=(80, 2)), columns=["signal", "noise"])


def test_the_search_finds_the_best_multiplier_and_keeps_its_sign():
    found = fitted_values({"a": -2.0}, lambda values: np.full(10**4, -(np.log(values["a"] / -10) ** 2)))
    assert found["a"] == pytest.approx(-10, rel=0.05)


def test_a_gain_that_could_be_chance_keeps_the_users_values(rng):
    luck = rng.normal(size=200)
    luck += 0.05 - luck.mean()  # Under one standard error.
    assert fitted_values({"a": 1.5}, lambda values: luck * np.tanh(np.log(values["a"] / 1.5))) == {"a": 1.5}


def test_values_that_the_measure_refuses_are_passed_over():
    def merits(values):
        if values["a"] > 2:
            raise InputError("Too large.")
        return np.full(1000, values["a"])

    assert 1.5 < fitted_values({"a": 1.0}, merits)["a"] <= 2


@pytest.mark.parametrize(
    ("options", "fitted"),
    [("fit", {"w", "v"}), ("w=fit", {"w"}), ("fit,v=3", {"w"}), ("n=fit", {"n"}), ("m=fit", set())],
)
def test_fit_takes_the_floats_that_have_no_value_or_the_number_that_is_named(folder, options, fitted):
    (folder / "f.py").write_text("def f(a, b, w=1.0, v=2.0, n=3, on=True, m='fat'): return 0")
    assert set(simlab.get_measure(f"f.py:f:{options}").grid_to_tune) == fitted


@pytest.mark.parametrize(
    ("options", "said"), [("fit", "other than 0"), ("x=fit", "default of x"), ("w=2,fit", "put fit first")]
)
def test_what_cannot_be_fitted_is_refused(folder, options, said):
    (folder / "f.py").write_text("def f(a, b, w=0.0): return 0")
    with pytest.raises(InputError, match=said):
        simlab.get_measure(f"f.py:f:{options}")


def test_fitting_repairs_a_bad_weight_and_hands_it_over(table):
    measures = {"mine": Weighted(), "fitted": partial(Weighted, noise="fit")}
    results = simlab.run_study(table, table["signal"] > 0, measures=measures, rivals="none", repeats=1)
    answer, search = results.answers["DATA"], results.procedures["DATA"].measures["fitted"].search
    assert answer.standing("fitted").mean > 0.9 > 0.8 > answer.standing("mine").mean
    assert (search.fitted["noise"].start, len(search.fitted["noise"].values)) == (20, 4)
    assert float(search.usual["noise"]) == sorted(search.fitted["noise"].values)[1] < 2
    scaled = table.to_numpy()[:3] * [1, float(search.usual["noise"])]
    assert results.best().distances(table[:3]) == pytest.approx(cdist(scaled, scaled, "cityblock"))
    assert "fitted was fitted on 4 training sets" in results.summary()
    assert r"we fitted \emph{noise} from 20" in results.to_latex()
    assert not [each for each in answer.cautions if "tuning" in each]


def test_the_test_records_have_no_say_in_the_fitted_values(table):
    def values(test_labels):
        test, fitted = (table[60:], test_labels), partial(Weighted, noise="fit")
        results = simlab.run_study(
            table[:60], table["signal"][:60] > 0, test=test, measures={"f": fitted}, rivals="none"
        )
        return results.procedures["DATA"].measures["f"].search.fitted

    assert values(table["signal"][60:] > 0) == values(table["noise"][60:] > 0)


@pytest.mark.parametrize("truth", ["reference", "matches", "relevance"])
def test_fitting_serves_truths_other_than_labels(rng, truth):
    signal = np.arange(30.0) + rng.random(30) / 2
    first, second = (pd.DataFrame({"x": signal + rng.normal(0, 0.05, 30), "y": rng.normal(0, 0.1, 30)}) for _ in "ab")
    given = {
        "reference": {"reference": pd.DataFrame(np.abs(signal[:, None] - signal))},
        "matches": {"against": second, "matches": [(i, i) for i in range(30)]},
        "relevance": {"against": second, "relevance": [(i, i, 1) for i in range(30)]},
    }[truth]
    measures = {"mine": Weighted(), "fitted": partial(Weighted, noise="fit")}
    answer = simlab.run_study(first, measures=measures, rivals="none", **given).answers["DATA"]
    assert answer.standing("fitted").mean > answer.standing("mine").mean + (0.005 if truth == "reference" else 0.1)
