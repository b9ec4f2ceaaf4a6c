import shutil
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import binomtest
from sklearn.neighbors import KNeighborsClassifier

import simlab
from simlab.experiment.running.collect import Collector
from simlab.lib import InputError

QUICK = {"measures": "gower", "repeats": 1}


def study(data="patients.csv", **settings):
    return simlab.run_study(data, **{"label": "outcome"} | QUICK | settings)


def seal_of(results):
    return next(iter(results.procedures.values())).seal


def scored(results):
    return set(results.predictions()["record"])


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_changing_the_sealed_records_changes_no_output(cli, folder, root, patients, keeps_ids):
    def outputs():
        words = "--dataset patients.csv --label outcome --measure m.py:mine --rivals gower --repeats 1 --no-cache"
        ran = cli(words, *(["--report"] if keeps_ids else []), *([] if Path("out").exists() else ["--seal", "0.25"]))
        for each in ran.saved["datasets"]["PATIENTS"]["measures"].values():
            each["seconds"] = each["seconds_a_pair"] = None
        files = [it for it in sorted(Path("out").iterdir()) if not it.name.startswith("seal")]
        found = [it.read_bytes() for it in files if it.suffix in (".png", ".csv", ".md")]
        list(map(Path.unlink, files))
        return ran.saved, found, ran.out.partition("Wrote")[0], ran.err

    (folder / "m.py").write_text("def mine(a, b): return abs(a['weight'] - b['weight'])")
    patients = patients if keeps_ids else patients.drop(columns="patient_id")
    patients.to_csv("patients.csv", index=False)
    before = outputs()
    sealed = before[0]["procedures"]["PATIENTS"]["seal"]["records"]
    patients.loc[sealed, ["age", "weight", "smoker", "outcome"]] = [500, np.nan, "pipe", "moved away"]
    patients.to_csv("patients.csv", index=False)
    after = outputs()
    assert (len(sealed), bool(before[0]["answers"]["PATIENTS"]["suggestions"])) == (40, True)
    after[0]["study"] |= {"seal": 0.25, "given": before[0]["study"]["given"]}
    assert sorted(after[0].pop("command").split()) == sorted(before[0].pop("command").split())
    assert after == before


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_the_seal_holds_without_its_flag_as_rows_are_moved_and_added(folder, root, keeps_ids):
    whole = pd.read_csv(root / "examples/patients.csv").head(300)
    whole = whole if keeps_ids else whole.drop(columns="patient_id")
    first = study(whole[:200], seal=0.2)
    grown = whole.sample(frac=1, random_state=1)
    grown.to_csv("grown.csv", index=False)
    later = study("grown.csv", seed=3)
    sealed = set(grown.index[seal_of(later).records])
    assert (len(sealed), {each for each in sealed if each < 200}) == (60, set(seal_of(first).records))
    assert set(grown.index[list(scored(later))]) == set(range(300)) - sealed
    assert scored(study(whole, final=True)) == sealed


def test_the_final_score_is_that_of_the_open_records_on_the_sealed_ones_and_is_counted(folder, rng):
    points, labels = rng.normal(size=(120, 3)), np.arange(120) % 2
    points += labels[:, None]
    settings = {"labels": labels, "measures": "euclidean", "scale": "none", "time": "none"}
    is_sealed = np.isin(np.arange(120), seal_of(simlab.run_study(points, seal=0.3, **settings)).records)
    first, second = (simlab.run_study(points, final=True, **settings) for _ in "ab")
    knn = KNeighborsClassifier().fit(points[~is_sealed], labels[~is_sealed])
    right, final = int((knn.predict(points[is_sealed]) == labels[is_sealed]).sum()), first.answers["DATA"].final
    assert first.answers["DATA"].ranking[0].mean == pytest.approx(right / 36)
    exact = binomtest(right, 36).proportion_ci()
    assert (final["euclidean"].low, final["euclidean"].high) == pytest.approx(tuple(exact), abs=0.012)
    assert "scored once" in first.to_latex()
    assert len(first.best().ids) == 120
    for text in second.summary(), second._repr_html_(), second.to_latex():
        assert "scored 2 times" in " ".join(text.split())
    assert set(second.to_frame()["times_scored"]) == {2}


