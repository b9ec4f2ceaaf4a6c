"""How long a person waits between editing a measure and reading the answer, and for the report.

    python benchmarks/first_minute.py [--before FOLDER]

The unit is the time of importing scikit-learn, pandas and matplotlib, in the same run. Each time is a whole process,
and the best of three. `--before` names a folder that holds another checkout as simlab/, whose default report is
then timed too.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
UNIT = "import sklearn.neighbors, sklearn.manifold, pandas, matplotlib.pyplot"
EXAMPLE = ["--dataset", ROOT / "examples/patients.csv", "--label", "outcome", "--measure", "mine.py:distance"]


def timed(*words, **environment):
    """The seconds until the answer's last line, if it prints one, and until the end."""
    start, answer = time.perf_counter(), None
    with subprocess.Popen(
        [sys.executable, *words], stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as it:
        for line in it.stdout:
            answer = time.perf_counter() - start if " ranks " in line else answer
    assert it.returncode == 0
    return answer, time.perf_counter() - start


def turn():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        mine = Path(shutil.copy(ROOT / "examples/patients.py", "mine.py"))
        found = {"the unit": timed("-c", UNIT)[1]}
        cold = timed(ROOT / "run.py", *EXAMPLE, "--out", "cold", NUMBA_CACHE_DIR=f"{folder}/kernels")
        found["until the answer"], found["to the end"] = timed(ROOT / "run.py", *EXAMPLE)
        found["until the answer, compiling every kernel"], found["to the end, compiling every kernel"] = cold
        found["its report"] = timed(ROOT / "run_analysis.py")[1]
        size = Path("out/report.html").stat().st_size
        mine.write_text(mine.read_text().replace("/ 10", "/ 12"))
        found["until the answer, after an edit"], found["to the end, after an edit"] = timed(ROOT / "run.py", *EXAMPLE)
        os.chdir(ROOT)
    return found, size


def default_report(root):
    with tempfile.TemporaryDirectory() as out:
        timed(root / "run.py", "--out", out, PYTHONPATH=str(root.parent))
        return timed(root / "run_analysis.py", "--out", out, PYTHONPATH=str(root.parent))[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path)
    parser.add_argument("--turns", type=int, default=3)
    flags = parser.parse_args()
    turns, sizes = zip(*(turn() for _ in range(flags.turns)), strict=True)
    best = {name: min(each[name] for each in turns) for name in turns[0]}
    for name, seconds in best.items():
        print(f"| {name} | {seconds:.1f} s | {seconds / best['the unit']:.1f} |")
    print(f"The report is {sizes[0] / 1e6:.2f} MB.")
    if flags.before:
        ours, theirs = default_report(ROOT), default_report(flags.before.absolute() / "simlab")
        print(f"The default study's report takes {ours:.1f} s, and took {theirs:.1f} s: {ours / theirs:.2f} of it.")
