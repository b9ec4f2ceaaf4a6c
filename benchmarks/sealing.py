"""How far does keeping the best of twenty worthless edits flatter a score, and does the sealed interval hold?

    python benchmarks/sealing.py [--runs N]

A run has 300 fresh records, of which 30% are sealed. Each edit adds another column of noise to the measure. The best
on the open records gets --final. The truth is that measure's accuracy on 20,000 new records, from the same open ones.
"""

import argparse
from multiprocessing import Pool
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from simlab import Norm, run_study

EDITS = 20


class Edited(Norm):
    def __init__(self, edit=0):
        self.edit = edit

    def encode(self, records):
        return np.asarray(records, dtype=float).reshape(len(records), -1)[:, [0, 1, 2 + self.edit]]


def drawn(rng, n):
    """As images of one row, which cost less to handle than a table."""
    labels, records = rng.integers(2, size=n), rng.normal(size=(n, 1, 2 + EDITS))
    records[:, 0, :2] += 0.8 * labels[:, None]
    return records, labels


def run(seed):
    """The best edit's open score, its sealed score, the truth, and whether the interval holds that."""
    records, labels = drawn(rng := np.random.default_rng(seed), 300)
    quick = {"rivals": "none", "repeats": 1, "jobs": 1, "cache": False, "log_level": "error", "seal": 0.3}
    with TemporaryDirectory() as out, threadpool_limits(1), patch("simlab.evaluation.steps.diagnose", lambda *_: None):
        edits = {str(edit): Edited(edit) for edit in range(EDITS)}
        best = run_study(records, labels, measures=edits, out=out, **quick).answers["DATA"].ranking[0]
        results = run_study(records, labels, measures={"best": edits[best.measure]}, out=out, final=True, **quick)
    answer, encode = results.answers["DATA"], edits[best.measure].encode
    is_open = ~np.isin(np.arange(len(labels)), results.procedures["DATA"].seal.records)
    new, their_labels = drawn(rng, 20_000)
    truth = KNeighborsClassifier().fit(encode(records[is_open]), labels[is_open]).score(encode(new), their_labels)
    return best.mean, answer.ranking[0].mean, truth, answer.final["best"].low <= truth <= answer.final["best"].high


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=400)
    with Pool() as pool:
        found = np.array(pool.map(run, range(parser.parse_args().runs)))
    print("open {:.3f}, sealed {:.3f}, true {:.3f}; the interval held the truth in {:.1%}".format(*found.mean(axis=0)))


if __name__ == "__main__":
    main()
