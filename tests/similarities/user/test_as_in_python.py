"""Compiling, caching and reusing records never change what plain Python would answer."""

import math
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from simlab import InputError, Measure, Space, get_measure, run_study
from simlab.similarities.faults import MeasureError
from simlab.similarities.user import check

STUDY = "--dataset patients.csv --label outcome --transform none --algorithm knn --repeats 2 --measure"
QUICK = {"transforms": "none", "algorithms": "knn", "repeats": 1}
WEIGHT = 1.0


def compiled(function, table, **options):
    measure = get_measure(function).set_params(**options).fit(table)
    rows = measure.encode(table)
    assert measure.accelerate(rows[:8], 1e12)[1] == "is compiled with numba"
    return measure, rows


def test_a_function_that_changes_some_records_gets_fresh_ones_even_if_compiled():
    def halving(a, b):
        if a["x"] > 20:
            a["x"] = a["x"] / 2
        return abs(a["x"] - b["x"])

    x = np.arange(30.0)
    measure, rows = compiled(halving, pd.DataFrame({"x": x}))
    np.testing.assert_array_equal(measure.pairwise(rows, rows), abs(np.where(x > 20, x / 2, x)[:, None] - x))
    np.testing.assert_array_equal(rows["x"], x)


def test_compiled_categories_are_equal_exactly_where_pythons_are():
    def mine(a, b):
        known = 2 * ("é" == a["x"]) + 4 * (b["x"] in ("", "日本", "a"))  # noqa: SIM300
        return (a["x"] != b["x"]) + known

    words = ["a", "A", "ab", "é", "e", "日本", "日", "🙂", "ab" * 15 + "a", "ab" * 15 + "b"]
    table = pd.DataFrame({"x": words}, dtype="category")
    measure, rows = compiled(mine, table)
    records = table.to_dict("records")
    assert measure._compiled.block(rows, rows, False).tolist() == [[mine(a, b) for b in records] for a in records]
    assert "charseq_get_code" not in "".join(measure._compiled._loop.inspect_llvm().values())  # numba's slow way


def test_a_function_that_numba_makes_slower_stays_in_python(monkeypatch):
    measure = get_measure(lambda a, b: abs(a[0] - b[0])).fit(rows := np.arange(8.0)[:, None])
    monkeypatch.setattr(type(measure), "seconds_a_call", lambda *_: 1.0)
    assert measure.accelerate(rows, 1e12)[1] == "runs as plain Python, since numba makes it slower"
    assert measure._compiled is None


class Halving(Measure):
    def pairwise(self, a, b):
        a /= 2
        b /= 2
        return cdist(a, b)


def test_a_class_that_changes_its_rows_gets_fresh_ones(rng):
    x = rng.random((600, 2))
    np.testing.assert_allclose(Space(Halving(), x.copy()).matrix, cdist(x, x) / 2, rtol=1e-8)


def test_a_class_whose_fit_changes_the_records_is_refused(rng):
    class Shifting(Halving):
        def fit(self, records, labels=None):
            records["x"] -= 1
            return self

    with pytest.raises(InputError, match="changes the records"):
        run_study(pd.DataFrame({"x": rng.random(60)}), np.arange(60) % 2, measures=Shifting, **QUICK)


def test_a_file_that_an_option_names_is_part_of_what_the_cache_knows(cli):
    Path("mine.py").write_text("def f(a, b, path): return abs(a['age'] - b['age'])")
    reused = []
    for text in "1", None, "2":
        if text:
            Path("weights.txt").write_text(text)
        reused.append(cli(STUDY, "mine.py:f:path=weights.txt").out)
    assert "with 0 left" in reused[1]
    assert "with 0 left" not in reused[2]


def test_an_error_that_numba_would_hide_is_raised():
    def roots(a, b):
        return max(0.0, abs(math.sqrt(a[0]) - math.sqrt(b[0])))

    measure, rows = compiled(roots, np.r_[np.arange(200.0), -1][:, None])
    with pytest.raises(MeasureError, match="math domain error"):
        Space(measure, rows).nearest(1)


