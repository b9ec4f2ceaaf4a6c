import importlib
import struct
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from simlab import InputError, Space, get_measure, run_study
from simlab.similarities import MEASURES
from simlab.similarities.engine.resources import Resources
from simlab.similarities.user import function
from simlab.similarities.user.check import probe

STUDY = "--dataset patients.csv --label outcome --transform none --repeats 2 --measure"
AGE = 'abs(a["age"] - b["age"])'


def define(body):
    Path("mine.py").write_text(f"import numpy as np\n\ndef distance(a, b):\n    {body}\n")
    return "mine.py:distance"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('return a["agee"]', ["KeyError: 'agee'", "mine.py line 4", "'age', 'pressure'", "record "]),
        (f"return {AGE} / {AGE}", ["ZeroDivisionError", "line 4", "and itself"]),
        ("return a.reshape(28, 28).sum()", ["cannot reshape", "line 4", "vectors of 12 floats"]),
        ("a -= b; return a.sum()", ["read-only", "line 4"]),
        ("return np.abs(a - b)", ["ndarray in place of one number"]),
        ("np.abs(a - b).sum()", ["returns nothing"]),
        ("return np.abs(a - b).sum() / np.abs(a - b).max()", ["gives nan for record", "0/0"]),
        ("return np.inf if a[1] != b[1] else 0", ["gives inf for record"]),
        ('return a["age"] - b["age"]', ["is negative", "abs()"]),
        (f"return 1 + {AGE}", ["gives 1 for record", "and itself", "constant term"]),
        ('return a["pressure"] != b["pressure"]', ["and itself", "a missing pressure"]),
        (f"return 1 / (1 + {AGE})", ["looks like a similarity", "1 − similarity"]),
        ("return a @ b / np.linalg.norm(a) / np.linalg.norm(b)", ["looks like a similarity"]),
        ('return max(0, a["age"] - b["age"])', ["not symmetric", "--symmetrise"]),
        ('return (a["job"] == "Clerk") != (b["job"] == "Clerk")', ["0 for every pair"]),
        ("return (", ["Cannot load mine.py", "line 4"]),
    ],
)
def test_a_bad_measure_is_refused_before_the_work(cli, body, expected):
    run = cli(STUDY, define(body))
    assert (run.status, run.saved) == (2, None)
    assert len(run.err.splitlines()) <= 2
    for words in expected:
        assert words in run.err


@pytest.mark.parametrize(
    ("methods", "expected"),
    [
        ("pass", "needs a method pairwise"),
        ("def pairwise(self, a, b): return 0", "could not convert"),
        ("def encode(self, r): return r[['age']]\n    def pairwise(self, a, b): return a - b", "gave shape"),
        ("def fit(self, r, y): r['nope']\n    def pairwise(self, a, b): pass", "mine.py line 3"),
        ("def __init__(self): 1 / 0\n    def pairwise(self, a, b): pass", "mine.py line 3"),
    ],
)
def test_a_bad_class_is_refused(cli, methods, expected):
    Path("mine.py").write_text(f"from simlab import Measure\nclass Mine(Measure):\n    {methods}\n")
    run = cli(STUDY, "mine.py:Mine")
    assert run.status == 2
    assert expected in run.err


@pytest.mark.parametrize(("job", "doubted"), [("Clerk", True), ("clerks", True), ("clerk", False)])
def test_text_that_is_nearly_a_category_gets_a_warning(cli, job, doubted):
    run = cli(STUDY, define(f'return {AGE} + ((a["job"] in ("{job}", "")) != (b["job"] in ("{job}", "")))'))
    assert (f"mentions '{job}', which no record has. Did you mean 'clerk'?" in run.out) == doubted
    assert run.out.count("mentions") == doubted


@pytest.mark.parametrize("name", [name for name in MEASURES if name != "learned"])  # It needs judgements.
def test_every_listed_measure_passes_the_check(name, mnist, adult):
    measure = get_measure("minkowski:p=3" if name == "minkowski" else name)
    for data in mnist, adult:
        if not measure.unsuited(data.records):
            assert probe(name, measure, data, np.arange(300), True, slow=False).distances.shape == (32, 32)


