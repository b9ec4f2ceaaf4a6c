"""With no flag, records that depend on their neighbours in time are scored from their past."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor

from simlab import InputError

DAYS = pd.date_range("2021-03-01", periods=360)
PLAIN = {"measures": "euclidean:scale=none", "score": "mae", "repeats": 5, "k": 5}
ORDERS = {"sorted": np.arange(360), "reversed": np.arange(360)[::-1], "shuffled": np.arange(360) * 157 % 360}


@pytest.fixture
def river(rng):
    """Three gauges and a level, each of which drifts by itself."""
    return pd.DataFrame(lfilter([1], [1, -0.95], rng.normal(size=(360, 4)), axis=0), columns=[*"abc", "level"])


def from_the_past(table):
    folds = {"cv": TimeSeriesSplit(5), "scoring": "neg_mean_absolute_error"}
    errors = -cross_val_score(KNeighborsRegressor(5), table.drop(columns="level"), table["level"], **folds)
    return pytest.approx(errors.mean())


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    "clock", [{"when": DAYS.strftime("%d.%m.%Y")}, {"timestamp": np.arange(360) * 86400 + 10**9}, {"id": range(360)}]
)
def test_the_past_trains_in_whatever_order_the_file_is(study, river, order, clock):
    found, said = study(river.assign(**clock).iloc[ORDERS[order]].reset_index(drop=True), "level", **PLAIN)
    assert (found.ranking[0].mean, "--time none" in said) == (from_the_past(river), True)


def test_rows_with_no_dates_are_in_time_too(study, river):
    assert study(river, "level", **PLAIN)[0].ranking[0].mean == from_the_past(river)
    random, said = study(river, "level", time="none", **PLAIN)
    assert (random.guess_is_last_known, "--time" in said) == (False, False)


@pytest.mark.parametrize("order", ORDERS)
def test_a_date_in_parts_gives_the_time(study, river, rng, order):
    table = pd.DataFrame({"Day": DAYS.day, "Month": DAYS.month, "Year": DAYS.year, "rain": rng.normal(size=360)})
    table["level"] = river["level"]
    found, _ = study(table.iloc[ORDERS[order]].reset_index(drop=True), "level", **PLAIN)
    assert found.ranking[0].mean == from_the_past(table)


def test_the_rows_of_a_file_that_is_newest_first_are_taken_from_the_last(study, river):
    table = river.assign(date=DAYS)[::-1].reset_index(drop=True)
    assert study(table, "level", time="row", drop="date", **PLAIN)[0].ranking[0].mean == from_the_past(river)


def test_a_test_file_from_before_the_training_file_is_not_scored_from_the_future(folder, study, river):
    river.assign(date=DAYS)[100:].to_csv("train.csv", index=False)
    river.assign(date=DAYS)[:100].to_csv("test.csv", index=False)
    assert study("train.csv", "level", test="test.csv", **PLAIN)[0].ranking[0].mean == from_the_past(river)


def test_a_gap_in_the_dates_stops_the_study_with_a_cure(study, river):
    table = river.assign(date=DAYS.where(np.arange(360) != 7))
    with pytest.raises(InputError, match=r"record 7 has none.*--time none"):
        study(table, "level", **PLAIN)
    assert study(table, "level", time="none", **PLAIN)[0].scored == 360


@pytest.mark.parametrize("by", ["kind", "size", "date"])
def test_independent_records_are_not_in_time_however_they_are_sorted(study, rng, by):
    kind = rng.integers(3, size=360)
    table = pd.DataFrame(
        {"size": rng.normal(kind), "mass": rng.normal(kind), "date": rng.choice(DAYS, 360), "kind": kind}
    )
    found, said = study(table.sort_values(by).reset_index(drop=True), "kind")
    assert (found.scored, "--time" in said) == (360, False)


def test_one_recording_of_each_class_is_held_out_in_stretches(study, rng):
    readings = lfilter([1], [1, -0.9], rng.normal(size=(400, 6)), axis=0)
    table = pd.DataFrame(readings).add_prefix("x").assign(kind=np.arange(400) // 200)
    (found, said), (random, _) = study(table, "kind"), study(table, "kind", time="none", group="none")
    assert (found.scored, "Stretches" in said) == (400, True)
    assert found.ranking[0].mean < random.ranking[0].mean - 0.15
