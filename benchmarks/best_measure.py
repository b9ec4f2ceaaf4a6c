"""`auto` and `forest` beside tuned Gower, scikit-learn's default random forest and an RBF SVM, on the same splits.

    python benchmarks/best_measure.py [--only tables cost adult mnist shuffled] [--dataset uci:sonar ...]

The measures' scores are those of a study with `--tune --score accuracy`. The two classifiers get its folds, with
numbers standardised and categories one-hot.
"""

import argparse
import resource
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from simlab import Tuned, get_measure, run_study
from simlab.data.source import Source
from simlab.data.suites import members
from simlab.experiment.planning.plan import make_plan
from simlab.experiment.planning.study import make_study
from simlab.truths.classes import Classes

SETTINGS = {"tune": True, "score": "accuracy", "transforms": "none", "algorithms": "knn", "repeats": 1}


def points(known, *others):
    coder = get_measure("euclidean").fit(known)
    return [np.asarray(coder.encode(records)) for records in (known, *others)]


def classifiers(source):
    """Their accuracy over the folds that a study draws."""
    data = source.load()
    plan = make_plan(make_study(SETTINGS | {"measures": "gower"}), source, Classes(data))
    right = {"random forest": [], "svm": []}
    for fold in plan.design.answer_resampling.repeats[0]:
        known, new = points(data.take(fold.train), data.take(fold.test))
        for model, found in zip((RandomForestClassifier(random_state=0), SVC()), right.values(), strict=True):
            found.extend(model.fit(known, data.labels[fold.train]).predict(new) == data.labels[fold.test])
    return {name: np.mean(found) for name, found in right.items()}


def tables(locations):
    rows = {}
    for location in locations:
        (answer,) = run_study(
            location, measures=["gower", "forest", "auto"], log_level="error", **SETTINGS
        ).answers.values()
        rows[location] = dict(sorted((it.measure, it.mean) for it in answer.ranking)) | classifiers(Source(location))
        print(f"{location:18}", *(f"{name} {value:.3f} " for name, value in rows[location].items()), flush=True)
    table = pd.DataFrame(rows).T
    means = {"first, third…": table[::2].mean(), "second, fourth…": table[1::2].mean(), "all": table.mean()}
    print(pd.DataFrame(means).T.round(4))


def cost(locations):
    """The time of fitting `auto` on 1,000 rows, over a random forest's. They take turns, and each is the best of 3."""

    def seconds(model, *given):
        start = np.array([time.perf_counter(), time.process_time()])
        model.fit(*given)
        return [time.perf_counter(), time.process_time()] - start

    for data in (Source(location).load() for location in locations):
        if len(rows := np.random.default_rng(0).permutation(len(data))[:1000]) == 1000:
            records, labels = data.take(rows), data.labels[rows]
            fits = [(get_measure("auto"), records, labels), (RandomForestClassifier(), *points(records), labels)]
            ours, theirs = np.min([[seconds(*each) for each in fits] for _ in range(3)], axis=0)
            clock, processor = ours / theirs
            print(f"{data.name:18} auto {ours[0]:.2f} s: {clock:.1f}×, and {processor:.1f}× in processor time")


def shuffled(_):
    data = Source("uci:vehicle").load()
    labels = np.random.default_rng(0).permutation(data.labels)
    print(run_study(data.records, labels, measures=["auto", "gower"], **SETTINGS).summary())


def against(location, rival, n_test):
    """On all of a bundled dataset but some records, which are scored."""
    data = Source(location).load()
    test, train = np.split(np.random.default_rng(0).permutation(len(data)), [n_test])
    for name in rival, "auto":
        model = Tuned(name).fit(data.take(train), data.labels[train])
        accuracy = model.score(data.take(test), data.labels[test])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        chosen = getattr(model.measure_, "chosen_", "")
        print(
            f"{location}, {len(train):,} records: {name} {chosen} k={model.k_} {accuracy:.4f}, {peak:.1f} GB",
            flush=True,
        )


if __name__ == "__main__":
    parts = {
        "tables": tables,
        "cost": cost,
        "adult": lambda _: against("adult", "log-odds", 4000),
        "mnist": lambda _: against("mnist", "gradients", 2000),
        "shuffled": shuffled,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--dataset", nargs="+", default=["uci"], help="fewer tables, for a quick look")
    flags = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in flags.only:
        parts[part]([each for given in flags.dataset for each in members(given) or [given]])
