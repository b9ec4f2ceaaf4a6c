"""Two processes give the scores of one."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

CODE = {
    "an open file": """
file = open("points.bin", "rb")

def point(record):
    file.seek(16 * int(record["place"]))
    return np.frombuffer(file.read(16))

def distance(a, b):
    return float(np.abs(point(a) - point(b)).sum())
""",
    "threads": """
import numba

@numba.njit(parallel=True)
def squares(gaps):
    return (gaps * gaps).sum()

def distance(a, b):
    return squares(np.asarray(a, float) - np.asarray(b, float))
""",
}


@pytest.mark.parametrize("uses", CODE)
def test_a_measure_that_a_fork_would_harm(spawn, root, rng, uses):
    labels, place = np.arange(80) % 2, rng.permutation(800)[:80]
    points = rng.normal(size=(800, 2))
    points[place] += labels[:, None]
    points.tofile("points.bin")
    pd.DataFrame({"place": place, "x": rng.normal(labels), "y": labels}).to_csv("t.csv", index=False)
    Path("mine.py").write_text("import numpy as np" + CODE[uses])
    found = []
    for jobs in 1, 2:
        flags = (
            f"--dataset t.csv --numeric place --measure mine.py:distance gower --repeats 2 --jobs {jobs} --out {jobs}"
        )
        process = spawn(root / "run.py", *flags.split(), "--n-train", 50, "--n-test", 20)
        said = process.communicate()[0]
        assert process.returncode == 0, said
        found.append(json.loads(next(Path(str(jobs)).glob("eval_*")).read_text())["results"])
    assert found[0] == found[1]
    assert found[1]["T_KNN_None"]["distance"]["metrics"]["accuracy"]["mean"] > 0.3
