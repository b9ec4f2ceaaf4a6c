import itertools
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from simlab import load_results, run_study
from simlab.data.source import Source
from simlab.data.suites import BUNDLED, members
from simlab.evaluation.across import holm, p_value
from simlab.experiment.results import overall


@pytest.fixture
def tables(folder, rng):
    """Eight tables in which only the column `signal` tells the class. The last calls it something else."""
    Path("suite").mkdir()
    for i in range(8):
        labels = np.arange(80) % 2
        table = pd.DataFrame(rng.normal(size=(80, 12))).add_prefix("noise")
        table["signal" if i < 7 else "other"] = 4 * (labels ^ (np.arange(80) < 4)) + rng.normal(size=80)
        table.assign(label=labels).to_csv(f"suite/t{i}.csv", index=False)
    Path("suite/README.md").write_text("Not a table.")
    Path("mine.py").write_text('def mine(a, b): return abs(a["signal"] - b["signal"])')


def test_a_folder_of_tables_gives_one_answer_and_resumes(cli, tables):
    ran = cli("--dataset suite --measure mine.py:mine euclidean")
    assert (ran.status, list(ran.saved["results"])) == (0, [f"T{i}_KNN_None" for i in range(8)])
    assert "signal" in ran.saved["results"]["T7_KNN_None"]["mine"]["reason"]
    found = ran.saved["overall"]
    assert [(each["measure"], each["datasets"]) for each in found["ranking"]] == [("mine", 7), ("euclidean", 7)]
    (verdict,) = found["verdicts"]
    assert (verdict["wins"], verdict["p"], verdict["verdict"]) == (7, 2 / 2**7, "better")
    assert re.search(r"mine \* +0\.[89]\d\d +1\.0\s", ran.out)
    again = cli(ran.saved["command"].removeprefix("python run.py"))
    assert load_results(again.files[-1]).datasets["T0"].measures == load_results(ran.files[0]).datasets["T0"].measures


def test_the_full_grid_is_there_for_the_asking(cli, tables):
    saved = cli("--dataset suite --measure gower --algorithm knn kmedoids --repeats 5").saved
    assert (len(saved["results"]), saved["study"]["sizes"]["T0"]["repeats"]) == (16, 5)
    assert "--repeats 5" in saved["command"]


def test_standard_and_all_stand_for_what_suits_the_data(cli):
    small = "--dataset uci:iris --transform none --algorithm knn --repeats 1 --measure"
    saved = cli(small, "standard").saved
    assert saved["overall"] is None
    assert {"gower", "euclidean", "manhattan"} < set(saved["datasets"]["IRIS"]["measures"])
    pd.DataFrame({"x": np.linspace(-1, 1, 40), "z": np.sin(np.arange(40)), "y": [0, 1] * 20}).to_csv(
        "t.csv", index=False
    )
    names = set(cli(small.replace("uci:iris", "t.csv"), "all").saved["results"]["T_KNN_None"])
    assert {"canberra", "gower", "euclidean"} < names
    assert not {"hellinger", "sqeuclidean", "minkowski", "gradients"} & names
    listed = [line.split()[0] for line in cli("--list").out.splitlines()]
    assert names | {"hellinger", "gradients"} < set(listed)


def test_every_bundled_table_is_credited():
    names = [location.removeprefix("uci:") for location in members("uci")]
    assert len(names) == 27
    assert all(f"| {name} |" in (BUNDLED / "CREDITS.md").read_text("utf-8") for name in names)
    assert all(f"{{{name}," in (BUNDLED / "references.bib").read_text("utf-8") for name in names)
    assert (Source("uci:sonar").name, Source("uci:sonar").load().records.shape) == ("SONAR", (208, 60))


def test_openml_is_asked_by_id(monkeypatch, patients):
    asked = []
    found = SimpleNamespace(frame=patients, target_names=["outcome"])
    monkeypatch.setattr("sklearn.datasets.fetch_openml", lambda data_id, **_: asked.append(data_id) or found)
    data = Source("openml:61").load()
    assert (asked, data.name, data.strata.names.tolist()) == ([61], "OPENML-61", ["readmitted", "recovered"])


@given(st.lists(st.integers(-4, 6), min_size=2, max_size=14))
def test_the_p_value_is_that_of_trying_every_choice_of_signs(gaps):
    ranks = np.sign(gaps) * stats.rankdata(np.abs(gaps))
    sums = np.array(list(itertools.product([-1, 1], repeat=len(gaps)))) @ ranks
    assert p_value(np.array(gaps) / 8) == pytest.approx(np.mean(np.abs(sums) >= abs(ranks.sum())))


def test_without_ties_it_is_scipys_exact_p_value(rng):
    gaps = rng.normal(0.3, size=40)
    assert p_value(gaps) == pytest.approx(stats.wilcoxon(gaps, method="exact").pvalue)


