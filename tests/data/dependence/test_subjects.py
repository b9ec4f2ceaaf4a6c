"""With no flag, a subject's records stay together."""

import numpy as np
import pandas as pd
import pytest

from simlab import InputError, load_data, load_new, load_results

WHO = np.random.default_rng(1).permutation(np.arange(240) // 6)


def frame(a, b):
    return abs(a["height"] - b["height"]) + abs(a["reach"] - b["reach"]) + abs(a["stride"] - b["stride"])


def pulse(a, b):
    return abs(a["pulse"] - b["pulse"])


MEASURES = {"measures": [frame], "rivals": [pulse]}


@pytest.fixture
def visits(rng):
    """Forty people. Their frames tell who they are, and only the pulse tells who is ill."""
    sizes = rng.normal(size=(40, 3))[WHO] + rng.normal(scale=0.25, size=(240, 3))
    table = pd.DataFrame(sizes, columns=["height", "reach", "stride"])
    return table.assign(pulse=rng.normal(1.5 * (WHO % 2)), ill=np.array(["no", "yes"])[WHO % 2])


@pytest.mark.parametrize(
    ("name", "spelling"),
    [("patient", "P{}"), ("subjectID", "{}"), ("Household no", "{}"), ("code", "k{}"), ("file", "rec_{}_take{}.wav")],
)
def test_a_column_that_names_subjects_groups_them(study, visits, name, spelling):
    table = visits.assign(**{name: [spelling.format(who, row) for row, who in enumerate(WHO)]})
    (found, said), (expected, _) = (
        study(table, "ill", **MEASURES),
        study(visits.assign(g=WHO), "ill", group="g", **MEASURES),
    )
    assert (found.ranking, found.measures[0]) == (expected.ranking, "pulse")
    assert ("40 subjects" in said, "--group none" in said) == (True, True)
    assert study(table, "ill", group="none", **MEASURES)[0].standing("frame").mean > found.standing("frame").mean + 0.15


def test_a_dropped_column_still_groups(study, visits):
    table = visits.assign(patient=WHO)
    assert study(table, "ill", drop="patient")[0].ranking == study(table, "ill", group="patient")[0].ranking


def test_subjects_are_found_in_a_file_of_labels(folder, study, visits):
    table = visits.assign(visit=[f"v{i}" for i in range(240)], patient=WHO)
    table.drop(columns=["patient", "ill"]).iloc[:, ::-1].to_csv("x.csv", index=False)
    table[["visit", "patient", "ill"]][::-1].to_csv("meta.csv", index=False)
    found, _ = study("x.csv", "ill", label_file="meta.csv", **MEASURES)
    assert load_new("x.csv", like="x.csv", label="ill", label_file="meta.csv").shape == (240, 4)
    assert found.ranking == study(table, "ill", group="patient", **MEASURES)[0].ranking


def test_a_test_file_of_the_same_subjects_is_split_afresh(folder, study, visits):
    table = visits.assign(patient=WHO)
    table[:160].to_csv("train.csv", index=False)
    table[160:].to_csv("test.csv", index=False)
    found, said = study("train.csv", "ill", test="test.csv", **MEASURES)
    assert found.ranking == study(table, "ill", group="patient", **MEASURES)[0].ranking
    assert "split afresh" in said
    assert study("train.csv", "ill", test="test.csv", group="none", **MEASURES)[0].scored == 80


def test_the_few_subjects_that_a_test_file_shares_do_not_train(folder, study, visits):
    table, in_test = visits.assign(patient=WHO), (WHO < 10) & (np.arange(240) >= 100)
    for name, rows in {"train": ~in_test, "clean": ~np.isin(WHO, WHO[in_test]), "test": in_test}.items():
        table[rows].to_csv(f"{name}.csv", index=False)
    found, clean = (
        study(f"{name}.csv", "ill", test="test.csv", n_test="all", **MEASURES)[0] for name in ("train", "clean")
    )
    assert found.ranking == clean.ranking


def test_two_crossed_columns_of_subjects_stop_the_study_with_the_words_for_each(study, visits):
    table = visits.assign(patient=WHO, writer=np.arange(240) % 12)
    with pytest.raises(InputError, match="--group writer or --group patient"):
        study(table, "ill")
    assert study(table, "ill", group="patient")[0].scored == 240


def test_measurements_and_categories_name_no_subjects(study, rng):
    potency = rng.normal(6, size=400).round(1)
    table = pd.DataFrame(
        {"pIC50": potency, "age": rng.integers(20, 70, 400), "town": rng.choice(list("abcdefghijklm"), 400)}
    )
    table["patient_id"] = rng.permutation(400)
    active = potency + table["age"] / 20 + (table["town"] < "e") + rng.normal(scale=0.5, size=400) > 8.5
    table["mass"] = rng.normal(size=400)
    found, said = study(table, active)
    assert (found.ranking, "--group" in said) == (study(table, active, group="none")[0].ranking, False)


def test_the_report_and_new_records_follow_the_study(cli, visits):
    visits.assign(patient=WHO).to_csv("t.csv", index=False)
    ran = cli("--dataset t.csv --label ill --measure gower l0 --repeats 1")
    sample = load_results(ran.files[0])._analysis()._material["T"].sample
    assert not set(WHO[sample.train]) & set(WHO[sample.test])
    known, _ = load_data("t.csv", "ill")
    pd.testing.assert_frame_equal(
        load_new(visits.drop(columns="ill").assign(patient="new"), like="t.csv", label="ill"), known
    )


def test_three_subjects_of_one_class_each_stop_the_study(study, visits):
    table = visits.assign(patient=np.where(WHO % 2, "Ann", np.where(WHO < 20, "Bo", "Cy")))
    with pytest.raises(InputError, match=r"only 3 subjects.*--group none"):
        study(table, "ill")
    assert study(table, "ill", group="none", drop="patient")[0].scored == 240
