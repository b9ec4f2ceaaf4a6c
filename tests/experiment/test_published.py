"""The numbers that the two sources print."""

import importlib.util
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simlab import load_results
from simlab.experiment.figures.compute import material
from simlab.experiment.figures.reload import reload
from simlab.experiment.results.origin import Origin

PUBLISHED = pd.read_csv(Path(__file__).with_name("published.csv"))


def assert_meets(rows, results):
    for row in rows.itertuples():
        ours = results[row.cell][row.measure]["metrics"][row.metric]["mean"]
        assert ours == pytest.approx(row.value, abs=row.tolerance), row


def test_the_original_preset_meets_all_52_tolerances(cli):
    assert len(PUBLISHED) == 52
    assert_meets(PUBLISHED, cli("--preset original").saved["results"])


@pytest.mark.skipif("SIMLAB_TEST_EXTRA" not in os.environ, reason="needs the sklearn-extra environment")
def test_the_scikit_learn_extra_engine_meets_the_k_medoids_rows(cli):
    rows = PUBLISHED[PUBLISHED["cell"].str.contains("K-Medoids")]
    assert len(rows) == 24
    assert_meets(rows, cli("--preset original --algorithm kmedoids --engine sklearn-extra").saved["results"])


@pytest.mark.skipif(importlib.util.find_spec("sklearn_extra") is not None, reason="the extra is installed")
def test_a_missing_engine_says_how_to_install_it(cli):
    run = cli("--dataset penguins --engine sklearn-extra")
    assert (run.status, "[sklearn-extra]" in run.err) == (2, True)


def test_the_lecture_preset_gives_the_lectures_clusters(cli):
    cell = cli("--preset lecture").saved["results"]["PENGUINS_K-Means_None"]["euclidean"]
    assert round(cell["metrics"]["ari"]["mean"], 4) == 0.7994
    assert sorted(map(tuple, np.transpose(cell["counts"]))) == [(0, 0, 119), (22, 63, 0), (124, 5, 0)]


def test_the_nearest_penguins_are_the_lectures(cli):
    run = cli(
        "--dataset penguins --drop island sex year bill_depth_mm body_mass_g --transform none --repeats 1 "
        "--measure manhattan:scale=none euclidean:scale=none"
    )
    results = load_results(run.files[-1])
    (found,) = reload(results, Origin(cache=Path("out")))
    ids, (l1, l2) = found.truth.data.ids, material(results, found, ["nearest"], 0).nearest.rankings.values()
    assert ids[l1.indices[:4]].tolist() == ids[l2.indices[:4]].tolist() == [6, 108, 24, 38]
    assert l1.distances[:4] == pytest.approx([0.2, 1.0, 1.3, 1.5])
    assert l2.distances[:4] == pytest.approx([0.2, 1.0, 1.044, 1.5], abs=1e-4)


def test_the_stronger_measures_win_in_the_default_samples(cli):
    saved = cli("--transform none --algorithm knn").saved
    accuracy = {
        (key, name): cell["metrics"]["accuracy"]["mean"]
        for key in saved["results"]
        for name, cell in saved["results"][key].items()
    }
    assert accuracy["MNIST_KNN_None", "gradients"] >= 0.97
    assert accuracy["ADULT_KNN_None", "log-odds"] >= accuracy["ADULT_KNN_None", "target-manhattan"] + 0.012
    verdicts = {each["measure"]: each["verdict"] for each in saved["comparisons"]}
    assert (verdicts["gradients"], verdicts["aligned-profiles"]) == ("better", "worse")


def test_diffusion_on_gradients_clusters_the_digits(cli):
    results = cli("--dataset mnist --measure gradients --transform diffusion").saved["results"]
    for algorithm in "K-Medoids", "Binary-Partition":
        assert results[f"MNIST_{algorithm}_Diffusion"]["gradients"]["metrics"]["ari"]["mean"] >= 0.87


def test_knn_in_an_embedding_is_nearly_as_good_as_on_the_pixels(cli):
    results = cli("--dataset mnist --measure euclidean --algorithm knn --transform none pcoa isomap").saved["results"]
    raw, pcoa, isomap = (cells["euclidean"]["metrics"]["accuracy"]["mean"] for cells in results.values())
    assert pcoa >= 0.8
    assert isomap >= 0.9 * raw
