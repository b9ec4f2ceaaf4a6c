"""What a study of one small table takes, as a whole process, beyond importing scikit-learn, pandas and numba.

    python benchmarks/startup.py

The commands take turns, and each time is the best of seven. numba's kernels are on disk after the first turn.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUN = Path(__file__).parent.parent / "run.py"
KNN, GRID = "--transform none --algorithm knn", "--transform all --algorithm all"


def seconds(*words):
    start = time.perf_counter()
    subprocess.run([sys.executable, *words], capture_output=True, check=True)
    return time.perf_counter() - start


def study(flags, out):
    return seconds(RUN, "--dataset", "uci:wine", *flags.split(), "--out", out)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as kept:
        rows = {
            "the imports": lambda: seconds("-c", "import sklearn, pandas, numba"),
            "--help": lambda: seconds(RUN, "--help"),
            "the whole grid, from the cache": lambda: study(GRID, kept),
            "k-NN, two measures": lambda: study(f"{KNN} --measure gower euclidean", tempfile.mkdtemp(dir=kept)),
            "k-NN, the default measures": lambda: study(KNN, tempfile.mkdtemp(dir=kept)),
            "the whole grid": lambda: study(GRID, tempfile.mkdtemp(dir=kept)),
        }
        turns = [[each() for each in rows.values()] for _ in range(7)]
    best = list(map(min, zip(*turns, strict=True)))
    for name, each in zip(rows, best, strict=True):
        print(f"| {name} | {each:.2f} s | {each - best[0]:+.2f} s |")
