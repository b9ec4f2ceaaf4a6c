"""Users' code that is edited, ends the process, or travels to another."""

import importlib
import subprocess
import sys

import pytest

from simlab import InputError, run_study

QUICK = {"transforms": "none", "algorithms": "knn", "repeats": 1, "rivals": "none"}


@pytest.mark.parametrize(
    ("head", "file", "form"),
    [
        (
            "import pathlib\nW = int((pathlib.Path(__file__).parent / 'd' / 'w').read_text())\nw = lambda: W",
            "d/w",
            "{}",
        ),
        ("def w():\n    import lazily\n    return lazily.W", "lazily.py", "W = {}"),
        ("import earlier\nw = lambda: earlier.W", "earlier.py", "W = {}"),
    ],
)
def test_a_second_study_sees_every_edit(folder, monkeypatch, rng, head, file, form):
    X = rng.normal(size=(80, 2))
    (folder / "d").mkdir()
    (folder / "mine.py").write_text(f"{head}\ndef f(a, b): return abs(a[w()] - b[w()])\n")
    (folder / file).write_text(form.format(0))
    monkeypatch.syspath_prepend(folder)
    if file == "earlier.py":
        importlib.import_module("earlier")
    before = run_study(X, X[:, 1] > 0, measures="mine.py:f", **QUICK).answers["DATA"].ranking[0].mean
    (folder / file).write_text(form.format(1))
    assert before < 0.7 < 0.9 < run_study(X, X[:, 1] > 0, measures="mine.py:f", **QUICK).answers["DATA"].ranking[0].mean


@pytest.mark.parametrize("body", ["sys.exit()", "os._exit(0)", "ctypes.string_at(0)"])
def test_a_function_that_ends_the_process_is_named(folder, root, body):
    (folder / "mine.py").write_text(f"import ctypes, os, sys\ndef leaves(a, b): {body}\n")
    flags = ["--dataset", "patients.csv", "--label", "outcome", "--measure", "mine.py:leaves"]
    done = subprocess.run([sys.executable, root / "run.py", *flags], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "The measure leaves" in done.stderr


def test_a_model_with_a_scripts_function_loads_in_another_process(folder):
    saves = "def d(a, b): return abs(a - b).sum()\n"
    saves += "pickle.dump(simlab.KNN(k=1, metric=d).fit([[0], [1], [9]], [0, 0, 1]), open('m', 'wb'))"
    for code in saves, "assert pickle.load(open('m', 'rb')).predict([[8]]) == 1":
        assert subprocess.run([sys.executable, "-c", f"import pickle, simlab\n{code}"], check=False).returncode == 0


def test_a_hint_names_only_what_works(rng):
    X = rng.normal(size=(40, 2))
    with pytest.raises(InputError, match="Try: ") as raised:
        run_study(X, X[:, 0], score="mae", measures="log-odds")
    assert "log-odds" not in str(raised.value).partition("Try: ")[2]
    with pytest.raises(InputError, match="use jaccard on bits"):
        run_study(X, X[:, 0] > 0, measures="tanimoto")