def test_a_wrong_name_lists_the_right_ones(cli):
    define("return 0")
    assert "Did you mean 'distance'" in cli(STUDY, "mine.py:distanse").err
    assert "mine.py:distance" in cli(STUDY, "mine.py").err


def test_the_plain_l1_function_gives_the_results_of_manhattan(cli):
    run = cli(
        STUDY.replace("--transform none", "--transform all --algorithm all"),
        define("return np.abs(a - b).sum()"),
        "manhattan:scale=none",
    )
    assert "missing numbers take the training mean" in run.out
    assert len(run.saved["results"]) == 12
    for cell in run.saved["results"].values():
        assert cell["distance"] == cell["manhattan:scale=none"]
    assert {each["verdict"] for each in run.saved["comparisons"]} == {"inconclusive"}


def test_a_function_that_handles_missing_values_gets_them(patients):
    def careful(a, b):
        return 0.0 if a == b else 7.0 if np.isnan(a["pressure"]) != np.isnan(b["pressure"]) else 1.0

    table = patients[["age", "pressure"]]
    measure = get_measure(careful).fit(table)
    assert measure(table.dropna().iloc[0], table[table["pressure"].isna()].iloc[0]) == 7


def test_an_asymmetric_measure_runs_once_symmetrised(cli):
    Path("even.py").write_text(f"def even(a, b): return {AGE}")
    run = cli(STUDY, define('return max(0, a["age"] - b["age"])'), "even.py:even", "--symmetrise", "max")
    assert list(run.saved["datasets"]["PATIENTS"]["measures"])[:3] == ["distance", "even", "gower"]
    assert all(cell["distance"] == cell["even"] for cell in run.saved["results"].values())


@pytest.mark.parametrize(("fault", "reason"), [("1 / 0", "mine.py line 5"), ("return np.nan", "gave nan")])
def test_a_late_fault_fails_that_measure_alone(cli, fault, reason):
    body = (
        f"distance.calls = getattr(distance, 'calls', 0) + 1\n    if distance.calls > 4000: {fault}\n    return {AGE}"
    )
    run = cli(STUDY, define(body), "gower", "euclidean", "manhattan")
    assert run.status == 1
    for cell in run.saved["results"].values():
        assert [each["status"] for each in cell.values()] == ["failed", "ok", "ok", "ok"]
        assert reason in cell["distance"]["reason"]


def test_a_measure_cannot_be_named_as_a_standardised_copy(patients):
    with pytest.raises(InputError, match=r"Rename 'mine \(standardised\)'"):
        run_study(patients, "outcome", measures={"mine (standardised)": by_name})


def test_a_study_computes_each_distance_once(rng, monkeypatch):
    monkeypatch.setattr("simlab.similarities.user.function.Function.seconds_a_call", lambda *_: 1e-6)  # Its timing.
    calls = []

    def counted(a, b):
        calls.append((a[0], b[0]))
        return abs(a[0] - b[0])

    x, y = rng.random((60, 1)), np.arange(60) % 2
    run_study(x, y, measures=[counted], sampling="first", n_train=40, n_test=20, transforms="all")  # One fold.
    pairs = 40 * 39 // 2 + 40 * 20 + 20 * 19 // 2
    assert len({frozenset(pair) for pair in calls[-pairs:]}) == pairs
    assert len(calls) - pairs <= 2 * 32**2 + 3 * 7**2 + 2 * 60  # The probe, its timing and its sweep.


def scaled(gap):
    return gap / 10


def by_name(a, b):
    return scaled(abs(a["age"] - b["age"])) + ((a["job"] == "clerk") != (b["job"] == "clerk")) + (a["job"] != b["job"])


def test_a_function_is_compiled_only_when_that_pays(patients):
    table = patients[["age", "job"]]
    measure = get_measure(by_name).fit(table)
    rows, records = measure.encode(table), table.to_dict("records")
    assert "too small" in measure.accelerate(rows[:20], 100)[1]
    assert "compiled with numba" in measure.accelerate(rows[:20], 1e12)[1]
    np.testing.assert_allclose(Space(measure, rows).matrix, [[by_name(a, b) for b in records] for a in records])


