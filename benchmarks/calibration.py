"""How often does a study name a winner among equally good measures, and how often does it find a real one?

    python benchmarks/calibration.py [--only ROW ...] [--studies N] [--seed FIRST] [--passes N] [--independent]

Each study is a fresh table, run through `run_study`. The table has a block of columns for each measure, and a
measure reads its own block alone. The blocks are drawn alike unless a row says otherwise, so any winner is false.
The row real-tables draws its samples from the bundled tables instead.
"""

import argparse
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from real_tables import real_tables
from scipy import stats
from scipy.signal import lfilter
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from simlab import Norm, run_study
from simlab.data.source import Source
from simlab.experiment.results.overall import judge
from simlab.similarities.fit import Fit


class Block(Norm):
    """Euclidean distance on one of so many equal blocks of columns."""

    def __init__(self, block=0, of=2):
        self.block, self.of = block, of

    def encode(self, records):
        records = records.filter(regex="^x") if isinstance(records, pd.DataFrame) else records
        return np.asarray(records, dtype=float).reshape(len(records), self.of, -1)[:, self.block]


class Mismatches(Block):
    p = 0


class Weighted(Block):
    """It weights each column by the gap between the classes' means in the training records."""

    uses_labels = True

    def fit(self, records, labels=None):
        points, first = super().encode(records), labels == labels[0]
        self.weights_ = np.abs(points[first].mean(axis=0) - points[~first].mean(axis=0))
        return self

    def encode(self, records):
        return super().encode(records) * self.weights_


class Scaled(Block):
    """The weight of its first column is fitted, from a bad guess."""

    def __init__(self, block=0, of=2, weight=5.0):
        super().__init__(block, of)
        self.weight, self.grid_to_tune = weight, {"weight": Fit([5.0])}

    def encode(self, records):
        return super().encode(records) * [self.weight, 1, 1]


def gaussian(rng, rows=200, signal=1.0, gap=0.0, blocks=2, share=0.5):
    """Two classes, `signal` apart in each of a block's three columns. Later blocks lose the share `gap` of that."""
    labels = (rng.random(rows) < share).astype(int)
    signals = np.repeat([signal] + [signal * (1 - gap)] * (blocks - 1), 3)
    return rng.normal(size=(rows, 3 * blocks)) + np.outer(labels, signals), labels


def categorical(rng):
    records, labels = gaussian(rng, blocks=4)
    return np.digitize(records, [0, 1]), labels


def many_classes(rng):
    labels, centres = rng.integers(10, size=200), np.random.default_rng(0).normal(scale=1.5, size=(10, 3))
    return rng.normal(size=(200, 6)) + np.tile(centres, 2)[labels], labels


def copies(rng, subjects=50, each=4, noise=0.0):
    records, labels = (np.repeat(part, each, axis=0) for part in gaussian(rng, subjects))
    return records + rng.normal(scale=noise, size=records.shape), labels


def uneven_groups(rng):
    """Forty subjects, most with a few rows and some with dozens."""
    sizes = np.ceil(rng.lognormal(1, 1, size=40)).astype(int)
    return *copies(rng, 40, sizes, noise=0.1), {"subject": np.repeat(np.arange(40), sizes)}


def quantity(rng):
    target = rng.normal(size=200)
    return rng.normal(size=(200, 6)) + target[:, None] / 2, target


def groups(rng, subjects, each):
    return *copies(rng, subjects, each, noise=0.1), {"subject": np.repeat(np.arange(subjects), each)}


@cache
def _digits():
    data = Source("mnist").load()
    return np.reshape(data.records, (len(data), -1))[:, np.random.default_rng(0).permutation(784)], data.labels


def mnist(rng):
    """Two random halves of the pixels. One may be truly better, so each record's two are swapped at random."""
    pixels, labels = _digits()
    rows = rng.choice(len(pixels), 200, replace=False)
    swapped = rng.random((200, 1)) < 0.5
    return np.where(swapped, np.roll(pixels[rows], 392, axis=1), pixels[rows]), labels[rows]


def verdicts(answer):
    return {each.verdict for each in answer.verdicts}


