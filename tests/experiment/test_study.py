import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import correlation
from sklearn.datasets import load_wine

import simlab
from simlab import InputError, load_results, run, run_study
from simlab.cli.flags import edited_constants
from simlab.data.splits import Random
from simlab.experiment.planning.sizes import choose_sizes
from simlab.experiment.planning.study import make_study

SMALL = "--dataset patients.csv --label outcome --repeats 2"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--dataset mnsit", "Did you mean 'mnist'"),
        ("--dataset gone.csv", "no file or folder gone.csv"),
        ("--dataset patients.csv", "--label: patient_id"),
        ("--transform pca", "none, all, pcoa, isomap"),
        ("--algorithm svm", "knn, kmedoids"),
        ("--mesure gower", "Did you mean --measure"),
        ("--repeats 0", "whole number from 1"),
        ("--n-train lots", "or all"),
        ("--memory 99999", "more than this machine"),
        ("--dataset penguins --k 300", "at most 258"),
        ("--dataset penguins --clusters 90", "at most 86"),
        ("--dataset penguins --n-train 400", "at most 342"),
        ("--dataset penguins --measure gradients", "does not work on tables"),
        ("--dataset penguins --baseline gover", "Did you mean 'gower'"),
        ("--dataset penguins --drop beak", "Unknown column 'beak'"),
        ("--dataset penguins --test patients.csv", "--test goes with"),
        ("--dataset penguins --out patients.csv/out", "Cannot write"),
    ],
)
def test_a_bad_setting_exits_2_with_the_choices(cli, flags, message):
    ran = cli(flags)
    assert (ran.status, ran.saved) == (2, None)
    assert message in ran.err
    assert ran.err.count("\n") == 1


def test_flags_beat_constants_which_beat_the_preset(cli, monkeypatch):
    assert edited_constants(vars(run)) == {}
    monkeypatch.setattr(run, "PRESET", "lecture")
    monkeypatch.setattr(run, "TRANSFORMS", "none")
    monkeypatch.setattr(run, "SEED", 7, raising=False)
    study = cli("--seed 8").saved["study"]
    assert (study["algorithms"], study["transforms"], study["seed"]) == (["kmeans"], ["none"], 8)
    monkeypatch.setattr(run, "REPEAT", 3, raising=False)
    assert "Did you mean REPEATS" in cli("").err


def test_an_object_in_the_constants_runs_and_is_drawn(cli, root, spawn):
    script = (root / "run.py").read_text().replace("MEASURES = None", "MEASURES = [lambda a, b: abs(a[1] - b[1])]")
    Path("run.py").write_text(script)
    output = spawn("run.py", *SMALL.split(), "--transform", "none").communicate()[0]
    assert "lambda ranks" in output
    drawn = cli("--figure nearest", analysis=True)
    assert "plt_patients_nearest" in drawn.out
    assert "left out" not in drawn.out


@pytest.mark.parametrize("script", ["run.py", "run_analysis.py"])
def test_help_imports_nothing_slow(root, spawn, script):
    output = spawn("-X", "importtime", root / script, "--help").communicate()[0]
    assert "examples:" in output
    assert not {"numpy", "pandas", "sklearn"} & {line.split("|")[-1].strip() for line in output.splitlines()}


def test_the_results_file_keeps_its_contract(cli):
    ran = cli(SMALL, "--measure", "gower", "euclidean", "--transform", "none", "nmds", "--algorithm", "knn", "kmeans")
    assert ran.status == 0
    assert (ran.saved["format"], ran.saved["study"]["sizes"]["PATIENTS"]["n_test"]) == (1, 40)
    cells = ran.saved["results"]
    assert list(cells) == [f"PATIENTS_{a}_{t}" for a in ("KNN", "K-Means") for t in ("None", "NMDS")]
    accuracy = cells["PATIENTS_KNN_None"]["gower"]["metrics"]["accuracy"]
    assert (accuracy["mean"], accuracy["sd"]) == (np.mean(accuracy["values"]), np.std(accuracy["values"], ddof=1))
    assert "majority" in cells["PATIENTS_KNN_None"]["gower"]["metrics"]
    assert "cannot place" in cells["PATIENTS_KNN_NMDS"]["gower"]["reason"]
    assert "--transform pcoa" in cells["PATIENTS_K-Means_None"]["gower"]["reason"]
    assert list(map(sum, cells["PATIENTS_K-Means_NMDS"]["gower"]["cluster_sizes"])) == [40, 40]
    assert {each["metric"] for each in ran.saved["comparisons"]} == {"accuracy", "ari"}
    again = cli(ran.saved["command"].removeprefix("python run.py"), "--no-cache")
    assert (len(again.files), again.saved["results"]) == (2, cells)


