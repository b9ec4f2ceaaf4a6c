import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.source import Source
from simlab.data.tidy.assemble import assemble
from simlab.experiment.planning.plan import make_plan
from simlab.experiment.planning.study import make_study
from simlab.truths.classes import Classes


def passes(table, labels, group=None, **settings):
    data = assemble([Contents(table, np.asarray(labels))], ReadOptions(group=group))
    plan = make_plan(make_study({"measures": "gower", "repeats": 2} | settings), Source("penguins"), Classes(data))
    return plan.design.answer_resampling.repeats


def assert_kept_together(found, units):
    for fold in (fold for folds in found for fold in folds):
        assert len(fold.train)
        assert len(fold.test)
        assert not set(units[fold.fitting]) & set(units[np.r_[fold.test, fold.plotted]])


def assert_each_scored_once(found, n):
    for folds in found:
        assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(n))
        assert all(sorted([*fold.train, *fold.test]) == list(range(n)) for fold in folds)


@given(st.integers(16, 150), st.integers(0, 99))
def test_a_pass_scores_each_record_once_in_the_classes_proportions(n, seed):
    labels = np.arange(n) % 4 == 0
    found = passes(pd.DataFrame({"x": np.sqrt(np.arange(n))}), labels, seed=seed)
    assert_each_scored_once(found, n)
    assert all(abs(labels[fold.test].sum() - len(fold.test) * labels.mean()) < 1.5 for fold in found[0])


@given(st.lists(st.integers(1, 4) | st.integers(1, 60), min_size=4, max_size=25), st.integers(0, 99), st.booleans())
def test_no_group_straddles_a_split(sizes, seed, sampled):
    subjects = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), np.add(sizes, 2)))
    n = len(subjects)
    table = pd.DataFrame({"x": np.sqrt(np.arange(n)), "subject": subjects})
    settings = {"n_train": n // 3, "n_test": n // 5, "repeats": 4} if sampled else {}
    found = passes(table, subjects % 2, "subject", seed=seed, **settings)
    assert_kept_together(found, subjects)
    if len(found[0]) > 1:
        assert_each_scored_once(found, n)


@given(st.lists(st.integers(1, 6), min_size=40, max_size=60), st.integers(0, 99), st.booleans())
def test_no_copies_straddle_a_split_even_across_groups(sizes, seed, grouped):
    originals = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    table = pd.DataFrame({"x": np.sqrt(originals)})
    if grouped:  # The first record has a subject of its own, and its copies have another.
        table["subject"] = np.r_[-1, originals[1:] // 2]
    found = passes(table, originals % 2, "subject" if grouped else None, seed=seed)
    assert_kept_together(found, originals)
    assert_kept_together(found, np.asarray(table.get("subject", originals)))


@pytest.mark.parametrize("large", [120, 200, 320])
def test_one_large_group_is_scored_like_any_other(rng, large):
    units = np.maximum(np.arange(400) - large + 3, 0) // 3
    found = passes(pd.DataFrame({"x": rng.random(400), "unit": units}), np.arange(400) % 2, "unit")
    assert_kept_together(found, units)
    assert_each_scored_once(found, 400)


def test_one_large_group_does_not_leave_a_sample_with_few_records_to_train_on(rng):
    units = np.maximum(np.arange(600) - 299, 0)
    table = pd.DataFrame({"x": rng.random(600), "unit": units})
    found = passes(table, np.arange(600) % 2, "unit", n_train=100, n_test=50, repeats=40)
    assert_kept_together(found, units)
    assert min(len(fold.train) for [fold] in found) >= 50
