import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import silhouette_score

from simlab import Space, get_measure
from simlab.evaluation.cells import CellResult, Summary
from simlab.evaluation.clusterings import silhouettes
from simlab.evaluation.diagnostics import column_effects, contrast, diagnose, uniform_contrast
from simlab.evaluation.repeats import RepeatsTest
from simlab.evaluation.votes import majority_vote
from simlab.similarities.engine.resources import Resources


def judge(gaps, overlap, scored):
    def cell(values):
        return CellResult("ok", metrics={"accuracy": Summary.of(list(values))})

    return RepeatsTest(list(map(overlap, range(101))), scored).judge(
        [(("a", "b"), cell(gap), cell(np.zeros(len(gap)))) for gap in gaps]
    )


def disjoint(repeats):
    return 0.0


@given(st.integers(0, 999), st.integers(2, 30), st.sampled_from([1e9, 1e5]))
def test_silhouette_equals_scikit_learns(seed, clusters, memory):
    rng = np.random.default_rng(seed)
    x, labels = (
        rng.integers(3, size=(60, 2)).astype(float),
        np.unique(rng.integers(clusters, size=60), return_inverse=True)[1],
    )
    with Resources(memory=memory).applied():
        _, ours = silhouettes(Space(get_measure("manhattan"), x), [np.arange(60) % 2, labels])
    assert ours == pytest.approx(silhouette_score(x, labels, metric="manhattan"))


def test_silhouette_is_undefined_for_one_cluster_or_n():
    space = Space(get_measure("euclidean"), np.eye(3))
    assert silhouettes(space, [np.zeros(3, int), np.arange(3)]) == [None, None]


def test_the_majority_class_is_the_training_samples():
    assert majority_vote(np.array([1, 1, 0]), np.array([0, 0, 0, 1])).mean() == 0.25


def test_one_cell_on_disjoint_samples_is_the_paired_t_interval(rng):
    gaps = rng.normal(0.05, 0.02, 5)
    (ours,) = judge([gaps], disjoint, 1000)
    assert (ours.low, ours.high) == pytest.approx(tuple(stats.ttest_1samp(gaps, 0).confidence_interval()))
    assert ours.verdict == "better"


def test_overlap_widens_the_interval_as_nadeau_and_bengio_say():
    (ours,) = judge([[0.01, 0.02, 0.03, 0.04, 0.05]], lambda repeats: 1 / 3, 1000)
    assert ours.high - 0.03 == pytest.approx(2.7764 * 0.015811 * (1 / 5 + 1 / 3) ** 0.5, rel=1e-4)
    assert ours.verdict == "inconclusive"


@given(st.integers(0, 9999))
def test_verdicts_are_holms_and_agree_with_their_intervals(seed):
    rng = np.random.default_rng(seed)
    gaps = rng.normal(rng.normal(0, 0.05, (9, 1)), 0.02, (9, 5))
    p = stats.ttest_1samp(gaps, 0, axis=1).pvalue
    adjusted = np.maximum.accumulate(np.sort(p) * np.arange(9, 0, -1))[p.argsort().argsort()]
    for ours, significant in zip(judge(gaps, disjoint, 10**6), adjusted < 0.05, strict=True):
        assert (ours.verdict != "inconclusive") == significant == (ours.low > 0 or ours.high < 0)


def test_one_run_identical_scores_and_constant_gaps():
    assert judge([[0.5]], disjoint, 100)[0].low is None
    same, one_record, large = judge([[0] * 5, [0.01] * 5, [-0.2] * 5], disjoint, 100)
    assert (same.verdict, "identical" in same.reason, same.repeats_needed) == ("inconclusive", True, None)
    assert (one_record.verdict, large.verdict) == ("inconclusive", "worse")


def test_more_repeats_are_advised_only_where_they_can_help():
    gaps = [[-0.01, 0.0, 0.01, 0.02, 0.03]]
    # The least n with t(n − 1) · 0.0158 / √n < 0.01 is 13. With overlap, the margin never gets that low.
    assert judge(gaps, disjoint, 1000)[0].repeats_needed == 13
    assert judge(gaps, lambda repeats: 1 / 3, 1000)[0].repeats_needed is None


def test_diagnostics_tell_a_metric_from_a_squared_one(rng):
    x = np.vstack([rng.normal(size=(30, 2)), 99 + rng.normal(size=(30, 2))])
    plain = diagnose(Space(get_measure("euclidean"), x), {"true": x, "shuffled": rng.permutation(x)}, 3, 9)
    assert (plain.triangle_violations, plain.negative_share, plain.tied_share, plain.pieces) == (0, 0, 0, 2)
    assert plain.trustworthiness == {"true": 1, "shuffled": pytest.approx(0.5, abs=0.1)}
    ranks = np.linalg.norm(x[:, None] - x, axis=2).argsort()[:, 1:11]
    assert plain.hubness == pytest.approx(stats.skew(np.bincount(ranks.ravel(), minlength=60)))
    # On a line, every triple breaks the inequality once squared, and all but the ends have two nearest.
    squared = diagnose(Space(get_measure(lambda a, b: (a[0] - b[0]) ** 2), np.arange(20.0)[:, None]), {}, 1, 2)
    assert (squared.triangle_violations, squared.tied_share) == (1, 0.9)
    assert squared.negative_share > 0.1


def test_contrast_shrinks_with_dimensions_and_with_p():
    assert contrast(np.array([[0, 1, 4], [1, 0, 3], [4, 3, 0.0]])) == 2
    assert uniform_contrast(2, 2, 200) > uniform_contrast(200, 0.5, 200) > uniform_contrast(200, 2, 200)


def test_a_columns_effect_is_how_far_it_moves_a_record(rng):
    table = pd.DataFrame({"a": (a := rng.normal(size=50)), "thrice": 3 * a, "same": pd.Categorical(["x"] * 50)})
    found = column_effects(get_measure("manhattan:scale=none").fit(table), table)
    assert found["a"] > 0
    assert found == pytest.approx({"a": found["a"], "thrice": 3 * found["a"], "same": 0})
