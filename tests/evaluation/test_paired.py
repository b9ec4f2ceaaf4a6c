from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from simlab.evaluation import paired
from simlab.evaluation.family import Family
from simlab.evaluation.paired import GROUP_ALLOWANCE
from simlab.evaluation.score import get_score

ACCURACY = get_score("accuracy")


class Judgeable(paired.Contributions):
    def judge(self, pairs):
        return Family(self).judge(pairs)


def evidence(rows, trained=None, score=ACCURACY):
    """Each record is scored once."""
    rows = np.array(rows, dtype=float)
    return Judgeable(score, dict(enumerate(rows)), np.ones(rows.shape[1]), rows.shape[1], trained)


def margin(judgement):
    return (judgement.high - judgement.low) / 2


def test_without_training_variance_it_is_the_paired_t_test(rng):
    rows = rng.random((2, 40))
    (found,) = evidence(rows).judge([(0, 1)])
    assert (found.low, found.high) == pytest.approx(tuple(stats.ttest_rel(*rows).confidence_interval()))


def test_cross_validation_doubles_the_variance():
    # 30 wins, 10 losses and 60 ties: the mean is 0.2, and the squares about it add up to 40 − 100 · 0.04 = 36.
    ours, theirs = np.repeat([[1, 0, 1], [0, 1, 1]], [30, 10, 60], axis=1)
    found, mirrored = evidence([ours, theirs], trained=100).judge([(0, 1), (1, 0)])
    assert found.difference == pytest.approx(0.2)
    assert margin(found) == pytest.approx(1.984 * np.sqrt(36 / 99 * (1 / 100 + 1 / 100)), rel=0.02)
    assert (found.verdict, mirrored.verdict, mirrored.low) == ("better", "worse", -found.high)


def test_scoring_the_same_records_again_adds_no_certainty(rng):
    once = evidence(rng.random((2, 30)), trained=30)
    again = replace(once, sums={name: 5 * sums for name, sums in once.sums.items()}, counts=5 * once.counts)
    assert margin(*again.judge([(0, 1)])) == pytest.approx(margin(*once.judge([(0, 1)])))


def test_a_group_counts_once(rng):
    means = rng.random((2, 12))
    (found,) = Judgeable(ACCURACY, dict(enumerate(5 * means)), np.full(12, 5), 60).judge([(0, 1)])
    assert margin(found) == pytest.approx(
        margin(stats.ttest_rel(*means).confidence_interval()) * np.sqrt(1 + GROUP_ALLOWANCE * 0.8)
    )


def test_halves_of_a_fixed_training_set_give_its_variance():
    # One half always puts the gap 0.2 higher than the other does: a variance of 0.2² / 4, beside (1 / 100)² for none.
    halves = {0: np.full((8, 100), 0.2), 1: np.zeros((8, 100))}
    (found,) = replace(evidence(np.ones((2, 100))), halves=halves).judge([(0, 1)])
    assert margin(found) == pytest.approx(stats.t.ppf(0.975, 16) * np.sqrt(0.01 + 0.0001))


def test_independent_gaps_get_sidaks_intervals_and_copies_of_one_gap_cost_nothing(rng):
    found = evidence([*rng.random((10, 2000)), np.zeros(2000)])
    alone = margin(*found.judge([(0, 10)]))
    together = margin(found.judge([(i, 10) for i in range(10)])[0])
    assert together / alone == pytest.approx(stats.norm.ppf((1 + 0.95**0.1) / 2) / 1.96, rel=0.02)
    assert margin(found.judge([(0, 10)] * 10)[0]) == pytest.approx(alone, rel=0.02)


def test_all_pairs_of_equal_measures_get_tukeys_intervals(rng):
    found, pairs = evidence(rng.random((5, 2000))), [(a, b) for a in range(5) for b in range(a)]
    ratio = margin(found.judge(pairs)[0]) / margin(*found.judge(pairs[:1]))
    assert ratio == pytest.approx(3.858 / np.sqrt(2) / 1.96, rel=0.02)  # The studentised range of five means.


def test_a_gap_that_never_varies_is_not_certain():
    (found,) = evidence(np.ones((2, 20))).judge([(0, 1)])
    assert (found.verdict, found.records_needed) == ("inconclusive", None)
    assert found.high == pytest.approx(stats.t.ppf(0.975, 19) / 20)


def test_the_records_that_are_said_to_be_needed_settle_the_gap():
    rows = np.repeat([[1, 0, 1], [0, 1, 1]], [15, 10, 75], axis=1)
    (found,) = evidence(rows, trained=100).judge([(0, 1)])
    more = evidence(np.tile(rows, found.records_needed // 100), trained=found.records_needed)
    assert (found.verdict, more.judge([(0, 1)])[0].verdict) == ("inconclusive", "better")


def test_the_lower_of_two_errors_is_better(rng):
    error = replace(ACCURACY, higher_is_better=False)
    assert evidence([rng.random(50) / 2, 0.5 + rng.random(50) / 2], score=error).judge([(0, 1)])[0].verdict == "better"


def test_a_score_of_rankings_allows_for_a_record_being_query_and_target_at_once(rng):
    found = replace(evidence(rng.random((2, 100)), trained=100), both=100)
    votes, ranks = (replace(found, score=get_score(name)).judge([(0, 1)])[0] for name in ("accuracy", "map"))
    assert (ranks.high - ranks.low) / (votes.high - votes.low) == pytest.approx((5 / 2) ** 0.5)


def with_t(rng, *ts, n=2000):
    """Independent rows whose means are so many standard errors above 0, and a row of zeros."""
    rows = stats.zscore(rng.normal(size=(len(ts), n)), axis=1, ddof=1) / 10
    return [*(row + t / 10 / n**0.5 for row, t in zip(rows, ts, strict=True)), np.zeros(n)]


def test_stepping_down_settles_a_gap_that_one_step_would_not(rng):
    # Five independent gaps need a t of 2.57, and one needs 1.96.
    pairs = [(i, 5) for i in range(5)]
    last, alone = (evidence(with_t(rng, *others, 2.2)).judge(pairs)[-1] for others in ([9] * 4, [0] * 4))
    assert (last.verdict, last.low > 0, alone.verdict) == ("better", True, "inconclusive")


@pytest.mark.parametrize(("t", "out"), [(2.1, False), (2.35, True)])
def test_hsus_point_is_dunnetts_one_sided_one(rng, t, out):
    # For five comparisons with one control, Dunnett's table gives 2.23.
    rows = with_t(rng, t * 2**0.5, 0, 0, 0, 0, 0, n=20_000)
    assert Family(evidence(rows)).better_rival(5, range(5), range(5)) == (0 if out else None)
