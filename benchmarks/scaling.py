"""How time and memory grow with the sample, and how close the approximations come.

python benchmarks/scaling.py [--mnist FOLDER] [--only growth|approximations|full ...]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from simlab import run_study

DATASETS = {"MNIST": ("gradients", 1500, 250), "ADULT": ("target-manhattan", 3256, 1628)}


def watch(*flags, show=False):
    """The seconds that run.py takes, and the most gigabytes that it and its workers hold at once."""
    with tempfile.TemporaryDirectory() as out:
        words = [sys.executable, Path(__file__).parent.parent / "run.py", *map(str, flags), "--out", out]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([*words, "--log-level", "error"], stdout=None if show else subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e9


def growth(sources):
    print("| dataset, measure | size | time | memory |\n|---|---|---|---|")
    for name, (measure, n_train, n_test) in DATASETS.items():
        for times in 1, 2, 5, 10:
            sizes = "--n-train", times * n_train, "--n-test", times * n_test
            grid = "--transform", "all", "--algorithm", "all"
            seconds, memory = watch("--dataset", sources[name], "--measure", measure, "--repeats", 1, *sizes, *grid)
            print(f"| {name}, {measure} | {times}× | {seconds:.0f} s | {memory:.1f} GB |", flush=True)


def approximations(sources):
    """At 5,000 records and 0.3 GB there are about as many landmarks as at full size and the default budget."""
    print("| cell | exact | approximate | mean gap of a repeat |\n|---|---|---|---|")
    for name, measure in ("MNIST", "aligned-profiles"), ("ADULT", "target-manhattan"):
        settings = {
            "measures": measure,
            "n_train": 5000,
            "n_test": 5000,
            "repeats": 2,
            "algorithms": ["knn", "kmedoids"],
        }
        exact, rough = (
            run_study(sources[name], memory=memory, transforms=["none", "pcoa", "isomap"], **settings).results
            for memory in (4, 0.3)
        )
        for key, cells in rough.items():
            if cells[measure].approximations:
                a, b = (
                    np.array(cell.metrics[cell.main_metric].values) for cell in (exact[key][measure], cells[measure])
                )
                print(f"| {key} | {a.mean():.3f} | {b.mean():.3f} | {np.abs(a - b).mean():.3f} |", flush=True)


def full(sources):
    seconds, memory = watch("--preset", "full", "--dataset", *sources.values(), "--memory", 3, show=True)
    print(f"--preset full, with the budget of a 6 GB machine: {seconds / 60:.1f} min, {memory:.1f} GB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (growth, approximations, full)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mnist", default="mnist-full", help="a folder with all of MNIST (default: download it)")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    flags = parser.parse_args()
    for name in flags.only:
        parts[name]({"MNIST": flags.mnist, "ADULT": "adult"})
        print()
