import pytest
from sklearn.datasets import load_iris

from simlab import InputError, run_study

SMALL = {"transforms": "none", "algorithms": "knn", "repeats": 1}


def test_a_test_set_in_memory_gives_what_its_file_does(folder, patients):
    train, test = patients.head(100).drop(columns="admitted"), patients.tail(60).drop(columns="admitted")
    train.to_csv("data.csv", index=False)
    test.to_csv("test.csv", index=False)
    settings = {"measures": "gower", **SMALL}
    expected = run_study("data.csv", "outcome", test="test.csv", **settings).results
    assert run_study(train, "outcome", test=test, **settings).results == expected
    apart = [(each.drop(columns="outcome"), each["outcome"]) for each in (train, test)]
    assert run_study(*apart[0], test=apart[1], **settings).results == expected
    with pytest.raises(InputError, match="labels alike"):
        run_study(*apart[0], test=test, **settings)


def test_the_baseline_may_be_a_function(patients):
    age, weight = (lambda a, b, name=name: abs(a[name] - b[name]) for name in ("age", "weight"))
    results = run_study(patients, "outcome", measures=[age, weight, "gower"], baseline=weight, **SMALL)
    assert results.datasets["DATA"].baseline == "lambda:name=weight"
    assert run_study(patients, "outcome", measures="gower", baseline=age, **SMALL).comparisons[0].baseline == "lambda"


def test_a_dict_holds_several_datasets(patients):
    datasets = {"ward": patients, "flowers": load_iris(return_X_y=True), "birds": "penguins"}
    results = run_study(datasets, "outcome", measures=["gower", "euclidean"], **SMALL)
    assert list(results.overall.means) == ["WARD", "FLOWERS", "BIRDS"]
