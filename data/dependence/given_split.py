"""A test set that came with the data, and that may miss its training set or overlap it."""

from dataclasses import replace

import numpy as np

from simlab.data.data import Data
from simlab.lib import InputError, count, listing

FEWEST_COPIED = 0.02
"""Published splits often have a few copies. Under this share of the test records, the split stays as it was given."""


def with_test_classes_checked(data: Data) -> Data:
    train, test = data.pools
    labels = data.known_labels
    if not data.test_start or data.continuous or not (unseen := ~np.isin(labels[test], labels[train])).any():
        return data
    new, old = (listing(map(repr, np.unique(each).tolist())) for each in (labels[test][unseen], labels[train]))
    if unseen.all():
        raise InputError(f"The test classes are {new}, but the training classes are {old}. Spell them alike.")
    caution = f"No measure can get {count(unseen.sum(), 'test record')} right: training has {old}, but not {new}."
    return replace(data, cautions=(*data.cautions, caution))


def without_future(data: Data) -> Data:
    """A split that would train on the future is given up."""
    if not data.test_start or data.times is None:
        return data
    train, test = np.split(data.times, [data.test_start])
    if not (early := int((test < train.max()).sum())):
        return data
    return _pooled(data, f"{count(early, 'test record')} came before the last training record", "--time none")


def without_shared_groups(data: Data) -> Data:
    """Training records that share a group with a test record do not train. If most do, the split is given up."""
    if not data.test_start or data.groups is None:
        return data
    train, test = np.split(data.groups, [data.test_start])
    shared, seen = np.isin(train, test), np.isin(test, train)
    if not seen.any() or (not data.grouped_by and seen.mean() < FEWEST_COPIED):
        return data
    what = f"the same {data.grouped_by} as" if data.grouped_by else "a copy or a near copy in"
    fact = (
        f"{count(int(seen.sum()), 'test record')} had {what} {'a training record' if data.grouped_by else 'training'}"
    )
    strata = data.strata.codes[: data.test_start]
    if shared.mean() > 0.5 or data.times is not None or set(strata[~shared]) != set(strata):
        return _pooled(data, fact, "--group none")
    barred = np.r_[shared, np.zeros(len(test), bool)]
    if data.barred is not None and np.array_equal(barred, data.barred):
        return data
    said = f"{fact}, so training leaves out {barred.sum():,} in all. To keep the split as given, add --group none."
    return replace(data, barred=barred).noted(said)


def overlapped(data: Data) -> list[str]:
    """The training records that were left out, in words, if any were."""
    if data.barred is None:
        return []
    return [f"{count(int(data.barred.sum()), 'training record')} that the test set overlaps"]


def _pooled(data: Data, fact: str, undo: str) -> Data:
    """The test set's records are numbered on from the training set's."""
    pooled = replace(data, test_start=None, barred=None, ids=data.numbers, given=(sum(data.given),))
    return pooled.noted(f"{fact}, so the two sets are joined and split afresh. To keep the split as given, add {undo}.")
