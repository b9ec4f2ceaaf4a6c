"""How well pairs are joined into entities, by simlab's rule and by following every chain.

    python benchmarks/entities.py FOLDER fake_1000.csv

FOLDER is as for matching.py. The pairs are those within auto's threshold, and F1 is over all the pairs within an
entity. Then one false pair at a time is added between two entities of four records or more, as the nearest of all.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matching import ONE_TABLE, one_table
from sklearn.metrics import pair_confusion_matrix

import simlab
from simlab.data.pairs import entities_of
from simlab.similarities.links import clustered

TRIALS, LARGE = 200, 4


def f1(truth, found):
    (_, false), (missed, right) = pair_confusion_matrix(truth, found)
    return 2 * right / (2 * right + false + missed)


def pairs_of(table):
    best = simlab.run_study(table, matches="entity", measures="auto", log_level="error").best()
    near = best.nearest(k=100).query("distance <= @best.threshold")
    pairs, once = np.unique(np.sort(near[["id", "neighbour"]].to_numpy(int)), axis=0, return_index=True)
    return *pairs.T, near["distance"].to_numpy()[once]


def chained(n, first, second, distances, entities):
    """How often one false pair puts most of two large entities together."""
    rng, large, times = np.random.default_rng(0), np.flatnonzero(np.bincount(entities) >= LARGE), 0
    for _ in range(TRIALS if len(large) > 1 else 0):
        both = [np.flatnonzero(entities == each) for each in rng.choice(large, 2, replace=False)]
        a, b = map(rng.choice, both)
        found = clustered(n, np.r_[first, a], np.r_[second, b], np.r_[distances, -np.inf])
        times += len({np.bincount(found[rows]).argmax() for rows in both}) == 1
    return f"{times} of {TRIALS}" if len(large) > 1 else "no large entities"


if __name__ == "__main__":
    tables = {name: one_table(Path(sys.argv[1]), name) for name in ONE_TABLE}
    tables["fake_1000"] = pd.read_csv(sys.argv[2], dtype=str).rename(columns={"cluster": "entity"})
    for name, table in tables.items():
        n, truth = len(table), pd.factorize(table["entity"])[0]
        first, second, distances = pairs_of(table.drop(columns="unique_id", errors="ignore"))
        ours, chains = clustered(n, first, second, distances), entities_of(n, first, second)
        times = chained(n, first, second, distances, ours)
        print(f"| {name} | {f1(truth, chains):.3f} | {f1(truth, ours):.3f} | {times} |", flush=True)