COUNTS = {
    "a false winner": lambda answer, row: bool(verdicts(answer) - {"inconclusive"}),
    "a false winner in the Brier sentence": lambda answer, row: bool(verdicts(answer.brier) - {"inconclusive"}),
    "the true winner": lambda answer, row: "better" in verdicts(answer),
    "the best ruled out": lambda answer, row: row.best not in answer.contenders,
    "false equivalence": lambda answer, row: answer.verdicts[0].equivalent,
    "true equivalence": lambda answer, row: answer.verdicts[0].equivalent,
}


@dataclass(frozen=True)
class Row:
    title: str
    draw: Callable = gaussian
    """Gives records, labels and perhaps further columns, by name."""
    settings: Mapping = field(default_factory=dict)
    passes: int | None = 1
    """None leaves it to the study, which takes 20."""
    measure: type = Block
    measures: int = 2
    trained: int = 0
    """If set, so many records are a fixed training set, and the rest are a test file."""
    counts: str = "a false winner"
    as_matrices: bool = False
    best: str = "0"
    own: int | None = None
    """How many of the measures are the user's, if not all."""


def runs(rng, rows, memory, columns=1):
    """Columns of variance 1, in which each row keeps the share `memory` of the last."""
    values = lfilter([(1 - memory**2) ** 0.5], [1, -memory], rng.normal(size=(rows + 500, columns)), axis=0)
    return values[500:]


def in_time(rng, memory, signal=1.0, gap=0.0, rows=600):
    """The classes and the noise both run on from row to row."""
    labels = (stats.rankdata(runs(rng, rows, memory)[:, 0]) > rows / 2).astype(int)
    return runs(rng, rows, memory, 6) + np.outer(labels, np.repeat([signal, signal * (1 - gap)], 3)), labels


def drift(rng):
    """Sensors that wander off, and labels that mean nothing and change every 30 rows."""
    return rng.normal(size=(600, 6)).cumsum(axis=0), np.repeat(rng.permutation(20) % 2, 30)


def windows(rng):
    """Each measure reads the last 20 values of a sensor of its own. The labels mean nothing."""
    seen = np.lib.stride_tricks.sliding_window_view(rng.normal(size=(619, 2)).cumsum(axis=0), 20, axis=0)
    return seen.reshape(600, -1), in_time(rng, 0.95)[1]


def quantity_in_time(rng):
    target = runs(rng, 600, 0.9)
    return runs(rng, 600, 0.9, 6) + target, target[:, 0]


def panel(rng):
    """Twenty subjects, each seen at 30 times. Both a subject's and a time's records are alike."""
    subject, shared = np.tile(np.arange(20), 30), np.repeat(runs(rng, 30, 0.8, 7), 20, axis=0)
    values = (rng.normal(size=(20, 7))[subject] + shared + rng.normal(size=(600, 7))) / 3**0.5
    labels = (values[:, 0] > np.median(values[:, 0])).astype(int)
    return values[:, 1:] + labels[:, None], labels, {"subject": subject}


def near_copies(rng, noise=0.02):
    """Labels that mean nothing. Only the first measure's columns are close within the copies."""
    records, labels = copies(rng, 40, 5, noise)
    records[:, 3:] = np.repeat(rng.integers(3, size=(40, 3)), 5, axis=0)
    return records, np.repeat(rng.permutation(labels[::5]), 5)


def some_copies(rng):
    """The same, where most records have no copy."""
    source = rng.permutation(np.r_[np.arange(200), np.repeat(np.arange(30), 4)])
    records = np.c_[rng.normal(size=(200, 3)), rng.integers(3, size=(200, 3))][source]
    records[:, :3] += rng.normal(scale=0.005, size=(320, 3))
    return records, rng.integers(2, size=200)[source]


def visits(rng, column):
    """Labels that mean nothing, one a subject. Only the first measure's columns tell the subjects apart."""
    subject = rng.permutation(np.repeat(np.arange(50), 6))
    records = np.c_[rng.normal(size=(50, 3))[subject] + rng.normal(scale=0.3, size=(300, 3)), rng.normal(size=(300, 3))]
    return records, (rng.permutation(50) % 2)[subject], {column: np.char.add("P", subject.astype(str))}


