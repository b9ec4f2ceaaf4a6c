"""The lines that a study gives give its own distances."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier

import simlab

X, y = load_wine(return_X_y=True)
SMALL = {"transforms": "none", "algorithms": "knn", "repeats": 1}


def followed(results, **names):
    exec(next(iter(results.answers.values())).recipe, names)
    return names


def l1(a, b):
    return np.abs(a - b).sum()


def test_an_array_is_standardised_as_it_was_in_the_study():
    made = followed(simlab.run_study(X, y, measures="euclidean", **SMALL), records=X, labels=y)
    np.testing.assert_allclose(made["matrix"], cdist(zscore(X), zscore(X)), atol=1e-8)
    assert made["model"].score(made["X"], y) > 0.95


def test_a_function_keeps_the_scale_that_it_won_on():
    results = simlab.run_study(X, y, measures=[l1, "l0"], **SMALL)
    assert results.answers["DATA"].use == "l1 (standardised)"
    made = followed(results, records=X, labels=y, l1=l1)
    np.testing.assert_allclose(made["matrix"], cdist(zscore(X), zscore(X), "cityblock"), atol=1e-8)


def test_the_lines_repeat_a_fixed_splits_predictions_with_what_tuning_chose(folder, patients):
    patients.head(100).to_csv("train.csv", index=False)
    patients.tail(60).to_csv("test.csv", index=False)
    reading = {"label": "outcome", "drop": ["admitted", "patient_id"]}
    results = simlab.run_study("train.csv", test="test.csv", measures="minkowski", tune=True, **reading, **SMALL)
    predicted = followed(results)["model"].predict(simlab.load_data("test.csv", **reading)[0])
    stored = results.predictions().sort_values("record")
    assert predicted.tolist() == stored["minkowski"].tolist()


def test_a_label_that_was_meant_for_another_dataset_does_no_harm(cli):
    saved = cli(
        "--dataset penguins patients.csv --label outcome --transform none --algorithm knn --measure gower"
    ).saved
    names = {}
    exec(saved["answers"]["PENGUINS"]["recipe"], names)
    assert "Adelie" in names["y"]


def test_nothing_is_recommended_on_shuffled_labels(rng):
    results = simlab.run_study(X, rng.permutation(y), measures=["gower", "euclidean"], **SMALL)
    assert "No measure is advised" in results.summary()


@pytest.mark.parametrize("name", ["gower", "auto"])
def test_scikit_learns_estimators_take_a_measure_on_a_mixed_table(name):
    table, labels = simlab.load_data("penguins")
    train, test = table[::4], table[1::4]
    measure = simlab.get_measure(name).fit(train, labels[::4])
    model = KNeighborsClassifier(metric="precomputed").fit(simlab.distances(train, measure=measure), labels[::4])
    ours = simlab.KNN(ties="lowest", metric=name).fit(train, labels[::4]).predict(test)
    assert np.mean(model.predict(simlab.distances(test, train, measure)) == ours) > 0.97


def test_new_records_are_read_as_the_dataset_was(folder, patients):
    table = patients.assign(weight=[f"{1000 * each:,.1f} g" for each in patients["weight"]])
    table.head(100).to_csv("train.csv", index=False)
    table.tail(60).to_csv("test.csv", index=False)
    table.tail(60).drop(columns="outcome").to_csv("new.csv", index=False)
    results = simlab.run_study("train.csv", label="outcome", test="test.csv", measures="gower", **SMALL)
    made = followed(results)
    predicted = eval(results.answers["TRAIN"].recipe.splitlines()[-1].removeprefix("# "), made)
    assert predicted.tolist() == results.predictions().sort_values("record")["gower"].tolist()
    one = simlab.load_new(table.tail(1).assign(outcome=None), like="train.csv", label="outcome")
    assert (one["weight"].item(), list(one)) == (pytest.approx(1000 * patients["weight"].iloc[-1]), list(made["X"]))
    with pytest.raises(ValueError, match=r"'admitted' held numbers.*load_new"):
        made["model"].predict(table.tail(5))
    with pytest.raises(simlab.InputError, match="'age'"):
        simlab.load_new(table.tail(2).assign(age="old"), like="train.csv", label="outcome")
    with pytest.raises(simlab.InputError, match="lacks job"):
        simlab.load_new(table.tail(2).drop(columns="job"), like="train.csv", label="outcome")


def test_a_tie_is_not_broken_in_the_advice():
    results = simlab.run_study(X, y, measures=["euclidean", "minkowski:p=2", "l0"], **SMALL)
    assert "Use euclidean or minkowski:p=2:" in results.summary()


@pytest.mark.parametrize("settings", [{"group": "subject"}, {"score": "map"}], ids=["groups", "map"])
def test_the_lines_rebuild_what_auto_chose_in_the_study_and_do_not_choose_again(rng, settings):
    # Within a subject the second column is constant, so without the groups it would be chosen.
    subjects = np.repeat(np.arange(30), 4)
    table = pd.DataFrame({"a": rng.normal(subjects % 2 * 2), "b": rng.normal(size=30)[subjects], "y": subjects % 2})
    table = table.assign(subject=subjects) if "group" in settings else table
    results = simlab.run_study(table, "y", measures="auto", **settings, **SMALL)
    made = followed(results, records=table)
    times = results.results["DATA_KNN_None"]["auto"].chosen["measure"]
    assert times[made["measure"].chosen_] == max(times.values())
    np.testing.assert_allclose(made["matrix"], simlab.distances(made["X"], None, made["measure"].chosen_, made["y"]))
