"""How good a matcher is after a few answers, how honest its audit is, and how long a question takes.

    python benchmarks/asking.py teach FOLDER [NAME ...]
    python benchmarks/asking.py audit FOLDER [NAME ...]
    python benchmarks/asking.py wait

FOLDER is as for matching.py. The answers come from each set's known matches.
"""

import argparse
import copy
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from matching import ONE_TABLE, TWO_TABLES, dataset
from search import mistyped

import simlab
from simlab.api.inputs import prepared
from simlab.data.answers.known import NOTHING, Known
from simlab.data.answers.replies import NO, YES
from simlab.data.pairs import pair_numbers, pair_rows
from simlab.evaluation.audit import Audit, Matched, sample_of, tally
from simlab.evaluation.pair_scores import DISPUTED
from simlab.evaluation.paired import Contributions
from simlab.evaluation.sign_tests import SignTests
from simlab.experiment.planning.datasets import truth_of
from simlab.similarities.finder import Finder
from simlab.similarities.learners import ThresholdLearner, WeightsLearner
from simlab.similarities.links import links_within

SEEDS, AUDITS_A_SEED, AUDITED = 10, 100, 100
RIVAL = "tfidf-chars"


class KnownSet:
    def __init__(self, folder, name):
        records, settings = dataset(folder, name)
        study, [source] = prepared(records, None, settings)
        truth = truth_of(source, study)
        self.collection, self.entities = truth.collection, truth.entities

    def auto(self):
        return WeightsLearner(Finder.for_weights(self.collection, 0).shortlist(self.collection))

    def rival(self):
        finder = Finder.fitted([simlab.get_measure(RIVAL)], self.collection.data.records, 0)
        return ThresholdLearner(self.collection, finder.candidates(self.collection))

    def are_true(self, pairs):
        return np.equal(*self.entities[pair_rows(pairs).T])

    def answers(self, learners, n, rng, wrong=0, at_once=1):
        known, slips = NOTHING, rng.permutation(n) < wrong
        for turn in range(n // at_once):
            pairs = np.r_[known.pairs, learners[turn % len(learners)].questions(known, known.pairs, at_once, rng)]
            known = Known(pairs, self.are_true(pairs) ^ slips[: len(pairs)])
        return known

    def matched(self, learner, known):
        (found, threshold, _), searched = learner.taught(known), self.collection.searched
        links = links_within(found, threshold, len(searched), self.collection.within, known=known)
        return Matched(
            pair_numbers(links.first, searched[links.second]), self.collection.pairs_within(links.entities, np.inf)
        )

    def half(self, rng):
        """A mask of the records of half of the entities."""
        return (rng.permutation(self.entities.max() + 1) % 2 == 1)[self.entities]

    def f1(self, pairs, scored):
        """Each scored record of the first table counts all its pairs, those with the other half too."""
        collection, rows = self.collection, pair_rows(pairs)
        counts = scored[rows if collection.within else rows[:, :1]].sum(axis=1)
        wanted = collection.others_within(self.entities)[scored[collection.queries]].sum()
        return 2 * counts @ self.are_true(pairs) / (counts.sum() + wanted)


def teach(known_set):
    """Questions come from one half of the entities, and F1 is of the other half."""
    whole, rows = known_set.auto(), []
    for seed in range(SEEDS):
        rng, learner = np.random.default_rng(seed), copy.copy(whole)
        scored = known_set.half(rng)
        learner.offered = whole.offered[~scored[pair_rows(whole.pairs[whole.offered])].any(axis=1)]
        right = known_set.answers([learner], 100, rng)
        noisy = known_set.answers([learner], 100, rng, wrong=10)
        in_a_file = [known_set.answers([learner], 50, rng, at_once=each) for each in (50, 10)]
        each = NOTHING, right.only(slice(50)), right, noisy, *in_a_file
        rows.append([known_set.f1(known_set.matched(learner, known).pairs, scored) for known in each])
    titles = "no answers", "50", "100", "100, 10 wrong", "50 at once", "50 in rounds of 10"
    return dict(zip(titles, np.mean(rows, axis=0), strict=True))


def audit(known_set):
    """Each seed teaches auto and a rival by 50 answers. Each audit then has a random order of its own."""
    learners, rows = [known_set.auto(), known_set.rival()], []
    ids = np.arange(len(known_set.entities)).astype(str)
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        known = known_set.answers(learners, 50, rng)
        ours, theirs = (
            Matched(*(np.setdiff1d(it, known.pairs) for it in known_set.matched(each, known))) for each in learners
        )
        equals = _made_equal(known_set, ours.pairs, theirs.pairs, rng)
        precision, lead = known_set.are_true(ours.pairs).mean(), _lead(known_set, ours.pairs, theirs.pairs)
        for order in range(seed * AUDITS_A_SEED, (seed + 1) * AUDITS_A_SEED):
            (alone, _), (beside, verdict), (_, null) = (
                _one_audit(known_set, Audit(dict(zip("ab", each, strict=False)), known.pairs, ids, order))
                for each in ([ours], [ours, theirs], equals)
            )
            covered = [each.low <= precision <= each.high for each in (alone, beside)]
            rows.append(
                [*covered, alone.high - alone.low, null != 0, verdict * lead > 0, bool(verdict) and verdict * lead <= 0]
            )
    titles = "covered, alone", "covered, beside a rival", "width", "winner among equals", "right winner", "wrong winner"
    return dict(zip(titles, np.mean(rows, axis=0), strict=True))


def _lead(known_set, ours, theirs):
    """How many fewer errors the first makes."""
    return np.subtract(*((2 * known_set.are_true(each) - 1).sum() for each in (ours, theirs)))


def _made_equal(known_set, ours, theirs, rng):
    """The worse of the two takes the better one's decision on random pairs, until both make as many errors."""
    if (lead := _lead(known_set, ours, theirs)) < 0:
        ours, theirs = theirs, ours
    disputed = np.setxor1d(ours, theirs)
    won = disputed[np.isin(disputed, ours) == known_set.are_true(disputed)]
    return [Matched(each, each) for each in (ours, np.setxor1d(theirs, rng.permutation(won)[: abs(lead)]))]


def _one_audit(known_set, draw):
    """The first matcher's precision, and 1 if it is named the winner, −1 if the other is, or else 0."""
    pairs = np.array(draw.questions(NOTHING.pairs, AUDITED), np.int64)
    said = pd.Series(np.where(known_set.are_true(pairs), YES, NO), pairs)
    precision = tally(draw.matched["a"].pairs, said)
    if not (n := len(sample := sample_of(draw.disputed, said))):
        return precision, 0
    sums = {name: 1.0 * (np.isin(sample.index, it.pairs) == (sample == YES)) for name, it in draw.matched.items()}
    [verdict] = SignTests(Contributions(DISPUTED, sums, np.ones(n), n)).judge([("a", "b")])
    return precision, {"better": 1, "worse": -1, "inconclusive": 0}[verdict.verdict]


def wait(n):
    """The seconds before the first of 50 questions, between two of them, and before and within an audit."""
    table, times = mistyped(n), [time.perf_counter()]

    def oracle(a, b):
        times.append(time.perf_counter())
        return a["person"] == b["person"]

    with tempfile.TemporaryDirectory() as out:
        simlab.run_study(table, drop="person", ask=50, audit=50, oracle=oracle, out=out, log_level="error")
    first, *teaching, frozen = (gaps := np.diff(times))[:51]
    return {
        "to the first question": first,
        "median wait": np.median(teaching),
        "longest wait": max(teaching),
        "to the audit": frozen,
        "longest wait in it": max(gaps[51:]),
    }


def show(rows):
    """Each as soon as it is in."""
    found = {}
    for name, row in rows:
        print(
            *([] if found else [f"| | {' | '.join(row)} |"]),
            f"| {name} | {_cells(row.values())} |",
            sep="\n",
            flush=True,
        )
        found[name] = row
    return pd.DataFrame(found).T


def _cells(numbers):
    return " | ".join(f"{each:.3f}" for each in numbers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("part", choices=["teach", "audit", "wait"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("names", nargs="*", default=[*TWO_TABLES, *ONE_TABLE])
    arguments = parser.parse_args()
    if arguments.part == "wait":
        wait(500)  # This compiles the kernels.
        show((f"{n:,} records", wait(n)) for n in (5000, 100_000))
    else:
        part = {"teach": teach, "audit": audit}[arguments.part]
        table = show((name, part(KnownSet(arguments.folder, name))) for name in arguments.names)
        print(f"| mean | {_cells(table.mean())} |")