def test_four_wins_among_ten_ties_are_no_verdict():
    (found,) = overall.judge(
        pd.DataFrame({"a": [0.9] * 14, "b": [0.9] * 10 + [0.5, 0.6, 0.7, 0.8]}), [("a", "b")], "auc"
    )
    assert (found.wins, found.ties, found.p, found.verdict) == (4, 10, 0.125, "inconclusive")


def test_the_unit_of_one_datasets_label_changes_nothing(rng):
    rival = rng.uniform(1, 2, 12)
    table = pd.DataFrame({"mine": rival * np.r_[[0.9] * 11, 1.01], "rival": rival})
    for each in table, table.mul([1] * 11 + [1000], axis=0):
        (found,), ranking = overall.judge(each, [("mine", "rival")], "mae"), overall._ranking(each, "mae", set(each))
        assert (found.verdict, found.p, ranking[0].measure) == ("better", 4 / 2**12, "mine")
        assert ranking[0].relative == pytest.approx(1.01 ** (1 / 12))


def test_many_small_wins_and_one_large_loss_are_a_win_in_the_verdict_the_order_and_the_diagram():
    table = pd.DataFrame({"rival": [0.8] * 15, "mine": [*(0.8 + np.arange(1, 15) / 1000), 0.3]})
    (found,), ranking = overall.judge(table, [("mine", "rival")], "auc"), overall._ranking(table, "auc", set(table))
    assert (found.verdict, found.difference < 0, ranking[0].measure) == ("better", True, "mine")
    assert overall._alike(ranking, {("mine", "rival"), ("rival", "mine")}) == []


@pytest.mark.parametrize(("margin", "equivalent"), [(0.02, True), (0.002, False), (None, False)])
def test_small_gaps_on_many_datasets_are_within_a_margin(rng, margin, equivalent):
    table = pd.DataFrame({"a": 0.8 + rng.normal(scale=0.005, size=12), "b": 0.8})
    assert overall.judge(table, [("a", "b")], "auc", margin)[0].equivalent == equivalent


def test_a_table_given_many_times_in_any_order_has_one_vote(patients):
    copies = {f"t{i}": patients.sample(frac=1, random_state=i) for i in range(8)}
    results = run_study(copies, "outcome", measures=["gower", "l0"], transforms="none", algorithms="knn", repeats=1)
    (found,) = results.overall.verdicts
    assert (found.wins + found.ties + found.losses, found.verdict, results.overall.use) == (1, "inconclusive", None)
    assert "hold the same records, so they count as one dataset" in " ".join(results.summary().split())


def test_the_cells_of_a_list_of_datasets_are_run_printed_and_exported_when_asked_for(cli):
    names = "uci:iris uci:wine uci:zoo uci:glass uci:thyroid"
    plain = cli(f"--dataset {names} --measure gower --repeats 1")
    assert (len(plain.saved["results"]), "k-medoids" in plain.out) == (5, False)
    asked = cli(f"--dataset {names} --measure gower --repeats 1 --algorithm all")
    assert (asked.out.count("k-medoids ARI"), load_results(asked.files[-1]).to_latex().count("k-medoids ARI")) == (5, 5)


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize("datasets", [10, 27])
def test_equal_measures_rarely_get_a_winner_across_datasets(rng, datasets):
    def any_winner():
        table = pd.DataFrame(rng.normal(size=(datasets, 4)) * rng.exponential(0.02, (datasets, 1))).round(2)
        return any(
            each.verdict != "inconclusive" for each in overall.judge(table, [(0, 1), (0, 2), (0, 3)], "accuracy")
        )

    assert np.mean([any_winner() for _ in range(300)]) <= 0.05


def test_a_measure_is_not_ranked_first_for_running_only_on_easy_datasets():
    table = pd.DataFrame({"picky": [0.9, 0.9, np.nan], "good": [0.95, 0.95, 0.5], "poor": [0.8, 0.8, 0.4]})
    assert [each.measure for each in overall._ranking(table, "accuracy", set(table))] == ["good", "picky", "poor"]


def test_datasets_in_memory_are_a_family_as_files_are(rng):
    def l1(a, b):
        return np.abs(a - b).sum()

    labels = np.arange(40) % 2
    alike, unlike = rng.normal(size=(40, 2)), rng.normal(size=(40, 2)) * [1, 100]
    data = {"alike": (alike, labels), "unlike": (unlike, labels)}
    results = run_study(data, measures=[l1, "gower"], transforms="none", algorithms="knn", repeats=1)
    assert {each.measure: each.datasets for each in results.overall.ranking}["l1 (standardised)"] == 2
    assert results.datasets["ALIKE"].measures["gower"].seconds_a_pair > 0