def test_a_function_that_numba_would_change_is_not_compiled(rng):
    measure = get_measure(lambda a, b: float(int(abs(a[0] - b[0]) * 100) ** 20))  # This overflows 64 bits.
    assert "changes its values" in measure.accelerate(rng.random((10, 1)), 1e12)[1]


def test_a_function_that_numba_refuses_is_spread_over_processes(rng, monkeypatch):
    monkeypatch.setattr(function, "SPREAD_SECONDS", 0)
    measure, x = get_measure(lambda a, b: cdist([a], [b])[0, 0]), rng.random((30, 3))
    assert "cannot compile" in measure.accelerate(x[:5], 1e12)[1]
    with Resources(threads=2).applied():
        np.testing.assert_allclose(Space(measure, x).matrix, cdist(x, x))


def test_files_of_one_name_in_two_folders_stay_apart(folder):
    for factor in 2, 3:
        (folder / f"f{factor}").mkdir()
        (folder / f"f{factor}/helpers.py").write_text(f"FACTOR = {factor}")
        (folder / f"f{factor}/m.py").write_text("import helpers\ndef d(a, b, shift=0): return helpers.FACTOR + shift")
    measures = [get_measure(text) for text in ("f2/m.py:d", "f3/m.py:d", "f2/m.py:d:shift=10")]
    assert [measure([0], [1]) for measure in measures] == [2, 3, 12]


def test_a_class_that_reads_the_labels_is_marked_even_if_it_does_not_say_so(cli, root):
    Path("quiet.py").write_text((root / "examples/mahalanobis.py").read_text().replace("uses_labels = True", ""))
    run = cli(STUDY, "quiet.py:Mahalanobis")
    assert run.saved["datasets"]["PATIENTS"]["measures"]["Mahalanobis"]["uses_labels"]


def test_a_rare_category_or_a_lone_gap_changes_nothing_about_the_vectors(rng):
    table = pd.DataFrame({"kind": ["a", "b"] * 39 + ["rare", "rarer"], "x": rng.random(80), "z": rng.random(80)})
    for row in range(4):
        measures = [lambda a, b: np.abs(a - b) @ [1, 1, 1, 1, 1, 1], "manhattan:scale=none"]
        gappy = table.assign(z=table["z"].mask(table.index == row))
        for cell in run_study(
            gappy, table["x"] + table["z"] > 1, measures=measures, transforms="none"
        ).results.values():
            assert cell["lambda"] == cell["manhattan:scale=none"]


def test_the_probe_sees_rare_categories_and_is_not_fooled_by_an_outlier(rng):
    table = pd.DataFrame({"kind": ["a", "b"] * 96 + ["rare"] * 8, "x": np.r_[rng.normal(size=196), [9999] * 4]})
    settings = {"labels": np.arange(200) // 2 % 2, "transforms": "none", "repeats": 1}
    assert run_study(table, measures=lambda a, b: (a["x"] - b["x"]) ** 2, **settings).results
    with pytest.raises(InputError, match="not symmetric"):
        run_study(table, measures=lambda a, b: abs(a["x"] - b["x"]) * (1 + (a["kind"] == "rare")), **settings)


def test_a_function_named_like_the_baseline_does_not_replace_it(patients):
    def gower(a, b):
        return abs(a["age"] - b["age"])

    results = run_study(patients, "outcome", measures=gower, transforms="none", repeats=1)
    assert (results.comparisons[0].measure, results.comparisons[0].baseline) == ("gower#2", "gower")


def test_a_measure_carries_a_local_module_that_was_imported_before_it(folder, monkeypatch):
    Path("early.py").write_text("def gap(a, b): return 41.5")
    Path("late.py").write_text("from early import gap")
    monkeypatch.syspath_prepend(folder)
    importlib.import_module("early")
    assert struct.pack(">d", 41.5) in cloudpickle.dumps(get_measure("late.py:gap"))
