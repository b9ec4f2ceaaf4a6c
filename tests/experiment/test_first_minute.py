"""The answer comes first, slow work is kept between runs, and neither changes a number."""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.covariance import LedoitWolf
from sklearn.metrics import adjusted_rand_score, v_measure_score

import simlab
from simlab.evaluation.clusterings import agreement
from simlab.experiment.running import cache, runner
from simlab.similarities.engine import coarse, kept, neighbours
from simlab.similarities.user.function import Function
from simlab.truths.model_steps import Cluster

STUDY = "--dataset patients.csv --label outcome --repeats 2 --jobs 1"
COUNTING = """
import os, numpy as np, simlab

def note(what):
    os.environ[what] = str(int(os.environ.get(what, 0)) + 1)

def f(a, b):
    note("CALLS")
    return UNIT * abs(a[1] - b[1]) + abs(a[2] - b[2])

class Model(simlab.Norm):
    def fit(self, records, labels=None):
        self.mean_ = records["age"].mean()
        return self

    def encode(self, records):
        if len(records) in (40, 120):
            note("CALLS")
        return np.c_[UNIT * (records["age"] - self.mean_), records["weight"]]
"""


def test_ctrl_c_after_the_answer_keeps_it(cli, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    whole = cli(f"{STUDY} --transform all --algorithm all --measure gower l0 --no-cache").saved
    monkeypatch.setattr(Cluster, "take", interrupted)
    ran = cli(f"{STUDY} --transform all --algorithm all --measure gower l0 --no-cache")
    assert (ran.status, ran.saved["partial"], ran.saved["answers"]) == (130, True, whole["answers"])
    assert ran.out.count("gower ranks") == 1


@pytest.mark.parametrize("measure", ["mine.py:f", "auto", "minkowski:p=1,2"])
def test_the_grid_after_the_answer_is_the_grid_beside_it(cli, measure):
    Path("mine.py").write_text(COUNTING + "UNIT = 1")
    saved = cli(STUDY, "--transform", "none", "pcoa", "--k", "1,5", "--rivals", "none", "--measure", measure).files[0]
    settings = {"measures": measure, "rivals": "none", "transforms": ["none", "pcoa"], "k": [1, 5], "repeats": 2}
    assert simlab.load_results(saved).results == simlab.run_study("patients.csv", "outcome", **settings).results


def test_one_matrix_gives_the_scores_of_a_matrix_for_each_sample(patients, monkeypatch):
    def aged(a, b):
        return abs(a["age"] - b["age"]) + abs(a["pressure"] - b["pressure"]) + 9 * (a["job"] != b["job"])

    made, known_for = [], runner.known_for
    monkeypatch.setattr(runner, "known_for", lambda *given: made.append(known_for(*given)) or made[-1])
    shared = simlab.run_study(patients, "outcome", measures=aged, rivals="none").results
    monkeypatch.setattr(runner, "pairs_with_one_matrix", lambda _: None)
    assert shared == simlab.run_study(patients, "outcome", measures=aged, rivals="none").results
    assert [each.exact for each in made] == [False]


@pytest.mark.parametrize("measure", ["f", "f --scale standard", "Model"])
def test_a_new_k_or_score_reuses_slow_work_and_an_edit_does_not(cli, monkeypatch, measure):
    def calls(*flags):
        monkeypatch.setenv("CALLS", "0")
        ran = cli(f"{STUDY} --transform none --algorithm knn --rivals none --measure mine.py:{measure}", *flags)
        return int(os.environ["CALLS"]), ran.saved["results"]

    monkeypatch.setattr(kept, "SLOW_SECONDS", 0)
    Path("mine.py").write_text(COUNTING + "UNIT = 1")
    first, checks = calls()[0], calls()[0]
    again, found = calls("--k", "3", "--score", "auc")
    assert again - checks < (first - checks) / 20
    assert found == calls("--k", "3", "--score", "auc", "--no-cache")[1]
    Path("mine.py").write_text(COUNTING + "UNIT = 50")
    assert found != calls("--k", "3", "--score", "auc")[1] == calls("--k", "3", "--score", "auc", "--no-cache")[1]


def test_the_cache_drops_what_was_used_least_lately_and_no_other_file(tmp_path, monkeypatch):
    store, keys = cache.Cache(tmp_path), [letter * 64 for letter in "abc"]
    for age, key in enumerate(keys):
        store.write(key, bytes(10_000))
        os.utime(tmp_path / key, (age, age))
    (tmp_path / "notes.txt").write_bytes(bytes(50_000))
    store.read(keys[0])
    monkeypatch.setattr(cache, "MOST_BYTES", 25_000)
    store.trim()
    assert sorted(each.name for each in tmp_path.iterdir()) == [keys[0], keys[2], "notes.txt"]


def test_report_writes_what_run_analysis_does_and_the_latest_under_one_name(cli):
    ran = cli(STUDY, "--measure", "gower", "l0", "--transform", "none", "--algorithm", "knn", "--report")
    stamp = ran.files[0].stem.removeprefix("eval_")
    assert Path("out/report.html").read_bytes() == Path(f"out/report_{stamp}.html").read_bytes()
    assert all(Path(f"out/{name}".format(stamp)).exists() for name in ("plt_patients_pcoa_{}.pdf", "tables_{}.tex"))


def test_forked_workers_give_the_numbers_and_the_figures_of_one_process(cli, spawn, root):
    flags = [*STUDY.split()[:-2], "--measure", "gower", "l0", "--transform", "none", "pcoa", "--report"]
    assert spawn(root / "run.py", *flags, "--jobs", 2, "--out", "forked").wait() == 0
    assert (
        simlab.load_results(next(Path("forked").glob("eval*"))).results
        == simlab.load_results(cli("--jobs 1", *flags).files[0]).results
    )
    ours, theirs = (next(Path(each).glob("plt_patients_pcoa*.png")).read_bytes() for each in ("forked", "out"))
    assert ours == theirs


def test_the_line_that_numba_rejects_is_shown_with_the_reason():
    def slopes(a, b):
        return np.abs(np.diff(a - b, prepend=0)).sum()

    how = Function(slopes).accelerate(np.eye(4), pairs=1e12)[1]
    assert "No implementation of diff(" in how
    assert how.endswith("return np.abs(np.diff(a - b, prepend=0)).sum()")


def test_a_slow_function_is_checked_in_few_calls_and_its_faults_are_still_found(patients):
    calls = []

    def slow(a, b):
        calls.append(time.sleep(0.004))
        return max(0, a["age"] - b["age"])

    with pytest.raises(simlab.InputError, match="not symmetric"):
        simlab.run_study(patients, "outcome", measures=slow)
    assert len(calls) < 150


@pytest.fixture
def many_categories(rng):
    table = pd.DataFrame({name: rng.integers(400, size=600).astype(str) for name in "abcde"}).astype("category")
    return table.assign(x=rng.normal(size=600))


def test_many_categories_give_the_plain_canberra_and_mahalanobis(many_categories):
    canberra, plain = (simlab.get_measure(it).fit(many_categories[:400]) for it in ("canberra", "euclidean"))
    rows = np.asarray(canberra.encode(many_categories[380:420]))
    assert simlab.distances(many_categories[380:420], measure=canberra) == pytest.approx(cdist(rows, rows, "canberra"))
    points = np.asarray(plain.encode(many_categories[:400]))
    shrinkage, covariance = LedoitWolf(store_precision=False).fit(points).shrinkage_, np.cov(points.T)
    shrunk = (1 - shrinkage) * covariance + shrinkage * np.trace(covariance) / len(covariance) * np.eye(len(covariance))
    found = simlab.distances(many_categories[:5], measure=simlab.get_measure("mahalanobis").fit(many_categories[:400]))
    assert (len(covariance) > 1000, found) == (
        True,
        pytest.approx(cdist(points[:5], points[:5], "mahalanobis", VI=np.linalg.inv(shrunk))),
    )


@given(st.integers(0, 99), st.sampled_from([24, 64, 70]), st.sampled_from([2, 300, 9000]))
def test_the_search_on_bytes_is_exact(seed, width, top):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(-top, 2 * top, (40, width)).astype(float), rng.integers(top, size=(300, width)).astype(float)
    a[:10] = b[:10]
    expected, found = cdist(a, b, "cityblock"), neighbours.nearest(a, b, 1, 5)
    assert coarse.suits(b.astype(np.float32))
    assert found.indices.tolist() == expected.argsort(axis=1, kind="stable")[:, :5].tolist()


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_ari_and_v_measure_are_scikit_learns(pairs):
    classes, clusters = np.transpose(pairs)
    expected = {"ari": adjusted_rand_score(classes, clusters), "v_measure": v_measure_score(classes, clusters)}
    assert agreement(classes, clusters) == pytest.approx(expected, abs=1e-9)


def test_the_cost_of_a_pair_leaves_out_what_every_block_costs(rng, monkeypatch):
    now = [0.0]

    class Ticking(simlab.Measure):
        def pairwise(self, a, b):
            now[0] += 1e-3 + 6e-6 * len(a) * len(b)
            return cdist(a, b)

    def repeat(work, **_):
        start, _ = now[0], work()
        return [now[0] - start]

    monkeypatch.setattr("timeit.repeat", repeat)
    tables = {name: (rng.normal(size=(40, 2)), np.arange(40) % 2) for name in "ab"}
    results = simlab.run_study(tables, measures=Ticking, rivals="none", transforms="none", algorithms="knn", jobs=1)
    assert results.datasets["A"].measures["Ticking"].seconds_a_pair == pytest.approx(6e-6)