def test_saving_never_overwrites_and_loads_back(cli):
    results = load_results(cli(SMALL, "--transform", "none").files[0])
    paths = [results.save("copies") for _ in range(3)]
    assert sorted(Path("copies").iterdir()) == sorted(set(paths))
    assert load_results(paths[2]) == results


@pytest.mark.parametrize(("text", "message"), [('{"format": 1, "stu', "not a whole"), ('{"format": 9}', "Upgrade")])
def test_a_cut_or_newer_results_file_is_refused(tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load_results(tmp_path / "r.json")


def test_debug_level_prints_a_digit(cli):
    ran = cli("--dataset mnist --measure profiles --transform none --algorithm knn --repeats 1 --log-level debug")
    assert "Record 0, labelled 5" in ran.out
    assert sum("@@" in line for line in ran.out.splitlines()) > 10


def test_a_measure_runs_on_the_datasets_that_it_suits(cli):
    flags = (
        "--dataset mnist penguins --measure profiles gower --baseline cosine --transform none --n-train 90 --repeats 1"
    )
    saved = cli(flags).saved
    assert [cell["status"] for cell in saved["results"]["MNIST_KNN_None"].values()] == ["ok", "ok", "skipped"]
    assert {each["baseline"] for each in saved["comparisons"]} == {"cosine"}
    assert all((each["low"] is None) != each["cell"].endswith("KNN_None") for each in saved["comparisons"])


def test_a_fixed_test_set_is_shared_out_among_the_repeats(cli, root):
    pd.read_csv(root / "examples/patients.csv").tail(200).to_csv("later.csv", index=False)
    flags = (
        "--dataset patients.csv --test later.csv --label outcome --transform none --algorithm knn --measure gower l0"
    )
    parts, whole = cli(flags).saved, cli(flags, "--n-test", "all").saved
    assert [saved["study"]["sizes"]["PATIENTS"]["repeats"] for saved in (parts, whole)] == [5, 1]
    assert (
        parts["results"]["PATIENTS_KNN_None"]["gower"]["counts"]
        == whole["results"]["PATIENTS_KNN_None"]["gower"]["counts"]
    )


def test_a_loss_to_the_baseline_is_not_denied_by_the_stricter_test():
    wine = load_wine(as_frame=True).frame
    results = run_study(wine, "target", measures=[correlation], transforms="none", algorithms="knn", repeats=2)
    for found in results.comparisons, results.challenges:
        assert [it.verdict for it in found if (it.measure, it.baseline) == ("correlation", "gower")] == ["worse"]
    assert "worse than" in results.summary()


def test_a_lone_measure_gets_a_score_and_no_verdict():
    summary = run_study("penguins", measures="gower", transforms="none", repeats=1).summary()
    assert ("gower scores 0.9" in summary, "ranks" in summary, "Use" in summary) == (True, False, False)


def test_labels_in_another_order_than_the_records_are_refused(patients):
    with pytest.raises(InputError, match="another order"):
        run_study(patients.drop(columns="outcome").sort_values("age"), patients["outcome"])


def test_a_chosen_test_size_is_the_size_of_the_plots(mnist):
    assert [choose_sizes(make_study(each), mnist, Random).n_plotted for each in ({}, {"n_test": 200})] == [500, 200]


def test_twelve_rows_are_enough(patients):
    results = run_study(patients.head(12), label="outcome")
    assert set(results.to_frame()["status"]) == {"ok"}


def test_nothing_beats_the_majority_on_shuffled_labels(rng):
    table = pd.DataFrame(
        {"id": [f"p{i}" for i in range(1200)], "group": rng.integers(400, size=1200), "x": rng.random(1200)}
    )
    settings = {"categorical": ["id", "group"], "transforms": ["none", "pcoa"], "algorithms": "knn"}
    frame = run_study(table, rng.random(1200) < 0.5, **settings).to_frame()
    assert len(frame.query("metric == 'accuracy'")) == 8
    assert frame.query("metric == 'accuracy'")["mean"].max() < frame.query("metric == 'majority'")["mean"].max() + 0.05


def test_class_names_change_no_score(patients):
    renamed = patients["outcome"].map({"recovered": "a", "readmitted": "z"})
    frames = [
        run_study(patients.drop(columns="outcome"), y, repeats=2).to_frame() for y in (patients["outcome"], renamed)
    ]
    pd.testing.assert_frame_equal(*frames)


def test_the_api_takes_images_and_writes_nothing(mnist, folder):
    results = run_study(mnist.records[:120], mnist.labels[:120], measures=["gradients", "l0"], transforms="none")
    assert "is better than l0" in results.summary()
    assert [path.name for path in folder.iterdir()] == ["patients.csv"]
    with pytest.raises(InputError, match="Did you mean 'measures'"):
        run_study("penguins", measure="gower")


def test_a_scale_is_refused_on_records_that_take_none(mnist):
    with pytest.raises(InputError, match="Its scale is for a table's columns, and these records are images"):
        run_study(mnist.records[:60], mnist.labels[:60], measures="euclidean:scale=standard")


@pytest.mark.parametrize("own", [{}, {"scale": 10.0}])
def test_a_subclass_with_no_scale_of_simlabs_suits_images(mnist, own):
    class Mine(type(simlab.get_measure("canberra"))):
        def __init__(self):
            vars(self).update(own)

    assert Mine().unsuited(mnist.records[:9]) is None


def test_the_label_may_name_the_labels_that_are_given(patients):
    labels = simlab.load_data(patients[["age", "weight"]], patients["outcome"], label="outcome")[1]
    assert labels.tolist() == patients["outcome"].tolist()


def test_a_small_budget_changes_only_the_cells_that_say_so():
    def scores(cell):
        return [summary.mean for summary in cell["gower"].metrics.values()]

    settings = {"measures": "gower", "n_train": 600, "n_test": 500, "repeats": 1}
    exact, tight = (run_study("adult", memory=memory, **settings).results for memory in (1, 0.01))
    unmarked = [key for key in tight if not tight[key]["gower"].approximations]
    assert unmarked == [f"ADULT_{a}_{t}" for a in ("KNN", "Binary-Partition") for t in ("None", "Diffusion")]
    for key in unmarked:
        assert scores(tight[key]) == pytest.approx(scores(exact[key]))


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_terminal_without_unicode_keeps_the_signs(root, spawn, encoding):
    study = "--dataset mnist --measure euclidean profiles gradients --transform none pcoa --algorithm knn"
    study += " --n-train 300 --repeats 2"
    process = spawn(root / "run.py", *study.split(), env=os.environ | {"PYTHONIOENCODING": encoding}, encoding=encoding)
    text = " ".join(process.communicate()[0].split())
    assert "?" not in text
    assert re.search(r"\dv ", text)
    assert "*^" in text
    assert re.search(r"euclidean 0\.\d+ -0\.\d+ \(", text)
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"sampling": "whole", "n_train": 10}, "--n-train does not apply to --sampling whole"),
        ({"sampling": "first", "repeats": 7}, "--repeats does not apply to --sampling first"),
        ({"scale": "rank"}, "--scale applies to no measure"),
        ({"symmetrise": "max"}, "--symmetrise applies to no measure"),
        ({"neighbours": 3}, "--neighbours applies to no model of this study. Add --transform all"),
    ],
)
def test_a_setting_that_would_change_nothing_is_refused(patients, settings, said):
    with pytest.raises(InputError, match=said):
        simlab.run_study(patients, "outcome", measures="gower", **settings)
