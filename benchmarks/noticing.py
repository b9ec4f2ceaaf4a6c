"""How often is a table of independent records regrouped, put in time, cut or stopped? And which bundled tables are?

    python benchmarks/noticing.py [--tables N] [--seed FIRST]

Each simulated table has measurements, categories, dates, text and ids, in a mix and a size of its own. Any of them
may predict the label, and the rows may be sorted by any of them.
"""

import argparse
import time
from collections import Counter
from multiprocessing import Pool

import numpy as np
import pandas as pd

from simlab import InputError, run_study
from simlab.api.inputs import prepared
from simlab.data.suites import members
from simlab.experiment.planning.datasets import truth_of
from simlab.experiment.planning.plan import make_plan

WORDS = ["late", "early", "broken", "fine", "again", "never", "order", "refund", "parcel", "thanks", "call", "help"]


def table(rng):
    """The table, and its study's settings."""
    n, strength = int(rng.choice([60, 100, 200, 400, 1000, 2500])), rng.uniform(0, 1.5)
    model, share = rng.integers(min(40, n // 5), size=n), rng.choice([0, 0.5])
    latent = share**0.5 * rng.normal(size=40)[model] + (1 - share) ** 0.5 * rng.normal(size=n)

    def measurement(weight=None):
        return (strength * rng.random() if weight is None else weight) * latent + rng.normal(size=n)

    def category(levels):
        ranks = pd.Series(measurement(rng.choice([0, strength]))).rank(pct=True).to_numpy()
        return rng.permutation(levels)[np.minimum((ranks * levels).astype(int), levels - 1)]

    days = rng.integers(rng.choice([30, 365, 3000]), size=n) if rng.random() < 0.7 else rng.permutation(n)
    date, age = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"), 50 + 12 * measurement()
    optional = {
        "age": age.round(),
        "born": (pd.Timestamp("2024-01-01") - pd.to_timedelta((365.25 * age).round(), "D")).strftime("%Y-%m-%d"),
        "visits": rng.poisson(np.exp(0.3 * measurement())),
        "income": np.exp(10 + 0.4 * measurement()).round(-2),
        "smoker": np.array(["no", "yes"])[category(2)],
        "job": np.char.add("job", category(6).astype(str)),
        "city": np.char.add("city", category(min(40, n // 5)).astype(str)),
        "model": np.char.add("model", model.astype(str)),
        "rating": np.clip(3 + measurement(), 1, 5).round(),
        "claims": np.where(measurement() > 1, rng.lognormal(5, size=n), 0).round(),
        "store_id": rng.integers(25, size=n),
        "year": rng.integers(1990, 2020, size=n),
        "date": date.strftime("%Y-%m-%d"),
        "month": date.month,
        "comment": [" ".join(rng.choice(WORDS, 6)) for _ in range(n)],
        "patient_id": np.char.add("P", rng.permutation(10 * n)[:n].astype(str)),
        "sample": [f"S{rng.integers(20)}-{i}" for i in range(n)],
    }
    found = pd.DataFrame({f"x{i}": measurement().round(rng.integers(1, 4)) for i in range(rng.integers(2, 9))})
    found = found.assign(**{name: column for name, column in optional.items() if rng.random() < 0.6})
    classes = rng.choice([0, 2, 2, 3, 5])
    cuts = np.sort(rng.uniform(-1, 1, size=classes - 1)) + 0.3 * np.arange(classes - 1) if classes else None
    found["label"] = np.digitize(latent, cuts - cuts.mean() / 2) if classes else latent.round(2)
    if rng.random() < 0.6:
        found = found.sort_values(rng.choice(["label", "label", *found.columns]), ascending=rng.random() < 0.7)
    if rng.random() < 0.6:
        found.insert(0, "id", rng.permutation(n) if rng.random() < 0.3 else np.arange(n))
    return found.reset_index(drop=True), {} if classes else {"score": "mae"}


def outcome(seed):
    records, settings = table(np.random.default_rng(seed))
    study, (source,) = prepared(records, None, settings | {"measures": "gower", "log_level": "error"})
    try:
        plan = make_plan(study, source, truth_of(source, study))
    except InputError:
        return "stopped"
    if plan.withheld:
        return "no verdicts"
    if (data := plan.data).times is not None:
        return "put in time"
    if data.grouped_by or data.found_groups:
        return "regrouped"
    return "lost a column" if data.leaks else "left alone"


def bundled():
    """Each table whose score moves, beside the score with nothing noticed."""
    settings = {"measures": "gower", "jobs": 1, "log_level": "error"}
    for name in members("uci"):
        ours, plain = (run_study(name, **settings, **more) for more in ({}, {"group": "none", "time": "none"}))
        (now,), (before,) = ([it.ranking[0].mean for it in each.answers.values()] for each in (ours, plain))
        if now != before:
            (facts,) = ours.datasets.values()
            print(f"{name}: gower {before:.3f} becomes {now:.3f}. {facts.notes[-1]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tables", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="the first table's seed")
    asked, start = parser.parse_args(), time.perf_counter()
    with Pool() as pool:
        counts = Counter(pool.map(outcome, range(asked.seed, asked.seed + asked.tables)))
    print("; ".join(f"{what}: {n / asked.tables:.2%}" for what, n in counts.most_common()))
    print(f"That took {time.perf_counter() - start:.0f} s.")
    bundled()
