"""The additions that docs/architecture.md shows work from outside, with no edit to simlab."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.cluster import AgglomerativeClustering
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.neighbors import KNeighborsClassifier

from simlab import KNN, InputError, PCoA, Space, distances, get_measure, load_data, run_study
from simlab.data.kinds import KINDS
from simlab.data.read import READERS
from simlab.data.splits import SPLITTERS
from simlab.evaluation import SCORES
from simlab.similarities import MEASURES
from simlab.truths import TRUTHS

PAGE = (Path(__file__).parent.parent / "docs/architecture.md").read_text("utf-8")
ADDITIONS = "\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))
AVERAGE = 'average_linkage = AgglomerativeClustering(linkage="average")\n'
SMALL = {"transforms": "none", "algorithms": "knn"}


@pytest.fixture(autouse=True)
def additions(folder, monkeypatch):
    Path("additions.py").write_text(ADDITIONS + AVERAGE)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.delitem(sys.modules, "additions", raising=False)
    return __import__("additions")


def test_a_new_measure_has_a_name(monkeypatch, rng):
    monkeypatch.setitem(MEASURES, "ranks", "additions:Ranks")
    images = rng.random((5, 3, 3))
    ranks = rankdata(images.reshape(5, 9), axis=1)
    assert distances(images, measure="ranks") == pytest.approx(cdist(ranks, ranks, "cityblock"))


def test_a_new_format_is_typed_like_any_table(monkeypatch, patients):
    monkeypatch.setitem(READERS, ".feather", "additions:read")
    patients.to_feather("patients.feather")
    assert load_data("patients.feather", "outcome")[0].equals(load_data("patients.csv", "outcome")[0])


def test_a_new_splitter_draws_the_samples_and_a_new_step_reads_a_trial(monkeypatch, additions):
    monkeypatch.setitem(SPLITTERS, "first", additions.Last)
    results = run_study("patients.csv", "outcome", measures="gower", sampling="first", n_train=100, n_test=20)
    assert results.procedures["PATIENTS"].split == "the last 100 training and 20 test records"
    assert results.predictions()["record"].tolist() == list(range(140, 160))
    trial = SimpleNamespace(test=Space(get_measure("manhattan"), np.array([[0.0], [2], [7]])))
    assert additions.Diameter().take(trial) == 7


def test_a_new_kind_runs_with_the_users_measures(monkeypatch):
    def weekday(a, b):
        return abs(a.weekday() - b.weekday())

    def elapsed(a, b):
        return abs((a - b).days)

    monkeypatch.setitem(KINDS, "days", "additions:Days")
    days = np.arange("2024-01-01", "2024-07-01", dtype="datetime64[D]").tolist()
    weekend = [day.weekday() > 4 for day in days]
    results = run_study(days, weekend, measures=[weekday, elapsed], **SMALL)
    assert results.datasets["DATA"].kind == "days"
    assert results.results["DATA_KNN_None"]["weekday"].metrics["accuracy"].mean == 1
    assert results.comparisons[0].verdict == "worse"
    # Equal objects at other addresses are the same data.
    copies = [day.replace() for day in days]
    assert (
        run_study(copies, weekend, measures=weekday, **SMALL).datasets["DATA"].digest == results.datasets["DATA"].digest
    )


def test_a_new_score_in_which_lower_is_better_gives_the_same_verdict(monkeypatch):
    monkeypatch.setitem(SCORES, "error", "additions:ERROR")
    by_error, by_accuracy = (
        run_study("penguins", measures=["gower", "l0"], score=score, **SMALL).comparisons[0]
        for score in ("error", "accuracy")
    )
    assert (by_error.metric, by_error.verdict, by_accuracy.verdict) == ("error", "worse", "worse")
    assert (by_error.low, by_error.high) == pytest.approx((-by_accuracy.high, -by_accuracy.low), abs=1e-3)


def test_a_new_truth_in_one_file_gets_an_answer_and_a_report(monkeypatch, rng):
    monkeypatch.setitem(TRUTHS, "order", "additions:Order")
    monkeypatch.setitem(SCORES, "next", "additions:NEXT")
    places = np.arange(80.0)
    records = np.c_[places, rng.normal(scale=0.01, size=80)]
    results = run_study(records, places, measures=["euclidean:scale=none", "cosine"], score="next", repeats=2)
    answer = results.answers["DATA"]
    assert (answer.use, results.datasets["DATA"].truth) == ("euclidean:scale=none", "order")
    assert 1 <= answer.ranking[0].mean < 1.3  # With a quarter held out, the next record is seldom two away.
    assert "Each measure was judged by the closeness in order of its distances." in results.to_latex()
    page = results.report().read_text("utf-8")
    assert ("Use euclidean:scale=none" in page, "plt_data_pcoa.png" in page) == (True, True)


def test_a_new_truth_without_labels_in_one_file_gets_the_cache_an_answer_and_a_report(cli, monkeypatch, rng):
    monkeypatch.setitem(TRUTHS, "sequence", "additions:Sequence")
    monkeypatch.setitem(SCORES, "adjacent", "additions:ADJACENT")
    np.savetxt(
        "walk.csv", np.c_[np.arange(60) * 1.5, rng.normal(size=60) / 100], delimiter=",", header="x,y", comments=""
    )
    study = "--dataset walk.csv --score adjacent --measure euclidean:scale=none minkowski:p=1,2"
    first, again = cli(study), cli(study, "--report")
    answer = first.saved["answers"]["WALK"]
    assert (answer["use"], answer["ranking"][0]["mean"], answer["scored"]) == ("euclidean:scale=none", 1, 60)
    assert ("Reused 2 scores from the cache, with 0 left" in again.out, again.saved["answers"]["WALK"]) == (
        True,
        answer,
    )
    assert "Use euclidean:scale=none" in Path("out/report.html").read_text("utf-8")
    assert "--k does not apply to a study with sequence" in cli(study, "--k", 3).err
    Path("additions.py").write_text(ADDITIONS.replace("== 1,", "<= 2,"))
    assert "Reused" not in cli(study).out


def test_an_estimator_in_a_file_runs_is_cached_and_is_drawn(cli):
    study = "--dataset penguins --measure manhattan --transform none tsne --repeats 1 --algorithm"
    cells = cli(study, "additions.py:average_linkage", "binary-partition", "hdbscan", "knn").saved["results"]
    theirs, ours = (cells[f"PENGUINS_{name}_None"]["manhattan"] for name in ("average-linkage", "Binary-Partition"))
    assert (theirs["cluster_sizes"], theirs["metrics"]["ari"]) == (ours["cluster_sizes"], ours["metrics"]["ari"])
    assert cells["PENGUINS_HDBSCAN_t-SNE"]["manhattan"]["metrics"]["ari"]["mean"] > 0.2
    assert "cannot place" in cells["PENGUINS_KNN_t-SNE"]["manhattan"]["reason"]
    assert "with 0 left" in cli(study, "additions.py:average_linkage").out
    assert "plt_penguins_clusters" in cli("--figure clusters", analysis=True).out


def test_estimators_in_memory_keep_their_own_parameters():
    algorithms = [KNN(1), KNeighborsClassifier(1), AgglomerativeClustering(4, linkage="complete")]
    cells = run_study("penguins", measures="euclidean", transforms=[PCoA(1), PCoA(10)], algorithms=algorithms).results
    one, ten, theirs = (
        cells[f"PENGUINS_{key}"]["euclidean"].metrics["accuracy"].mean
        for key in ("KNN_PCoA", "KNN_PCoA#2", "KNeighborsClassifier_PCoA#2")
    )
    assert one + 0.1 < ten == theirs
    assert len(cells["PENGUINS_AgglomerativeClustering_PCoA"]["euclidean"].cluster_sizes[0]) == 4
    with pytest.raises(InputError, match="cannot take precomputed"):
        run_study("penguins", transforms=LocallyLinearEmbedding())
