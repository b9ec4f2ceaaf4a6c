"""The cache serves no old number, whatever a function depends on."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

STUDY = "--dataset t.csv --label y --measure mine.py:distance --rivals none --repeats 1 --k 1 --jobs 1"
CODE = """
import os, sqlite3
from pathlib import Path
import numpy as np
{head}

def distance(a, b):
    return abs(a["x"] - b["x"]) * ({weight} if a["twin"] == b["twin"] else 1)
"""
WAYS = {
    "a variable, at import": ('W = float(os.environ["WEIGHT"])', "W"),
    "a variable, in the call": ("", 'float(os.getenv("WEIGHT"))'),
    "a variable whose name is made": ('W = float(os.environ["weight".upper()])', "W"),
    "a file whose name is made": ('W = float(Path(f"w{1}.txt").read_text())', "W"),
    "a file that a variable names": ("", 'float(open(os.environ["WHERE"]).read())'),
    "a folder": ("", 'float(next(Path("model").iterdir()).read_text())'),
    "a database": ('W = sqlite3.connect("w" + ".db").execute("select * from w").fetchone()[0]', "W"),
}


@pytest.fixture
def set_weight(folder, rng, monkeypatch):
    twin = rng.permutation(120) // 2
    table = pd.DataFrame({"x": rng.random(120), "twin": twin + 0.5, "y": rng.integers(2, size=60)[twin]})
    table.to_csv("t.csv", index=False)
    Path("model").mkdir()
    monkeypatch.setenv("WHERE", "w1.txt")

    def change(weight):
        monkeypatch.setenv("WEIGHT", str(weight))
        for file in "w1.txt", "model/weights":
            Path(file).write_text(str(weight))
        with closing(sqlite3.connect("w.db")) as database:
            database.executescript(f"drop table if exists w; create table w as select {weight}")

    return change


@pytest.mark.parametrize("way", WAYS)
def test_a_change_beyond_the_source_is_measured_again(cli, set_weight, way):
    Path("mine.py").write_text(CODE.format(head=WAYS[way][0], weight=WAYS[way][1]))
    scores = []
    for weight in 1, 0.00001:
        set_weight(weight)
        scores.append(cli(STUDY, "--group", "none").saved["answers"]["T"]["ranking"][0]["mean"])
    assert scores[0] < 0.65 < 0.75 < scores[1]
    assert "with 0 left" in cli(STUDY, "--group", "none").out


def test_a_cache_that_cannot_be_written_does_not_stop_the_study(cli):
    study = "--dataset patients.csv --label outcome --measure gower euclidean --repeats 1"
    expected = cli(study, "--no-cache").saved["results"]
    Path("out/cache").write_text("A file is in the way.")
    for ran in cli(study), cli(study):  # Each study of one process says so, and once.
        assert (ran.status, ran.saved["results"], (ran.out + ran.err).count("goes on without")) == (0, expected, 1)