def days(rng, order, dated=True):
    """Labels that mean nothing, and run on from day to day. Only the first measure's columns run on too."""
    records, labels = np.c_[runs(rng, 600, 0.95, 3), rng.normal(size=(600, 3))], in_time(rng, 0.95)[1]
    rows = {"sorted": np.arange(600), "reversed": np.arange(600)[::-1], "shuffled": rng.permutation(600)}[order]
    dates = pd.date_range("2020-01-01", periods=600).strftime("%Y-%m-%d")
    return records[rows], labels[rows], {"date": dates[rows]} if dated else {}


def two_scores(rng, wrong, tied):
    """The first measure sees each label, but the share `wrong` of them wrongly. The second sees half, and no others.

    The first is the more accurate, and the second has the better Brier score. If `tied`, the unseen are all equal.
    """
    labels, seen = rng.integers(2, size=400), rng.random(400) < 0.5
    first = 10 * (labels ^ (rng.random(400) < wrong)) + rng.random(400)
    return np.c_[first, np.where(seen, 10 * labels, 5) + rng.random(400) * (seen | (not tied))], labels


def a_rival_ahead(rng):
    records, labels = gaussian(rng, blocks=6, gap=0.01)
    return records[:, ::-1], labels


TIME, FOUND = {"time": "row"}, {"passes": 5, "counts": "the true winner"}
BEST = {"passes": 5, "counts": "the best ruled out"}
GROUP = {"group": "subject"}
WIDE, WIDE_GAP = partial(gaussian, rows=1500, gap=0.25), 0.07
"""The mean gap in accuracy over the row's own studies is printed beside it, and must be above the margin."""
ROWS = {
    "groups": Row("40 groups of 5 near copies", partial(groups, subjects=40, each=5), GROUP),
    "few-groups": Row("12 groups of 15 near copies", partial(groups, subjects=12, each=15), GROUP),
    "uneven-groups": Row("40 groups of uneven size", uneven_groups, GROUP),
    "copies": Row("50 records, each 4 times", copies),
    "fixed": Row("a fixed split of 100 training and 5,000 test records", partial(gaussian, rows=5100), trained=100),
    "rare": Row("300 records, with a rare class of 8%", partial(gaussian, rows=300, share=0.08)),
    "k1": Row("one neighbour votes", settings={"k": 1}),
    "rivals": Row(
        "100 records and 31 measures, with every pair tested", partial(gaussian, rows=100, blocks=31), measures=31
    ),
    "large-gap": Row("200 records, half less signal", partial(gaussian, gap=0.5), passes=5, counts="the true winner"),
    "small-gap": Row(
        "600 records, a quarter less signal", partial(gaussian, rows=600, gap=0.25), passes=5, counts="the true winner"
    ),
    "gaussian": Row("the usual table", passes=5),
    "noise": Row("columns of pure noise", partial(gaussian, signal=0)),
    "categorical": Row("columns of three categories", categorical, measure=Mismatches),
    "classes": Row("ten classes", many_classes),
    "labels": Row("measures that learn from the labels", measure=Weighted),
    "fitted": Row("measures with a fitted weight", measure=Scaled),
    "tuning": Row("k is tuned over 1, 5 and 15", settings={"k": (1, 5, 15)}),
    "balanced-accuracy": Row("scored by balanced accuracy", settings={"score": "balanced-accuracy"}),
    "auc": Row("scored by AUC", settings={"score": "auc"}),
    "brier": Row("scored by the Brier score", settings={"score": "brier"}),
    "map": Row("scored by mAP", settings={"score": "map"}),
    "precision@10": Row("scored by precision@10", settings={"score": "precision@10"}),
    "mae": Row("a quantity, scored by mean absolute error", quantity, settings={"score": "mae"}),
    "rmse": Row("a quantity, scored by root mean squared error", quantity, settings={"score": "rmse"}),
    "r2": Row("a quantity, scored by R²", quantity, settings={"score": "r2"}),
    "time-weak": Row("600 rows in time, autocorrelation 0.5", partial(in_time, memory=0.5), TIME, passes=5),
    "time-strong": Row("600 rows in time, autocorrelation 0.95", partial(in_time, memory=0.95), TIME, passes=5),
    "time-tuned": Row(
        "600 rows in time, autocorrelation 0.95, with k tuned",
        partial(in_time, memory=0.95),
        TIME | {"k": (1, 15)},
        passes=5,
    ),
    "time-first": Row(
        "600 rows in time, autocorrelation 0.95, with `--sampling first`",
        partial(in_time, memory=0.95),
        {"sampling": "first"},
    ),
    "time-rmse": Row(
        "a quantity in 600 rows, autocorrelation 0.9", quantity_in_time, TIME | {"score": "rmse"}, passes=5
    ),
    "time-groups": Row("20 subjects, each seen at 30 times, with `--group` too", panel, TIME | GROUP, passes=5),
    "windows": Row("600 overlapping windows of a sensor's values", windows, TIME, passes=5),
    "drift": Row("600 rows from sensors that drift", drift, TIME, passes=5),
    "time-gap": Row(
        "600 rows in time, autocorrelation 0.5, half less signal", partial(in_time, memory=0.5, gap=0.5), TIME, **FOUND
    ),
    "time-gap-strong": Row(
        "3,000 rows in time, autocorrelation 0.9, half less signal",
        partial(in_time, memory=0.9, gap=0.5, rows=3000),
        TIME,
        **FOUND,
    ),
    "near-copies": Row("40 records, each 5 times with noise and no id", near_copies),
    "some-copies": Row("200 records, 30 of them 5 times with noise", some_copies),
    "subjects": Row("50 subjects seen 6 times, in a column `patient`", partial(visits, column="patient")),
    "subjects-unnamed": Row("50 subjects seen 6 times, in a column `code`", partial(visits, column="code")),
    **{
        f"dates-{order}": Row(f"600 dated days, {order}", partial(days, order=order), passes=5)
        for order in ("sorted", "reversed", "shuffled")
    },
    "no-dates": Row("600 days, sorted, with no dates", partial(days, order="sorted", dated=False), passes=5),
    "matrix-copies": Row("exact copies, seen only in matrices", partial(near_copies, noise=0), as_matrices=True),
    "ari": Row("clusters by k-medoids, scored by ARI", settings={"score": "ari", "algorithms": "kmedoids"}, passes=5),
    "mnist": Row("MNIST's digits, with a random half of the pixels for each measure", mnist),
    "passes": Row("the usual table, with the default number of passes", passes=None),
    "step-down": Row("your measure and 5 rivals", partial(gaussian, blocks=6), passes=5, measures=6, own=1),
    "contenders": Row(
        "6 measures, of which yours has 1% more signal",
        partial(gaussian, blocks=6, gap=0.01),
        **BEST,
        measures=6,
        own=1,
    ),
    "contenders-rival": Row(
        "6 measures, of which a rival has 1% more signal", a_rival_ahead, **BEST, measures=6, own=1, best="5"
    ),
    "two-scores": Row(
        "400 records, where the less accurate measure has the better Brier score",
        partial(two_scores, wrong=0.19, tied=False),
        **BEST,
    ),
    "two-scores-ties": Row("the same, with many tied distances", partial(two_scores, wrong=0.19, tied=True), **BEST),
    "two-scores-k1": Row(
        "the same, with many tied distances and k = 1", partial(two_scores, wrong=0.13, tied=True), {"k": 1}, **BEST
    ),
    "brier-sentence": Row(
        "scored by accuracy, counting the sentence on the Brier score", counts="a false winner in the Brier sentence"
    ),
    "margin": Row(
        "1,500 records, with a true gap just over `--margin 0.07`",
        WIDE,
        {"margin": WIDE_GAP},
        counts="false equivalence",
    ),
    "no-gap": Row(
        "1,500 records, with no true gap and `--margin 0.07`",
        partial(gaussian, rows=1500),
        {"margin": 0.07},
        counts="true equivalence",
    ),
}


