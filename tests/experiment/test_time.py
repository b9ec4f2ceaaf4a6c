"""Records in time, and near copies: nothing wins by a leak."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import simlab
from simlab import InputError, load_data, load_results, run_study
from simlab.data.options import ReadOptions
from simlab.data.source import Source
from simlab.data.timeline import Timeline
from simlab.report.paper import method

QUICK = {"transforms": "none", "algorithms": "knn", "jobs": 1, "log_level": "error"}
PLAIN = "euclidean:scale=none"


def study(*data, **settings):
    results = run_study(*data, **QUICK | settings)
    return results, *results.answers.values()


def recent(a, b):
    return abs(a["clock"] - b["clock"])


@pytest.fixture
def sensors(rng):
    """They drift, and the label changes every 25 rows for no reason."""
    table = pd.DataFrame(rng.normal(size=(400, 5)).cumsum(axis=0)).add_prefix("x")
    return table.assign(y=np.repeat(rng.permutation(16) % 2, 25))


@pytest.fixture
def copied(rng):
    """40 records, each 5 times with a little noise, in no order. The labels mean nothing."""
    rows = rng.permutation(200) // 5
    return rng.normal(size=(40, 4))[rows] + rng.normal(scale=0.03, size=(200, 4)), rng.permutation(40)[rows] % 2


@pytest.mark.parametrize("gap", [0, 7])
@pytest.mark.parametrize(
    ("score", "theirs"),
    [
        ("accuracy", "accuracy"),
        ("r2", "r2"),
        ("rmse", "neg_root_mean_squared_error"),
        ("mae", "neg_mean_absolute_error"),
    ],
)
def test_scores_in_time_are_those_of_scikit_learns_time_series_split(rng, score, theirs, gap):
    X = rng.normal(size=(203, 3))
    y = X.sum(1) + rng.normal(size=203)
    y, model = (y > 0, KNeighborsClassifier(5)) if score == "accuracy" else (y, KNeighborsRegressor(5))
    expected = cross_val_score(model, X, y, cv=TimeSeriesSplit(5, gap=gap), scoring=theirs)
    shuffled = pd.DataFrame(X).assign(y=y, day=pd.date_range("2020-01-01", periods=203)).sample(frac=1, random_state=0)
    for data, time in ((X, y), "row"), ((shuffled, "y"), "day"):
        results, answer = study(*data, measures=PLAIN, score=score, k=5, time=time, time_gap=gap)
        found = results.results[answer.cell][PLAIN].metrics[score].values
        assert found == pytest.approx(-expected if "neg" in theirs else expected)


def test_tuning_chooses_in_time_order_as_a_grid_search_does(rng):
    X = rng.normal(size=(300, 2))
    y, ks = X[:, 0] + rng.normal(size=300), [1, 3, 9, 21]
    results, _ = study(X, y, measures=PLAIN, score="mae", time="row", time_gap=3, k=ks, repeats=1)
    inner = {"cv": TimeSeriesSplit(4, gap=3), "scoring": "neg_mean_absolute_error"}
    search = GridSearchCV(KNeighborsRegressor(), {"n_neighbors": ks}, **inner).fit(X[:147], y[:147])
    (tried,) = results.procedures["DATA"].measures[PLAIN].search.candidates
    assert tried.scores == pytest.approx(-search.cv_results_["mean_test_score"], rel=1e-5)
    assert "by scoring consecutive blocks, each from the records before it" in method(results)


@given(st.lists(st.integers(0, 12), min_size=8, max_size=60), st.integers(0, 3), st.integers(1, 4), st.integers(1, 9))
def test_no_fold_trains_on_its_own_time_its_future_or_its_groups(times, gap, blocks, subjects):
    times, n = np.sort(times), len(times)
    line, groups = Timeline(times, np.arange(n), gap), np.arange(n) % subjects
    starts = line.starts(blocks, n // (blocks + 1))
    for start, end in pairwise(starts):
        folds = line.folds(start, end, groups)
        assert sorted(np.concatenate([test for _, test in folds])) == list(range(start, end))
        for train, test in (fold for fold in folds if len(fold[0])):
            assert (times[train].max() < times[test].min(), train.max() + gap < test.min()) == (True, True)
            assert not set(groups[train]) & set(groups[test])


def test_drift_is_scored_in_time_unless_the_user_says_otherwise(sensors):
    settings = {"measures": [recent, "l0"], "repeats": 4}
    table = sensors.assign(clock=np.arange(400) * 1.5)
    silent, denied, in_time = (study(table, "y", time=time, **settings)[1] for time in (None, "none", "row"))
    assert (silent.ranking, denied.use) == (in_time.ranking, "recent")
    assert (in_time.use, in_time.standing("recent").guessing, in_time.guess_is_last_known) == (None, True, True)
    assert in_time.guess == pytest.approx(np.mean(table["y"][80:] == np.repeat(table["y"][79:-1:80], 80).to_numpy()))


def test_overlapping_windows_are_noticed_as_series_and_as_a_matrix(sensors):
    windows = np.lib.stride_tricks.sliding_window_view(sensors["x0"].to_numpy(), 30)
    y = sensors["y"].to_numpy()[: len(windows)]
    for data, settings in (
        (windows, {"kind": "series", "measures": "sbd"}),
        (None, {"measures": cdist(windows, windows)}),
    ):
        leaky = study(data, y, time="none", group="none", repeats=5, **settings)[1].ranking[0]
        honest = study(data, y, repeats=5, **settings)[1]
        assert (leaky.mean > 0.85, honest.ranking[0].guessing, honest.guess_is_last_known) == (True, True, True)


def test_groups_that_are_scored_from_their_past_are_not_said_to_be_cut_into_stretches(sensors):
    table = sensors.assign(date=pd.date_range("2020-01-01", periods=400), site=np.arange(400) % 8)
    results = study(table, "y", measures="euclidean", group="site")[0]
    assert results.procedures["DATA"].ordered_by == "date"
    assert "Records with the same site stayed on one side" in method(results)
    assert "was cut" not in method(results)


def test_the_first_records_get_an_interval_that_allows_for_runs(sensors):
    results, answer = study(sensors, "y", measures=["euclidean", "chebyshev"], sampling="first")
    assert answer.verdicts[0].verdict == "inconclusive"
    assert "over the stretches of consecutive held-out records" in method(results)
    assert all(each.guessing for each in answer.ranking)


@pytest.mark.parametrize("by", ["y", "x0", "value"])
def test_a_file_that_is_merely_sorted_is_not_in_time_order(rng, by):
    y = np.arange(200) // 4
    table = pd.DataFrame(rng.normal(size=(50, 2))[y] * 9 + rng.normal(size=(200, 2))).add_prefix("x").assign(y=y)
    if by == "value":
        table = table.assign(y=table["x0"] + table["x1"]).sort_values("y")
    else:
        table = table.sample(frac=1, random_state=0).sort_values(by)
    results, _ = study(table, "y", measures="gower", score="mae" if by == "value" else None, repeats=1)
    assert results.procedures["DATA"].ordered_by == ""


def test_dates_put_independent_records_in_time_only_if_the_user_asks(cli, patients):
    patients.assign(admitted=pd.date_range("2024-01-01", periods=160).strftime("%d %b %Y")).to_csv(
        "days.csv", index=False
    )
    flags = "--dataset days.csv --label outcome --measure gower l0 --transform none --algorithm knn"
    assert "in the order of admitted" not in cli(flags).out
    timed = cli(flags, "--time", "admitted")
    assert "in the order of admitted" in timed.out
    assert len(simlab.load_results(timed.files[-1]).best().predict(patients.drop(columns="admitted"))) == 160
    assert "Warning" not in cli("--figure nearest", analysis=True).out


def test_subjects_that_are_followed_together_are_held_out_in_turn(rng):
    table = pd.DataFrame({"x": rng.normal(size=240), "who": np.arange(240) % 8, "day": np.arange(240) // 8})
    results, answer = study(
        table.assign(y=table["x"] > 0), "y", measures=["auto", "l0"], time="day", group="who", repeats=1
    )
    assert (sorted(results.predictions()["record"]), answer.use) == (list(range(120, 240)), "auto")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"time": "job"}, "needs dates or numbers"),
        ({"time": "pressure"}, "has no 'pressure'"),
        ({"time": "outcome"}, "other than the label"),
        ({"time_gap": 3}, "goes with --time"),
        ({"time": "row", "time_gap": 500}, "smaller --time-gap"),
        ({"time": "row", "sampling": "whole"}, "Leave out --sampling"),
        ({"time": "row", "repeats": 200}, "fewer --repeats"),
    ],
)
def test_a_time_that_cannot_be_used_is_refused(patients, settings, message):
    with pytest.raises(InputError, match=message):
        study(patients, "outcome", measures="gower", **settings)


@pytest.mark.parametrize("form", ["table", "matrix", "objects"])
def test_near_copies_are_kept_together_whatever_holds_them(copied, form):
    X, y = copied
    data, measure = {
        "table": (X, "euclidean"),
        "matrix": (None, cdist(X, X)),
        "objects": ([{"at": each} for each in X], lambda a, b: float(np.abs(a["at"] - b["at"]).sum())),
    }[form]
    results, answer = study(data, y, measures=measure, repeats=2)
    assert (answer.ranking[0].guessing, len(set(results.procedures["DATA"].groups))) == (True, 40)
    assert "Copies and near copies of a record stayed on one side" in method(results)


def test_a_study_with_near_copies_is_drawn_on_the_sample_that_it_scored(cli, copied):
    pd.DataFrame(copied[0]).add_prefix("x").assign(y=copied[1]).to_csv("t.csv", index=False)
    ran = cli("--dataset t.csv --measure gower l0 --transform none --algorithm knn --repeats 1")
    sample = load_results(ran.files[0])._analysis()._material["T"].sample
    assert sample.test.tolist() == ran.saved["predictions"]["T"]["record"][: len(sample.test)]


def test_small_tight_classes_are_not_copies(copied):
    X, _ = copied
    classes = np.unique(cdist(X, X) < 0.3, axis=0, return_inverse=True)[1].ravel()
    assert study(X, classes, measures="euclidean", repeats=1)[0].procedures["DATA"].groups == []


@pytest.mark.parametrize("spelling", ["{}.0", "0{}", " {} "])
def test_group_ids_that_differ_in_spelling_are_one_group(folder, rng, spelling):
    ids = [spelling.format(i // 4) if i % 2 else str(i // 4) for i in range(80)]
    Path("t.csv").write_text("x,who,y\n" + "".join(f"{rng.random()},{who},{i % 2}\n" for i, who in enumerate(ids)))
    assert Source("t.csv", ReadOptions(group="who")).load().groups.tolist() == [i // 4 for i in range(80)]
    assert list(load_data("t.csv", group="who")[0]) == ["x"]


@pytest.mark.parametrize("measure", ["auto", "forest", "weighted", "discriminant", "target-manhattan"])
def test_measures_that_use_labels_learn_a_quantity(rng, measure):
    table = pd.DataFrame(rng.normal(size=(200, 8))).add_prefix("x").assign(kind=rng.choice(list("abcdefgh"), 200))
    values = table["kind"].map(ord) if measure == "target-manhattan" else 3 * table["x0"]
    values = values + rng.normal(scale=0.3, size=200)
    table = table[["kind", "x0"]] if measure == "target-manhattan" else table
    results, answer = study(table, values, measures=[measure, "l0"], score="r2", repeats=1, numeric="x0")
    assert answer.standing(measure).mean > 0.8
    points = results.figures("estimates")["data_estimates"].figure.axes[answer.shown.index(measure)].lines[1]
    first = results.predictions().sort_values("record")
    assert points.get_xydata() == pytest.approx(first[["truth", measure]].to_numpy())
