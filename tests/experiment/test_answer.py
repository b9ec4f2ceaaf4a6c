"""The answer on one dataset, on data that invites a wrong one."""

import runpy

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from simlab import InputError, Norm, load_results, run_study
from simlab.report.tables import result_table

QUICK = {"transforms": "none", "algorithms": "knn", "repeats": 2, "jobs": 1}


class Signal(Norm):
    def encode(self, records):
        return records[["signal"]].to_numpy(float)


class Noise(Norm):
    def encode(self, records):
        return records[["noise"]].to_numpy(float)


def absolute(a, b):
    return np.abs(a - b).sum()


def study(*data, **settings):
    results = run_study(*data, **QUICK | settings)
    return results, *results.answers.values()


def means(answer):
    return {each.measure: each.mean for each in answer.ranking}


def two_columns(rng, labels, signal=2.0):
    return pd.DataFrame({"signal": rng.normal(signal * labels), "noise": rng.normal(size=len(labels)), "y": labels})


@pytest.fixture
def table(rng):
    return two_columns(rng, np.arange(120) % 2)


@pytest.fixture
def visits(rng):
    """Six visits a patient. The noise is a patient's own, and so tells who it is."""
    labels, patients = np.repeat(np.arange(60) % 2, 6), np.repeat(np.arange(60), 6)
    noise = rng.permutation(60)[patients] + rng.normal(scale=0.01, size=360)
    return two_columns(rng, labels).assign(noise=noise, patient_id=[f"p{each}" for each in patients])


def test_copies_of_records_with_random_labels_give_no_winner(rng):
    originals = pd.DataFrame(rng.normal(size=(60, 4))).add_prefix("x").assign(y=rng.integers(2, size=60))
    results, answer = study(pd.concat([originals] * 4), "y", measures=["gower", "l0"], repeats=5)
    assert [each.verdict for each in answer.verdicts] == ["inconclusive"]
    assert all(each.guessing for each in answer.ranking)
    assert "180 records of 240 exactly repeat another" in results.datasets["DATA"].notes[-1]


def test_with_groups_a_measure_cannot_win_by_recognising_subjects(visits):
    settings = {"measures": [Signal, Noise, "gower"], "baseline": "Signal"}
    leaky, grouped = (study(visits, "y", group=group, **settings)[1] for group in ("none", "patient_id"))
    assert means(leaky)["Noise"] > means(leaky)["Signal"]
    assert means(grouped)["Noise"] < 0.65 < means(grouped)["Signal"]


def test_grouped_predictions_are_those_of_scikit_learn(rng):
    table = two_columns(rng, np.arange(120) % 3).assign(speaker=np.repeat(list("abcd"), 30))
    results, answer = study(table, "y", measures="euclidean:scale=none", group="speaker", ties="lowest")
    columns, folds = table[["signal", "noise"]], LeaveOneGroupOut()
    expected = cross_val_predict(KNeighborsClassifier(5), columns, table["y"], groups=table["speaker"], cv=folds)
    found = results.predictions()
    assert found["euclidean:scale=none"].astype(int).tolist() == expected[found["record"]].tolist()
    assert answer.ranking[0].mean == pytest.approx(np.mean(expected == table["y"]))


def test_a_rare_class_is_judged_by_a_score_that_the_majority_cannot_win(rng):
    results, answer = study(two_columns(rng, np.arange(300) % 12 == 0), "y", measures=[Signal, Noise, "gower"])
    assert (answer.score, answer.guess) == ("balanced-accuracy", pytest.approx(0.5))
    assert (answer.ranking[-1].measure, answer.ranking[-1].guessing) == ("Noise", True)
    assert "One class holds 92% of the records" in results.summary()
    assert "no better than guessing (0.500)" in results.summary()


def test_a_vector_function_is_also_entered_on_the_rivals_scale(table):
    found = means(study(table.assign(noise=1000 * table["noise"]), "y", measures=[absolute, "manhattan"])[1])
    assert found["absolute"] + 0.15 < found["absolute (standardised)"] == found["manhattan"]


@pytest.mark.parametrize("scale", ["standard", "range", "rank", "none"])
def test_a_scale_applies_to_a_function_and_its_rivals_alike(table, scale):
    wide = table.assign(noise=1000 * table["noise"])
    found = means(study(wide, "y", measures=[absolute, "manhattan"], scale=scale)[1])
    assert found == {"absolute": found["manhattan"], "manhattan": found["manhattan"]}
    assert (found["manhattan"] > 0.7) == (scale != "none")


@pytest.fixture
def with_test_file(table, tmp_path):
    def run(test):
        for name, part in ("train", table[:60]), ("test", test):
            part.assign(y=part["y"].map({0: "no", 1: "yes", 2: "no.", 3: "yes."})).to_csv(
                tmp_path / f"{name}.csv", index=False
            )
        return " ".join(study(tmp_path / "train.csv", "y", test=tmp_path / "test.csv", measures="gower")[1].cautions)

    return run


