"""How often is a decoy suggested, how many of the columns that matter are found, and what does that cost?

    python benchmarks/suggestions.py [--studies N] [--seed FIRST]

A study has up to 300 records of a bundled table. Its measure leaves out half of the columns, and ten shuffled columns
are added. A column matters if adding it raises the accuracy on held-out records by more than 0.03, at the best
of three weights. One split of a small table puts many there by luck, so the mean of several is given too.
"""

import argparse
import subprocess
import sys
import time
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from simlab import load_data, run_study

TABLES = "cleveland", "glass", "ecoli", "wine", "yeast", "vehicle", "contraceptive", "german-credit", "segment"
TABLES += "hepatitis", "autos", "wisconsin"
SPLITS = 8
QUICK = {"rivals": "none", "repeats": 1, "jobs": 1, "log_level": "error", "time": "none"}
ROOT = Path(__file__).parent.parent
EXAMPLE = "--dataset examples/patients.csv --label outcome --measure examples/patients.py:distance --no-cache"
WITHOUT = "from simlab.experiment.planning.examining import Examination; Examination.of = lambda *_: None"


def apart(column):
    if not pd.api.types.is_numeric_dtype(column):
        codes = pd.factorize(column)[0]
        return 1.0 * (codes[:, None] != codes)
    values = column.fillna(column.mean()).to_numpy(float)
    return np.abs(values[:, None] - values) / (values.std() or 1)


def drawn(name, rng, rows):
    table, labels = load_data(f"uci:{name}")
    order = rng.permutation(len(table))[:rows]
    return table.iloc[order].reset_index(drop=True), labels[order]


def suggested(table, labels, matrix, **settings):
    with threadpool_limits(1):
        results = run_study(table, labels, measures={"mine": matrix}, **QUICK, **settings)
    return {each.column for each in results.answers["DATA"].suggestions}


def on_a_table(name, seed):
    """Whether a decoy was suggested. Then, by one split and by many, the columns that matter and those found."""
    table, labels = drawn(name, rng := np.random.default_rng(seed), 700)
    used, missing = np.array_split(rng.permutation(table.columns), 2)
    matrix, n = sum(apart(table[each]) for each in used), min(300, 2 * len(table) // 3)
    orders = [np.arange(len(table)), *(rng.permutation(len(table)) for _ in range(SPLITS - 1))]

    def accuracies(distances):
        knn = KNeighborsClassifier(metric="precomputed")
        splits = (np.split(order, [n]) for order in orders)
        return [knn.fit(distances[a][:, a], labels[a]).score(distances[b][:, a], labels[b]) for a, b in splits]

    def gains(added):
        unit = matrix.std() / (added.std() or 1)
        return np.array([accuracies(matrix + share * unit * added) for share in (0.25, 0.5, 1)]) - before

    before = accuracies(matrix)
    by_column = {each: gains(apart(table[each])) for each in missing}
    by_one = {each for each, it in by_column.items() if it[:, 0].max() > 0.03}
    by_many = {each for each, it in by_column.items() if it.mean(axis=1).max() > 0.03}
    decoys = {f"decoy {i}": table[rng.choice(table.columns)].sample(n, random_state=rng).array for i in range(10)}
    found = suggested(table[:n].assign(**decoys), labels[:n], matrix[:n, :n], score="accuracy")
    return bool(found & decoys.keys()), len(by_one), len(found & by_one), len(by_many), len(found & by_many)


def on_noise(truth, signal, columns, seed):
    """The measure has `columns` of 12. Only those have any signal, so any other is a decoy."""
    rng = np.random.default_rng(seed)
    table, target = pd.DataFrame(rng.normal(size=(200, 12))).add_prefix("x"), rng.normal(size=200)
    table.iloc[:, :columns] += signal * target[:, None]
    matrix = sum(apart(table[each]) for each in table.columns[:columns])
    if truth == "a reference":
        table, true = table[:40], pd.DataFrame(np.abs(target[:40, None] - target[:40]))
        settings = {"reference": true, "measures": {"mine": matrix[:40, :40]}, "rivals": "none", "log_level": "error"}
        found = {each.column for each in run_study(table, **settings).answers["DATA"].suggestions}
    else:
        found = suggested(table, *((target > 0, matrix) if truth == "classes" else (target, matrix)), **SCORES[truth])
    return bool(found - set(table.columns[:columns]))


SCORES = {"classes": {}, "a quantity": {"score": "mae"}}


def seconds(prelude):
    code = f"from simlab import run; import simlab.experiment.running.driver; {prelude}; run.main()"
    with TemporaryDirectory() as out:
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-c", code, *EXAMPLE.split(), "--out", out], cwd=ROOT, check=True, capture_output=True
        )
        return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "--studies", type=int, default=16, help="studies a table; a row of noise takes 12 times as many"
    )
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    with Pool() as pool:
        jobs = [(name, asked.seed + i) for name in TABLES for i in range(asked.studies)]
        decoys, *counts = np.sum(pool.starmap(on_a_table, jobs), axis=0)
        print(f"{len(jobs)} studies: a decoy in {decoys / len(jobs):.1%}")
        for how, (matter, found) in {"one split": counts[:2], f"the mean of {SPLITS} splits": counts[2:]}.items():
            print(f"By {how}, {matter} columns matter, and {found} were found ({found / matter:.0%})")
        for design in ((truth, *it) for truth in (*SCORES, "a reference") for it in [(0, 3), (0, 1), (0.5, 1)]):
            share = np.mean(pool.starmap(on_noise, [(*design, asked.seed + i) for i in range(len(jobs))]))
            print("{}, signal {}, a measure of {} columns:".format(*design), f"a decoy in {share:.1%}", flush=True)
    having, lacking = np.median([(seconds("pass"), seconds(WITHOUT)) for _ in range(7)], axis=0)
    print(f"The first example takes {having:.2f} s, and {lacking:.2f} s without: {having / lacking - 1:.1%} more")


if __name__ == "__main__":
    main()
