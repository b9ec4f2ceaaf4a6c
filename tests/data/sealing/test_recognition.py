import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlab.data.options import ReadOptions
from simlab.data.sealing.cells import Cells
from simlab.data.sealing.recognition import Recognised, recognised
from simlab.data.sealing.sides import IN_DOUBT, NEW, OPEN, SEALED, dealt, known_sides, unscored
from simlab.data.source import Source


def cells_of(table, drop=(), **saving):
    table.to_csv("file.csv", index=False, **saving)
    source = Source("file.csv", ReadOptions(label="outcome", drop=drop))
    return Cells.of(source, source.load())


EDITS = {
    "another spelling": lambda it: cells_of(it.rename(columns=str.upper), sep=";", decimal=",", na_rep="NA"),
    "more digits": lambda it: cells_of(it.astype({"age": float}), float_format="%.6f"),
    "--drop": lambda it: cells_of(it, drop=("weight", "admitted")),
    "other columns": lambda it: cells_of(it.drop(columns="job").assign(old=it["age"] > 60)),
    "another unit": lambda it: cells_of(it.assign(weight=it["weight"] * 2.2046)),
    "a year later": lambda it: cells_of(
        it.assign(age=it["age"] + 1, weight=it["weight"].round()).drop(columns="patient_id")
    ),
    "few columns": lambda it: cells_of(it[["patient_id", "smoker", "outcome"]]),
    "new ids": lambda it: cells_of(it.assign(patient_id=range(1001, 1161))),
    "no ids": lambda it: cells_of(it.drop(columns="patient_id")),
    "edited cells": lambda it: cells_of(it.assign(age=it["age"] + (it.index % 3 == 0))),
}


@pytest.mark.parametrize("edit", EDITS)
def test_records_are_known_in_any_order_after(folder, patients, edit):
    known, shuffled = cells_of(patients), patients.sample(frac=1, random_state=0)
    assert recognised(EDITS[edit](shuffled), known).places.tolist() == shuffled.index.tolist()


def test_other_records_with_the_same_ids_are_not(folder, root, patients):
    others = pd.read_csv(root / "examples/patients.csv").tail(160).assign(patient_id=patients["patient_id"].to_numpy())
    assert recognised(cells_of(others), cells_of(patients)) is None


@pytest.mark.parametrize(
    ("places", "by_ids", "side"),
    [
        ([0, 1, -1], False, NEW),
        ([0, -1], False, SEALED),
        ([1, -1], False, OPEN),
        ([-1], False, IN_DOUBT),
        ([-1], True, NEW),
    ],
)
def test_an_unknown_record_may_be_a_missing_one(places, by_ids, side):
    assert known_sides(Recognised(np.array(places), by_ids), np.array([OPEN, SEALED]))[-1] == side


@given(st.lists(st.integers(-1, 30), min_size=2, max_size=80), st.integers(1, 79), st.booleans())
def test_units_stay_whole_and_no_record_changes_side_as_rows_are_added(units, first, in_time):
    units, names = np.array(units), np.random.default_rng(0).permutation(len(units))
    times = units.astype(float) if in_time else None
    before = dealt(
        np.full(len(units), NEW)[:first], units[:first], times[:first] if in_time else None, names[:first], 0.3
    )
    after = dealt(np.r_[before, np.full(len(units) - len(before), NEW)], units, times, names, 0.3)
    assert (after[:first].tolist(), set(after) <= {OPEN, SEALED}) == (before.tolist(), True)
    assert not unscored(after, units, times).any()
