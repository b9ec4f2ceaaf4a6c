"""How often does a study of 300 real rows find a true gap? calibration.py runs this as its row real-tables.

Categories are one-hot, columns are scaled over the whole table, and k is 5. Standardised Euclidean meets five rivals.
A true gap is the mean over all the samples of a table.
"""

from functools import cache
from multiprocessing import Pool
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from simlab import Norm, load_data, run_study

TABLES = "segment", "chess", "splice", "yeast", "contraceptive", "car"
ROWS, LEAST_GAP = 300, 0.015


class View(Norm):
    """The L^p distance on one row of a record, which holds its columns in several forms."""

    def __init__(self, form, p):
        self.form, self.p = form, p

    def encode(self, records):
        return np.asarray(records, dtype=float)[:, self.form]


RIVALS = {
    "manhattan": View(0, 1),
    "cosine": View(1, 2),
    "range-manhattan": View(2, 1),
    "range-euclidean": View(2, 2),
    "roots": View(3, 1),
}


@cache
def forms(table):
    """Each record standardised; that at length 1; scaled by range; and as the signed roots of the first."""
    records, labels = load_data(f"uci:{table}")
    values = pd.get_dummies(records).to_numpy(float)
    values = values[:, np.ptp(values, axis=0) > 0]
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    unit, ranged = standard / np.linalg.norm(standard, axis=1, keepdims=True), values / np.ptp(values, axis=0)
    return np.stack([standard, unit, ranged, np.sign(standard) * np.abs(standard) ** 0.5], axis=1), labels


def study(table, seed, passes):
    """For each rival: the gap in accuracy, and the sign of the verdict in accuracy and in the Brier score."""
    records, labels = forms(table)
    rows = np.random.default_rng(seed).choice(len(labels), ROWS, replace=False)
    settings = {"transforms": "none", "algorithms": "knn", "k": 5, "seed": seed, "jobs": 1, "log_level": "error"}
    with threadpool_limits(1), patch("simlab.evaluation.steps.diagnose", lambda *_: None):
        measures = {"measures": {"euclidean": View(0, 2)}, "rivals": RIVALS, "baseline": "manhattan"}
        results = run_study(records[rows], labels[rows], score="accuracy", repeats=passes, **measures, **settings)
    answer, sign = results.answers["DATA"], {"better": 1, "worse": -1, "inconclusive": 0}
    both = zip(answer.verdicts, answer.brier.verdicts, strict=True)
    return [(table, a.rival, a.difference, sign[a.verdict], sign[b.verdict]) for a, b in both]


def real_tables(samples, seed, passes):
    with Pool() as pool:
        studies = pool.starmap(study, [(table, seed + i, passes) for table in TABLES for i in range(samples)])
    found = pd.DataFrame([row for rows in studies for row in rows], columns=["table", "rival", "gap", "acc", "brier"])
    found["true"] = found.groupby(["table", "rival"])["gap"].transform("mean")
    found = found[found["true"].abs() > LEAST_GAP]
    signs = found[["acc", "brier"]].mul(np.sign(found["true"]), axis=0)
    found = found.assign(found=signs["acc"] > 0, by_brier=signs["brier"] > 0, wrong=signs["acc"] < 0)
    gaps = found.groupby(["table", "rival"])[["true", "found", "by_brier", "wrong"]].mean()
    print(f"\n{gaps.round(3).to_string()}\n\n{len(gaps)} true gaps, {samples} samples each:", end=" ")
    print(
        "found in {:.1%}, by the Brier sentence in {:.1%}, with the wrong sign in {:.2%}".format(*gaps.mean().iloc[1:])
    )