def study(row, seed, passes=None, independent=False):
    """The answer on one fresh table. The measures are named by the numbers of their blocks."""
    records, labels, *columns = row.draw(np.random.default_rng(seed))
    blocks = records.reshape(len(records), row.measures, -1)  # As images, which cost less to handle than a DataFrame.
    measures = [(str(block), row.measure(block, row.measures)) for block in range(row.measures)]
    settings = {"measures": dict(measures[: row.own]), "rivals": dict(measures[row.own :]) if row.own else "none"}
    settings |= {"transforms": "none", "algorithms": "knn", "repeats": passes or row.passes, "seed": seed, "jobs": 1}
    settings |= {"log_level": "error", "n_test": "all" if row.trained else None, "baseline": "1", **row.settings}
    settings |= {"group": "none", "time": "none"} if independent else {}
    if row.as_matrices:
        settings["measures"] = {name: cdist(*[blocks[:, int(name)]] * 2) for name, _ in measures}
        results = run_study(None, labels, **settings)
    elif columns:
        results = run_study(pd.DataFrame(records).add_prefix("x").assign(**columns[0]), labels, **settings)
    elif n := row.trained:
        with TemporaryDirectory() as folder:
            file = Path(folder, "fixed.npz")
            np.savez(file, x_train=blocks[:n], y_train=labels[:n], x_test=blocks[n:], y_test=labels[n:])
            results = run_study(file, **settings)
    else:
        results = run_study(blocks, labels, **settings)
    (answer,) = results.answers.values()
    if len(answer.ranking) != row.measures or any(each.low is None for each in answer.verdicts):
        raise RuntimeError(f"Not every measure was judged, with seed {seed}: {results.summary()}")
    return answer