def test_test_classes_that_training_lacks_are_refused_or_get_a_caution(table, with_test_file):
    test = table[60:]
    assert with_test_file(test) == ""
    assert "30 test records right: training has 'no', 'yes', but not 'yes.'" in with_test_file(
        test.assign(y=3 * test["y"])
    )
    with pytest.raises(InputError, match=r"'no\.', 'yes\.', but the training classes are 'no', 'yes'"):
        with_test_file(test.assign(y=test["y"] + 2))


def test_the_predictions_give_the_answers_means_and_interval(table, tmp_path):
    results, answer = study(table, "y", measures=["gower", "chebyshev"], repeats=3)
    found = load_results(results.save(tmp_path)).predictions()
    assert list(found) == ["dataset", "repeat", "record", "truth", "gower", "chebyshev"]
    assert found.groupby("repeat")["record"].apply(sorted).tolist() == [list(range(120))] * 3
    assert found["truth"].astype(int).tolist() == table["y"][found["record"]].tolist()
    right = found[["gower", "chebyshev"]].eq(found["truth"], axis=0).groupby(found["record"]).mean()
    assert means(answer) == pytest.approx(right.mean().to_dict())
    gaps = right["chebyshev"] - right["gower"]
    error = np.sqrt(2) * max(gaps.sem(), 1 / 120)
    assert answer.verdicts[0].high - gaps.mean() == pytest.approx(stats.t.ppf(0.975, 119) * error)


@pytest.mark.parametrize("baseline", ["gower", "Signal"])
@pytest.mark.parametrize("score", ["accuracy", "ari"])
def test_the_comparisons_are_the_answers_verdicts(table, baseline, score):
    settings = {"measures": [Signal, Noise, "gower", "l0"], "algorithms": ["knn", "kmedoids"], "repeats": 3}
    results, answer = study(table, "y", baseline=baseline, score=score, **settings)
    mirrored = {"better": "worse", "worse": "better", "inconclusive": "inconclusive"}
    said = {(it.measure, it.rival): (it.difference, it.low, it.high, it.verdict) for it in answer.verdicts}
    said |= {(b, a): (-gap, -high, -low, mirrored[verdict]) for (a, b), (gap, low, high, verdict) in said.items()}
    detail = [it for it in results.comparisons + results.challenges if it.cell == answer.cell]
    shared = [it for it in detail if (it.measure, it.baseline) in said]
    assert len(shared) >= 6
    for it in shared:
        assert (it.difference, it.low, it.high, it.verdict) == said[it.measure, it.baseline]


def test_hollow_clusters_never_win_and_are_never_starred(rng):
    # Signal splits off a few records, all of the smallest class: the higher ARI by far, from one giant cluster.
    labels = np.repeat([0, 1, 2], [1000, 840, 160])
    table = two_columns(rng, labels, signal=0).assign(signal=lambda it: it["signal"] + 1000 * (labels == 2))
    settings = {"algorithms": "kmedoids", "clusters": 2, "n_train": 20, "n_test": 200, "repeats": 5}
    results, answer = study(table, "y", measures=[Signal, "l0"], **settings)
    assert results.results[answer.cell]["Signal"].degenerate == 5
    assert [(each.low > 0, each.verdict) for each in answer.verdicts] == [(True, "inconclusive")]
    assert {each.verdict for each in results.comparisons} == {"inconclusive"}
    assert [(it.best, it.flags) for it in result_table(results, "DATA").sections[0].rows["None"]] == [(False, "!")] * 2
    assert "beats" not in results.summary()
    assert "which is no win" in " ".join(results.summary().split())


def test_a_list_of_k_records_the_choice_on_each_fold(rng):
    # Classes alternate in runs of three along a line, so only the very nearest records tell.
    place = np.arange(120)
    table = pd.DataFrame({"x": place // 3 + rng.random(120) / 10, "y": place // 3 % 2})
    results, answer = study(table, "y", measures="euclidean", k="1,5", group="none", time="none")
    assert results.results[answer.cell]["euclidean"].chosen == {"k": {"1": 8}}
    assert "Tuning most often chose: euclidean k = 1." in result_table(results, "DATA").notes


def test_tuning_records_k_and_the_measures_parameters(table):
    results, answer = study(table, "y", measures="minkowski", tune=True, repeats=1)
    chosen = results.results[answer.cell]["minkowski"].chosen
    assert {name: sum(counts.values()) for name, counts in chosen.items()} == {"p": 4, "scale": 4, "k": 4}


def test_a_study_of_one_table_prints_a_screenful_with_the_answer_first(cli, root):
    ran = cli("--dataset patients.csv --label outcome --repeats 2 --measure", f"{root}/examples/patients.py:distance")
    assert len((ran.out + ran.err).splitlines()) <= 70
    answer = load_results(ran.files[0]).summary().partition("To put")[0]
    assert " ".join(answer.split()) + " Wrote" in " ".join(ran.out.split())


def test_equally_good_measures_rarely_get_a_winner_and_a_real_gap_does(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "benchmarks")
    counted = runpy.run_path(str(root / "benchmarks/calibration.py"))["counted"]
    assert sum(counted("k1", seed, None, False)[0] for seed in range(12)) <= 2
    assert sum(counted("large-gap", seed, None, False)[0] for seed in range(4)) >= 2