def test_a_domain_error_on_a_single_pair_is_raised():
    def nearly(a, b):
        return max(0.0, math.log(abs(a[0] + b[0] - 1000) * 10) + math.pi)

    measure, rows = compiled(nearly, np.r_[np.arange(1.0, 200.0), 950][:, None])
    with pytest.raises(MeasureError, match="math domain error"):
        Space(measure, rows).nearest(1)


def test_options_share_one_compilation_until_a_global_changes(rng, monkeypatch):
    def power(a, b, column, *, p=1.0):
        return WEIGHT * abs(a[column] - b[column]) ** p

    table = pd.DataFrame({"x": rng.random(20)})
    gaps = cdist(table, table)
    measure, rows = compiled(power, table, column="x", p=0.5)
    loop = measure._compiled._loop
    np.testing.assert_allclose(measure.set_params(p=3.0).pairwise(rows, rows), gaps**3)
    assert measure._compiled._loop is compiled(power, table * 2, column="x", p=2.0)[0]._compiled._loop is loop
    assert len(loop.signatures) == 1
    monkeypatch.setitem(globals(), "WEIGHT", 5.0)
    np.testing.assert_allclose(compiled(power, table, column="x", p=2.0)[0].pairwise(rows, rows), 5 * gaps**2)


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a POSIX signal.")
def test_ctrl_c_ends_a_compiled_endless_loop():
    script = """
import signal, numpy as np, simlab
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs start with it ignored.
def f(a, b):
    x = a[0]
    while x < 8:
        x *= 2
    return x
measure, rows = simlab.get_measure(f), np.ones((2, 1))
assert measure.accelerate(rows, 1e12)[1] == "is compiled with numba"
try:
    print(flush=True)
    measure.pairwise(-rows, rows)
except KeyboardInterrupt:
    raise SystemExit(130)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
        finally:
            process.kill()


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize(
    ("function", "offset"),
    [(lambda a, b: np.arccos(min(cosine(a, b), 1)), 100), (lambda a, b: 1 - cosine(np.float32(a), np.float32(b)), 0)],
)
def test_rounding_about_zero_is_no_fault(function, offset, rng):
    x = np.tile(rng.random((30, 3)) + offset, (2, 1))
    for cell in run_study(x, np.arange(60) % 2, measures=function, **QUICK).results.values():
        assert cell["lambda"].status == "ok"


def test_a_slow_function_is_timed_before_it_is_checked(cli, monkeypatch):
    monkeypatch.setattr(check, "SLOW_SECONDS", 0)
    Path("mine.py").write_text("def f(a, b): return a['age'] - b['age']")
    run = cli(STUDY, "mine.py:f")
    assert run.status == 2
    assert "ms a pair in plain Python" in run.out


def test_asymmetry_on_one_ordinary_record_is_refused():
    x = np.arange(400.0)[:, None]
    for odd in 150, 250, 333:
        with pytest.raises(InputError, match="not symmetric"):
            run_study(x, x[:, 0] > 200, measures=lambda a, b, odd=odd: abs(a[0] - b[0]) * (1 + (a[0] == odd)), **QUICK)


@pytest.mark.parametrize(("order", "hidden"), [("age, pressure", True), ("pressure, age", False)])
def test_a_nan_that_max_hides_is_cautioned_about(cli, order, hidden):
    Path("mine.py").write_text(f"def f(a, b): return max(abs(a[k] - b[k]) for k in {order.split(', ')})")
    run = cli(STUDY, "mine.py:f")
    assert run.status == 0
    assert ("max or min hides a NaN" in str(run.saved)) == hidden


def test_a_function_is_skipped_on_a_table_that_lacks_its_columns(cli, patients):
    patients.drop(columns="age").to_csv("ageless.csv", index=False)
    Path("mine.py").write_text("def f(a, b): return abs(a['age'] - b['age'])")
    both = cli(STUDY.replace("patients.csv", "patients.csv ageless.csv"), "mine.py:f")
    assert both.status == 0
    assert "It reads the column 'age'" in str(both.saved)
    alone = cli(STUDY.replace("patients.csv", "ageless.csv"), "mine.py:f")
    assert alone.status == 2
    assert "KeyError: 'age'" in alone.err
