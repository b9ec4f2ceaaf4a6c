"""What a study proved is what `best()` hands over."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import simlab
from simlab import InputError

X, y = load_wine(return_X_y=True)
SMALL = {"transforms": "none", "algorithms": "knn", "repeats": 1}
MINE = """
from helping import YEARS


def distance(a, b):
    return abs(a["age"] - b["age"]) / YEARS + (a["smoker"] != b["smoker"])
"""


def l1(a, b):
    return np.abs(a - b).sum()


def test_an_array_is_standardised_as_it_was_in_the_study():
    best = simlab.run_study(X, y, measures="euclidean", **SMALL).best()
    np.testing.assert_allclose(best.distances(X[:9]), cdist(zscore(X), zscore(X))[:9, :9], atol=1e-8)


def test_a_function_keeps_the_scale_that_it_won_on():
    results = simlab.run_study(X, y, measures=[l1, "l0"], **SMALL)
    assert results.summary().endswith("To put l1 (standardised) to work: best = results.best()")
    np.testing.assert_allclose(results.best().transform(X), cdist(zscore(X), zscore(X), "cityblock"), atol=1e-8)
    np.testing.assert_allclose(results.best(l1).transform(X), cdist(X, X, "cityblock"), atol=1e-6)


@pytest.mark.parametrize(
    "settings",
    [
        {"measures": "minkowski", "tune": True},
        {"measures": "auto"},
        {"measures": "gower", "transforms": "pcoa", "k": [1, 9, 25]},
        {"measures": "hvdm", "algorithms": KNeighborsClassifier(7, weights="distance")},
        {"measures": "gower", "k": 4, "ties": "lowest"},
    ],
    ids=["tuned", "auto", "embedded", "own model", "ties"],
)
def test_it_repeats_a_fixed_splits_predictions_with_what_the_study_chose(folder, patients, settings):
    patients.head(100).to_csv("train.csv", index=False)
    patients.tail(60).to_csv("test.csv", index=False)
    results = simlab.run_study("train.csv", "outcome", test="test.csv", **SMALL | settings)
    stored = results.predictions().sort_values("record")[settings["measures"]]
    for each in results, *([] if "algorithms" in settings else [simlab.load_results(results.save())]):
        assert each.best().predict("test.csv").tolist() == stored.tolist()


def test_among_several_datasets_one_is_named(cli):
    ran = cli("--dataset penguins patients.csv --label outcome --transform none --algorithm knn --measure gower")
    results = simlab.load_results(ran.files[0])
    assert results.best(dataset="penguins").classes_.tolist() == ["Adelie", "Chinstrap", "Gentoo"]
    with pytest.raises(InputError, match=r"PENGUINS, PATIENTS. Name one"):
        results.best()
    exec(ran.out.splitlines()[-1].partition(": ")[2], scope := {"simlab": simlab})
    assert scope["best"].name == "gower"


def test_nothing_is_advised_on_shuffled_labels(rng, capsys):
    results = simlab.run_study(X, rng.permutation(y), measures=["gower", "euclidean"], **SMALL)
    assert ("No measure is advised" in results.summary(), "to work" in results.summary()) == (True, False)
    results.best()
    assert "not shown to do better than guessing" in capsys.readouterr().out


def test_where_the_study_gives_no_advice_the_user_must_choose():
    points = X[:30]
    reversed_ratings = [(i, i + 1, l1(*zscore(points)[i : i + 2])) for i in range(29)]
    for truth in {"unlabelled": True}, {"ratings": pd.DataFrame(reversed_ratings, columns=["left", "right", "rating"])}:
        results = simlab.run_study(points, measures=["euclidean", "manhattan"], **truth)
        with pytest.raises(InputError, match=r"No measure is advised.*name it"):
            results.best()
        assert results.best("manhattan").distances(points)[0, 1] == pytest.approx(l1(*zscore(points)[:2]))


def test_a_method_that_the_study_did_not_prove_says_so():
    clustered = simlab.run_study(X, y, measures="euclidean", score="ari", repeats=1).best()
    with pytest.raises(InputError, match="no model"):
        clustered.predict(X)
    with pytest.raises(InputError, match="--matches"):
        clustered.link()


@pytest.fixture
def saved(folder):
    Path("mine.py").write_text(MINE)
    Path("helping.py").write_text("YEARS = 10\n")
    return simlab.run_study("patients.csv", "outcome", measures="mine.py:distance", rivals="none", repeats=1).save()


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("patients.csv", ",81,", ",18,", "patients.csv has changed since"),
        ("mine.py", "!=", "==", "distance is not to be had as the study ran it"),
        ("helping.py", "10", "20", "It has changed since"),
    ],
)
def test_a_change_since_the_study_is_named(saved, spawn, file, old, new, said):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert said in spawn("-B", "-c", f"import simlab; simlab.load_results({str(saved)!r}).best()").communicate()[0]


def test_results_of_data_in_memory_say_what_to_keep_instead(folder):
    with pytest.raises(InputError, match=r"given in memory.*pickle"):
        simlab.load_results(simlab.run_study(X, y, measures="l0", **SMALL).save()).best()


def test_a_pickle_works_in_another_process_without_the_data_or_the_code(saved, spawn, patients):
    best = simlab.load_results(saved).best()
    Path("best.pickle").write_bytes(pickle.dumps(best))
    patients.tail(9).assign(age=range(40, 85, 5)).to_csv("new.csv")
    shutil.rmtree("__pycache__", ignore_errors=True)
    for file in "patients.csv", "mine.py", "helping.py", saved:
        Path(file).unlink()
    script = "import pickle; print(*pickle.load(open('best.pickle', 'rb')).predict('new.csv'))"
    assert spawn("-c", script).communicate()[0].split() == best.predict("new.csv").tolist()


def test_in_a_pipeline_it_is_fitted_again_on_each_fold():
    best, folds = (
        simlab.run_study(X, y, measures="euclidean", k=1, **SMALL).best(),
        KFold(4, shuffle=True, random_state=0),
    )
    expected = cross_val_predict(make_pipeline(StandardScaler(), KNeighborsClassifier(1)), X, y, cv=folds)
    for steps in [best], [best, KNeighborsClassifier(1, metric="precomputed")]:
        assert cross_val_predict(make_pipeline(*steps), X, y, cv=folds).tolist() == expected.tolist()
    assert len(best.ids) == len(X)


def test_a_pipeline_takes_a_raw_table(folder, patients):
    best = simlab.run_study("patients.csv", "outcome", measures="gower", **SMALL).best()
    pipeline = make_pipeline(best, simlab.PCoA(5, metric="precomputed"), LogisticRegression())
    table, labels = patients.drop(columns="outcome"), patients["outcome"]
    pipeline.fit(table[:120], labels[:120])
    assert pipeline.predict(table[120:]).tolist() == pipeline.predict(table.iloc[120:, ::-1]).tolist()
    assert "FittedMeasure" in pipeline._repr_html_()


@pytest.mark.parametrize("name", ["gower", "auto"])
def test_scikit_learns_estimators_take_a_measure_on_a_mixed_table(name):
    table, labels = simlab.load_data("penguins")
    train, test = table[::4], table[1::4]
    measure = simlab.get_measure(name).fit(train, labels[::4])
    model = KNeighborsClassifier(metric="precomputed").fit(simlab.distances(train, measure=measure), labels[::4])
    ours = simlab.KNN(ties="lowest", metric=name).fit(train, labels[::4]).predict(test)
    assert np.mean(model.predict(simlab.distances(test, train, measure)) == ours) > 0.97


def test_a_tie_is_not_broken_in_the_advice():
    results = simlab.run_study(X, y, measures=["euclidean", "minkowski:p=2", "l0"], **SMALL)
    assert "Use euclidean or minkowski:p=2:" in results.summary()


def test_new_records_are_read_as_the_dataset_was(folder, patients):
    table = patients.assign(weight=[f"{1000 * each:,.1f} g" for each in patients["weight"]])
    table.to_csv("train.csv", index=False)
    known, labels = simlab.load_data("train.csv", label="outcome")
    one = simlab.load_new(table.tail(1).assign(outcome=None), like="train.csv", label="outcome")
    assert (one["weight"].item(), list(one)) == (pytest.approx(1000 * patients["weight"].iloc[-1]), list(known))
    with pytest.raises(ValueError, match=r"'admitted' held numbers.*load_new"):
        simlab.KNN(metric="gower").fit(known, labels).predict(table.tail(5))


@pytest.mark.parametrize("settings", [{"group": "subject"}, {"score": "map"}], ids=["groups", "map"])
def test_it_takes_what_auto_chose_in_the_study_and_does_not_choose_again(rng, settings):
    # Within a subject the second column is constant, so without the groups it would be chosen.
    subjects = np.repeat(np.arange(30), 4)
    table = pd.DataFrame({"a": rng.normal(subjects % 2 * 2), "b": rng.normal(size=30)[subjects], "y": subjects % 2})
    table = table.assign(subject=subjects) if "group" in settings else table
    results = simlab.run_study(table, "y", measures="auto", **settings, **SMALL)
    usual = next(iter(results.results["DATA_KNN_None"]["auto"].chosen["measure"]))
    expected = simlab.distances(table[["a", "b"]], None, usual, table["y"])
    np.testing.assert_allclose(results.best().distances(table), expected)


def test_true_and_false_come_back_as_they_were_given():
    best = simlab.run_study(X, y == 1, measures="euclidean", k=1, **SMALL).best()
    assert (best.predict(X).tolist(), best.score(X, y == 1)) == ((y == 1).tolist(), 1)


def test_a_function_in_memory_that_now_gives_other_distances_is_refused():
    weights = [1]
    results = simlab.run_study(X, y, measures={"mine": lambda a, b: weights[0] * l1(a, b)}, rivals="none", **SMALL)
    assert results.best().name == "mine"
    weights[0] = 100
    with pytest.raises(InputError, match="has changed since"):
        results.best()


def test_the_python_of_a_blend_builds_the_measure_that_best_gives(root):
    folder = root / "examples/questions"
    results = simlab.run_study(folder, measures="auto")
    measure = eval(results.procedures["QUESTIONS"].measures["auto"].python)
    found = simlab.nearest(folder / "queries.jsonl", folder / "corpus.jsonl", measure)
    assert (len(measure), found.equals(results.best().nearest())) == (2, True)
