"""Each side file's reading at two sizes, against pandas' read_csv in the same run: python benchmarks/side_files.py

A reading takes in the records, finds the roles and joins the ids. Each runs in a fresh process, which gives its CPU
time and the growth of its peak memory.
"""

import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from simlab import InputError
from simlab.data.side.reader import MOST_ROWS
from simlab.data.side.run import MOST_RESULTS, read_run
from simlab.experiment.planning.datasets import sources_of
from simlab.experiment.planning.study import make_study
from simlab.truths.truth import truth_named

SIZES = 100_000, 1_000_000
TWO_SETS = {"datasets": "records.csv", "against": "records.csv"}
SETTINGS = {
    "ratings of ids": {"datasets": "records.csv", "ratings": "side.csv"},
    "ratings of texts": {"ratings": "side.csv"},
    "triplets": {"datasets": "records.csv", "triplets": "side.csv"},
    "relevance": TWO_SETS | {"relevance": "side.csv"},
    "matches": TWO_SETS | {"matches": "side.csv"},
    "labels": {"datasets": "records.csv", "label_file": "side.csv", "group": "none", "time": "none"},
    "a matrix as the reference": {"datasets": "records.csv", "reference": "side.csv"},
    "a run": {},
}


def write(form, rows):
    """A matrix has as many cells as the other files have rows."""
    rng = np.random.default_rng(0)
    n = {"labels": rows, "a matrix as the reference": round(rows**0.5)}.get(form, rows // 10)
    ids = np.array([f"r{i}" for i in range(n)], object)
    pd.DataFrame(rng.random((n, 2)).round(4), ids, ["u", "v"]).to_csv("records.csv", index_label="id")
    a, b, c = ids[rng.integers(n, size=(3, rows))]
    numbers = rng.integers(5, size=rows)
    if form == "a run":
        table = pd.DataFrame({0: np.arange(rows) // 1000, 1: "Q0", 2: np.resize(ids, rows), 3: np.arange(rows) % 1000})
        table.assign(score=1000 - table[3], name="mine").to_csv("side.csv", sep=" ", header=False, index=False)
    elif form == "a matrix as the reference":
        places = rng.random(n)
        pd.DataFrame(abs(places[:, None] - places).round(4), ids, ids).to_csv("side.csv")
    else:
        columns = {
            "ratings of ids": {"a": a, "b": b, "rating": numbers},
            "ratings of texts": {"a": "the words of " + a, "b": "the words of " + b, "rating": numbers},
            "triplets": {"anchor": a, "closer": b, "farther": c},
            "relevance": {"query": a, "document": b, "grade": numbers},
            "matches": {"left": a, "right": b, "label": np.arange(rows) < n // 2},
            "labels": {"id": np.resize(rng.permutation(ids), rows), "label": numbers},
        }
        pd.DataFrame(columns[form]).to_csv("side.csv", index=False)


def read(form):
    if form == "a run":
        return read_run(Path("side.csv"))
    (source,) = sources_of(make_study(SETTINGS[form]))
    return truth_named(source.truth).read(source, lambda given=source: given.load())


def read_by_pandas(form):
    return pd.read_csv("side.csv", sep=" " if form == "a run" else ","), pd.read_csv("records.csv")


def refuse(form):
    try:
        read(form)
    except InputError as error:
        return str(error)
    raise AssertionError("The file was read.")


def measured(function, form):
    for name in "ratings", "relevance", "matches", "classes":  # Imports are no part of the reading.
        truth_named(name)
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts afresh.
    before, start = _peak(), time.process_time()
    function(form)
    return time.process_time() - start, _peak() - before


def _peak():
    """In MB, on Linux."""
    return next(int(it.split()[1]) for it in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in it) / 1e3


def afresh(function, form):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, function, form).result()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| file | seconds | time over read_csv's | MB | growth in time | growth in memory |\n" + "|---" * 6 + "|")
        for form in SETTINGS:
            found = []
            for rows in SIZES:
                write(form, rows)
                found.append(afresh(read, form))
            (small, little), (seconds, memory), peer = *found, afresh(read_by_pandas, form)[0]
            growth = f"{seconds / small:.1f} × | {memory / little:.1f} ×"
            print(f"| {form} | {seconds:.1f} | {seconds / peer:.0f} | {memory:,.0f} | {growth} |", flush=True)
        for form, line, most in (
            ("ratings of texts", b"ab,cd,1\n", MOST_ROWS),
            ("a run", b"q Q0 d 1 1 x\n", MOST_RESULTS),
        ):
            Path("side.csv").write_bytes(line * (most + 1))
            print(f"{form}: {most + 1:,} rows are refused in {afresh(refuse, form)[0]:.1f} s")
