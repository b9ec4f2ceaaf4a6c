"""What does fitting a function's weights gain on held-out records?

    python benchmarks/fitting.py [--seeds N]

The function is a capped Manhattan distance on up to 14 standardised columns of up to 450 records of a bundled table.
Its weights start equal, or lognormal. Each study is one pass of 4-fold cross-validation, with k = 5.
"""

import argparse
from functools import partial
from multiprocessing import Pool

import numpy as np
import pandas as pd
from suggestions import QUICK, TABLES, drawn
from threadpoolctl import threadpool_limits

from simlab import run_study

MOST = 14


def capped(a, b, w0=1.0, w1=1.0, w2=1.0, w3=1.0, w4=1.0, w5=1.0, w6=1.0, w7=1.0, w8=1.0, w9=1.0, w10=1.0, w11=1.0, w12=1.0, w13=1.0):  # fmt: skip # noqa: E501
    weights, total = (w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11, w12, w13), 0.0
    for column in range(len(a)):
        total += weights[column] * min(abs(a[column] - b[column]), 2.0)
    return total


def as_numbers(table):
    """Two categories are further apart than the cap."""
    columns = {}
    for name, cells in table.items():
        if pd.api.types.is_numeric_dtype(cells):
            columns[name] = ((cells - cells.mean()) / cells.std()).fillna(0)
        else:
            columns[name] = 2.0 * pd.factorize(cells)[0]
    return pd.DataFrame(columns).loc[:, lambda it: it.nunique() > 1]


def gain(name, start, seed):
    table, labels = drawn(name, rng := np.random.default_rng(seed), 450)
    table = as_numbers(table).sample(frac=1, axis=1, random_state=rng).iloc[:, :MOST]
    weights = np.exp(rng.normal(size=MOST) * (start == "lognormal"))
    capped.__defaults__ = tuple(weights.tolist())
    fitted = partial(capped, **{f"w{column}": "fit" for column in range(table.shape[1])})
    with threadpool_limits(1):
        measures = {"mine": capped, "fitted": fitted}
        results = run_study(
            table.to_numpy(), labels, measures=measures, scale="none", score="accuracy", k=5, seed=seed, **QUICK
        )
    answer, (kept, sets) = results.answers["DATA"], results.procedures["DATA"].measures["fitted"].search.kept_starts
    return name, start, answer.standing("fitted").mean - answer.standing("mine").mean, kept / sets


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=4)
    jobs = [
        (name, start, seed)
        for name in TABLES
        for start in ("equal", "lognormal")
        for seed in range(parser.parse_args().seeds)
    ]
    with Pool() as pool:
        found = pd.DataFrame(pool.starmap(gain, jobs, 1), columns=["table", "start", "gain", "kept"])
    print(found.pivot_table("gain", "table", "start").round(3).to_string())
    print(found.groupby("start").agg(gain=("gain", "mean"), error=("gain", "sem"), kept=("kept", "mean")).round(4))


if __name__ == "__main__":
    main()