@pytest.mark.parametrize(("scores_shown", "times"), [(0, 1), (1, 2)])
def test_a_final_study_that_is_stopped_counts_once_it_has_a_score(folder, monkeypatch, scores_shown, times):
    def stopping(collector, *step):
        if len(collector.scored) == scores_shown:
            raise KeyboardInterrupt
        add(collector, *step)

    study(seal=0.2)
    with monkeypatch.context() as patched, suppress(KeyboardInterrupt):
        add = Collector.add
        patched.setattr(Collector, "add", stopping)
        study(final=True, measures=["gower", "cosine"])
    assert seal_of(study(final=True)).final == times


def test_the_same_records_as_other_features_keep_their_seal(folder, rng):
    images, labels = rng.integers(256, size=(60, 3, 3)), rng.integers(2, size=60)
    sealed = seal_of(simlab.run_study(images, labels, seal=0.25, **(quick := QUICK | {"measures": "cosine"}))).records
    for records, order in (
        (images * 1.0, slice(None, None, -1)),
        (images, slice(None)),
        (images[:, 0] / 16, slice(None)),
    ):
        found = seal_of(simlab.run_study(records[order], labels[order], **quick)).records
        assert sorted(np.arange(60)[order][found]) == sealed


def test_two_sealed_datasets_cannot_be_joined(folder, patients):
    for half in patients[:80], patients[80:]:
        study(half, seal=0.2)
    with pytest.raises(InputError, match="several seals"):
        study(patients)


def test_a_final_score_stands_beside_the_open_one_of_the_same_version_and_truth(folder, patients):
    def run(pick, labels, **settings):
        measures = {"mine": lambda a, b: pick(abs(a["age"] - b["age"]), abs(a["weight"] - b["weight"]))}
        return simlab.run_study(table, labels, measures=measures, rivals="none", repeats=1, out="kept", **settings)

    def most(*gaps):
        return max(gaps)

    table, labels = patients.drop(columns="outcome"), patients["outcome"]
    (opened := run(most, labels, seal=0.25)).save()
    finals = [
        run(*each, final=True)
        for each in [(most, labels), (lambda *it: min(it), labels), (most, labels.to_numpy()[::-1])]
    ]
    scores = [each.answers["DATA"].final["mine"].open_score for each in finals]
    assert scores == [opened.answers["DATA"].ranking[0].mean, None, None]
    both = " ".join(simlab.compare(*finals[:2]).summary().split())
    assert ("scored 2 times" in both, "On the sealed records" in both) == (True, True)
    assert "we left out 40 sealed records" in opened.to_latex()


def test_versions_from_before_the_seal_are_owned_up_to(folder):
    study(rivals="euclidean").save()
    assert "before the seal" in study(rivals="euclidean", seal=0.2, final=True).answers["PATIENTS"].cautions[0]


def test_whole_groups_or_the_latest_records_are_sealed(folder, patients):
    table = patients.assign(ward=np.arange(160) % 20)
    wards = table["ward"][seal_of(study(table, group="ward", seal=0.2, out="a")).records]
    assert set(wards.value_counts()) == {8}
    final = study(table, time="admitted", seal=0.2, final=True, out="b")
    dates, sealed = pd.to_datetime(table["admitted"]), seal_of(final).records
    assert (dates[sealed].min() > dates.drop(sealed).max(), scored(final)) == (True, set(sealed))
    study(table, group="none", drop="ward", seal=0.2, out="c")
    with pytest.raises(InputError, match="tied to open ones"):
        study(table, group="ward", out="c")


