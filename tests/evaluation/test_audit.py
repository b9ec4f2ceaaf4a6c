"""An audit's samples, intervals and verdicts, against SciPy and against populations whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from simlab.data.answers.replies import NO, UNSURE, YES, Replies
from simlab.data.pairs import pair_numbers
from simlab.evaluation.audit import Audit, Matched, tally
from simlab.evaluation.pair_scores import DISPUTED
from simlab.evaluation.paired import Contributions
from simlab.evaluation.sign_tests import SignTests

PAIRS = pair_numbers(np.arange(600), 600 + np.arange(600))
IDS = np.arange(1200).astype(str)


def draw(seed, taught=PAIRS[:0], **lists):
    return Audit({name: Matched(each, each) for name, each in lists.items()}, taught, IDS, seed)


def verdict(wins, losses, unsure=0):
    ours = np.repeat([1, 0, 0.5], [wins, losses, unsure])
    return SignTests(Contributions(DISPUTED, {"a": ours, "b": 1 - ours}, ours * 0 + 1, len(ours))).judge([("a", "b")])[
        0
    ]


@given(st.integers(0, 40), st.integers(1, 40))
def test_a_verdict_is_the_exact_sign_test(wins, losses):
    found, test = verdict(wins, losses), binomtest(wins, wins + losses)
    expected = "inconclusive" if test.pvalue > 0.05 else "better" if wins > losses else "worse"
    assert found.verdict == expected
    assert [found.low, found.difference, found.high] == pytest.approx(
        [2 * each - 1 for each in (test.proportion_ci().low, test.statistic, test.proportion_ci().high)]
    )


def test_unsure_answers_count_against_each_end():
    found = tally(PAIRS, pd.Series(np.repeat([YES, NO, UNSURE], [40, 4, 6]), PAIRS[:50]))
    assert (found.share, found.low, found.high) == pytest.approx(
        (40 / 44, binomtest(40, 50).proportion_ci().low, binomtest(46, 50).proportion_ci().high)
    )
    assert (verdict(12, 2).verdict, verdict(12, 2, unsure=4).verdict) == ("better", "inconclusive")


def test_answers_that_were_drawn_for_another_matcher_count_only_once_the_gaps_are_filled():
    """That one took only half of these pairs."""

    def replies(pairs):
        return Replies(pd.DataFrame({"pair": pairs, "said": YES}))

    for seed in range(20):
        earlier, later = draw(seed, a=PAIRS[:300]).questions(PAIRS[:0], 100), draw(seed, a=PAIRS)
        assert len(later.counted(replies(earlier))) == 0
        counted = later.counted(replies(earlier + later.questions(np.array(earlier), 60)))
        assert 90 < len(counted) <= 160
        assert counted.index.tolist() == later.matched["a"].pairs[: len(counted)].tolist()


def test_the_lists_take_turns_and_leave_out_what_taught():
    found = draw(0, PAIRS[::2], a=PAIRS[:560], b=PAIRS[40:])
    asked = np.array(found.questions(PAIRS[:0], 40))
    assert sorted(found.disputed) == [*PAIRS[1:40:2], *PAIRS[561::2]]
    assert (len(set(asked)), np.isin(asked, PAIRS[::2]).any()) == (40, False)
    assert np.isin(asked, found.disputed).sum() >= 18


def test_precision_is_unbiased_and_covered_beside_a_rival_that_is_drawn_from_more_often():
    """The disputed pairs are false, and all the others true."""
    shares, covered = [], []
    for seed in range(200):
        audit = draw(seed, a=PAIRS[:300], b=PAIRS[60:300])
        asked = audit.questions(PAIRS[:0], 80)
        found = tally(audit.matched["a"].pairs, pd.Series(np.where(np.isin(asked, PAIRS[:60]), NO, YES), asked))
        shares.append(found.share)
        covered.append(found.low <= 0.8 <= found.high)
    assert (np.mean(shares), np.mean(covered) > 0.95) == (pytest.approx(0.8, abs=0.015), True)