def counted(name, seed, passes, independent):
    # The diagnostics that explain a measure have no part in a verdict, and would double the time.
    with threadpool_limits(1), patch("simlab.evaluation.steps.diagnose", lambda *_: None):
        answer = study(row := ROWS[name], seed, passes, independent)
    return COUNTS[row.counts](answer, row), np.nan if answer.withheld else answer.verdicts[0].difference


def tied_suites(datasets, rivals, ties, studies, seed):
    """Equally good measures, whose scores differ only on a share of the datasets, and then by a record or two."""
    rng, pairs, winners = np.random.default_rng(seed), [(0, rival + 1) for rival in range(rivals)], 0
    for _ in range(studies):
        scores = rng.integers(3, size=(datasets, rivals + 1)) * (rng.random((datasets, 1)) > ties) / 100
        winners += any(each.loser for each in judge(pd.DataFrame(scores), pairs, "accuracy"))
    return winners / studies


SUITES = {"ties-14": (14, 1, 0.55), "ties-27": (27, 1, 0.3), "ties-27-7": (27, 7, 0.3), "ties-100": (100, 3, 0.8)}


def main():
    names = [*ROWS, *SUITES, "real-tables"]
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="ROW", help=", ".join(names))
    parser.add_argument("--studies", type=int, default=400, help="studies a row; suites take five times as many")
    parser.add_argument("--seed", type=int, default=0, help="the first study's seed")
    parser.add_argument("--passes", type=int, help="repeats a study, in place of each row's own")
    parser.add_argument("--independent", action="store_true", help="add --group none --time none, to see the harm")
    asked = parser.parse_args()
    print(
        "| row | data | passes | counts | found in | mean gap | withheld | seconds |\n|---|---|---|---|---|---|---|---|"
    )
    for name in (name for name in asked.only if name in ROWS):
        row, start, seeds = ROWS[name], time.perf_counter(), range(asked.seed, asked.seed + asked.studies)
        with Pool() as pool:
            count = partial(counted, name, passes=asked.passes, independent=asked.independent)
            share, gap = np.nanmean(found := np.array(pool.map(count, seeds)), axis=0)
        cells = f"`{name}` | {row.title} | {asked.passes or row.passes or 20} | {row.counts} | {share:.1%} | {gap:+.4f}"
        print(f"| {cells} | {np.isnan(found).sum()} | {time.perf_counter() - start:.0f} |", flush=True)
    for name in (name for name in asked.only if name in SUITES):
        (datasets, rivals, ties), share = SUITES[name], tied_suites(*SUITES[name], 5 * asked.studies, asked.seed)
        print(f"| `{name}` | {datasets} datasets, {ties:.0%} tied, {rivals} rivals | | a false winner | {share:.1%} |")
    if "real-tables" in asked.only:
        real_tables(asked.studies // 4, asked.seed, asked.passes)


if __name__ == "__main__":
    main()
