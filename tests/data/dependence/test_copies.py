"""With no flag, no record is scored from a copy of itself."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from simlab import run_study


def as_table(records, labels):
    return pd.DataFrame(records).add_prefix("x").assign(y=labels)


@pytest.mark.parametrize("copied", [3, 15, 100])
def test_near_copies_stay_together_however_few(rng, copied):
    records, source = rng.normal(size=(200, 8)), np.r_[np.arange(200), np.arange(copied)]
    table = as_table(records[source] + rng.normal(scale=0.01, size=(len(source), 8)), rng.integers(2, size=200)[source])
    results = run_study(table, "y", measures="euclidean", repeats=1, jobs=1)
    groups = np.array(results.procedures["DATA"].groups)
    assert (groups[200:].tolist(), len(set(groups)) > 195) == (groups[:copied].tolist(), True)
    assert "records have a near copy" in results.datasets["DATA"].notes[-1]
    assert run_study(table, "y", measures="euclidean", repeats=1, jobs=1, group="none").procedures["DATA"].groups == []


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_training_record_that_the_test_file_copies_does_not_train(folder, study, rng, noise):
    table = as_table(rng.normal(size=(200, 6)), rng.integers(2, size=200))
    table[:150].to_csv("train.csv", index=False)
    table[120:].assign(x0=table["x0"] + rng.normal(scale=noise, size=200)).to_csv("test.csv", index=False)
    found, given = (study("train.csv", "y", test="test.csv", k=1, n_test="all", group=it)[0] for it in (None, "none"))
    assert (found.scored, found.ranking[0].mean < 0.56, given.ranking[0].mean > 0.62) == (80, True, True)


def test_a_measure_that_sees_a_few_categories_has_no_copies(study):
    weekday = np.arange(140) % 7
    found, said = study(None, weekday > 4, measures={"day": cdist(weekday[:, None], weekday[:, None])})
    assert (found.ranking[0].mean, found.withheld, "copy" in said) == (1, "", False)


def test_a_class_that_was_filled_up_between_its_records_gives_no_verdicts(study, rng):
    records, labels = rng.normal(size=(300, 8)), np.arange(300) < 40
    first = rng.integers(40, size=220)
    second = cdist(records[:40], records[:40]).argsort(axis=1)[first, rng.integers(1, 6, size=220)]
    made = records[first] + rng.random((220, 1)) * (records[second] - records[first])
    filled = as_table(np.r_[records, made].round(1), np.r_[labels, [True] * 220]).sample(frac=1, random_state=0)
    found, _ = study(filled, "y", measures=["euclidean", "l0"])
    assert ("SMOTE" in found.withheld, found.verdicts, found.use) == (True, [], None)
    assert study(filled, "y", group="none")[0].withheld == study(as_table(records, labels), "y")[0].withheld == ""