def test_of_a_given_split_only_test_records_are_sealed_and_a_matrix_follows(folder, patients):
    ages, settings = patients["age"].to_numpy(), {"test": patients[80:], "rivals": "none", "seal": 0.25}
    measures = {"matrix": np.abs(ages[:, None] - ages), "function": lambda a, b: abs(a["age"] - b["age"])}
    for final in False, True:
        results = study(patients[:80], measures=measures, final=final, **settings)
        sealed, found = {each - 80 for each in seal_of(results).records}, results.predictions()
        assert (len(sealed), scored(results)) == (20, sealed if final else set(range(80)) - sealed)
        assert found["matrix"].equals(found["function"])


@pytest.mark.parametrize(
    ("truth", "cases"),
    [("reference", (435, 45)), ("relevance", (30, 10)), ("matches", (30, 10)), ("ratings", (30, 10))],
)
def test_other_truths_seal_their_cases(folder, rng, truth, cases):
    points = rng.normal(size=(40, 3))
    table, near = (pd.DataFrame(points + rng.normal(0, 0.2, (40, 3)), columns=[*"uvw"]) for _ in "ab")
    words = ["".join(rng.choice([*"abcd"], 9)) for _ in range(80)]
    given = {
        "reference": {"data": table, "reference": pd.DataFrame(cdist(points, points)), "measures": "learned"},
        "relevance": {"data": table, "against": near, "relevance": [(i, i, 1) for i in range(40)]},
        "matches": {"data": table, "against": near, "matches": [(i, i) for i in range(40)]},
        "ratings": {"ratings": list(zip(words[:40], words[40:], rng.random(40), strict=True)), "measures": "indel"},
    }[truth]
    found = [
        simlab.run_study(**{"measures": "minkowski:p=1,2"} | given | it) for it in ({"seal": 0.25}, {"final": True})
    ]
    assert tuple(next(iter(each.procedures.values())).judgements.cases for each in found) == cases
    assert ["sealed" in each.to_latex() and bool(each.best()) for each in found] == [True, True]
    assert simlab.load_results(found[1].save()) == found[1]
    assert truth != "relevance" or found[0].best().nearest(k=1)["id"].nunique() == 30


def test_a_study_with_no_truth_and_a_saved_winner_keep_the_seal(folder):
    path = study(seal=0.2).save()
    assert simlab.run_study("patients.csv", unlabelled=True, measures="gower").datasets["PATIENTS"].records == 128
    shutil.copy(path, "moved.json")
    shutil.rmtree("out")
    assert len(simlab.load_results("moved.json").best().ids) == 128


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"seal": 0.3}, "has sealed 0.2"),
        ({"apply": True, "out": "out"}, "would show the sealed records"),
        ({"final": True, "out": "other"}, "has no seal on PATIENTS"),
        ({"seal": 0.01, "out": "other"}, "would seal 2 records"),
        ({"final": True, "sampling": "whole"}, "its own split"),
        ({"final": True, "measures": "nonesuch"}, "nonesuch"),
    ],
)
def test_what_would_break_the_seal_is_refused_and_not_counted(folder, settings, said):
    study(seal=0.2)
    with pytest.raises(InputError, match=said):
        study(**settings)
    assert [msgspec.json.decode(each.read_bytes())["finals"] for each in folder.glob("*/seal_*")] == [0]


def test_a_seal_that_cannot_be_followed_stops_the_study(folder, root, patients):
    patients.drop(columns="patient_id").to_csv("patients.csv", index=False)
    study(seal=0.2)
    pd.read_csv(root / "examples/patients.csv").tail(160).drop(columns="patient_id").to_csv("patients.csv", index=False)
    for settings in {}, {"seal": 0.2}:
        with pytest.raises(InputError, match="not to be found in it"):
            study(**settings)
    [file] = folder.glob("out/seal_*")
    file.write_bytes(file.read_bytes()[:99])
    with pytest.raises(InputError, match="Cannot read the seal"):
        study()
