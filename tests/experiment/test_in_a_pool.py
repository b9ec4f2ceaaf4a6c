"""A study may itself run in a worker of the user's pool."""

import subprocess
import sys

PROGRAM = """
import multiprocessing, numpy as np, simlab

def l1(a, b):
    return np.abs(a - b).sum()

def score(jobs):
    results = simlab.run_study("uci:iris", measures=[l1], rivals="none", algorithms="knn", repeats=1, jobs=jobs)
    return results.answers["IRIS"].ranking[0].mean

if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        assert pool.map(score, [1, 2]) == [score(1)] * 2
"""


def test_a_study_in_a_pool_gives_the_score_that_it_gives_outside(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    done = subprocess.run([sys.executable, "program.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
